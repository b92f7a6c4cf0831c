import TestSupport
import Testing

/// A database of any engine, with the real `stet` on one side and its application on the other.
struct Bench {
  let database: any TestDatabase
  /// Nil where the history is a file.
  let historyServer: ServerDatabase?
  private let backend: Backend
  private let setup: Setup

  init(_ backend: Backend, _ setup: Setup, ownsHistory: Bool = false) throws {
    self.backend = backend
    self.setup = setup
    database = try backend.makeDatabase(setup)
    historyServer = try backend.makeHistoryServer(for: database)
    try historyServer?.addSharedHistory(isOwned: ownsHistory)
  }

  /// Another database, which holds what this one held at first.
  func twin() throws -> Bench {
    try Bench(backend, setup)
  }

  /// stet's working folder.
  var folder: TemporaryFolder { database.folder }

  // MARK: The application

  /// Runs SQL on a connection other than stet's.
  func application(_ sql: String) throws { try database.execute(sql) }

  /// The same, and returns what the database then holds.
  func contents(after sql: String) throws -> [String] {
    try application(sql)
    return try contents()
  }

  func rows(_ sql: String) throws -> [String] { try database.rows(sql) }
  func contents() throws -> [String] { try database.contents() }

  /// What the engine itself leaves when it runs `sql` on a twin.
  func contentsOfTwin(after sql: String) throws -> [String] {
    try twin().contents(after: sql)
  }

  // MARK: stet

  var environment: [String: String] { ["XDG_STATE_HOME": folder.root, "TMPDIR": folder.root] }

  private var arguments: [String] {
    (historyServer.map { ["--history", $0.address] } ?? []) + [database.address]
  }

  /// Starts stet with pipes for its streams.
  func launch(flags: [String] = []) throws -> StetProcess {
    try StetProcess(flags + arguments, environment: environment, directory: folder.root)
  }

  /// Pipes lines into stet.
  @discardableResult
  func run(_ lines: String..., flags: [String] = []) throws -> StetProcess.Result {
    try launch(flags: flags).finish(with: lines.joined(separator: "\n"))
  }

  /// Pipes lines into stet, which must take them all, and returns its output.
  @discardableResult
  func accept(
    _ lines: String..., flags: [String] = [], sourceLocation: SourceLocation = #_sourceLocation
  ) throws -> String {
    let result = try run(lines.joined(separator: "\n"), flags: flags)
    let status = result.status
    try #require(status == 0, "\(lines) failed: \(result.errors)", sourceLocation: sourceLocation)
    return result.output
  }

  /// Pipes lines into stet, which must fail and change nothing, and returns its errors.
  func refuse(
    _ lines: String..., flags: [String] = [], sourceLocation: SourceLocation = #_sourceLocation
  ) throws -> String {
    let before = try database.storedBytes()
    let result = try run(lines.joined(separator: "\n"), flags: flags)
    let isRefused = try result.status == 1 && database.storedBytes() == before
    try #require(isRefused, "\(lines) was not refused: \(result)", sourceLocation: sourceLocation)
    return result.errors
  }

  /// Starts stet, and leaves it waiting for more once it has run these lines.
  func start(_ lines: String..., flags: [String] = []) throws -> StetProcess {
    let process = try launch(flags: flags)
    try process.pause(after: lines)
    return process
  }

  /// Starts stet at a terminal, where a failed command does not end it.
  func terminal(flags: [String] = []) throws -> PseudoTerminal {
    let terminal = try PseudoTerminal(
      flags + arguments, environment: environment, columns: 200, rows: 200)
    try terminal.wait(for: "> ")
    return terminal
  }

  /// A shell in this process, whose prompt can be read and which goes on after an error.
  func shell(printsJSON: Bool = false) throws -> InProcessShell {
    let history = historyServer?.address ?? folder.path("history")
    let shell =
      try printsJSON
      ? InProcessShell("--json", "--history", history, database.address)
      : InProcessShell("--history", history, database.address)
    shell.owner = self
    return shell
  }

  /// What `command` prints after `lines`, in a run that then cancels.
  func output(of command: String, after lines: String..., flags: [String] = []) throws -> String {
    let fence = "select 1 as fence"
    let script = (lines + [fence, command, fence, "cancel all"]).joined(separator: "\n")
    let output = try accept(script, flags: flags)
    let parts = output.split(
      separator: /fence\n +1\n|\{"fence":1\}\n/, omittingEmptySubsequences: false)
    try #require(parts.count == 3, "\(output)")
    return String(parts[1])
  }

  /// A query's rows as a sandbox shows them, in the form of `rows`. No value may have a space.
  func pendingRows(_ query: String, after commands: String) throws -> [String] {
    try output(of: "sql " + query, after: "edit", commands).split(separator: "\n").dropFirst().map {
      line in
      line.split(separator: " ").map { $0 == "null" ? "NULL" : $0 }.joined(separator: "|")
    }
  }
}

extension String {
  /// Without the line with which `status` begins on a server.
  var withoutWhereabouts: String { replacing(/this is .*, as the role .*\n/, with: "") }
}
