import StetDrafts
import StetValues

/// One entry of the file that gives databases their names. Paths are as they were written.
///
///     [prod]
///     database = postgres://clerk@db.example.org/shop
///     confirm = true
struct NamedDatabase: Equatable {
  let name: String
  var database: String = ""
  var history: String?
  var rules: String?
  /// Whether a save at a terminal asks for the name.
  var confirms: Bool = false
  var isReadOnly: Bool = false
  /// Whether only someone else's proposal can be saved.
  var needsApproval: Bool = false

  private static let keys: [String] = [
    "database", "history", "rules", "confirm", "read-only", "approval",
  ]

  /// All the entries in the text of a file. One fault anywhere refuses it, since a line that is misread
  /// could leave a database without its safeguard.
  static func all(in text: String, ofFile file: String) throws -> [NamedDatabase] {
    var entries: [(entry: NamedDatabase, line: Int)] = []
    var names: Set<String> = []
    var givenKeys: Set<String> = []
    let lines = text.split(omittingEmptySubsequences: false, whereSeparator: \.isNewline)
    for (number, whole) in zip(1..., lines) {
      let line = withoutComment(whole)
      guard !line.isEmpty else { continue }
      let refusal = { Refusal(.onLine(file: file, number: number, $0)) }
      if line.first == "[", line.last == "]" {
        let name = String(trimmed(line.dropFirst().dropLast()).drop { $0 == "@" })
        guard isName(name) else { throw refusal(.badName) }
        guard names.insert(name.lowercased()).inserted else { throw refusal(.repeatedName(name)) }
        entries.append((NamedDatabase(name: name), number))
        givenKeys = []
        continue
      }
      guard let sign = line.firstIndex(of: "="), case let key = trimmed(line[..<sign]).lowercased(),
        isName(key)
      else { throw refusal(.unreadable) }
      guard !entries.isEmpty else { throw refusal(.outsideSection(key: key)) }
      guard givenKeys.insert(key).inserted else { throw refusal(.repeatedKey(key)) }
      let value = unquoted(trimmed(line[sign...].dropFirst()))
      if let fault = entries[entries.count - 1].entry.set(key, to: value) { throw refusal(fault) }
    }
    for (entry, line) in entries where entry.database.isEmpty {
      throw Refusal(.onLine(file: file, number: line, .noDatabase(name: entry.name)))
    }
    return entries.map(\.entry)
  }

  private mutating func set(_ key: String, to value: String) -> NameProblem.LineFault? {
    guard Self.keys.contains(key) else { return .noSuchKey(key, known: Self.keys) }
    guard !value.isEmpty else { return .noValue(key: key) }
    guard !value.utf8.contains(0) else { return .unreadable }
    switch key {
    case "database": database = value
    case "history": history = value
    case "rules": rules = value
    default:
      guard let truth = Value(value).withCell(BooleanForm.numbers.truth) else {
        return .notTrueOrFalse(key: key)
      }
      switch key {
      case "confirm": confirms = truth
      case "approval": needsApproval = truth
      default: isReadOnly = truth
      }
    }
    return nil
  }

  /// Such a name needs no quotes in any shell.
  private static func isName(_ text: String) -> Bool {
    (1...64).contains(text.count)
      && text.allSatisfy { $0.isLetter || $0.isNumber || "._-".contains($0) }
  }

  /// A comment starts with `#` or `;`, at the start of the line or after a space, and outside quotes.
  private static func withoutComment(_ line: Substring) -> Substring {
    var isInQuotes = false
    var isAfterSpace = true
    let code = line.prefix { character in
      defer { isAfterSpace = character.isWhitespace }
      if character == "\"" { isInQuotes.toggle() }
      return isInQuotes || !isAfterSpace || !"#;".contains(character)
    }
    return trimmed(code)
  }

  private static func trimmed(_ text: Substring) -> Substring {
    let rest = text.drop(while: \.isWhitespace)
    return rest.dropLast(rest.reversed().prefix(while: \.isWhitespace).count)
  }

  private static func unquoted(_ value: Substring) -> String {
    let isQuoted =
      value.count > 1 && value.first == value.last && ["\"", "'"].contains(value.first)
    return String(isQuoted ? value.dropFirst().dropLast() : value)
  }
}
