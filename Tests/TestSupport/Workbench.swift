import Foundation

/// A database in a folder of its own, with stet on one side and its application on the other.
package final class Workbench {
  package enum Journal: String, CaseIterable, Sendable {
    case rollback = "DELETE"
    case wal = "WAL"
  }

  package static let name: String = "app.db"

  package let folder: TemporaryFolder
  package var path: String { folder.path(Self.name) }

  package init(_ schema: String, journal: Journal = .rollback) throws {
    folder = try TemporaryFolder()
    try PlainDatabase(
      path, "PRAGMA synchronous = OFF; \(schema); PRAGMA journal_mode = \(journal.rawValue)")
  }

  /// Runs SQL on a connection of its own, which lasts for as long as the result is kept.
  @discardableResult
  package func application(_ sql: String = "") throws -> PlainDatabase {
    try PlainDatabase(path, sql)
  }

  package func rows(_ sql: String) throws -> [String] {
    try application().rows(sql)
  }

  package func contents() throws -> [String] {
    try application().contents()
  }

  /// Pipes lines into stet.
  @discardableResult
  package func run(_ lines: String..., flags: [String] = []) throws -> StetProcess.Result {
    try StetProcess.run(flags + [path], input: lines.map { $0 + "\n" }.joined())
  }

  /// Pipes lines into stet, which must take them all, and returns its output.
  @discardableResult
  package func accept(_ lines: String..., flags: [String] = []) throws -> String {
    let result = try run(lines.joined(separator: "\n"), flags: flags)
    guard result.status == 0 else {
      throw ProcessFailure(description: "\(lines) failed: \(result.output)\(result.errors)")
    }
    return result.output
  }

  /// Pipes lines into stet, which must fail and change nothing, and returns its errors.
  package func refuse(_ lines: String..., flags: [String] = []) throws -> String {
    let before = try folder.bytes(Self.name)
    let result = try run(lines.joined(separator: "\n"), flags: flags)
    guard result.status == 1, try folder.bytes(Self.name) == before else {
      throw ProcessFailure(description: "\(lines) was not refused: \(result)")
    }
    return result.errors
  }

  /// Starts stet, and leaves it waiting for more once it has run these lines.
  package func start(_ lines: String..., flags: [String] = []) throws -> StetProcess {
    let process = try StetProcess(flags + [path])
    try process.pause(after: lines)
    return process
  }

  /// Starts stet at a terminal, where a failed command does not end it.
  package func terminal(flags: [String] = []) throws -> PseudoTerminal {
    let terminal = try PseudoTerminal(flags + [path], columns: 200, rows: 200)
    try terminal.wait(for: "> ")
    return terminal
  }
}

extension StetProcess {
  /// Returns once stet has run these lines.
  package func pause(after lines: [String]) throws {
    try send((lines + ["select 'pau' || 'sed' AS state\n"]).joined(separator: "\n"))
    try wait(for: "paused")
  }

  package func finish(with lines: String...) throws -> Result {
    try send(lines.map { $0 + "\n" }.joined())
    return try finish()
  }
}

extension PlainDatabase {
  /// Every row of every ordinary table, sorted, with each value's storage class and exact bytes.
  package func contents() throws -> [String] {
    let quoted = { (name: String) in "\"" + name.replacingOccurrences(of: "\"", with: "\"\"") + "\""
    }
    let tables = try rows(
      "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
    return try tables.flatMap { table in
      let values = try cells("PRAGMA table_xinfo(\(quoted(table)))").map { info in
        let name = quoted(String(decoding: info[1] ?? [], as: UTF8.self))
        return "quote(\(name)) || iif(typeof(\(name)) = 'text', '=' || hex(\(name)), '')"
      }
      return try rows("SELECT \(values.joined(separator: ", ")) FROM \(quoted(table))")
        .map { "\(table): \($0)" }
    }.sorted()
  }
}
