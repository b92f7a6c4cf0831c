import StetDrafts
import StetEngine

/// Chooses the commands that `diff sql` prints, so that the engine's own client gets what a save would.
///
/// That is one statement for each changed row, unless the order of the user's commands can show.
struct ShownOrder {
  struct Command {
    let planned: PlannedCommand
    /// Whether it is a run of commands that keep their order, while a reference is broken for a while.
    var isStretch: Bool = false
  }

  private(set) var commands: [Command] = []
  /// Nil where the rows are shown as one set.
  private(set) var plan: WritePlan?
  let rules: Schedule.Rules
  private let saved: StackView
  private var catalog: Catalog { saved.catalog }

  init(of changes: [RowChange], madeBy staged: () -> [[RowChange]], in saved: StackView) throws {
    self.saved = saved
    var rules = Schedule.Rules(for: saved.dialect.capabilities)
    rules.followsReferences = true
    rules.isForPeople = true
    self.rules = rules

    let groups = try saved.catalog.groups(of: changes)
    let rows = rules.grouping == .sequence ? try catalog.sortedByKind(groups) : changes
    if catalog.mapping == nil, try mayShowOrder(of: rows, groups: groups) {
      try takeCommands(of: WritePlan(staged(), in: saved))
    }
    if plan == nil { commands = [Command(planned: try asOneCommand(rows))] }
  }

  private func mayShowOrder(of rows: [RowChange], groups: [ChangeGroup]) throws -> Bool {
    if try ReachFinder(catalog).reach(ofAll: rows).triggers == .otherRows { return true }
    // A cascade of a new key takes a child from under the key by which its own changes find it.
    for group in groups where group.mayLeaveOrphans {
      for key in try catalog.foreignKeys(to: group.table)
      where key.onUpdate != .noAction && key.parentKey.inputs.intersects(group.updatedColumns) {
        return true
      }
    }
    let schedule = try Schedule(rows, groups: groups, by: rules, in: saved)
    return !schedule.isPlain || !schedule.endangeredTables.isEmpty
  }

  /// Takes none if rows share a unique value on the way, which no client would get past.
  private mutating func takeCommands(of plan: WritePlan) throws {
    let stretches = try InvalidStretches(in: plan.commands, over: saved)
    guard !stretches.breaksUniqueKey, try !strandsChildOfTrigger(plan) else { return }
    self.plan = plan
    let keepsOrder = saved.dialect.capabilities.suspendsForeignKeys
    commands = try plan.commands.joining(stretches.brokenReferences).map { command in
      let isStretch = Set(command.writes.map(\.command)).count > 1
      guard !isStretch || !keepsOrder else { return Command(planned: command, isStretch: true) }
      return Command(planned: try command.writingBlockingCascades(in: saved) ?? command)
    }
  }

  /// Whether a row is added and deleted again while its trigger may make a child that would be left behind.
  /// The save then leaves that row out altogether.
  private func strandsChildOfTrigger(_ plan: WritePlan) throws -> Bool {
    let edits = plan.commands.flatMap(\.edits).map(\.change)
    let deleted = Set(edits.filter(\.isDelete).map(\.address))
    return try edits.contains { edit in
      guard edit.isInsert, deleted.contains(edit.address) else { return false }
      let made = try plan.finder.reach(of: edit).insertedTables
      return try catalog.foreignKeys(to: catalog.stored(edit.address.table)).contains { key in
        key.isInSchema && key.onDelete == .noAction && made.contains(key.child.id)
      }
    }
  }

  /// A cascade's update may have been merged with the user's own changes to that row, so only its deletes
  /// can be left to the engine.
  private func asOneCommand(_ rows: [RowChange]) throws -> PlannedCommand {
    let isPredicted = { [catalog] (row: RowChange) in
      row.origin.isCascade && row.isDelete && catalog.mapping == nil
    }
    var command = PlannedCommand()
    for row in rows {
      if isPredicted(row) {
        command.cascades.append(
          PlannedCommand.Cascade(command: 0, writeCount: command.writes.count, edits: [row]))
      } else {
        command.writes.append(Write(change: row, command: 0))
      }
    }
    return try command.writingBlockingCascades(in: saved) ?? command
  }
}
