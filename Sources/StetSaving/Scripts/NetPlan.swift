import StetDrafts
import StetEngine

/// For a draft that the engine cannot take as it was made: each row is written once, as the draft shows
/// it and cascades included, at the place of its last change.
///
///     add t u=a        a is still taken          delete t 1
///     delete t 1       gives a up      becomes   add t u=a
///
/// The schedule then finds that order. If triggers could tell it from the user's, the save stops.
struct NetPlan {
  let writes: [Write]
  private let plan: WritePlan

  private struct Place: Comparable {
    let command: Int
    /// Cascades come after all of their command's writes.
    var position: Int = .max

    static func < (left: Place, right: Place) -> Bool {
      (left.command, left.position) < (right.command, right.position)
    }
  }

  init(_ plan: WritePlan, changes: [RowChange]) throws {
    self.plan = plan
    var places: [RowAddress: Place] = [:]
    var inputs: [RowAddress: Inputs] = [:]
    for (position, edit) in plan.commands.flatMap(\.edits).enumerated() {
      let address = edit.change.address
      places[address] = Place(command: edit.command, position: edit.isPredicted ? .max : position)
      if let read = edit.inputs { inputs[address, default: Inputs()].formUnion(read) }
    }
    let placed = changes.map { (change: $0, place: places[$0.address] ?? Place(command: .max)) }
    writes = try placed.sorted { $0.place < $1.place }.map { change, place in
      var write = Write(change: change, command: place.command)
      write.isLiteral = try plan.finder.vacatesReferencedKey(change)
      if let read = inputs[change.address], change.origin.retraction == nil {
        write.change.origin = .computed(read)
      }
      return write
    }
  }

  /// Whether a trigger could tell this script of these writes from the changes as they were made.
  func isNoticeable(as script: Script) throws -> Bool {
    try hidesStepFromTriggers() || reordersTriggers(script.commands.flatMap(\.writes))
  }

  /// A version of a row that a trigger would have seen, or an action that one would have watched.
  private func hidesStepFromTriggers() throws -> Bool {
    try plan.writes.contains { write in
      let acts = try !write.isLiteral && plan.finder.vacatesReferencedKey(write.change)
      return try write.isObserved || (acts && plan.finder.reach(of: write.change).watchesActions)
    }
  }

  /// Whether one command's row goes before an earlier command's that it has to do with.
  private func reordersTriggers(_ ordered: [Write]) throws -> Bool {
    // By table, the latest command so far that used it itself, and that did so through a trigger.
    var used: [TableID: Int] = [:]
    var reached: [TableID: Int] = [:]
    for write in ordered {
      let reach = try plan.finder.reach(of: write.change)
      let read = try write.inputs?.tables.keys.compactMap(plan.view.catalog.stored(named:)) ?? []
      let ownTables = [write.change.address.table] + read.map(\.id)
      let rivals =
        reach.triggerTables.flatMap { [used[$0], reached[$0]] } + ownTables.map { reached[$0] }
        + [reached[.any]]
      if rivals.contains(where: { $0 ?? -1 > write.command }) { return true }
      for table in ownTables + [.any] { used[table] = max(write.command, used[table] ?? -1) }
      for table in reach.triggerTables { reached[table] = max(write.command, reached[table] ?? -1) }
    }
    return false
  }
}
