import StetDrafts

/// A store whose model stet cannot use: its raw tables, to read only.
final class UndecodedStore: Mapping {
  let tables: [Table]
  let foreignKeys: [ForeignKey] = []
  let saveRefusal: String?
  var notice: String? { saveRefusal }

  init(in catalog: Catalog, cause: String) throws {
    let reason =
      "is read-only, because stet cannot decode the store's model (\(cause)); "
      + "edit it in its app, or with --plain at your own risk"
    saveRefusal = "this SwiftData or Core Data store " + reason
    let names = catalog.listing.visible.map(\.name).filter(catalog.holdsTable)
    tables = try names.compactMap(catalog.stored).map { stored in
      let fields = Table(plain: stored, referringColumns: ColumnSet()).fields.map { field in
        var field = field
        if field.typeName == "TIMESTAMP" { field.kind = .date(.coreData) }
        return field
      }
      let table = Table(name: stored.name, fields: fields, stored: stored, isPlain: true)
      table.readOnlyReason = reason
      return table
    }
  }

  func table(showing record: Record?, in stored: StoredTable) -> Table? {
    tables.first { $0.stored === stored }
  }

  func consequences(of group: ChangeGroup, in view: StackView) -> [RowChange] { [] }
  func violations(in group: ChangeGroup, in view: StackView) -> [Violation] { [] }
  func highestKey(in stored: StoredTable) -> Int64 { 0 }
  func addingBookkeeping(to changes: [RowChange], in file: StackView) -> [RowChange] { changes }
  func neverRewound(in stored: StoredTable) -> ColumnSet { ColumnSet() }
  func collections(of row: Row, in table: Table, in view: StackView) -> [RelatedRows] { [] }
}
