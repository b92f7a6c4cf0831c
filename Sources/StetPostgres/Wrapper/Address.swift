import StetDrafts
import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// A URI or a list of `name=value`, which may hold a password and is therefore never shown.
struct Address {
  private let text: String
  /// One that a person typed at a prompt, kept to reconnect with.
  var password: String?
  /// False where libpq may have taken a piece of the password for a host or a name, and would quote it.
  let mayQuoteErrors: Bool

  private static let schemes: [String] = ["postgres:", "postgresql:"]
  private static let firstNames: [String] = [
    "host", "hostaddr", "port", "dbname", "user", "password", "service", "sslmode",
  ]

  /// Whether a name is meant for a server, even if it is misspelled.
  static func isOne(_ name: String) -> Bool {
    if schemes.contains(where: name.hasPrefix) { return true }
    let first = name.prefix { $0 != "=" }.split(separator: " ")
    return name.contains("=") && first.count == 1 && firstNames.contains(String(first[0]))
      && access(name, F_OK) != 0
  }

  init(_ text: String, with library: Library) throws {
    let isURI = Self.schemes.contains(where: text.hasPrefix)
    self.text = text
    mayQuoteErrors = try !isURI || !Self.maySpillPassword(in: text)

    var message: UnsafeMutablePointer<CChar>?
    defer { free(message) }
    guard let options = library.parseURI(text, &message) else {
      let cause = message.map { String(cString: $0).flattened } ?? ""
      if isURI, let name = Self.parameter(of: text, namedIn: cause) {
        throw Refusal(.unknownParameter(name: name))
      }
      throw Refusal(.badURI(cause: text.contains("@") || text.contains("=") ? nil : cause))
    }
    library.freeOptions(options)
  }

  /// For libpq the user and the password end at the first @, if that comes before any /.
  private static func maySpillPassword(in uri: String) throws -> Bool {
    let afterScheme = uri.drop { $0 != ":" }.dropFirst()
    guard afterScheme.hasPrefix("//") else { throw Refusal(.badURI(cause: "it lacks the //")) }
    let rest = afterScheme.dropFirst(2)
    let ownEnd = rest.prefix { $0 != "/" }.firstIndex(of: "@")
    let longest = rest.lastIndex(of: "@").map { rest[..<$0] }
    let hasSpilled = longest?.contains(":") == true && longest?.endIndex != ownEnd
    let swallowsOptions = ownEnd.map { String(rest[..<$0]).holds("password=") } == true
    guard !swallowsOptions, !hasSpilled || longest?.contains("?") == true else {
      throw Refusal(.badURI(cause: nil))
    }
    return hasSpilled
  }

  /// One that libpq's message quotes, and that cannot be a piece of a password.
  private static func parameter(of uri: String, namedIn message: String) -> String? {
    let query = uri.drop { $0 != "?" }.dropFirst()
    guard !query.contains("@") else { return nil }
    return query.split(separator: "&").filter { $0.contains("=") }.map {
      String($0.prefix { $0 != "=" })
    }
    .prefix { !$0.hasSuffix("password") }.first { message.holds("parameter: \"\($0)\"") }
  }

  /// A value given here would win over the service file's own.
  private var hasOwnTimeLimit: Bool {
    getenv("PGCONNECT_TIMEOUT") != nil || namesService
  }

  private var namesService: Bool { getenv("PGSERVICE") != nil || text.holds("service=") }

  /// For a service that sets no limit of its own.
  var longestWait: Double { namesService ? 60 : .infinity }

  /// Later ones win, and the text stands for all that it gives.
  var options: [(name: String, value: String)] {
    (hasOwnTimeLimit ? [] : [("connect_timeout", "10")])
      + [("dbname", text), ("fallback_application_name", "stet"), ("client_encoding", "UTF8")]
      + (password.map { [("password", $0)] } ?? [])
  }
}
