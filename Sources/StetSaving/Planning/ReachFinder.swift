import StetDrafts
import StetEngine

/// Works out what a write can reach, by following each action and trigger to those that it sets off.
///
/// Say `tasks` cascades from `projects`, and a delete trigger on `tasks` inserts into `audit`:
///
///     delete projects   the write
///     delete tasks      by its action        actionTables: tasks
///     insert audit      by that trigger      triggerTables: audit
package final class ReachFinder {
  private enum Event: Hashable {
    case insert, delete
    case update(ColumnSet)

    init(_ change: RowChange) {
      self = change.isInsert ? .insert : change.isDelete ? .delete : .update(change.changedColumns)
    }

    func vacates(_ key: ForeignKey) -> Bool {
      guard case .update(let columns) = self else { return self == .delete }
      return columns.intersects(key.parentKey.inputs)
    }
  }

  private struct Happening: Hashable {
    enum Cause { case write, writeWithoutActions, action, trigger, actionOfTrigger }

    let table: TableID
    let event: Event
    var cause: Cause = .write

    var stemsFromTrigger: Bool { cause == .trigger || cause == .actionOfTrigger }
  }

  package let catalog: Catalog
  private var known: [Happening: Reach] = [:]

  package init(_ catalog: Catalog) {
    self.catalog = catalog
  }

  func reach(of change: RowChange) throws -> Reach {
    try reach(from: Happening(table: change.address.table, event: Event(change)))
  }

  /// The reach of all these changes together.
  func reach(ofAll changes: some Sequence<RowChange>) throws -> Reach {
    var total = Reach()
    var seen: Set<Happening> = []
    for change in changes {
      let happening = Happening(table: change.address.table, event: Event(change))
      if seen.insert(happening).inserted { total.formUnion(try reach(from: happening)) }
    }
    return total
  }

  /// The reach of an update of one column, made with foreign keys suspended.
  func reach(ofUpdating column: Int, in table: StoredTable) throws -> Reach {
    let event = update(of: [column], in: table)
    return try reach(from: Happening(table: table.id, event: event, cause: .writeWithoutActions))
  }

  /// The table's own triggers that an update of a column fires.
  func triggers(firedByUpdating column: Int, in table: StoredTable) -> [Trigger] {
    let event = update(of: [column], in: table)
    return table.triggers.filter { trigger in fires(trigger, of: table, on: event) }
  }

  /// Whether a change deletes or alters a key to which other rows may refer.
  func vacatesReferencedKey(_ change: RowChange) throws -> Bool {
    let event = Event(change)
    return try reach(of: change).followedKeys.contains { key in
      key.parent.id == change.address.table && event.vacates(key)
    }
  }

  private func reach(from start: Happening) throws -> Reach {
    if let reach = known[start] { return reach }
    var reach = Reach()
    var seen: Set<Happening> = [start]
    var waiting = [start]
    while let happening = waiting.popLast() {
      let table = try catalog.stored(happening.table)
      if happening.stemsFromTrigger {
        switch happening.event {
        case .insert: reach.insertedTables.insert(table.id)
        case .delete: reach.deletedTables.insert(table.id)
        case .update(let columns): reach.note(updateOf: columns, in: table.id)
        }
      }
      let next =
        try actions(after: happening, in: table, &reach)
        + triggers(on: happening, in: table, &reach)
      waiting += next.filter { seen.insert($0).inserted }
    }
    known[start] = reach
    return reach
  }

  // MARK: Foreign-key actions

  private func actions(after happening: Happening, in table: StoredTable, _ reach: inout Reach)
    throws -> [Happening]
  {
    guard happening.event != .insert, happening.cause != .writeWithoutActions else { return [] }
    // This spares a server the question of who refers to the table.
    if case .update(let columns) = happening.event,
      !table.uniqueKeys.contains(where: { $0.inputs.intersects(columns) })
    {
      return []
    }
    var next: [Happening] = []
    for key in try catalog.foreignKeys(to: table)
    where key.isInSchema && happening.event.vacates(key) {
      reach.follow(key)
      let action = happening.event == .delete ? key.onDelete : key.onUpdate
      guard action != .noAction else { continue }
      reach.actionTables.insert(key.child.id)
      if happening.stemsFromTrigger { reach.mixesActionsAndTriggers = true }
      let deletesChildren = happening.event == .delete && action == .cascade
      next.append(
        Happening(
          table: key.child.id,
          event: deletesChildren ? .delete : update(of: key.childColumns, in: key.child),
          cause: happening.stemsFromTrigger ? .actionOfTrigger : .action))
    }
    return next
  }

  // MARK: Triggers

  private func triggers(on happening: Happening, in table: StoredTable, _ reach: inout Reach) throws
    -> [Happening]
  {
    var next: [Happening] = []
    for trigger in table.triggers where fires(trigger, of: table, on: happening.event) {
      reach.firesTriggers = true
      if trigger.hasOutsideEffects { reach.outsideTrigger = trigger.name }
      reach.note(updateOf: table.withGenerated(from: trigger.assignedColumns), in: table.id)
      var touched = try tables(behind: trigger.reads)
      if trigger.isOpaque { touched.insert(.any) }
      for write in trigger.writes {
        guard let target = try usableTable(named: write.table) else { continue }
        next.append(
          Happening(table: target.id, event: event(write.event, in: target), cause: .trigger))
        let isStamp = target === table && write.ownRowColumn.map(table.identifiesRow) == true
        guard !isStamp else { continue }
        touched.insert(target.id)
        reach.summaries[target.id, default: ColumnSet()].formUnion(
          ColumnSet(write.summaries.compactMap(target.column(calledInSQL:))))
      }
      reach.triggerTables.formUnion(touched)
      if happening.cause == .action && !touched.isEmpty { reach.mixesActionsAndTriggers = true }
    }
    return next
  }

  private func fires(_ trigger: Trigger, of table: StoredTable, on happened: Event) -> Bool {
    switch (event(trigger.event, in: table), happened) {
    case (.update(let watched), .update(let changed)): watched.intersects(changed)
    case (.insert, .insert), (.delete, .delete): true
    default: false
    }
  }

  /// The tables among `names`, and those that the views among them read.
  private func tables(behind names: [String]) throws -> Set<TableID> {
    var found: Set<TableID> = []
    var waiting = names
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

  private func event(_ event: Trigger.Event, in table: StoredTable) -> Event {
    switch event {
    case .insert: .insert
    case .delete: .delete
    case .update([]): .update(ColumnSet(table.columns.indices))
    case .update(let names): update(of: names.compactMap(table.column(calledInSQL:)), in: table)
    }
  }

  private func update(of columns: [Int], in table: StoredTable) -> Event {
    .update(table.withGenerated(from: ColumnSet(columns)))
  }
}

extension StoredTable {
  func identifiesRow(by name: String) -> Bool {
    guard let column = column(calledInSQL: name) else { return false }
    return column == rowidColumn || uniqueKeys.contains { $0.columns == [column] }
  }
}
