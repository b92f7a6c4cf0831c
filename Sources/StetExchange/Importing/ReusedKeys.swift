import StetDrafts
import StetEngine
import StetStore

/// Tells when the row that has a file's key may no longer be the record that was exported.
///
/// A new name alone is most likely a renaming, and is judged like any other cell. A new value in a unique
/// field or a creation stamp, or in several fields that identify the record, may be another record.
struct ReusedKeys {
  /// Empty where a key cannot pass to another record, or rows are matched by other fields.
  let identifying: ColumnSet
  private let telling: ColumnSet

  init(for request: ImportRequest, in store: Store) throws {
    let table = request.table.stored
    identifying =
      request.by == nil
      ? try store.withView { try $0.catalog.identifyingColumns(of: table) } : ColumnSet()
    telling = identifying.intersection(Catalog.distinguishingColumns(of: table))
  }

  /// `columns` are those that have changed since the export.
  func suggestOtherRecord(_ columns: [Int]) -> Bool {
    columns.contains(where: telling.contains) || columns.count(where: identifying.contains) > 1
  }
}
