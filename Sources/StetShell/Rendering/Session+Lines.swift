import StetDrafts
import StetStore

/// A JSON value, with its members in a fixed order.
enum JSON {
  typealias Members = [(name: String, value: JSON)]

  case value(Value)
  case list([JSON])
  case object(Members)

  init(_ text: String?) {
    self = .value(text.map(Value.init) ?? .null)
  }

  init(_ number: Int?) {
    self = .value(number.map { .integer(Int64($0)) } ?? .null)
  }

  init(_ record: Record?, _ fields: [Field]) {
    self =
      record.map { record in .object(fields.map { ($0.name, .value(record[$0.column])) }) }
      ?? .value(.null)
  }

  func append(to bytes: inout [UInt8]) {
    switch self {
    case .value(let value): value.withCell { JSONText.append($0, to: &bytes) }
    case .list(let items):
      bytes += "[".utf8
      for (index, item) in items.enumerated() {
        if index > 0 { bytes += ",".utf8 }
        item.append(to: &bytes)
      }
      bytes += "]".utf8
    case .object(let members):
      bytes += "{".utf8
      for (index, member) in members.enumerated() {
        if index > 0 { bytes += ",".utf8 }
        JSONText.append(string: member.name, to: &bytes)
        bytes += ":".utf8
        member.value.append(to: &bytes)
      }
      bytes += "}".utf8
    }
  }
}

extension Tally {
  var members: JSON.Members {
    [("inserted", JSON(inserted)), ("updated", JSON(updated)), ("deleted", JSON(deleted))]
  }
}

extension Session {
  var usesColor: Bool { terminal?.usesColor == true }

  /// Prints one line. With `--json` it is an object: the message and `members`.
  func say(_ text: String, style: Style = .plain, _ members: @autoclosure () -> JSON.Members = [])
    throws
  {
    if printsJSON { return try print(json: [("message", JSON(text))] + members()) }
    try say(verbatim: text, style: style)
  }

  func say(_ text: String, _ members: @autoclosure () -> JSON.Members) throws {
    try say(text, style: .plain, members())
  }

  /// Prints one line as text, whatever the output format.
  func say(verbatim text: String, style: Style = .plain) throws {
    let isColored = style != .plain && usesColor
    if isColored { output.bytes += style.escape.utf8 }
    output.bytes += ValueText.escaped(text).utf8
    if isColored { output.bytes += Style.reset.utf8 }
    try output.endLine()
  }

  func print(json members: JSON.Members) throws {
    JSON.object(members).append(to: &output.bytes)
    try output.endLine()
  }

  /// A value within a line. A terminal gets only the start of a very long one.
  func text(of field: Field, in record: Record?) -> String {
    let text = ValueText.text(record?[field.column] ?? .null, as: field.kind)
    return terminal?.width.map { DisplayWidth.shortened(text, to: $0 * 2) } ?? text
  }

  /// A small table of stet's own words. With `--json`, an object a row.
  func printTable(_ headers: [String], _ rows: [[Value]]) throws {
    let fields = headers.enumerated().map { position, name in
      let isNumber = rows.contains { $0[position].integer != nil }
      return Field(
        name: name, column: position, typeName: "", kind: isNumber ? .integer : .text,
        affinity: .blob)
    }
    let printer = RowPrinter(fields, in: self, showsStates: false, holdsLabels: true)
    for row in rows { try printer.add(Record(row)) }
    try printer.finish()
  }
}
