import Foundation
import StetDrafts
import StetEngine
import StetStore
import StetValues
import TestSupport
import Testing

@testable import StetSQLite
@testable import StetShell

/// A copy of one of the public databases, open in a shell and, beside the original, in plain SQL.
struct PublicDatabase {
  static let names: [String] = {
    guard let shared = Project.shared else { return [] }
    let files = ["databases", "apple-stores"].flatMap { folder in
      (FileManager.default.subpaths(atPath: shared + "/" + folder) ?? []).map { folder + "/" + $0 }
    }
    return files.sorted().filter { name in
      name.contains(".") && ![".md", ".txt", "-wal", "-shm"].contains(where: name.hasSuffix)
    }
  }()

  let folder: TemporaryFolder
  let shell: InProcessShell
  let plain: PlainDatabase
  let tables: [Table]
  var store: Store { shell.session.store }

  init(_ name: String) throws {
    try self.init(copying: #require(Project.shared) + "/" + name)
  }

  init(copying source: String) throws {
    folder = try TemporaryFolder()
    let (copy, original) = try (folder.copy(source, as: "db"), folder.copy(source, as: "original"))
    shell = try InProcessShell(copy)
    plain = try PlainDatabase(copy, "ATTACH \(original.enclosed(in: "'")) AS original")
    tables = try shell.session.store.tableNames().map(shell.session.store.table)
  }

  /// Selects from the stored rows that a table shows.
  func select(_ values: String, from table: Table, _ rest: String = "") throws -> [String] {
    let family = table.membership.map { $0.values.map(String.init).commaSeparated }
    let condition = family.map { "Z_ENT IN (\($0))" } ?? "true"
    return try plain.rows(
      "SELECT \(values) FROM \(table.stored.qualifiedName) WHERE \(condition) \(rest)")
  }

  func count(_ table: Table) throws -> Int {
    try #require(Int(select("count(*)", from: table).joined()))
  }

  /// What SQLite's own checks find.
  func faults() throws -> [String] {
    try plain.rows("PRAGMA main.integrity_check") + plain.rows("PRAGMA main.foreign_key_check")
  }

  /// The tables whose rows are not the original's, apart from time stamps and counters.
  func changedTables() throws -> [String] {
    let sql = """
      SELECT name FROM pragma_table_list
      WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite_%'
      """
    return try plain.rows(sql).filter { table in
      let columns = try plain.rows(
        "SELECT name FROM pragma_table_info(\(table.enclosed(in: "'")), 'main') "
          + "WHERE name NOT IN ('last_update', 'Z_OPT', 'Z_MAX')")
      let list = columns.map { "\($0.asName), typeof(\($0.asName))" }.commaSeparated
      let sides = ["main", "original"].map { "SELECT rowid, \(list) FROM \($0).\(table.asName)" }
      return try [sides, sides.reversed()].contains {
        try !plain.rows($0.joined(separator: " EXCEPT ") + " LIMIT 1").isEmpty
      }
    }
  }
}
