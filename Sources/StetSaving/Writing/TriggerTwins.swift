import StetDrafts
import StetEngine

/// Putting a row back runs its INSERT triggers, which may make afresh a row that the same revert is
/// about to put back. That twin then gives way to the row as it was.
///
///     insert user 1        its trigger makes profile 9, empty
///     delete profile 9     the twin, which has the unique user_id
///     insert profile 1     as it was before the save
///
/// A twin that has the very same key is given the old values, so that its own children can stay.
struct TriggerTwins {
  private let sender: BatchSender
  /// The rows that triggers have inserted, in their order.
  private var made: [RowChange] = []
  private var madeAddresses: Set<RowAddress> = []
  private var tablesWithTwins: Set<TableID> = []
  private var saved: StackView { sender.saved }

  init(of sender: BatchSender) {
    self.sender = sender
  }

  /// `changes` are inserts, and updates that take a unique value. Returns the rows that a twin has become,
  /// and that need no insert.
  mutating func makeWay(for changes: [RowChange]) throws -> Set<RowAddress> {
    guard !changes.isEmpty else { return [] }
    for row in try sender.attempt.rowsInsertedByTriggers() {
      made.append(row)
      madeAddresses.insert(row.address)
      tablesWithTwins.insert(row.address.table)
    }
    var standing: Set<RowAddress> = []
    var deletes: [RowChange] = []
    var updates: [RowChange] = []
    for group in try saved.catalog.groups(of: changes)
    where tablesWithTwins.contains(group.table.id) {
      let table = group.table
      for (own, twin) in try twins(of: group)
      where madeAddresses.remove(table.address(of: twin)) != nil {
        var change = RowChange(table.address(of: twin), from: twin, to: nil, origin: .trigger)
        guard own.isInsert, let record = own.current, !table.hasHiddenRowid,
          table.id(of: record) == change.address.id
        else {
          deletes.append(change)
          continue
        }
        change.current = twin.taking(ColumnSet(table.writableColumns), from: record)
        standing.insert(own.address)
        if change.isChange { updates.append(change) }
      }
    }
    try delete(deletes)
    try sender.send(updates)
    return standing
  }

  /// What triggers have made for a twin goes first.
  private mutating func delete(_ twins: [RowChange]) throws {
    guard !twins.isEmpty else { return }
    let others = made.filter { madeAddresses.contains($0.address) }
    let dependants = try saved.dependants(among: others, of: twins).sorted().map { place in
      RowChange(others[place].address, from: others[place].current, to: nil, origin: .trigger)
    }
    madeAddresses.subtract(dependants.map(\.address))
    let set = try RowSet(
      saved.catalog.groups(of: dependants + twins), knowsAllKeys: true, in: saved)
    for stage in set.stages { try sender.send(stage.rows, as: stage.kind) }
  }

  /// The rows that hold a unique value which one of the changes needs.
  private func twins(of group: ChangeGroup) throws -> [(own: RowChange, twin: Record)] {
    let table = group.table
    var pairs: [(own: RowChange, twin: Record)] = []
    for pattern in table.uniqueKeys {
      let takers = group.changes.filter {
        $0.isInsert || $0.changedColumns.intersects(pattern.inputs)
      }
      let keys = try saved.keys(of: takers.map(\.current), in: pattern)
      // A rowid alone can be shared by chance, as with the next row of an audit table.
      let isRowid = pattern.columns == table.rowidColumn.map { [$0] }
      for (own, holders) in zip(takers, try saved.savedRecords(withKeys: keys, in: pattern)) {
        for holder in holders
        where try !isRowid || own.takesBackTrigger || isChild(holder, in: table) {
          pairs.append((own, holder))
        }
      }
    }
    return pairs
  }

  private func isChild(_ twin: Record, in table: StoredTable) throws -> Bool {
    try saved.catalog.foreignKeys(from: table).contains { key in
      key.childColumns.allSatisfy { !twin[$0].isNull }
    }
  }
}
