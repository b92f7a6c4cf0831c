import StetDrafts
import StetEngine
import StetValues

/// Fills in a table's triggers and rules, once it has its columns.
struct TriggerReader {
  let relation: Relation
  let listing: Listing
  private var table: StoredTable { relation.table }

  /// The bits of `pg_trigger.tgtype`.
  private struct Kind: OptionSet {
    let rawValue: Int

    static let forEachRow: Kind = Kind(rawValue: 1)
    static let before: Kind = Kind(rawValue: 2)
    static let insert: Kind = Kind(rawValue: 4)
    static let delete: Kind = Kind(rawValue: 8)
    static let update: Kind = Kind(rawValue: 16)
  }

  /// A trigger that is for some columns has a line for each. A WHEN clause and a transition table can
  /// read any of a row's old values. Before version 15, a partition's copy of its root's trigger is
  /// marked as internal, as those of foreign keys are. The last column has the functions that it calls.
  static func sql(for family: String) -> String {
    """
    SELECT tgname, tgtype, proname, source, arguments, reads_old, watched, has_when,
      (WITH RECURSIVE called(id, body) AS (SELECT function_id, source UNION SELECT f.oid, f.prosrc FROM called, pg_proc f
          WHERE f.oid >= \(Listing.firstUserID) AND strpos(lower(body), lower(f.proname) || '(') > 0)
        SELECT string_agg(encode(textsend(body), 'hex'), ' ') FROM called WHERE id <> function_id)
    FROM (SELECT DISTINCT tgname, tgtype, proname, p.oid AS function_id, CASE WHEN lanname = 'plpgsql' THEN prosrc END AS source,
        encode(tgargs, 'hex') AS arguments, tgqual IS NOT NULL OR tgoldtable IS NOT NULL AS reads_old, tgqual IS NOT NULL AS has_when,
        (SELECT attname FROM pg_attribute WHERE attrelid = tgrelid AND attnum = watched) AS watched
      FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid JOIN pg_language l ON l.oid = prolang
      LEFT JOIN unnest(tgattr::int2[]) watched ON true
      WHERE tgrelid IN (\(family)) AND (NOT tgisinternal OR tgparentid <> 0 AND proname NOT LIKE 'RI\\_FKey%')
        AND tgenabled <> 'D') t ORDER BY 1
    """
  }

  func readTriggers(_ lines: [Reply.Line]) {
    for line in lines {
      let bytes = Array(line[4].utf8).withUnsafeBufferPointer(HexText.bytes) ?? []
      let arguments = bytes.split(separator: 0).map { String(decoding: $0, as: UTF8.self) }
      let body = TriggerBody(function: line[2], source: line.texts[3], arguments: arguments)
      let kind = Kind(rawValue: line.number(1))

      var trigger = self.trigger(named: line[0], running: body)
      trigger.writes += summaries(inFunctions: line.texts[8] ?? "")
      trigger.isConditional = body.isConditional || line.isTrue(7)
      if line.isTrue(5) { trigger.oldColumns = allColumnNames }
      if kind.contains([.forEachRow, .before]) {
        trigger.isBefore = true
        trigger.assignedColumns = ColumnSet(
          table.columns.indices.filter { body.assignedNames.contains(table.columns[$0].name) })
      }
      if kind.contains(.insert) { relation.setOnInsert.formUnion(trigger.assignedColumns) }
      if kind.contains(.update) { relation.setOnUpdate.formUnion(trigger.assignedColumns) }

      let watched = [line.texts[6]].compactMap(\.self)
      let events: [(Kind, Trigger.Event)] = [
        (.insert, .insert), (.delete, .delete), (.update, .update(watched)),
      ]
      for (bit, event) in events where kind.contains(bit) {
        trigger.event = event
        table.triggers.append(trigger)
      }
    }
  }

  /// To stet a rule is a trigger that it cannot see through. `events` are the codes of `ev_type`.
  func readRules(for events: String) {
    for (code, event) in [("2", Trigger.Event.update([])), ("3", .insert), ("4", .delete)]
    where events.holds(code) {
      var trigger = Trigger(name: "a rule")
      trigger.event = event
      trigger.isOpaque = true
      relation.hasRules = true
      table.triggers.append(trigger)
    }
  }

  private var allColumnNames: Set<[UInt8]> { Set(table.columns.map(\.name.folded)) }

  /// A function may have a search path of its own, so a bare name stands for its tables in every schema.
  private func trigger(named name: String, running body: TriggerBody) -> Trigger {
    var trigger = Trigger(name: name)
    trigger.isOpaque = body.isOpaque
    trigger.hasOutsideEffects = body.names.contains { $0.hasPrefix("dblink") }
    trigger.mentions = Set(body.names.map(\.folded))
    trigger.oldColumns = body.oldNames.map { Set($0.map(\.folded)) } ?? allColumnNames
    guard !body.readNames.isEmpty else { return trigger }

    let read = listing.all.filter { body.readNames.contains($0.ownName) }
    trigger.reads = read.map(\.fullName)
    if !read.allSatisfy(\.standsAlone) { trigger.isOpaque = true }
    for write in body.writes {
      let targets = targets(of: write)
      if targets.isEmpty || !targets.allSatisfy(\.standsAlone) { trigger.isOpaque = true }
      trigger.writes += targets.map(write.touch)
    }
    return trigger
  }

  /// A call makes a trigger opaque anyway, but a revert must still know which values it works out afresh.
  private func summaries(inFunctions sources: String) -> [Trigger.Touch] {
    sources.split(separator: " ").flatMap { hex in
      let bytes = Array(hex.utf8).withUnsafeBufferPointer(HexText.bytes) ?? []
      let body = TriggerBody(
        function: "", source: String(decoding: bytes, as: UTF8.self), arguments: [])
      return body.writes.filter { !$0.summaries.isEmpty }.flatMap { targets(of: $0).map($0.touch) }
    }
  }

  private func targets(of write: TriggerBody.Write) -> [Listed] {
    listing.all.filter { listed in
      listed.ownName == write.target.name && write.target.schema ?? listed.schema == listed.schema
    }
  }
}

extension Listed {
  /// Whether what is read or written under its name is just its own rows, and under no other name.
  fileprivate var standsAlone: Bool { kind == .table && !mayHaveInheritors }
}

extension TriggerBody.Write {
  fileprivate func touch(of table: Listed) -> Trigger.Touch {
    var touch = Trigger.Touch(table: table.fullName, event: event)
    touch.summaries = summaries
    return touch
  }

  private var event: Trigger.Event {
    switch kind {
    case .insert: .insert
    case .delete: .delete
    case .update(let names): .update(names)
    }
  }
}
