import StetDrafts
import StetEngine

extension WritePlan {
  /// The writes for a script that makes each a command of its own. Where the engine checks references after
  /// each statement, those of `erase`, `merge` and `clone` come in an order that it accepts, and a cascaded
  /// row that would stand in the way is among them.
  package func writesOneByOne() throws -> [Write] {
    guard !view.dialect.capabilities.suspendsForeignKeys else { return writes }
    var rules = Schedule.Rules(for: view.dialect.capabilities)
    rules.isForPeople = true
    rules.grouping = .sequence
    return try commands.flatMap { command in
      let cleared = try command.writingBlockingCascades(in: view) ?? command
      let spansTables = Set(cleared.writes.map(\.change.address.table)).count > 1
      guard spansTables || cleared.writes.count > command.writes.count,
        let number = cleared.writes.first?.command
      else { return command.writes }
      let edits = try ScheduledCommand(cleared.edits, by: rules, in: view).stages.flatMap(\.edits)
      return edits.filter { !$0.isPredicted }.map { Write(change: $0.change, command: number) }
    }
  }
}

extension PlannedCommand {
  /// The same command, but it deletes itself those cascaded rows that would stand in the engine's way.
  /// Nil if there are none.
  ///
  /// Say `users` and `projects` cascade from `accounts`, and `tasks` cascades from `projects` and refers
  /// to `users` with no action. An engine that deletes an account's users first finds their tasks still
  /// there, and refuses. So the tasks become writes, which a schedule puts before the account's.
  func writingBlockingCascades(in saved: StackView) throws -> PlannedCommand? {
    guard !cascades.isEmpty else { return nil }
    var edits = edits
    let rows = try IndexedRows(edits.map(\.change), in: saved)
    var blocking: Set<Int> = []
    for key in try rows.keysToChangedParents() where key.isInSchema && key.onDelete == .noAction {
      let children = try rows.moves(in: key.childKey).filter { move in
        edits[move.row].isPredicted && edits[move.row].change.isDelete
      }
      guard !children.isEmpty else { continue }
      let deletedKeys = Set(
        try rows.moves(in: key.parentKey).filter { edits[$0.row].change.isDelete }.map(\.old))
      for child in children where deletedKeys.contains(child.old) { blocking.insert(child.row) }
    }
    guard !blocking.isEmpty else { return nil }

    for row in blocking { edits[row].isPredicted = false }
    var result = PlannedCommand()
    for edit in edits {
      guard edit.isPredicted else {
        result.writes.append(edit)
        continue
      }
      result.cascades.append(
        Cascade(command: edit.command, writeCount: result.writes.count, edits: [edit.change]))
    }
    return result
  }
}
