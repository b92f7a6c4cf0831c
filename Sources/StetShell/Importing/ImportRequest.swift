import StetDrafts
import StetEngine
import StetStore
import StetValues

/// What an `import` line asks for.
struct ImportRequest {
  let table: Table
  let path: String
  /// The fields that match rows in place of the key.
  var by: [Field]?
  var only: [Field]?
  /// The path of the export that was edited.
  var against: String?
  var encoding: String?

  var matchingFields: [Field] { by ?? table.keyFields }

  func isKey(_ field: Field) -> Bool { table.keyFields.contains { $0.column == field.column } }

  /// Whether a spreadsheet may have damaged a field's cells, and the user has not vouched for them.
  func mayBeDamaged(_ field: Field) -> Bool {
    only?.contains { $0.column == field.column } != true
  }
}

extension Session {
  func read(_ path: String, encoding: String?, for request: ImportRequest) throws -> ImportedRows {
    let table = request.table
    let fields = try table.fields.map { field in
      var field =
        field.form.date?.readings == nil ? field : try store.field(field, takingDatesIn: table)
      // A key that cannot be set still finds its row.
      if request.isKey(field) { field.restriction = nil }
      return field
    }
    var matcher = FieldMatcher(fields, explain: table.refusal(ofAbsentField:))
    matcher.takenColumns = request.only.map {
      ColumnSet(($0 + request.matchingFields).map(\.column))
    }
    matcher.requiredForWholeRow = Set(fields.indices.filter { table.fields[$0].restriction == nil })
    matcher.dating = { [store] in try store.field($0, takingDatesIn: table) }
    let input = try openForReading(path)
    let source = try encoding.map { try Recoder(input.fill, from: $0).fill } ?? input.fill
    return try naming(path) {
      try ImportedRows(reading: InputWindow(source), as: FileFormat(path: path), matcher: matcher)
    }
  }

  /// Says in which file the line is that a refusal names.
  func naming<Result>(_ path: String, _ body: () throws -> Result) throws -> Result {
    do { return try body() } catch let refusal as Refusal where refusal.namesLine {
      throw Refusal(.inFile(path: path, cause: refusal.cause))
    }
  }
}
