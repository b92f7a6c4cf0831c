import StetDrafts
import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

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
    ValueText.appendEscaped(text, to: &output.bytes)
    if isColored { output.bytes += Style.reset.utf8 }
    try output.endLine()
  }

  /// Prints a statement for another program to run. SQLite has no way to escape a control character
  /// in a name, so only a screen gets such a name escaped.
  func say(sql statement: String) throws {
    guard !printsJSON, isatty(STDOUT_FILENO) == 0 else { return try say(statement) }
    output.bytes += statement.utf8
    try output.endLine()
  }

  func print(json members: JSON.Members) throws {
    JSON.object(members).append(to: &output.bytes)
    try output.endLine()
  }

  /// A value within a line. A terminal gets only the start of a very long one.
  func text(of field: Field, in record: Record?) -> String {
    text(of: record?[field.column] ?? .null, in: field)
  }

  func text(of value: Value, in field: Field) -> String {
    let text = ValueText.text(value, as: field.form)
    return terminal?.width.map { DisplayWidth.shortened(text, to: $0 * 2) } ?? text
  }

  /// Versions of one value. A terminal gets long ones from where they start to differ.
  func shortened(_ texts: [String]) -> [String] {
    terminal?.width.map { Excerpt.ofDifference(among: texts, width: max($0, 40)) } ?? texts
  }

  /// At a terminal, the parts of a long value that changed. Nil where `old → new` says all.
  func difference(in field: Field, of change: RowChange) -> [String]? {
    guard let width = terminal?.width, !printsJSON, let old = change.baseline?[field.column],
      let new = change.current?[field.column]
    else { return nil }
    if let lines = ValueDifference(
      of: field.name, from: old, to: new, as: field.form, width: width)?.lines
    {
      return lines
    }
    return [
      "\(field.name): "
        + shortened([old, new].map { ValueText.text($0, as: field.form) }).joined(separator: " → ")
    ]
  }

  /// A small table of stet's own words. With `--json`, an object a row.
  func printTable(_ headers: [String], _ rows: [[Value]]) throws {
    let fields = headers.enumerated().map { position, name in
      let isNumber = rows.contains { $0[position].integer != nil }
      return Field(
        name: name, column: position, typeName: "", form: isNumber ? .integer : .text,
        affinity: .blob)
    }
    let printer = RowPrinter(fields, in: self, showsStates: false, holdsLabels: true)
    for row in rows { try printer.add(Record(row)) }
    try printer.finish()
  }
}
