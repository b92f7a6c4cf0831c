import StetDrafts

/// All that one write can set off through triggers and foreign-key actions, at any depth. Two writes
/// that do not reach each other's tables can change places without anything noticing.
package struct Reach {
  package enum Event: Hashable {
    case insert, delete
    case update(ColumnSet)

    package init(_ change: RowChange) {
      self = change.isInsert ? .insert : change.isDelete ? .delete : .update(change.changedColumns)
    }

    package func vacates(_ key: ForeignKey) -> Bool {
      guard case .update(let columns) = self else { return self == .delete }
      return columns.intersects(key.parentKey.inputs)
    }
  }

  /// The tables that triggers read or write. One that only stamps its own row counts for nothing.
  package fileprivate(set) var triggerTables: Set<TableID> = []
  /// The tables that foreign-key actions change.
  package fileprivate(set) var actionTables: Set<TableID> = []
  /// The references that the engine follows back to their children, with an action or without.
  package fileprivate(set) var followedKeys: [ForeignKey] = []
  package fileprivate(set) var firesTriggers: Bool = false
  fileprivate var mixesActionsAndTriggers: Bool = false

  /// Whether a trigger could tell the engine's own actions from the same rows written afterwards.
  package var watchesActions: Bool {
    mixesActionsAndTriggers || !triggerTables.isDisjoint(with: actionTables)
  }
}

extension TableID {
  /// Stands for every table, in the reach of a trigger that cannot be seen through.
  package static let any: TableID = TableID(-2)
}

/// Works out reaches, each only once.
package final class ReachFinder {
  private struct Happening: Hashable {
    enum Cause { case write, action, trigger }

    let table: TableID
    let event: Reach.Event
    var cause: Cause = .write
  }

  package let catalog: Catalog
  private var known: [Happening: Reach] = [:]

  package init(_ catalog: Catalog) {
    self.catalog = catalog
  }

  package func reach(of change: RowChange) throws -> Reach {
    let start = Happening(table: change.address.table, event: Reach.Event(change))
    if let reach = known[start] { return reach }
    var (reach, seen, waiting): (Reach, Set<Happening>, [Happening]) = (Reach(), [start], [start])
    while let happening = waiting.popLast() {
      let table = try catalog.stored(happening.table)
      let next =
        try actions(after: happening, in: table, &reach)
        + triggers(on: happening, in: table, &reach)
      waiting += next.filter { seen.insert($0).inserted }
    }
    known[start] = reach
    return reach
  }

  package func vacatesReferencedKey(_ change: RowChange) throws -> Bool {
    let event = Reach.Event(change)
    return try reach(of: change).followedKeys.contains {
      $0.parent.id == change.address.table && event.vacates($0)
    }
  }

  private func actions(after happening: Happening, in table: StoredTable, _ reach: inout Reach)
    throws -> [Happening]
  {
    if case .update(let columns) = happening.event,
      !table.uniqueKeys.contains(where: { $0.inputs.intersects(columns) })
    {
      return []
    }
    guard happening.event != .insert else { return [] }
    return try catalog.foreignKeys(to: table).compactMap { key in
      guard key.isInSchema, happening.event.vacates(key) else { return nil }
      if !reach.followedKeys.contains(where: { $0 === key }) { reach.followedKeys.append(key) }
      let action = happening.event == .delete ? key.onDelete : key.onUpdate
      guard action != .noAction else { return nil }
      reach.actionTables.insert(key.child.id)
      if happening.cause == .trigger { reach.mixesActionsAndTriggers = true }
      let deletes = happening.event == .delete && action == .cascade
      return Happening(
        table: key.child.id, event: deletes ? .delete : update(key.childColumns, in: key.child),
        cause: .action)
    }
  }

  private func triggers(on happening: Happening, in table: StoredTable, _ reach: inout Reach) throws
    -> [Happening]
  {
    var next: [Happening] = []
    for trigger in table.triggers {
      switch (event(trigger.event, in: table), happening.event) {
      case (.update(let watched), .update(let set)) where watched.intersects(set): break
      case (.insert, .insert), (.delete, .delete): break
      default: continue
      }
      reach.firesTriggers = true
      var touched = try tables(behind: trigger.reads)
      if trigger.isOpaque { touched.insert(.any) }
      for write in trigger.writes {
        guard let target = try usableTable(named: write.table) else { continue }
        let event = event(write.event, in: target)
        next.append(Happening(table: target.id, event: event, cause: .trigger))
        let isStamp = target === table && write.ownRowColumn.map(table.identifiesRow) == true
        if !isStamp { touched.insert(target.id) }
      }
      reach.triggerTables.formUnion(touched)
      if happening.cause == .action && !touched.isEmpty { reach.mixesActionsAndTriggers = true }
    }
    return next
  }

  /// The tables among `names`, and those that the views among them read.
  private func tables(behind names: [String]) throws -> Set<TableID> {
    var (found, waiting): (Set<TableID>, [String]) = ([], names)
    while let name = waiting.popLast() {
      guard let table = try usableTable(named: name), found.insert(table.id).inserted else {
        continue
      }
      waiting += table.sources
    }
    return found
  }

  /// An index that a virtual table keeps comes out the same in any order.
  private func usableTable(named name: String) throws -> StoredTable? {
    catalog.schema.entry(named: name)?.kind == .virtualTable ? nil : try catalog.stored(named: name)
  }

  private func event(_ event: Trigger.Event, in table: StoredTable) -> Reach.Event {
    switch event {
    case .insert: .insert
    case .delete: .delete
    case .update([]): .update(ColumnSet(table.columns.indices))
    case .update(let names): update(names.compactMap(table.column(calledInSQL:)), in: table)
    }
  }

  private func update(_ columns: [Int], in table: StoredTable) -> Reach.Event {
    .update(table.withGenerated(from: ColumnSet(columns)))
  }
}

extension StoredTable {
  fileprivate func identifiesRow(by name: String) -> Bool {
    guard let column = column(calledInSQL: name) else { return false }
    return column == rowidColumn || uniqueKeys.contains { $0.columns == [column] }
  }
}
