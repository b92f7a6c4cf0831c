/// What a program cannot ask for. It becomes the reason of `StetError.refused`.
enum Misuse: CustomStringConvertible {
  case notARecord(model: String)
  case ambiguousColumn(table: String, field: String, columns: [String])
  case idIsNotTheKey(table: String)
  case refersElsewhere(table: String, field: String, target: String)
  case keyless(table: String)
  case missingKey(model: String)
  case outdatedEditor(table: String)
  case savedEditor(field: String)
  case ambiguousIdentifier(table: String, id: String)
  case valueAsOrder
  case noFile(path: String)
  case fileExists(path: String)
  case unsavedKeyEncoded
  case keyNotEncodable
  case notAColumn(model: String)
  case valueInQuotes
  case unusableValue(Misfit)
  case numberAmongText(field: String)
  case negativeLimit
  case negativeOffset
  case keyOfOtherTable(key: String, table: String, field: String)
  case noHistoryToUndo
  case indexOutOfRange(count: Int?)
  case identifierAsReference(table: String)
  case notLinked(row: String)
  case unrelated(table: String, owner: String)
  case unordered(name: String)
  case outdatedTable(name: String)
  case forgetByIdentifier(table: String)
  case rulesFailed(path: String, line: Int?, cause: String)
  case readOnly
  case databaseReplaced
  case historyUnwritable(name: String, cause: String)

  var description: String {
    switch self {
    case .notARecord(let model):
      "\(model) does not code itself as named properties; use one keyed container"
    case .ambiguousColumn(let table, let field, let columns):
      "\(field) could be \(columns.joined(separator: " or ")) of \(table); say which in CodingKeys"
    case .idIsNotTheKey(let table):
      "the column id of \(table) is not its key; give that property the column's own type, not Key"
    case .refersElsewhere(let table, let field, let target):
      "\(field) of \(table) does not hold keys of \(target); correct the property's type"
    case .keyless(let table): "\(table) has no key; fetch its records with a condition"
    case .missingKey(let model):
      "this \(model) has no key, so its record cannot be found; give the model a property id of type Key, or add it if it is new"
    case .outdatedEditor(let table):
      "the definition of \(table) has changed since this editor was applied; make a new editor"
    case .savedEditor(let field):
      "this editor has been saved, so its baseline of \(field) is out of date; make a new editor"
    case .ambiguousIdentifier(let table, let id):
      "several records of \(table) have the id \(id); give the model a property key of type Key"
    case .valueAsOrder: "a value is bound, and orders nothing; interpolate a key path, or other SQL"
    case .noFile(let path):
      "there is no file \(path); check the path, or use Context(creating:schema:)"
    case .fileExists(let path): "\(path) exists; open it with Context(path:)"
    case .unsavedKeyEncoded:
      "an unsaved key can only go in a column of its own; save its record first"
    case .keyNotEncodable:
      "only keys of integers, text and UUIDs can be encoded; give it a column of its own"
    case .notAColumn(let model):
      "that key path is not a stored, coded property of \(model); name the column in the SQL"
    case .valueInQuotes: "an interpolation stands inside quotes; leave them out, since it is bound"
    case .unusableValue(let misfit): "a value cannot be bound: \(misfit)"
    case .numberAmongText(let field):
      "\(field) holds text, which sorts as numbers only to 15 digits; round the value"
    case .negativeLimit: "the limit is negative; give nil for none"
    case .negativeOffset: "the offset is negative; give 0 to skip no record"
    case .keyOfOtherTable(let key, let table, let field):
      "a key of \(key) is compared with \(field) of \(table), which holds other keys; give a key of the right model"
    case .noHistoryToUndo: "undo needs the history; turn keepsHistory on"
    case .indexOutOfRange(let count):
      "there is no such index; give one from 0" + (count.map { " to \($0 - 1)" } ?? "")
    case .identifierAsReference(let table):
      "a relationship holds the Z_PK of \(table), not its own id; use fetch(_:of:), or give the model a property key of type Key"
    case .notLinked(let row):
      "\(row) is not linked to that record; fetch(_:of:) gives those that are"
    case .unrelated(let table, let owner):
      "no record of \(table) refers to \(owner), and no junction table joins them; fetch a parent by its key"
    case .unordered(let name):
      "\(name) is no ordered relationship of an Apple store; keep the order in a column of your own"
    case .outdatedTable(let name):
      "the definition of \(name) has changed meanwhile; call refresh() on the sandbox or the sheet"
    case .forgetByIdentifier(let table):
      "the history knows a record of \(table) by its Z_PK; give that key, and not its own id"
    case .rulesFailed(let path, let line, let cause):
      "cannot read \(line.map { "line \($0) of " } ?? "")\(path): \(cause)"
    case .readOnly: "not saved: the context is read-only; open one that is not"
    case .databaseReplaced: "the database has been replaced or removed; open a new context"
    case .historyUnwritable(let name, let cause):
      "not saved: the history cannot be written to \(name) (\(cause)); mend that, or turn keepsHistory off"
    }
  }
}
