import CStetSQLite
import StetDrafts
import StetEngine
import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// The application's own functions and collations, from SQLite extensions.
final class Extensions {
  private typealias Loader =
    @convention(c) (
      OpaquePointer, UnsafePointer<CChar>, UnsafePointer<CChar>?,
      UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>
    ) -> Int32

  private let paths: [String]
  /// Has them too, so that texts can be compared whatever the main connection is doing.
  private let scratch: Connection
  private var collations: [[UInt8]: Collation] = [:]

  /// Nil if there are none.
  init?(_ paths: [String]) throws {
    guard !paths.isEmpty else { return nil }
    // The loader would look for a bare name only among the system's libraries.
    self.paths = paths.map { path in
      let isHere = ["", ".so", ".dylib"].contains { access(path + $0, F_OK) == 0 }
      return isHere && !path.utf8.contains(UInt8(ascii: "/")) ? "./" + path : path
    }
    scratch = try Connection(path: ":memory:")
    try install(on: scratch)
  }

  func load(into connection: Connection) throws {
    try install(on: connection)
    connection.extensions = self
  }

  /// This option opens the C interface alone, and only for the moment. SQL can never load one.
  private func install(on connection: Connection) throws {
    // Apple's library lacks it, and there even a weak symbol would not link.
    guard let load: Loader = SharedLibrary.linked?.function(named: "sqlite3_load_extension") else {
      throw Refusal(.cannotLoadExtensions)
    }
    connection.set(option: SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, true)
    defer { connection.set(option: SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, false) }
    for path in paths {
      var message: UnsafeMutablePointer<CChar>?
      defer { sqlite3_free(message) }
      guard load(connection.handle, path, nil, &message) != SQLITE_OK else {
        continue
      }
      throw Refusal(
        .extensionFailed(
          path: path, cause: message.map { String(cString: $0) } ?? "no reason is given"))
    }
  }

  func accepts(_ sql: String) -> Bool {
    (try? Statement(sql, on: scratch)) != nil
  }

  func collation(named name: String) throws -> Collation {
    if let known = collations[name.folded] { return known }
    let collate = "COLLATE \(name.asName)"
    guard accepts("SELECT 'a' < 'b' \(collate)") else { return .missing(name) }
    let table = "seen_\(collations.count)"
    try scratch.execute("CREATE TABLE \(table)(text TEXT \(collate) PRIMARY KEY) WITHOUT ROWID")
    // Only a lack of memory could fail these, and the save would still be judged by SQLite.
    let ask = { [scratch] (sql: String, values: [Value]) in
      Interruption.deferring { (try? scratch.rows(sql, values))?.first?.first }
    }
    let loaded = LoadedCollation(name: name) { text in
      ask(
        "INSERT INTO \(table) VALUES (?) ON CONFLICT DO UPDATE SET text = text RETURNING text",
        [text]) ?? text
    } precedes: { left, right in
      ask("SELECT ? < ? \(collate)", [left, right]) == .integer(1)
    }
    collations[name.folded] = .loaded(loaded)
    return .loaded(loaded)
  }
}

extension Connection {
  func collation(named name: String?) throws -> Collation {
    let collation = Collation(name)
    return try collation.missingName.flatMap { try extensions?.collation(named: $0) } ?? collation
  }
}
