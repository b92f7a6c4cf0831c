import Foundation

/// A database of its own on the server of `Tests/Scripts/with-postgres`, with stet on one side and its
/// application on the other.
package final class PostgresDatabase {
  package static let socketFolder: String =
    ProcessInfo.processInfo.environment["STET_TEST_SERVER"] ?? ""
  package static var isAvailable: Bool { !socketFolder.isEmpty }

  package let name: String = "test_" + UUID().uuidString.lowercased().filter { $0 != "-" }
  /// stet's `XDG_STATE_HOME`, and a place for files.
  package let folder: TemporaryFolder
  private var application: PostgresSession?

  package init(_ schema: String) throws {
    folder = try TemporaryFolder()
    try PostgresSession(Self.uri(of: "postgres", role: "owner")).rows(
      "CREATE DATABASE \(name); REVOKE TEMP ON DATABASE \(name) FROM PUBLIC")
    application = try session(schema)
  }

  deinit {
    application = nil
    _ = try? PostgresSession(Self.uri(of: "postgres", role: "owner")).rows(
      "DROP DATABASE \(name) WITH (FORCE)")
  }

  /// `host` is the folder of a socket.
  package func uri(role: String = "clerk", host: String = PostgresDatabase.socketFolder) -> String {
    Self.uri(of: name, role: role, host: host)
  }

  /// The way for stet. `STET_TEST_ROUTE` adds to its parameters, to lead it through a pooler or over TLS.
  package var routedURI: String {
    uri() + (ProcessInfo.processInfo.environment["STET_TEST_ROUTE"].map { "&" + $0 } ?? "")
  }

  private static func uri(of name: String, role: String, host: String = socketFolder) -> String {
    "postgres:///\(name)?host=\(host)&port=5432&user=\(role)"
  }

  /// Another connection of the application's, which lasts for as long as the result is kept.
  package func session(_ sql: String = "") throws -> PostgresSession {
    let session = try PostgresSession(uri(role: "owner"))
    try session.rows(sql)
    return session
  }

  @discardableResult
  package func rows(_ sql: String) throws -> [String] { try application?.rows(sql) ?? [] }

  /// `event` is such as `BEFORE DELETE ON p`, and `body` PL/pgSQL that may use `old` or `new`.
  package func addTrigger(_ event: String, _ body: String, named name: String? = nil) throws {
    let name = name ?? event
    try rows(
      """
      CREATE FUNCTION "\(name)"() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN \(body); RETURN coalesce(new, old); END$$;
      CREATE TRIGGER "\(name)" \(event) FOR EACH ROW EXECUTE FUNCTION "\(name)"()
      """)
  }

  /// Every row of every table in the search path, sorted.
  package func contents() throws -> [String] {
    try rows(
      """
      SELECT format('SELECT %L || ROW(t.*) FROM ONLY %s t ORDER BY 1', relname, oid::regclass) FROM pg_class
      WHERE relkind = 'r' AND oid >= 16384 AND pg_table_is_visible(oid) ORDER BY relname \\gexec
      """)
  }

  /// Waits for a query to give a row.
  package func wait(until sql: String) throws {
    let deadline = ContinuousClock.now + ChildProcess.patience
    while try rows(sql).isEmpty {
      guard ContinuousClock.now < deadline else {
        throw ProcessFailure(description: "never: \(sql)")
      }
      usleep(5000)
    }
  }

  /// What follows FROM in a query of stet's connections.
  package static let stetsBackends: String =
    "pg_stat_activity WHERE datname = current_database() AND application_name = 'stet'"

  // MARK: stet

  package var environment: [String: String] { ["XDG_STATE_HOME": folder.root] }

  @discardableResult
  package func run(_ lines: String..., flags: [String] = [], at uri: String? = nil) throws
    -> StetProcess.Result
  {
    try StetProcess.run(
      flags + [uri ?? self.uri()], input: lines.map { $0 + "\n" }.joined(),
      environment: environment, directory: folder.root)
  }

  /// stet must take all the lines. Returns its output and its warnings.
  @discardableResult
  package func accept(_ lines: String..., flags: [String] = [], at uri: String? = nil) throws
    -> String
  {
    let result = try run(lines.joined(separator: "\n"), flags: flags, at: uri)
    guard result.status == 0 else {
      throw ProcessFailure(description: "\(lines) failed: \(result.output)\(result.errors)")
    }
    return result.output + result.errors
  }

  /// stet must fail and change nothing. Returns its errors.
  package func refuse(_ lines: String..., flags: [String] = [], at uri: String? = nil) throws
    -> String
  {
    let before = try contents()
    let result = try run(lines.joined(separator: "\n"), flags: flags, at: uri)
    guard result.status == 1, try contents() == before else {
      throw ProcessFailure(description: "\(lines) was not refused: \(result)")
    }
    return result.errors
  }

  /// Starts stet, and leaves it waiting for more once it has run these lines.
  package func start(_ lines: String..., flags: [String] = [], at uri: String? = nil) throws
    -> StetProcess
  {
    let process = try StetProcess(
      flags + [uri ?? self.uri()], environment: environment, directory: folder.root)
    try process.pause(after: lines)
    return process
  }

  package func terminal(flags: [String] = [], at uri: String? = nil) throws -> PseudoTerminal {
    let terminal = try PseudoTerminal(
      flags + [uri ?? self.uri()], environment: environment, columns: 200, rows: 200)
    try terminal.wait(for: "> ")
    return terminal
  }
}

/// A running psql, which owes nothing to stet.
package final class PostgresSession {
  package static let program: String =
    ProcessInfo.processInfo.environment["STET_TEST_PSQL"] ?? "psql"
  private let process: StetProcess

  package init(_ uri: String) throws {
    let arguments = ["-c", "exec \"$@\" 2>&1", "sh", Self.program, "-XAtq", "-P", "null=NULL", uri]
    process = try StetProcess(arguments, environment: ["PGCLIENTENCODING": "UTF8"], program: "sh")
    try rows("SET client_min_messages = error")
  }

  /// Each row as one line, such as `1|Ada|NULL`.
  @discardableResult
  package func rows(_ sql: String) throws -> [String] {
    try send(sql)
    return try answer()
  }

  /// For a statement that will wait.
  package func send(_ sql: String) throws {
    try process.send(sql + "\n;\n\\echo (answered)\n")
  }

  @discardableResult
  package func answer() throws -> [String] {
    let output = try process.wait(for: "(answered)\n")
    guard !output.contains("ERROR:  ") else { throw ProcessFailure(description: output) }
    return output.split(separator: "\n", omittingEmptySubsequences: false).dropLast().map(
      String.init)
  }
}
