import StetDrafts
import StetEngine
import StetValues

/// Writes a draft inside an open transaction, and finds out what happened.
///
/// The changes are made as they were staged, while the server runs its actions and triggers. If a rule
/// breaks on the way, each row is written once as the draft shows it, provided that no trigger could tell.
struct DraftWriter {
  let saved: StackView
  let schema: PostgresSchema
  private var catalog: Catalog { saved.catalog }
  private var server: Server { schema.server }

  /// Makes the rows that a dry run has pretended to save, which have no order any more.
  func restore(_ changes: [RowChange]) throws {
    let attempt = Attempt(
      with: try NewKeys(for: [], in: schema), firesTriggers: true, in: saved, of: schema)
    try attempt.write(
      changes.map {
        RowChange($0.address, from: $0.baseline, to: $0.current, origin: .retraction([]))
      })
    try attempt.finish()
    _ = try server.write([Request("SET CONSTRAINTS ALL DEFERRED")]).get()
  }

  func write(_ draft: Draft) throws -> WrittenChanges {
    let changes = draft.changes
    let groups = try catalog.groups(of: changes)
    var written: WrittenChanges
    do {
      let isPlain =
        try draft.isOneCommand && !groups.contains { try $0.table.hasTriggers || mayAct(after: $0) }
      written =
        try isPlain
        ? write(groups, as: Script(changes), keys: NewKeys(for: groups, in: schema))
        : writeInOrder(draft, groups: groups)
    } catch let rejection as Rejection { throw rejection.refusal }
    written.warnings += try NewKeys.warnings(about: groups, in: schema)
    written.receipt = try server.write([Request("SELECT pg_current_xact_id()")]).get()[0].lines
      .first.flatMap { Int64($0[0]) }
    return written
  }

  /// What one attempt is to write.
  private struct Script {
    var commands: [[RowChange]]
    /// The edits that are left to the server's actions.
    var cascades: [RowChange] = []
    var firesTriggers: Bool = false
    /// The first command that sets off a trigger which could do anything.
    var firstOpaque: Int?

    init(_ changes: [RowChange]) { commands = [changes] }
  }

  private func writeInOrder(_ draft: Draft, groups: [ChangeGroup]) throws -> WrittenChanges {
    let commands = draft.commands
    let plan = try WritePlan(commands, in: saved)
    var script = Script([])
    script.commands = []
    for (index, write) in plan.writes.enumerated() {
      if index == 0 || plan.writes[index - 1].command != write.command {
        script.commands.append([])
      }
      script.commands[script.commands.count - 1].append(write.change)
      let reach = try plan.finder.reach(of: write.change)
      script.firesTriggers = script.firesTriggers || reach.firesTriggers
      if script.firstOpaque == nil && reach.triggerTables.contains(.any) {
        script.firstOpaque = script.commands.count - 1
      }
    }
    script.cascades = commands.joined().filter {
      $0.origin.isCascade && plan.predictions[$0.address] != nil
    }
    let keys = try NewKeys(
      for: catalog.groups(of: plan.writes.map(\.change).filter(\.isInsert)), in: schema)
    guard commands.count > 1 || !script.cascades.isEmpty else {
      return try write(groups, as: script, keys: keys)
    }

    _ = try server.write([Request("SAVEPOINT staged")]).get()
    do { return try write(groups, as: script, keys: keys) } catch let rejection as Rejection {
      _ = try server.write([Request("ROLLBACK TO staged")]).get()
      var net = Script(draft.changes)
      (net.firesTriggers, net.firstOpaque) = (
        script.firesTriggers, script.firstOpaque.map { _ in 0 }
      )
      // If this fails too, the order was not the cause, and its error is the one to tell.
      let written = try write(groups, as: net, keys: keys)
      guard script.firstOpaque == nil else { throw rejection.refusalOfOtherOrder }
      return written
    }
  }

  /// A foreign key's action is a trigger to the server, so this also holds for those that stet cannot see.
  private func mayAct(after group: ChangeGroup) throws -> Bool {
    guard group.mayLeaveOrphans, case let listed = try schema.relation(of: group.table).listed
    else { return false }
    return listed.mayHaveTriggers || listed.isPartitioned
  }

  private func write(_ groups: [ChangeGroup], as script: Script, keys: NewKeys) throws
    -> WrittenChanges
  {
    let attempt = Attempt(with: keys, firesTriggers: script.firesTriggers, in: saved, of: schema)
    let needsCounts = try script.firstOpaque != nil || groups.contains(where: mayAct)
    var earlier: [Reply.Line] = []
    if needsCounts { attempt.ask(ChangeCounts.request) { earlier = $0.lines } }
    try script.commands.forEach(attempt.write)
    try attempt.finish()

    guard try script.firesTriggers || needsCounts || groups.contains(where: mayBeFilledIn) else {
      var written = WrittenChanges()
      written.all = try groups.map(attempt.keys.filled)
      written.staged = written.all.changes
      return written
    }
    let readBack = try ReadBack(of: groups, after: attempt)
    var written = try Outcome(
      of: readBack, expecting: readBack.expected, firesTriggers: script.firesTriggers
    ).written
    var counts =
      try needsCounts
      ? ChangeCounts(from: earlier, to: server.read(ChangeCounts.request).lines, in: schema) : nil
    for (id, tally) in known(script.cascades, besides: attempt.tallies, in: readBack) {
      counts?.subtract(tally, of: try schema.relation(of: catalog.stored(id)))
    }
    try requireAllFollowed(
      in: groups, readBack, counts?.isCounting == true ? counts : nil,
      endangered: attempt.endangered)
    written.unrecorded = counts?.surplus ?? []
    try requireNoHiddenCascade(
      among: written.unrecorded, after: groups, hasOpaqueTrigger: script.firstOpaque != nil)
    if !written.unrecorded.isEmpty {
      written.warnings.append(.unrecorded(tables: written.unrecorded.map(\.table)))
    }
    if counts?.isCounting == false && script.firstOpaque != nil {
      written.warnings.append(.uncounted)
    }
    try requireFreshTables(for: script, after: written)
    return written
  }

  private func mayBeFilledIn(_ group: ChangeGroup) throws -> Bool {
    guard group.hasInserts || group.changes.contains(where: { $0.current?.holdsUnsavedKey == true })
    else { return false }
    let expressions = SchemaExpressions(of: try schema.relation(of: group.table), on: server)
    return try !group.table.generated.isEmpty
      || group.table.columns.indices.contains { column in
        try column != group.table.rowidColumn
          && (expressions.relation.drawsFromSequence(column)
            || group.table.columns[column].defaultExpression != nil)
          && group.changes.contains { $0.isInsert && $0.current?[column] == .null }
          && expressions.isFilledBySave(column)
      }
  }

  /// The writes that stet can account for. A cascade's last edit of a row counts as what came of it.
  private func known(_ cascades: [RowChange], besides own: [TableID: Tally], in readBack: ReadBack)
    -> [TableID: Tally]
  {
    var (tallies, seen): ([TableID: Tally], Set<RowAddress>) = (own, [])
    for edit in cascades.reversed() {
      var counted = edit
      if seen.insert(edit.address).inserted, let row = readBack.row(at: edit.address),
        edit.isDelete != (row.after == nil)
      {
        // It may also have been deleted by a later command, which has counted that.
        guard edit.isDelete, row.after != row.before else {
          if !edit.isDelete { tallies[edit.address.table, default: Tally()].add(edit) }
          continue
        }
        counted.current = row.after
      }
      tallies[edit.address.table, default: Tally()].add(counted)
    }
    return tallies
  }

  /// The server's actions also reach rows that the role cannot see, and no revert could put those back.
  private func requireNoHiddenCascade(
    among unrecorded: [(table: String, tally: Tally)], after groups: [ChangeGroup],
    hasOpaqueTrigger: Bool
  ) throws {
    for (name, tally) in unrecorded where tally.deleted + tally.updated > 0 {
      let child = try schema.listing[name: name].map(schema.relation)
      guard child.map({ $0.hasRowSecurity || $0.table.columns.contains { !$0.isReadable } }) ?? true
      else { continue }
      let parents = try groups.filter(\.mayLeaveOrphans).flatMap {
        try schema.referrers(to: $0.table)
      }
      if !parents.isEmpty && !hasOpaqueTrigger
        || (tally.deleted > 0 && parents.contains { $0 == child?.listed.fullName })
      {
        throw Refusal(.hiddenCascade(table: name))
      }
    }
  }

  /// A row that is not under its key has been deleted only if the server has counted that.
  private func requireAllFollowed(
    in groups: [ChangeGroup], _ readBack: ReadBack, _ counts: ChangeCounts?,
    endangered: Set<TableID>
  ) throws {
    for table in groups.map(\.table)
    where counts?.tallies[table.name]?.deleted ?? 0 < readBack.missing[table.id] ?? 0 {
      throw Refusal(.lostTrack(table: table.name))
    }
    for table in try endangered.map(catalog.stored)
    where counts?.surplus.contains(where: { $0.table == table.name }) != false {
      throw Refusal(.strayCascade(table: table.name))
    }
  }

  /// Refuses a change that was worked out from a table which an earlier trigger may have changed.
  private func requireFreshTables(for script: Script, after written: WrittenChanges) throws {
    guard script.firesTriggers else { return }
    let effects = try catalog.groups(of: written.triggerEffects)
    for (number, command) in script.commands.enumerated().dropFirst() {
      guard case .computed(let inputs) = command.first?.origin else { continue }
      let earlier = script.commands[..<number]
      for (name, columns) in inputs.tables.sorted(by: { $0.key < $1.key }) {
        let isStamped = effects.contains { group in
          group.table.name == name
            && earlier.contains { $0.contains { $0.address.table == group.table.id } }
            && group.updatedColumns.ascending.contains {
              columns.contains(group.table.columns[$0].name)
            }
        }
        guard
          isStamped
            || (script.firstOpaque ?? .max < number
              && written.unrecorded.contains { $0.table == name })
        else { continue }
        throw Refusal(.staleTable(name: name, row: try catalog.mention(command[0])))
      }
    }
  }
}
