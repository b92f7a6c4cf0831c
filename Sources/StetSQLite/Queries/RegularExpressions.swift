import CSQLite
import StetDrafts
import StetEngine

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

extension Connection {
  /// Supplies REGEXP only while users' SQL that names it runs. A CHECK or an index in the file means its
  /// application's function, whose dialect may be another. One that `--load` has supplied wins.
  func supplyingRegexp<Result>(to pieces: [UserSQL], _ body: () throws -> Result) throws -> Result {
    guard !hasRegexp, pieces.contains(where: \.namesRegexp),
      extensions?.accepts("SELECT '' REGEXP ''") != true
    else { return try body() }
    var last: RegularExpression?
    define(function: "regexp", flags: SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS) { arguments in
      guard arguments.count == 2, let pattern = try arguments[0].asText,
        let text = try arguments[1].asText
      else { return .null }
      let expression =
        try last.flatMap { $0.pattern == pattern ? $0 : nil } ?? RegularExpression(pattern)
      last = expression
      return .integer(try expression.matches(text) ? 1 : 0)
    }
    hasRegexp = true
    defer {
      sqlite3_create_function(handle, "regexp", -1, SQLITE_UTF8, nil, nil, nil, nil)
      hasRegexp = false
    }
    return try body()
  }
}

/// A POSIX extended pattern, matched by the C library as UTF-8 whatever the locale is.
private final class RegularExpression {
  let pattern: [UInt8]
  private let compiled: UnsafeMutablePointer<regex_t> = .allocate(capacity: 1)
  private var isCompiled: Bool = false

  /// The C library writes out each repeat, and recurses over the result.
  private static let sizeLimit: Int = 4000

  init(_ pattern: [UInt8]) throws {
    self.pattern = pattern
    try Self.vet(pattern)
    let code = stet_regex_compile(compiled, String(decoding: pattern, as: UTF8.self))
    guard code == 0 else { throw failure(code) }
    isCompiled = true
  }

  deinit {
    if isCompiled { regfree(compiled) }
    compiled.deallocate()
  }

  func matches(_ text: [UInt8]) throws -> Bool {
    try Interruption.check()
    let code = (text + [0]).withUnsafeBufferPointer {
      stet_regex_match(compiled, $0.characters, text.count)
    }
    guard code == 0 || code == stet_regex_no_match() else { throw failure(code) }
    return code == 0
  }

  private func failure(_ code: Int32) -> Refusal {
    var message = [CChar](repeating: 0, count: 200)
    regerror(code, compiled, &message, message.count)
    let words = String(
      decoding: message.prefix { $0 != 0 }.map(UInt8.init(bitPattern:)), as: UTF8.self)
    return Refusal(.badPattern(cause: words.lowercased()))
  }

  /// Refuses what other dialects mean by a backslash, which would silently match the letter.
  private static func vet(_ pattern: [UInt8]) throws {
    guard !pattern.contains(0) else { throw Refusal(.badPattern(cause: "it holds a NUL byte")) }
    var (rest, sizes, last) = (pattern[...], [0], 0)
    func refuseEscape(_ letter: UInt8?, allowing known: String) throws {
      guard let letter, letter &- 48 < 10 || (letter | 0x20) &- 97 < 26,
        !known.utf8.contains(letter)
      else { return }
      throw Refusal(.foreignEscape(letter: Unicode.Scalar(letter)))
    }
    while let byte = rest.popFirst() {
      var size = 1
      switch Unicode.Scalar(byte) {
      case "\\": try refuseEscape(rest.popFirst(), allowing: "wWsSbB")
      case "[":
        if rest.first == UInt8(ascii: "^") { rest.removeFirst() }
        var (inside, isInClass) = (rest.popFirst(), false)
        while let current = inside {
          if current == UInt8(ascii: "\\"), rest.first.map("dDwWsS".utf8.contains) == true {
            try refuseEscape(rest.first, allowing: "")
          }
          if current == UInt8(ascii: "[") && rest.first == UInt8(ascii: ":") { isInClass = true }
          inside = rest.popFirst()
          if inside == UInt8(ascii: "]") { (inside, isInClass) = (isInClass ? inside : nil, false) }
        }
      case "(": sizes.append(0)
      case ")" where sizes.count > 1: size = sizes.removeLast()
      case "+": size = last
      case "{":
        let bounds = rest.prefix { $0 &- 48 < 10 || $0 == UInt8(ascii: ",") }
        let counts = bounds.split(separator: UInt8(ascii: ",")).map {
          Int(String(decoding: $0, as: UTF8.self)) ?? .max
        }
        rest = rest.dropFirst(bounds.count + 1)
        size = last * min(max(counts.max() ?? 1, 1), sizeLimit + 1)
      default: break
      }
      sizes[sizes.count - 1] += size
      last = "+{*?".utf8.contains(byte) ? last + size : size
      guard sizes.count <= 100, sizes.reduce(0, +) <= sizeLimit else {
        throw Refusal(.patternTooLarge(limit: sizeLimit))
      }
    }
  }
}

extension Value {
  fileprivate var asText: [UInt8]? {
    get throws {
      switch try Affinity.text.applied(to: self) {
      case .text(let bytes), .blob(let bytes): bytes
      default: nil
      }
    }
  }
}
