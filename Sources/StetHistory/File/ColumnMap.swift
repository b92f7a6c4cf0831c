import StetDrafts
import StetEngine
import StetValues

/// Carries records from an earlier layout to a table's present one, by the names of the columns.
package struct ColumnMap {
  package let table: StoredTable
  private let layout: Layout
  /// For each present column, where it stood.
  private let sources: [Int?]
  private let defaults: [Int: Value]

  package init(from layout: Layout, to table: StoredTable, in view: StackView) throws {
    (self.layout, self.table) = (layout, table)
    let names = layout.columns.map(\.folded)
    guard layout.hasKey(of: table) else { throw Refusal(.keyChanged(table: table.name)) }
    let isCaseSensitive = view.dialect.capabilities.distinguishesNamesByCase
    let sources = table.columns.map {
      layout.columns.firstIndex(of: $0.name)
        ?? (isCaseSensitive ? nil : names.firstIndex(of: $0.name.folded))
    }
    let added = sources.indices.filter { sources[$0] == nil }
    let values =
      added.isEmpty ? [] : try view.transaction.defaults(of: added, in: table, count: 1)[0].values
    (self.sources, defaults) = (sources, Dictionary(uniqueKeysWithValues: zip(added, values)))
  }

  var isIdentity: Bool { sources.elementsEqual(layout.columns.indices.lazy.map(Optional.some)) }

  /// The columns that tell whether a row is still the one that was recorded.
  package var comparedColumns: [Int] {
    table.writableColumns.filter {
      sources[$0] != nil && !(table.hasHiddenRowid && $0 == table.rowidColumn)
    }
  }

  /// Whether a record can be of the earlier layout.
  func fits(_ record: Record) -> Bool {
    record.count == layout.columns.count
  }

  package func column(_ old: Int) -> Int? {
    sources.firstIndex(of: old)
  }

  package func convert(_ record: Record) -> Record {
    if isIdentity { return record }
    return Record(
      sources.enumerated().map { column, source in
        source.map { record[$0] } ?? defaults[column] ?? .null
      })
  }

  /// Refuses changes that set a column which no longer exists.
  package func requireNothingLost(in changes: some Sequence<RowChange>) throws {
    let lost = layout.columns.indices.filter { column($0) == nil }
    guard !lost.isEmpty else { return }
    for change in changes {
      guard let record = change.current,
        let column = lost.first(where: { record[$0] != change.baseline?[$0] ?? .null })
      else { continue }
      throw Refusal(.columnGone(column: layout.columns[column], table: table.name))
    }
  }
}
