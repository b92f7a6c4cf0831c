import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// Reads one table's definition from the catalog, in one round trip unless it has types or indexed
/// expressions of the database's own.
struct RelationReader {
  let listed: Listed
  let listing: Listing
  let server: Server

  /// Any change to a catalog row gives it another xmin. A new foreign key adds triggers at both its ends.
  static func stamp(of id: String, hasRules: Bool = true, hasTriggers: Bool = true) -> String {
    let sources =
      ["pg_class WHERE oid", "pg_attribute WHERE attrelid", "pg_index WHERE indrelid"]
      + (hasRules ? ["pg_rewrite WHERE ev_class"] : [])
    let triggers =
      "ARRAY(SELECT (SELECT concat(t.xmin, xmin) FROM pg_proc WHERE oid = tgfoid) FROM pg_trigger t WHERE tgrelid = \(id))"
    // Each catalog that is left out spares a new connection the work of opening it.
    let parts =
      sources.map { "ARRAY(SELECT xmin FROM \($0) = \(id))" } + (hasRules ? [] : ["'{}'"]) + [
        hasTriggers ? triggers : "'{}'"
      ]
    return "concat(\(parts.commaSeparated))"
  }

  func read(as id: TableID) throws -> Relation {
    let own = "\(listed.id)::oid"
    // Foreign keys and triggers may be declared on the partitions alone.
    let partitions = listed.isPartitioned ? listing.all.filter { $0.root == listed.id } : []
    let family = ([listed] + partitions).map { String($0.id) }.commaSeparated
    let general = """
      SELECT \(Self.stamp(of: own, hasRules: listed.mayHaveRules, hasTriggers: listed.mayHaveTriggers)), has_any_column_privilege(\(own), 'UPDATE'), row_security_active(\(own)),
        \(listed.kind == .view ? "pg_get_viewdef(\(own))" : "NULL"),
        \(listed.mayHaveRules ? "ARRAY(SELECT DISTINCT ev_type FROM pg_rewrite WHERE ev_class = \(own))" : "NULL")
      """
    let inheritors = """
      WITH RECURSIVE heir(id) AS (SELECT \(own) UNION SELECT inhrelid FROM pg_inherits, heir WHERE inhparent = id)
      SELECT id FROM heir WHERE id <> \(own)
      """
    let mayHaveTriggers = ([listed] + partitions).contains(where: \.mayHaveTriggers)
    let parts: [String?] = [
      general, ColumnReader.sql(for: own), KeyReader.indexSQL(for: own),
      KeyReader.constraintSQL(for: family, on: server),
      mayHaveTriggers ? Self.triggerSQL(for: family) : nil,
      listed.mayHaveInheritors ? inheritors : nil,
    ]
    let lines = try parts.answering { try server.read($0.map { Request($0) }).map(\.lines) }.map {
      $0 ?? []
    }

    let definition =
      ["\(listed.id)"] + lines[1].map { $0.texts[...6].compactMap(\.self).joined(separator: " ") }
      + lines[2].filter { $0.isTrue(1) }.map { $0[4] }
    let table = StoredTable(
      TableEntry(name: listed.name, kind: listed.kind, definition: definition.commaSeparated),
      id: id)
    (table.fullName, table.ownName, table.spelling) = (
      listed.fullName, listed.ownName, listed.readableSQL
    )
    table.checksReferencesAtOnce = true
    let relation = Relation(table, listed: listed)
    relation.inheritors = lines[5].map { $0.number(0) }
    try ColumnReader(relation: relation, server: server).read(lines[1])
    let keys = KeyReader(relation: relation, listing: listing, server: server)
    try keys.readIndexes(lines[2], attributeNumbers: lines[1].map { $0.number(0) })
    keys.readConstraints(lines[3])
    for line in lines[4] { addTrigger(line, to: relation) }
    for line in lines[0] {
      (relation.stamp, relation.mayLock, relation.hasRowSecurity) = (
        line[0], line.isTrue(1), line.isTrue(2)
      )
      relation.viewDefinition = line.texts[3]
      addRules(line[4], to: relation)
    }
    table.restriction =
      listed.kind == .foreignTable
      ? .foreignTable : !isTable ? .view : table.hasIdentity ? nil : .keyless
    return relation
  }

  private var isTable: Bool { listed.kind == .table || listed.kind == .partition }

  private static func triggerSQL(for family: String) -> String {
    """
    SELECT DISTINCT tgname, tgtype, proname, CASE WHEN lanname = 'plpgsql' THEN prosrc END, encode(tgargs, 'hex')
    FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid JOIN pg_language l ON l.oid = prolang
    WHERE tgrelid IN (\(family)) AND NOT tgisinternal AND tgenabled <> 'D' ORDER BY 1
    """
  }

  private func addTrigger(_ line: Reply.Line, to relation: Relation) {
    let arguments = Array(line[4].utf8).withUnsafeBufferPointer(HexText.bytes) ?? []
    let body = TriggerBody(
      function: line[2], source: line.texts[3],
      arguments: arguments.split(separator: 0).map { String(decoding: $0, as: UTF8.self) })
    let (bits, table) = (line.number(1), relation.table)
    // The bits of tgtype: 1 for each row, 2 before, and then the events.
    let assigned = ColumnSet(
      table.columns.indices.filter {
        bits & 3 == 3 && body.assignedNames.contains(table.columns[$0].name)
      })
    if bits & 4 != 0 { relation.setOnInsert.formUnion(assigned) }
    if bits & 16 != 0 { relation.setOnUpdate.formUnion(assigned) }
    for (bit, event) in [(4, Trigger.Event.insert), (8, .delete), (16, .update([]))]
    where bits & bit != 0 {
      var trigger = Trigger(name: line[0])
      (trigger.event, trigger.isOpaque, trigger.mentions) = (
        event, body.isOpaque, Set(body.names.map(\.folded))
      )
      trigger.oldColumns = Set(table.columns.map(\.name.folded))
      table.triggers.append(trigger)
    }
  }

  /// To stet a rule is a trigger that it cannot see through.
  private func addRules(_ events: String, to relation: Relation) {
    for (code, event) in [("2", Trigger.Event.update([])), ("3", .insert), ("4", .delete)]
    where events.holds(code) {
      var trigger = Trigger(name: "a rule")
      (trigger.event, trigger.isOpaque, relation.hasRules) = (event, true, true)
      relation.table.triggers.append(trigger)
    }
  }
}
