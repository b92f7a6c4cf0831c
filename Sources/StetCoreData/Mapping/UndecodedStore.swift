import StetDrafts
import StetEngine

/// A store whose model stet cannot use: its raw tables, to read only.
final class UndecodedStore: Mapping {
  let tables: [Table]
  let foreignKeys: [ForeignKey] = []
  let saveRefusal: Refusal?
  var notice: String? { saveRefusal?.description }

  init(in catalog: Catalog, cause: String) throws {
    let reason = Restriction.undecodedModel(cause)
    saveRefusal = Refusal(.restricted(name: "this SwiftData or Core Data store", by: reason))
    let names = catalog.schema.entries.map(\.name).filter(catalog.holdsTable)
    tables = try names.compactMap(catalog.stored).map { stored in
      let fields = try catalog.schema.fields(of: stored).map { field in
        var field = field
        if field.typeName == "TIMESTAMP" { field.form = .date(.coreData) }
        return field
      }
      let table = Table(name: stored.name, fields: fields, stored: stored, isPlain: true)
      table.restriction = reason
      return table
    }
  }

  func table(showing record: Record?, in stored: StoredTable) -> Table? {
    tables.first { $0.stored === stored }
  }

  func consequences(of group: ChangeGroup, in view: StackView) -> [RowChange] { [] }
  func violations(in group: ChangeGroup, in view: StackView) -> [Violation] { [] }
  func highestKey(in stored: StoredTable, of saved: StackView) -> Int64 { 0 }
  func addingBookkeeping(to changes: [RowChange], in file: StackView) -> [RowChange] { changes }
  func neverRewound(in stored: StoredTable) -> ColumnSet { ColumnSet() }
  func collections(of row: Row, in table: Table, in view: StackView) -> [RelatedRows] { [] }
}
