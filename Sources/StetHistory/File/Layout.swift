import StetDrafts
import StetEngine

/// The columns that a table had when some records were stored, in their order.
package struct Layout: Equatable {
  package let name: String
  package let columns: [String]
  package let keyColumns: [Int]

  package init(_ table: StoredTable) {
    (name, columns, keyColumns) = (table.lastingName, table.columns.map(\.name), table.keyColumns)
  }

  func hasKey(of table: StoredTable) -> Bool {
    keyColumns.map { table.column(named: columns[$0]) } == table.keyColumns
  }

  /// The names as text, and then the positions of the key as integers.
  var packed: Record { Record(columns.map(Value.init) + keyColumns.map { .integer(Int64($0)) }) }

  init(name: String, packed: Value) throws {
    let values = try Record(stored: packed).values
    self.name = name
    columns = values.compactMap(\.string)
    keyColumns = values.compactMap(\.integer).map(Int.init)
    guard !columns.isEmpty, keyColumns.allSatisfy(columns.indices.contains) else {
      throw Refusal(.damagedHistory)
    }
  }
}

extension Record {
  init(stored value: Value) throws {
    guard case .blob(let bytes) = value, let record = Record(packed: bytes) else {
      throw Refusal(.damagedHistory)
    }
    self = record
  }
}
