import StetDrafts

/// The columns that a table had when some records were stored.
struct TableLayout: Equatable {
  let name: String
  let columns: [String]
  let keyColumns: [Int]

  init(_ table: StoredTable) {
    (name, columns, keyColumns) = (table.name, table.columns.map(\.name), table.keyColumns)
  }

  /// The names as text, and then the positions of the key as integers.
  var packed: Record { Record(columns.map(Value.init) + keyColumns.map { .integer(Int64($0)) }) }

  init(name: String, packed: Value) throws {
    let values = try Record(stored: packed).values
    self.name = name
    columns = values.compactMap(\.string)
    keyColumns = values.compactMap(\.integer).map(Int.init)
    guard !columns.isEmpty, keyColumns.allSatisfy(columns.indices.contains) else {
      throw Refusal.damagedHistory
    }
  }
}

/// Carries records from an earlier layout to a table's present one, by the names of the columns.
struct ColumnMap {
  let table: StoredTable
  private let layout: TableLayout
  /// For each present column, where it stood.
  private let sources: [Int?]
  private let defaults: [Value]

  init(from layout: TableLayout, to table: StoredTable) throws {
    (self.layout, self.table) = (layout, table)
    let names = layout.columns.map(\.folded)
    sources = table.columns.map { names.firstIndex(of: $0.name.folded) }
    defaults = try sources.enumerated().map {
      $1 == nil ? try table.file.defaultValues(of: [$0])[0] : .null
    }
    guard layout.keyColumns.map(column) == table.keyColumns else {
      throw Refusal(
        "the key of \(table.name) is no longer the same; make the changes again by hand")
    }
  }

  var isIdentity: Bool { sources.elementsEqual(layout.columns.indices.lazy.map(Optional.some)) }
  /// The present columns that the earlier layout did not have.
  var addedColumns: [Int] { sources.indices.filter { sources[$0] == nil } }

  /// Whether a record can be of the earlier layout.
  func fits(_ record: Record) -> Bool {
    record.count == layout.columns.count
  }

  func column(_ old: Int) -> Int? {
    sources.firstIndex(of: old)
  }

  func convert(_ record: Record) -> Record {
    if isIdentity { return record }
    return Record(
      sources.enumerated().map { column, source in source.map { record[$0] } ?? defaults[column] })
  }

  /// Refuses changes that set a column which no longer exists.
  func requireNothingLost(in changes: some Sequence<RowChange>) throws {
    let lost = layout.columns.indices.filter { column($0) == nil }
    guard !lost.isEmpty else { return }
    for change in changes {
      guard let record = change.current,
        let column = lost.first(where: { record[$0] != change.baseline?[$0] ?? .null })
      else { continue }
      throw Refusal(
        "the changes set \(layout.columns[column]), which \(table.name) no longer has; "
          + "bring that column back, or do without them")
    }
  }
}

extension Record {
  init(stored value: Value) throws {
    guard case .blob(let bytes) = value, let record = Record(packed: bytes) else {
      throw Refusal.damagedHistory
    }
    self = record
  }
}

extension Refusal {
  static var damagedHistory: Refusal {
    Refusal("the history file is damaged; move it away to start a new one")
  }
}
