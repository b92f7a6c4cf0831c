import StetDrafts
import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// A URI, which may hold a password and is therefore never shown.
struct Address {
  let uri: String
  /// One that a person typed at a prompt, kept to reconnect with.
  var password: String?
  /// False where libpq may have taken a piece of the password for a host or a name, and would quote it.
  let mayQuoteErrors: Bool

  init(_ uri: String, with library: Library) throws {
    let rest = uri.drop { $0 != "/" }.dropFirst(2)
    // For libpq the user and the password end at the first @, if that comes before any /.
    let ownEnd = rest.prefix { $0 != "/" }.firstIndex(of: "@")
    let longest = rest.lastIndex(of: "@").map { rest[..<$0] }
    let mayHavePassword = longest?.contains(":") == true
    let hasSpilled = mayHavePassword && longest?.endIndex != ownEnd
    let swallowsOptions = ownEnd.map { String(rest[..<$0]).holds("password=") } == true
    guard !swallowsOptions, !hasSpilled || longest?.contains("?") == true else {
      throw Refusal(.badURI(cause: nil))
    }
    (self.uri, mayQuoteErrors) = (uri, !hasSpilled)

    var message: UnsafeMutablePointer<CChar>?
    defer { free(message) }
    guard let options = library.parseURI(uri, &message) else {
      let isSecret = mayHavePassword || uri.contains("?")
      throw Refusal(.badURI(cause: isSecret ? nil : message.map { String(cString: $0).flattened }))
    }
    library.freeOptions(options)
  }

  /// Later ones win, and the URI stands for all that it gives.
  var options: [(name: String, value: String)] {
    (getenv("PGCONNECT_TIMEOUT") == nil ? [("connect_timeout", "10")] : [])
      + [("dbname", uri), ("fallback_application_name", "stet"), ("client_encoding", "UTF8")]
      + (password.map { [("password", $0)] } ?? [])
  }
}
