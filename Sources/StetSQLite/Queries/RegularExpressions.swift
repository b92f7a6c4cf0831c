import CStetSQLite
import StetDrafts
import StetEngine
import StetValues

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

  /// The library's time can grow with the square of the length, and it does not heed Ctrl-C.
  private static let longestQuickText: Int = 4096

  init(_ pattern: [UInt8]) throws {
    self.pattern = pattern
    let code = stet_regex_compile(compiled, String(try PatternText(pattern).text))
    guard code == 0 else { throw failure(code) }
    isCompiled = true
  }

  deinit {
    if isCompiled { regfree(compiled) }
    compiled.deallocate()
  }

  func matches(_ text: [UInt8]) throws -> Bool {
    try Interruption.check()
    let match = { [self] in
      (text + [0]).withUnsafeBufferPointer { stet_regex_match(compiled, $0.characters, text.count) }
    }
    let code = try (text.count > Self.longestQuickText ? Errand.run(match) : nil) ?? match()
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
