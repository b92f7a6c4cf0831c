import StetDrafts
import StetEngine
import StetValues

/// Taking a change back is not a change of its own. The sandbox's commands are staged afresh without
/// it, so that its cascades go with it, other work stays, and no trigger ever sees it.
extension Store {
  /// Puts a field of the selected rows back to what it was when the sandbox opened.
  package func reset(_ field: Field, in table: Table) throws -> Step {
    try table.requireWritable()
    return try reading(table) { table in
      let rows = try rowsToChange(field)
      let baselines = rows.map { row in
        view.stack.top[RowAddress(table.id, row.id)]?.baseline.map { Row(row.id, $0) }
      }
      let originals = try baselines.answering { try view.branch().shown($0, in: table) }.map {
        $0?.record[field.column] ?? table.presets[field.column]
      }
      let count = originals.count { $0 == nil }
      var defaults =
        count == 0
        ? [] : try view.transaction.defaults(of: [field.column], in: table.stored, count: count)
      let goals = originals.map { $0 ?? defaults.popLast()?[0] ?? .null }
      func resetting(_ rows: [Row?]) throws -> ChangeBuilder {
        let builder = ChangeBuilder(table, in: view)
        for case (let row?, let goal) in zip(rows, goals) {
          try goal.withCell { try builder.update(row, column: field.column, to: $0) }
        }
        return builder
      }
      let builder = try resetting(rows)
      let changes = builder.changes
      guard try needsWithdrawal(changes, of: field, in: table.stored) else {
        return try stage(builder)
      }
      let column = ColumnSet([field.column])
      let columns = Dictionary(changes.map { ($0.address, column) }) { first, _ in first }
      return try restage(own: changes.map(\.address)) { edit in
        guard let column = columns[edit.address] else { return edit }
        var edit = edit.without(column)
        // A new record that never took its partner has freed no other.
        if edit.isInsert && !table.isPlain {
          edit.current = edit.current?.setting(field.column, to: Value.null)
        }
        return edit
      } then: {
        // What a cascade has put there is overruled as by `set`.
        guard table.isPlain else {
          return try resetting(
            rows.map { row in
              view.stack.top[RowAddress(table.id, row.id)]?.current.map { Row(row.id, $0) }
            }
          ).changes
        }
        return changes.compactMap { change in
          guard let now = view.stack.top[change.address]?.current, let goal = change.current else {
            return nil
          }
          return RowChange(change.address, from: now, to: now.taking(column, from: goal))
        }
      }
    }
  }

  /// Where children follow a key there and back, those that were added in between come along too.
  private func needsWithdrawal(_ changes: [RowChange], of field: Field, in table: StoredTable)
    throws
    -> Bool
  {
    guard catalog.mapping == nil else {
      return try !changes.isEmpty
        && catalog.foreignKeys(from: table).contains {
          $0.isOneToOne && $0.childColumns == [field.column]
        }
    }
    let isSaved = { (change: RowChange) in self.view.stack.top[change.address]?.baseline != nil }
    guard changes.contains(where: isSaved) else { return false }
    let keys = try catalog.foreignKeys(to: table).filter {
      $0.parentKey.inputs.contains(field.column)
    }
    return keys.isEmpty || keys.contains { $0.onUpdate != .cascade }
  }

  /// Stages each of the sandbox's own edits again as `keep` leaves it, and then `extra`, as one step.
  /// The step's changes are those to the `own` rows, and its cascades all others.
  func restage(
    own: [RowAddress], keep: (RowChange) throws -> RowChange?, then extra: () throws -> [RowChange]
  ) throws -> Step {
    let commands = try view.stack.top.commands.map { command in
      try command.filter { !$0.origin.isCascade }.compactMap(keep)
    }
    return try restage(commands, own: own, then: extra)
  }

  /// The same with other commands in place of the sandbox's. Children that others have added since the
  /// cascades were first worked out are a conflict.
  func restage(
    _ commands: [[RowChange]], own: [RowAddress], then extra: () throws -> [RowChange] = { [] }
  )
    throws -> Step
  {
    let earlier = view.stack.top.commands.joined().map(\.address)
    let before = Dictionary(view.stack.top.changes.map { ($0.address, $0.current) }) { $1 }
    var grown: [RowChange] = []
    let step = try view.step {
      view.apply(.rewind)
      for edits in commands { grown += try view.stageAgain(edits) }
      _ = try Stager.stage(command: extra().filter(\.isChange), in: view)
      var seen: Set<RowAddress> = []
      let touched = own + earlier + view.stack.top.changes.map(\.address)
      let moved = touched.filter { seen.insert($0).inserted }.compactMap { view.stack.top[$0] }
        .map { RowChange($0.address, from: before[$0.address] ?? $0.baseline, to: $0.current) }
        .filter(\.isChange)
      let isOwn = Set(own).contains
      return (
        try catalog.groups(of: moved.filter { isOwn($0.address) }),
        moved.filter { !isOwn($0.address) }
      )
    }
    if mayBeStale { view.markRoots(of: grown.filter { before[$0.address] == nil }) }
    return step
  }
}
