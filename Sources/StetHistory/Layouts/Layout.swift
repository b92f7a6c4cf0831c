import StetDrafts
import StetEngine

/// The columns that a table had when some records were stored, in their order.
package struct Layout: Equatable {
  package let name: String
  package let columns: [String]
  package let keyColumns: [Int]
  /// As they were declared. Nil before format 3, as are the next two.
  let types: [String]?
  /// The columns that a logged update holds although it did not change them.
  package let identifyingColumns: [Int]
  /// What a mapping's numbers stood for.
  package let numbering: [Int64: String]?

  package init(_ table: StoredTable, in catalog: Catalog) throws {
    name = table.lastingName
    columns = table.columns.map(\.name)
    keyColumns = table.keyColumns
    types = table.columns.map(\.declaredType)
    identifyingColumns = try catalog.identifyingColumns(of: table).ascending
    numbering = catalog.mapping?.numbering ?? [:]
  }

  func hasKey(of table: StoredTable) -> Bool {
    keyColumns.map { table.column(named: columns[$0]) } == table.keyColumns
  }

  /// Whether each number that it knew still stands for the same, as far as it tells.
  package func isNumbered(as catalog: Catalog) -> Bool {
    catalog.mapping.map { $0.keeps(numbering ?? [:]) } ?? true
  }

  /// The names as text, the positions of the key as integers, and then the rest as blobs.
  var packed: Record {
    let positions = { (columns: [Int]) in columns.map { Value.integer(Int64($0)) } }
    let numbers = (numbering ?? [:]).sorted { $0.key < $1.key }.flatMap {
      [.integer($0), Value($1)]
    }
    let details = [(types ?? []).map(Value.init), positions(identifyingColumns), numbers]
    return Record(
      columns.map(Value.init) + positions(keyColumns) + details.map { .blob(Record($0).bytes) })
  }

  init(name: String, packed: Value) throws {
    let values = try Record(stored: packed).values
    self.name = name
    columns = values.compactMap(\.string)
    keyColumns = values.compactMap(\.integer).map(Int.init)
    let details = try values.dropFirst(columns.count + keyColumns.count).map {
      try Record(stored: $0).values
    }
    types = details.first?.compactMap(\.string)
    identifyingColumns = details.dropFirst().first?.compactMap(\.integer).map(Int.init) ?? []
    numbering = details.dropFirst(2).first.map { pairs in
      Dictionary(zip(pairs.compactMap(\.integer), pairs.compactMap(\.string))) { first, _ in first }
    }
    guard !columns.isEmpty, (keyColumns + identifyingColumns).allSatisfy(columns.indices.contains),
      types?.count ?? columns.count == columns.count
    else { throw Refusal(.damagedHistory) }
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
