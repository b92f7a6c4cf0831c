import StetDrafts
import StetValues

/// Reads a declaration, such as `declare sales.orders.total as plain`.
///
/// Only the database can tell whether `sales.orders` is a table or a table's field, and what may follow
/// depends on that. So the caller takes the `name()`, looks it up, and then asks for a
/// `tableRule()` or a field's `rule()`.
package struct DeclarationParser {
  package static let formUsage: String = "declare TABLE.FIELD as FORM"
  package static let referenceUsage: String =
    "declare TABLE.FIELD references PARENT [on delete cascade|set null] [where EXPR]"

  enum TableRule: Equatable {
    case check(String)
    case log
  }

  enum FieldRule: Equatable {
    case form(FormName)
    /// The parts of `PARENT` or `PARENT.FIELD`.
    case reference([String], onDelete: DeclaredReference.Action? = nil, condition: String? = nil)
  }

  private let line: [UInt8]
  private var offset: Int = 0
  /// Shown when the line does not fit.
  private var usage: String = formUsage

  private static let dot: UInt8 = UInt8(ascii: ".")
  /// How much of an unknown word a message repeats.
  private static let mentionedLength: Int = 40

  /// Refuses a command that does not start with `declare`.
  init(command: [UInt8]) throws {
    line = command
    skipSpaces()
    let name = try word()
    guard name.lowercased() == "declare" else {
      throw Refusal(.notADeclaration(name: String(name.prefix(Self.mentionedLength))))
    }
  }

  var isAtEnd: Bool { offset == line.count }

  /// The parts of `TABLE` or `TABLE.FIELD`. Any of them may be in quotes.
  mutating func name() throws -> [String] {
    guard !isAtEnd else { throw misfit("a table is missing") }
    var parts = [try word(stoppingAt: Self.dot)]
    while !isAtEnd && line[offset] == Self.dot {
      offset += 1
      skipSpaces()
      parts.append(try word(stoppingAt: Self.dot))
    }
    return parts
  }

  /// What follows a table.
  mutating func tableRule() throws -> TableRule {
    if take(keyword: "check") {
      guard !isAtEnd else { throw misfit("nothing follows check") }
      return .check(String(decoding: line[offset...], as: UTF8.self))
    }
    guard take(keyword: "as"), take(keyword: "log") else {
      throw misfit("a table alone takes check EXPR, or as log")
    }
    try requireEnd()
    return .log
  }

  /// What follows a field.
  mutating func rule() throws -> FieldRule {
    if take(keyword: "references") {
      usage = Self.referenceUsage
      let parent = try name()
      let action = take(keyword: "on") ? try actionOnDelete() : nil
      guard take(keyword: "where") else {
        try requireEnd()
        return .reference(parent, onDelete: action)
      }
      guard !isAtEnd else { throw misfit("nothing follows where") }
      return .reference(
        parent, onDelete: action, condition: String(decoding: line[offset...], as: UTF8.self))
    }
    guard take(keyword: "as") else { throw misfit("a field takes as FORM, or references PARENT") }
    guard !isAtEnd else { throw misfit("the form is missing") }
    let name = try word().lowercased()
    try requireEnd()
    guard let form = FormName.all.first(where: { $0.description == name }) else {
      throw Refusal(.noSuchForm(name: String(name.prefix(Self.mentionedLength))))
    }
    return .form(form)
  }

  private mutating func actionOnDelete() throws -> DeclaredReference.Action {
    if take(keyword: "delete") {
      if take(keyword: "cascade") { return .cascade }
      if take(keyword: "set") && take(keyword: "null") { return .setNull }
    }
    throw misfit("the actions are on delete cascade and on delete set null")
  }

  // MARK: Words

  /// Without its quotes. It is empty at the end of the line, or at `stop`.
  private mutating func word(stoppingAt stop: UInt8? = nil) throws -> String {
    let end = try TypedLine.endOfWord(at: offset, in: line) { line[$0] == stop }
    let typed = Array(line[offset..<end])
    offset = end
    skipSpaces()
    return String(decoding: ValueReader.unquoted(typed) ?? typed, as: UTF8.self)
  }

  private mutating func take(keyword: StaticString) -> Bool {
    let end = line[offset...].firstIndex(where: TypedLine.isSpace) ?? line.count
    guard line[offset..<end].withUnsafeBufferPointer({ $0.isWord(keyword) }) else { return false }
    offset = end
    skipSpaces()
    return true
  }

  private mutating func skipSpaces() {
    while !isAtEnd && TypedLine.isSpace(line[offset]) { offset += 1 }
  }

  private func requireEnd() throws {
    guard !isAtEnd else { return }
    throw misfit("cannot read \(line[offset...].withUnsafeBufferPointer(ValueText.excerpt))")
  }

  private func misfit(_ cause: String) -> Refusal {
    Refusal(.misfit(cause: cause, usage: usage))
  }
}
