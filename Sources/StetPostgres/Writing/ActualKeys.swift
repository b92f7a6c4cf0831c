import StetDrafts
import StetEngine

/// The rows to which the server gave another key than the one that stet wrote, by a default or a trigger.
struct ActualKeys {
  private var moved: [RowAddress: (planned: Record, actual: Record)] = [:]

  mutating func note(_ actual: Record, of change: RowChange, in table: StoredTable) {
    guard let planned = change.current?.projected(onto: table.primaryKey) else { return }
    moved[change.address] = planned == actual ? nil : (planned, actual)
  }

  /// The key by which the server knows a version of a row.
  func key(of record: Record, at address: RowAddress, in table: StoredTable) -> Record {
    let planned = record.projected(onto: table.primaryKey)
    guard !moved.isEmpty, let keys = moved[address], keys.planned == planned else { return planned }
    return keys.actual
  }

  /// The same change, with the key in its baseline that finds the row.
  func locating(_ change: RowChange, in table: StoredTable) -> RowChange {
    guard !moved.isEmpty, moved[change.address] != nil, var baseline = change.baseline else {
      return change
    }
    let actual = key(of: baseline, at: change.address, in: table).exactValues
    for (column, value) in zip(table.primaryKey, actual) {
      baseline = baseline.setting(column, to: value)
    }
    return RowChange(change.address, from: baseline, to: change.current, origin: change.origin)
  }

  /// Whether a new row's key may be one that only its insert's answer tells.
  static func mayDiffer(for record: Record, at id: RowID, in table: StoredTable) -> Bool {
    id.isUnsaved && (table.hasTriggers || table.primaryKey.contains { record[$0].isNull })
  }
}
