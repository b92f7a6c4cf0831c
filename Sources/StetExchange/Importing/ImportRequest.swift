import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Which file to bring into which table, and how its rows find theirs.
package struct ImportRequest {
  package let table: Table
  let path: String
  /// The fields that match rows in place of the key.
  package var by: [Field]?
  /// The fields to take, if not all that the file has.
  package var only: [Field]?
  /// The path of the export that was edited.
  package var against: String?
  package var encoding: String?
  package var sheet: String?
  /// The columns to take under other names.
  package var map: [(column: String, field: Field)]?
  /// Whether the file is CSV or TSV as programs write it.
  package var isRaw: Bool = false
  /// Whether a returning export is taken as it is, whatever has been saved since it was made.
  package var overwritesNewerWork: Bool = false
  /// Gives a field's name as the user would type it, for advice.
  let spellingNames: (String) -> String

  package init(table: Table, path: String, spellingNames: @escaping (String) -> String) {
    self.table = table
    self.path = path
    self.spellingNames = spellingNames
  }

  var matchingFields: [Field] { by ?? table.keyFields }

  package func isKey(_ field: Field) -> Bool {
    table.keyFields.contains { $0.column == field.column }
  }

  /// Whether a spreadsheet may have damaged a field's cells, and the user has not vouched for them.
  func mayBeDamaged(_ field: Field) -> Bool {
    only?.contains { $0.column == field.column } != true
  }

  /// Finds the table's fields for a file's columns.
  func fieldMatcher(in store: Store) throws -> FieldMatcher {
    let fields = try table.fields.map { field in
      let hasUndecidedUnit = field.form.date?.readings != nil
      var readable = hasUndecidedUnit ? try store.field(field, takingDatesIn: table) : field
      // A key that cannot be set still finds its row.
      if isKey(field) { readable.restriction = nil }
      return readable
    }
    var matcher = FieldMatcher(fields, explain: table.refusal(ofAbsentField:))
    if let only { matcher.takenColumns = ColumnSet((only + matchingFields).map(\.column)) }
    matcher.mapped = (map ?? []).compactMap { column, field in
      fields.firstIndex { $0.column == field.column }.map { (column, $0) }
    }
    matcher.requiredForWholeRow = Set(fields.indices.filter { table.fields[$0].restriction == nil })
    matcher.dating = { [table] field in try store.field(field, takingDatesIn: table) }
    return matcher
  }
}
