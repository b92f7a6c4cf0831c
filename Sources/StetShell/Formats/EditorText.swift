import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Rows as plain text for a person to edit: a `[table key]` line, and then `field = value` lines.
struct EditorText {
  struct Edit {
    let row: Row
    var values: [Value] = []
    var columns: [Int] = []
    /// What its expressions read.
    var inputs: Inputs = Inputs()
  }

  private let session: Session
  private let table: Table
  private let rows: [Row]
  private let headings: [[UInt8]]

  private static let instructions: String = """
    # Change the values, save and close. They are read as set reads them:
    # null, "", now, "two\\nlines". A field or a row that you remove stays as it is.

    """

  init(_ rows: [Row], of table: Table, in session: Session) {
    (self.session, self.table, self.rows) = (session, table, rows)
    // Until a draft is valid, two of its rows can have one key.
    var counts: [[UInt8]: Int] = [:]
    headings = rows.map { row in
      let name = "[\(Spelling.name(table.name)) \(session.key(row.id, row.record, in: table))"
      let count = counts[Array(name.utf8), default: 0] + 1
      counts[Array(name.utf8)] = count
      return Array((name + (count > 1 ? " (\(count))]" : "]")).utf8)
    }
  }

  var text: [UInt8] {
    var bytes = Array(Self.instructions.utf8)
    let labels = table.fields.map { field in
      let name =
        field.name.hasPrefix("[")
        ? Spelling.quoted(Array(field.name.utf8)) : Spelling.name(field.name)
      return (field.restriction == nil ? "" : "# ") + name + " = "
    }
    for (row, heading) in zip(rows, headings) {
      bytes += [10] + heading + [10]
      for (field, label) in zip(table.fields, labels) {
        bytes += label.utf8
        row.record.withCell(at: field.column) { ValueText.append($0, as: field.form, to: &bytes) }
        bytes.append(10)
      }
    }
    return bytes
  }

  /// What an edited form changes. A refusal names the line of the first mistake.
  func edits(in text: [UInt8]) throws -> [Edit] {
    var unseen = Dictionary(zip(headings, rows)) { first, _ in first }
    var edits: [Edit] = []
    var given: Set<Int> = []
    for (index, bytes) in text.split(separator: 10, omittingEmptySubsequences: false).enumerated() {
      guard let line = TypedLine.command(in: Array(bytes)) else { continue }
      do {
        guard line.withUnsafeBufferPointer({ $0.isValidUTF8 }) else {
          throw Refusal(.editorTextNotUTF8)
        }
        if line.first == UInt8(ascii: "[") {
          guard let row = unseen.removeValue(forKey: line) else { throw misplaced(heading: line) }
          edits.append(Edit(row: row))
          given = []
        } else {
          guard !edits.isEmpty else { throw Refusal(.noRowHeading) }
          try read(line, into: &edits[edits.count - 1], given: &given)
        }
      } catch let refusal as Refusal {
        throw Refusal(.onEditorLine(number: index + 1, cause: refusal.cause))
      }
    }
    return edits.filter { !$0.columns.isEmpty }
  }

  private func misplaced(heading: [UInt8]) -> Refusal {
    let shown = heading.withUnsafeBufferPointer(ValueText.excerpt)
    return headings.contains(heading)
      ? Refusal(.repeatedRow(heading: shown))
      : Refusal(.unselectedRow(heading: shown))
  }

  private func read(_ line: [UInt8], into edit: inout Edit, given: inout Set<Int>) throws {
    var arguments = Arguments(line)
    let name = try arguments.fieldName()
    let isExpression = arguments.take(symbol: ":=")
    guard let name, isExpression || arguments.take(symbol: "=") else {
      throw Refusal(.notAssignment)
    }
    let field = try table.requireField(named: name.text)
    guard given.insert(field.column).inserted else {
      throw Refusal(.repeatedField(name: field.name))
    }
    let (typed, row) = (arguments.rest, edit.row)
    guard isExpression || !ValueReader.spells(typed, row.record[field.column], as: field.form)
    else { return }
    try field.requireWritable()
    if isExpression {
      let result = try session.store.value(of: arguments.restText, for: field, in: row, of: table)
      edit.inputs.formUnion(result.inputs)
      edit.values.append(result.value)
    } else {
      // Reading a word refuses a lost closing quote, which would turn the escapes into text.
      if typed.first == UInt8(ascii: "\"") { _ = try arguments.word() }
      edit.values.append(try session.storedValue(of: typed, for: field, in: table))
    }
    edit.columns.append(field.column)
  }
}
