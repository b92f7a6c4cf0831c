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
  /// For the columns whose types have changed, or may have.
  private let retypings: [Retyping]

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
    retypings = table.writableColumns.compactMap { column in
      guard let source = sources[column],
        layout.types?[source] != table.columns[column].declaredType
      else { return nil }
      return Retyping(of: column, in: table, isCertain: layout.types != nil, through: view)
    }
  }

  private var keepsPlaces: Bool {
    sources.elementsEqual(layout.columns.indices.lazy.map(Optional.some))
  }
  var isIdentity: Bool { keepsPlaces && retypings.isEmpty }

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

  /// Call with all the records that are to be converted.
  package func prepare(for records: @autoclosure () -> [Record]) throws {
    guard !retypings.isEmpty else { return }
    let moved = records().map(moving)
    for retyping in retypings { try retyping.learn(moved) }
  }

  package func convert(_ record: Record) -> Record {
    retypings.reduce(moving(record)) { record, retyping in
      let value = retyping.convert(record[retyping.column])
      return value == record[retyping.column] ? record : record.setting(retyping.column, to: value)
    }
  }

  private func moving(_ record: Record) -> Record {
    guard !keepsPlaces else { return record }
    return Record(
      sources.enumerated().map { column, source in
        source.map { record[$0] } ?? defaults[column] ?? .null
      })
  }

  /// Refuses changes that set a column which no longer exists, or a value that its type no longer takes.
  package func requireNothingLost(in changes: some Sequence<RowChange>) throws {
    let lost = layout.columns.indices.filter { column($0) == nil }
    guard !lost.isEmpty || !retypings.isEmpty else { return }
    for change in changes {
      guard let record = change.current else { continue }
      let isSet = { (column: Int) in record[column] != change.baseline?[column] ?? .null }
      if let column = lost.first(where: isSet) {
        throw Refusal(.columnGone(column: layout.columns[column], table: table.name))
      }
      for retyping in retypings {
        if let source = sources[retyping.column], isSet(source) {
          try retyping.requireFit(record[source])
        }
      }
    }
  }
}
