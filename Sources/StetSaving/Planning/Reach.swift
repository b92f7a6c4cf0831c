import StetDrafts
import StetEngine

/// All that some writes can set off through triggers and foreign-key actions, at any depth. In doubt
/// it tells too much. Two writes that do not reach each other's tables can change places unnoticed.
struct Reach {
  /// The tables that triggers read or write. One that only stamps its own row counts for nothing.
  var triggerTables: Set<TableID> = []
  /// The tables that foreign-key actions change.
  var actionTables: Set<TableID> = []
  /// The references that the engine follows back to their children, with an action or without.
  var followedKeys: [ForeignKey] = []
  var firesTriggers: Bool = false
  /// The tables into which triggers insert.
  var insertedTables: Set<TableID> = []
  /// The tables from which triggers delete, or the actions that they set off.
  var deletedTables: Set<TableID> = []
  /// By table, the columns that triggers set, stamps included, and that the actions they set off do.
  var updatedColumns: [TableID: ColumnSet] = [:]
  /// By table, the columns that triggers work out afresh from many rows, in rows other than their own.
  var summaries: [TableID: ColumnSet] = [:]
  /// The name of a trigger whose work no rollback takes back.
  var outsideTrigger: String?
  /// Whether a trigger sets off an action, or an action a trigger that touches other rows.
  var mixesActionsAndTriggers: Bool = false

  /// Whether a trigger runs code that may read and write any table.
  var isOpaque: Bool { triggerTables.contains(.any) }

  /// Whether a trigger could tell the engine's own actions from the same rows written one by one.
  var watchesActions: Bool {
    mixesActionsAndTriggers || !triggerTables.isDisjoint(with: actionTables)
      || (isOpaque && !actionTables.isEmpty)
  }

  var triggers: Workload.Triggers {
    guard firesTriggers else { return .none }
    return triggerTables.isEmpty ? .ownRowOnly : .otherRows
  }

  func triggersMayTouch(_ table: TableID) -> Bool {
    isOpaque || triggerTables.contains(table)
  }

  /// Stamps aside.
  func triggersMayWrite(_ table: TableID) -> Bool {
    isOpaque || insertedTables.contains(table) || deletedTables.contains(table)
      || (updatedColumns[table] != nil
        && (triggerTables.contains(table) || actionTables.contains(table)))
  }

  mutating func formUnion(_ other: Reach) {
    outsideTrigger = outsideTrigger ?? other.outsideTrigger
    triggerTables.formUnion(other.triggerTables)
    actionTables.formUnion(other.actionTables)
    for key in other.followedKeys { follow(key) }
    firesTriggers = firesTriggers || other.firesTriggers
    insertedTables.formUnion(other.insertedTables)
    deletedTables.formUnion(other.deletedTables)
    for (table, columns) in other.updatedColumns { note(updateOf: columns, in: table) }
    for (table, columns) in other.summaries {
      summaries[table, default: ColumnSet()].formUnion(columns)
    }
    mixesActionsAndTriggers = mixesActionsAndTriggers || other.mixesActionsAndTriggers
  }

  mutating func follow(_ key: ForeignKey) {
    if !followedKeys.contains(where: { $0 === key }) { followedKeys.append(key) }
  }

  mutating func note(updateOf columns: ColumnSet, in table: TableID) {
    if !columns.isEmpty { updatedColumns[table, default: ColumnSet()].formUnion(columns) }
  }
}

extension TableID {
  /// Stands for every table, in the reach of a trigger that cannot be seen through.
  static let any: TableID = TableID(-2)
}
