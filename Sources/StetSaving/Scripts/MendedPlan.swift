import StetDrafts
import StetEngine

extension WritePlan {
  /// The same commands, changed as little as an engine needs that checks foreign keys after each statement:
  /// cascades that would block each other are written out, and commands that leave a reference broken for a
  /// while become one. Nil if there is nothing to change, or if triggers could tell.
  func commandsMendedForForeignKeys() throws -> [PlannedCommand]? {
    let stretches = try InvalidStretches(in: commands, over: view)
    guard !stretches.breaksUniqueKey else { return nil }
    for stretch in stretches.brokenReferences where try isOrderNoticed(among: commands[stretch]) {
      return nil
    }
    var isChanged = !stretches.brokenReferences.isEmpty
    let mended = try commands.joining(stretches.brokenReferences).map { command in
      guard let cleared = try command.writingBlockingCascades(in: view) else { return command }
      isChanged = true
      return cleared
    }
    return isChanged ? mended : nil
  }

  /// Triggers that only append to a log do not count: the engine would refuse the user's own order, so
  /// there is no log of it to keep to.
  private func isOrderNoticed(among stretch: ArraySlice<PlannedCommand>) throws -> Bool {
    let edits = stretch.flatMap(\.edits)
    let reach = try finder.reach(ofAll: edits.map(\.change))
    let read = try Set(edits.compactMap(\.inputs).flatMap(\.tables.keys))
      .compactMap(view.catalog.stored(named:)).map(\.id)
    let used = Set(edits.map(\.change.address.table) + read)
    if used.contains(where: reach.triggersMayTouch) { return true }
    if read.contains(where: { reach.updatedColumns[$0] != nil }) { return true }

    // Two tables' triggers that work on one third table could give another result in another order.
    var contested: Set<TableID> = []
    for group in try view.catalog.groups(of: edits.map(\.change)) {
      for table in try finder.reach(ofAll: group.changes).triggerTables
      where reach.updatedColumns[table] != nil && !contested.insert(table).inserted {
        return true
      }
    }
    return false
  }
}
