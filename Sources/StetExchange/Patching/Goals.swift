import StetDrafts
import StetEngine

/// A script's own numbers for a draft's unsaved rows, which count its inserts from 1.
///
/// If a draft has the rows `new3` and `new7`, and `new7` is inserted first, the script calls them `new2`
/// and `new1`.
struct ScriptNumbering {
  /// By the draft's ids.
  private var numbers: [RowID: Int] = [:]
  /// The table of each unsaved row, from `new1` on.
  private(set) var tables: [TableID] = []

  init(inserts: [RowChange]) {
    for insert in inserts {
      tables.append(insert.address.table)
      numbers[insert.address.id] = tables.count
    }
  }

  func id(for draftID: RowID) -> RowID { numbers[draftID].map(RowID.unsaved) ?? draftID }

  func address(for draftAddress: RowAddress) -> RowAddress {
    RowAddress(draftAddress.table, id(for: draftAddress.id))
  }

  func record(for draftRecord: Record?) throws -> Record? {
    var record = draftRecord
    try draftRecord?.forEachUnsavedKey { column, draftNumber in
      guard let number = numbers[.unsaved(draftNumber)] else {
        throw Refusal(.unsavedRowGone(number: draftNumber))
      }
      record = record?.setting(column, to: Cell.unsavedKey(number))
    }
    return record
  }
}

/// How each row must end up, in the order in which the script turns to them, and in its numbers.
struct Goals {
  private(set) var all: [RowChange] = []
  private var positions: [RowAddress: Int] = [:]
  private let unsavedTables: [TableID]
  /// The tables in which the draft inserts or updates rows.
  let writtenTables: Set<TableID>

  init(_ changes: [RowChange], numbering: ScriptNumbering) throws {
    unsavedTables = numbering.tables
    writtenTables = Set(changes.lazy.filter { $0.current != nil }.map(\.address.table))
    for change in changes {
      let address = numbering.address(for: change.address)
      let record = try numbering.record(for: change.current)
      append(RowChange(address, from: change.baseline, to: record))
    }
  }

  /// A row that the draft left alone must end as it is now.
  mutating func keepIfUnknown(_ record: Record, at address: RowAddress) {
    if positions[address] == nil { append(RowChange(address, from: record, to: record)) }
  }

  func table(ofUnsavedRow number: Int) -> TableID { unsavedTables[number - 1] }

  /// Whether the draft deletes a row.
  func isDoomed(_ row: Row?, in table: StoredTable) -> Bool {
    guard let row, let position = positions[RowAddress(table.id, row.id)] else { return false }
    return all[position].current == nil
  }

  private mutating func append(_ goal: RowChange) {
    positions[goal.address] = all.count
    all.append(goal)
  }
}
