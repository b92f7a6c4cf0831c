import StetDrafts
import StetEngine
import StetStore
import StetValues

/// A statement as an application logs it, without what the log puts around it:
///
///     Rails     User Update (0.4ms)  UPDATE "users" SET "name" = $1 WHERE "id" = $2  [["name", "Bob"], ["id", 1]]
///     Django    (0.001) UPDATE "auth_user" SET "is_active" = false WHERE "id" = 1; args=(False, 1); alias=default
///     Prisma    Query: UPDATE "public"."User" SET "name" = $1 WHERE "id" = $2
///               Params: ["Bob",1]
struct LoggedStatement {
  private(set) var text: [UInt8]
  /// Whether it had a log's start.
  let hasPrefix: Bool
  /// What stands for its `$1` or `?`, in their order.
  private var values: [Parameter]?

  var hasValues: Bool { values != nil }

  private static let prefixes: [String] = ["prisma:query ", "Query: "]
  private static let valuesPrefix: String = "Params: "
  private static let otherPrefixes: [String] = ["↳", valuesPrefix, "Duration: "]
  private static let verbs: [String] = [
    "SELECT", "INSERT", "UPDATE", "DELETE", "WITH", "BEGIN", "COMMIT", "ROLLBACK", "SAVEPOINT",
    "RELEASE", "SET ", "/*",
  ]
  /// A log's start is looked for only so far, and its values only at so many brackets.
  private static let longestPrefix: Int = 300
  private static let mostTries: Int = 16

  static func isLogLine(_ line: [UInt8]) -> Bool {
    let line = withoutColors(line)
    return holdsNoSQL(line) || startOfSQL(in: line) != nil
  }

  /// Such as the place in the code that a statement came from.
  static func holdsNoSQL(_ line: [UInt8]) -> Bool {
    otherPrefixes.contains { line.starts(with: $0.utf8) }
  }

  init(_ line: [UInt8], in dialect: any Dialect) throws {
    let plain = Self.withoutColors(line)
    let start = Self.startOfSQL(in: plain)
    hasPrefix = start != nil
    text = start.map { Array(plain[$0...]) } ?? line
    if hasPrefix
      || text.withUnsafeBufferPointer({ String(decoding: $0, as: UTF8.self) }).holds("; args=")
    {
      var leftOpen: [UInt8] = []
      let first = dialect.pieces(of: text, leftOpen: &leftOpen)[0].text
      if text.dropFirst(first.count).starts(with: " args=".utf8) { text = Array(first) }
    }
    guard text.last == UInt8(ascii: "]") else { return }
    let isPrismas = Self.prefixes.contains { plain.starts(with: $0.utf8) }
    let brackets = text.indices.dropFirst().lazy.filter { [text] in
      text[$0] == UInt8(ascii: "[") && text[$0 - 1] == UInt8(ascii: " ")
    }
    for start in brackets.prefix(Self.mostTries) {
      let sql = String(decoding: text[..<start], as: UTF8.self)
      guard !dialect.endsInsideQuoteOrComment(sql),
        dialect.reader.naming(markersIn: sql, as: String.init).count > 0,
        let values = try LoggedValues.read(
          Array(text[start...]), from: isPrismas ? .prisma : .rails)
      else { continue }
      (text, self.values) = (Array(text[..<start]), values)
      return
    }
  }

  /// The statement with a `:name` for each marker, and what those stand for. Nil if the log gives no values.
  /// `nextLine` may have them.
  func bound(in dialect: any Dialect, nextLine: () throws -> [UInt8]?) throws -> (
    text: [UInt8], parameters: [String: Parameter]
  )? {
    guard values != nil || hasPrefix else { return nil }
    let name = { (number: Int) in "logged_\(number)" }
    let (sql, count) = dialect.reader.naming(markersIn: String(decoding: text, as: UTF8.self)) {
      ":" + name($0)
    }
    guard count > 0 else { return nil }
    var values = values
    if values == nil, let next = try nextLine(), next.starts(with: Self.valuesPrefix.utf8) {
      values = try LoggedValues.read(
        Array(next.dropFirst(Self.valuesPrefix.utf8.count)), from: .prisma)
    }
    guard let values, values.count == count else {
      throw Refusal(.valuesNotLogged(wanted: count, found: values?.count ?? 0))
    }
    let parameters = values.enumerated().map { (name($0 + 1), $1) }
    return (Array(sql.utf8), Dictionary(uniqueKeysWithValues: parameters))
  }

  /// After a prefix of Prisma's, or after a duration such as `(0.4ms)` or `(0.001)`.
  private static func startOfSQL(in line: [UInt8]) -> Int? {
    if let prefix = prefixes.first(where: { line.starts(with: $0.utf8) }) {
      return prefix.utf8.count
    }
    // stet's own commands are nearly always in lower case, and SQL has its quotes before any such number.
    guard line.first.map({ $0 &- 97 >= 26 }) == true else { return nil }
    let head = line.prefix(longestPrefix).prefix { !"'\"".utf8.contains($0) }
    for opener in head.indices where head[opener] == UInt8(ascii: "(") {
      let number = line[(opener + 1)...].prefix { $0 &- 48 < 10 || $0 == UInt8(ascii: ".") }
      let closer = ["ms)", ")"].first { line[number.endIndex...].starts(with: $0.utf8) }
      guard let closer, number.contains(UInt8(ascii: ".")) else { continue }
      let rest = line[(number.endIndex + closer.utf8.count)...].drop {
        TypedLine.isSpace($0) || $0 == 10
      }
      // Django starts with the duration, and an application's own SQL often with a line end.
      if opener == 0 && rest.isEmpty { return line.endIndex }
      if verbs.contains(where: {
        rest.starts(with: $0.utf8) { $0.asciiLowercased == $1.asciiLowercased }
      }) {
        return rest.startIndex
      }
    }
    return nil
  }

  /// Rails colours its log file too.
  private static func withoutColors(_ line: [UInt8]) -> [UInt8] {
    let escape: UInt8 = 0x1B
    guard line.first == escape else { return line }
    let parts = line.split(separator: escape).map { part in
      let code = part.dropFirst().prefix { $0 &- 48 < 10 || $0 == UInt8(ascii: ";") }
      let isColor =
        part.first == UInt8(ascii: "[") && part[code.endIndex...].first == UInt8(ascii: "m")
      return isColor ? Array(part[code.endIndex...].dropFirst()) : [escape] + part
    }
    return Array(parts.joined().drop(while: TypedLine.isSpace))
  }
}
