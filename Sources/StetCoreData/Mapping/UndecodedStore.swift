import StetDrafts
import StetEngine
import StetValues

/// A store whose model stet cannot use: its raw tables, to read only.
final class UndecodedStore: Mapping {
  let tables: [Table]
  let foreignKeys: [ForeignKey] = []
  let relationships: [Relationship] = []
  let numbering: [Int64: String] = [:]
  let saveRefusal: Refusal?
  var notice: String? { saveRefusal?.description }

  init(in catalog: Catalog, cause: String) throws {
    let reason = Restriction.undecodedModel(cause)
    saveRefusal = Refusal(.restricted(name: "this SwiftData or Core Data store", by: reason))
    let names = catalog.schema.entries.map(\.name).filter(catalog.holdsTable)
    tables = try names.compactMap(catalog.stored).map {
      try Table(raw: $0, in: catalog, restriction: reason)
    }
  }

  func table(showing record: Record?, in stored: StoredTable) -> Table? {
    tables.first { $0.stored === stored }
  }

  func refusal(ofAbsentTable name: String, in catalog: Catalog) -> Refusal? { nil }
  func consequences(of group: ChangeGroup, isNet: Bool, in view: StackView) -> [RowChange] { [] }
  func violations(in group: ChangeGroup, in view: StackView) -> [Violation] { [] }
  func highestKey(in stored: StoredTable, of saved: StackView) -> Int64 { 0 }
  func addingBookkeeping(to changes: [RowChange], in file: StackView) -> [RowChange] { changes }
  func neverRewound(in stored: StoredTable) -> ColumnSet { ColumnSet() }
}

extension Table {
  convenience init(raw stored: StoredTable, in catalog: Catalog, restriction: Restriction) throws {
    let fields = try catalog.schema.fields(of: stored).map { field in
      var field = field
      if field.typeName == "TIMESTAMP" { field.form = .date(.coreData) }
      return field
    }
    self.init(name: stored.name, fields: fields, stored: stored, isPlain: true)
    self.restriction = restriction
  }
}
