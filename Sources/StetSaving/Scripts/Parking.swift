import StetDrafts
import StetEngine

/// Gives temporary values to rows that exchange unique ones, since an engine checks UNIQUE row by row.
///
///     a: 1 → 2                    a: 1 → NULL
///     b: 2 → 1       becomes      b: 2 → 1
///                                 a: NULL → 2
struct Parking {
  /// What foreign keys do while a row holds its temporary value.
  enum ForeignKeys {
    case suspended
    /// Children may follow a key to its temporary value and back, where ON UPDATE CASCADE says so.
    case cascading
    /// No action may run, since triggers or the checks of a save would notice the extra step.
    case enforced
  }

  let finder: ReachFinder
  let writer: any Writer
  private var catalog: Catalog { finder.catalog }

  private struct Place: Hashable {
    let table: TableID
    let column: Int
  }

  /// Moves the baselines of the holders among `changes` to their temporary values, and returns the
  /// updates that take them there, by their places. Throws a `Rejection` if no value will do.
  func park(
    _ waits: [UniqueOrder.Wait], among changes: inout [RowChange], foreignKeys: (Int) -> ForeignKeys
  ) throws -> [(row: Int, change: RowChange)] {
    var values: [Int: [Int: Value]] = [:]
    var needingValues: [Place: [Int]] = [:]
    for wait in waits {
      let change = changes[wait.holder]
      let (column, takesNull) = try choose(for: change, in: wait.pattern, foreignKeys(wait.holder))
      guard values[wait.holder, default: [:]].updateValue(.null, forKey: column) == nil else {
        continue
      }
      let place = Place(table: change.address.table, column: column)
      if !takesNull { needingValues[place, default: []].append(wait.holder) }
    }
    for (place, rows) in needingValues {
      for (row, value) in zip(rows, try unusedValues(rows.count, at: place, besides: changes)) {
        values[row]?[place.column] = value
      }
    }
    return values.sorted { $0.key < $1.key }.map { row, values in
      var temporary = changes[row]
      temporary.current = values.reduce(temporary.baseline) { $0?.setting($1.key, to: $1.value) }
      changes[row].baseline = temporary.current
      return (row, temporary)
    }
  }

  /// The first of the key's changed columns that can hold a temporary value unseen.
  private func choose(for change: RowChange, in pattern: KeyPattern, _ foreignKeys: ForeignKeys)
    throws -> (column: Int, takesNull: Bool)
  {
    let table = try catalog.stored(change.address.table)
    let candidates = table.withSources(of: pattern.inputs).intersection(change.changedColumns)
    var isSeen = false
    for column in candidates.ascending where table.columns[column].generator == nil {
      let referrers = try catalog.foreignKeys(to: table).filter { key in
        key.isInSchema && key.parentColumns.contains(column)
      }
      guard foreignKeys.allowsMoving(keyOf: referrers) else { continue }
      let takesNull = table.takesNull(in: column, outOf: pattern) && referrers.isEmpty
      let isReference = table.references.contains { $0.columns.contains(column) }
      guard takesNull || !isReference || foreignKeys == .suspended else { continue }
      guard try isSeenByTrigger(column, of: table) else { return (column, takesNull) }
      isSeen = true
    }
    throw isSeen
      ? Rejection.temporaryValueSeen(table: table.name) : .temporaryValueUnfit(table: table.name)
  }

  /// A trigger that only stamps the row, or tidies up that very column, keeps nothing of the value.
  private func isSeenByTrigger(_ column: Int, of table: StoredTable) throws -> Bool {
    guard try finder.reach(ofUpdating: column, in: table).triggerTables.isEmpty else { return true }
    let names = table.withGenerated(from: ColumnSet([column])).ascending.map { column in
      table.columns[column].name.folded
    }
    return finder.triggers(firedByUpdating: column, in: table).contains { trigger in
      !trigger.oldColumns.isDisjoint(with: names)
        || (!trigger.mentions.isDisjoint(with: names)
          && trigger.assignedColumns != ColumnSet([column]))
    }
  }

  private func unusedValues(_ count: Int, at place: Place, besides changes: [RowChange]) throws
    -> [Value]
  {
    let table = try catalog.stored(place.table)
    let taken = changes.filter { $0.address.table == place.table }.compactMap { change in
      change.current?[place.column]
    }
    guard
      let values = try writer.unusedValues(
        count: count, in: place.column, of: table, besides: taken)
    else { throw Rejection.temporaryValueUnfit(table: table.name) }
    return values
  }
}

extension Parking.ForeignKeys {
  fileprivate func allowsMoving(keyOf referrers: [ForeignKey]) -> Bool {
    switch self {
    case .suspended: true
    case .cascading: referrers.allSatisfy { $0.onUpdate == .noAction || $0.onUpdate == .cascade }
    case .enforced: referrers.allSatisfy { $0.onUpdate == .noAction }
    }
  }
}

extension StoredTable {
  /// NULL clashes with nothing, and passes every CHECK and foreign key. An index on an expression may
  /// turn it into a value, though.
  fileprivate func takesNull(in column: Int, outOf pattern: KeyPattern) -> Bool {
    !columns[column].isNotNull && !primaryKey.contains(column) && column != rowidColumn
      && pattern.terms.contains { $0.column == column }
      && !generated.contains { $0.inputs.contains(column) }
  }
}
