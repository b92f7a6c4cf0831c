import StetDrafts
import StetEngine
import StetStore
import StetValues

/// `set FIELD.PATH VALUE`.
extension Session {
  func set(_ path: MemberPath, of field: Field, in table: Table, _ arguments: inout Arguments)
    throws
  {
    let name = Spelling.name(field.name) + path.description
    guard !arguments.take(symbol: ":=") else {
      throw Refusal(.expressionForMember(field: Spelling.name(field.name)))
    }
    _ = arguments.take(symbol: "=")
    guard !arguments.isEmpty else { throw arguments.misfit("the value is missing") }
    let value = try Self.json(try resolving(arguments.rest))
    var olds: [RowID: String?] = [:]
    let step = try store.changeSelection(in: table) { builder in
      var inputs = Inputs()
      inputs.row = [field.name]
      builder.workOut(from: inputs)
      for row in try store.rowsToChange(field) {
        let document = try document(in: row, field, of: table, for: path)
        let edit = try MemberEdit(
          setting: path, to: value, in: document, of: Spelling.name(field.name))
        guard edit.text != document.text else { continue }
        if olds.count <= Self.namedRows { olds[row.id] = edit.old }
        try field.stored(json: edit.text, replacing: row.record[field.column]).withCell {
          try builder.update(row, column: field.column, to: $0)
        }
      }
    }
    try print(step, setting: field, as: name, in: table) { change in
      let sides = [
        olds[change.address.id]?.flatMap(\.self) ?? "(absent)",
        String(decoding: value, as: UTF8.self),
      ]
      return ["\(name): " + self.shortened(sides).joined(separator: " → ")]
    }
  }

  /// As it is if it reads as JSON, and else as a string.
  private static func json(_ typed: [UInt8]) throws -> [UInt8] {
    if let document = JSONDocument(typed) { return Array(document[0]) }
    guard let text = String(validating: ValueReader.unquoted(typed) ?? typed, as: UTF8.self) else {
      throw Refusal(.memberNotUTF8)
    }
    var string: [UInt8] = []
    JSONText.append(string: text, to: &string)
    return string
  }

  /// In a field that is known to hold JSON, NULL stands for an empty value.
  private func document(in row: Row, _ field: Field, of table: Table, for path: MemberPath) throws
    -> JSONDocument
  {
    var value = row.record[field.column]
    if value.isNull, case .json = field.form {
      value = if case .index = path.steps.first { Value("[]") } else { Value("{}") }
    }
    guard let document = JSONDocument(in: value, as: field.form) else {
      throw Refusal(
        .notJSON(row: "\(table.name) \(key(row.id, row.record, in: table))", field: field.name))
    }
    return document
  }
}

extension Field {
  /// JSON in the storage class of the value that it replaces.
  func stored(json text: [UInt8], replacing old: Value) throws -> Value {
    var field = self
    let holdsBlobs = if case .json(let own) = form { own.holdsBlobs } else { false }
    if !holdsBlobs || old.string != nil { field.form = .json(.text) }
    return try ValueReader.value(
      of: Array(Spelling.quoted(text).utf8), for: field, now: Moment(unixMicroseconds: 0))
  }
}
