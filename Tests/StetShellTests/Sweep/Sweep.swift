import StetDrafts
import StetEngine
import StetValues
import TestSupport
import Testing

@testable import StetSQLite
@testable import StetShell
@testable import StetStore

/// Makes saves with made-up values, and checks each with plain SQL.
struct Sweep {
  /// The only reasons for which a writable table may refuse.
  private static let excuses: [String] = [
    "is abstract", "is transformable", "needs the function ST_",
  ]

  let database: PublicDatabase
  private(set) var saveCount: Int = 0
  private var serial: Int = 100_000

  init(database: PublicDatabase) {
    self.database = database
  }

  /// Returns the writable tables, each after those whose new row it needed.
  mutating func insertEverywhere(where isWanted: (Table) -> Bool = { _ in true }) throws -> [Table]
  {
    var done: [Table] = []
    var waiting = database.tables.filter { $0.restriction == nil && isWanted($0) }.map {
      (table: $0, error: "")
    }
    while true {
      let round = waiting.map(\.table)
      waiting = []
      for table in round {
        let needed = table.fields.filter { field in
          let isOwnKey = table.keyFields.contains { $0.column == field.column }
          return (field.isRequired && field.defaultText == nil)
            || (isOwnKey && field.column != table.stored.rowidColumn)
        }
        let count = try database.count(table)
        let lines =
          try ["new \(Spelling.name(table.name))"] + needed.map { try setting($0, in: table) }
        if let error = try save(lines) {
          waiting.append((table, error))
        } else {
          #expect(try database.count(table) == count + 1, "\(table.name)")
          done.append(table)
        }
      }
      guard waiting.count == round.count else { continue }
      for (table, error) in waiting { excuse(error, in: table) }
      return done + round
    }
  }

  /// Changes the first field that takes a change, trying plain values before keys.
  mutating func editLastRow(of table: Table) throws {
    guard let rowid = try lastRowid(of: table) else { return }
    // Sakila's triggers write over last_update.
    let writable = table.fields.filter { $0.restriction == nil && $0.name != "last_update" }
    let isKey = { (field: Field) in
      field.takesUnsavedKey || table.keyFields.contains { $0.column == field.column }
    }
    var error = ""
    for field in writable.filter({ !isKey($0) }) + writable.filter(isKey) {
      let column = "quote(\(table.stored.columns[field.column].name.asName))"
      let old = try database.select(column, from: table, "AND rowid = \(rowid)")
      let lines = [edit(table, rowid), try setting(field, in: table, isSecond: true)]
      guard let failure = try save(lines) else {
        let moved = try #require(try lastRowid(of: table))
        let new = try database.select(column, from: table, "AND rowid = \(moved)")
        let record = try #require(try database.store.row(in: table, rowid: moved)).record
        #expect(new != old, "\(table.name).\(field.name)")
        #expect(
          try new == database.plain.rows("SELECT quote(\(record[field.column].sqlLiteral))"),
          "\(table.name).\(field.name)")
        return
      }
      error = failure
    }
    excuse(error, in: table)
  }

  mutating func deleteLastRow(of table: Table) throws {
    guard let rowid = try lastRowid(of: table) else { return }
    if let error = try save([edit(table, rowid), "delete"]) { return excuse(error, in: table) }
    #expect(try database.select("1", from: table, "AND rowid = \(rowid)") == [], "\(table.name)")
  }

  private func lastRowid(of table: Table) throws -> Int64? {
    Int64(try database.select("max(rowid)", from: table).joined())
  }

  private func edit(_ table: Table, _ rowid: Int64) -> String {
    "edit \(Spelling.name(table.name)) rowid=\(rowid)"
  }

  /// A reference leads to the newest row, or for a second value to the oldest.
  private mutating func setting(_ field: Field, in table: Table, isSecond: Bool = false) throws
    -> String
  {
    serial += 1
    let start = "set \(Spelling.name(field.name)) "
    for key in try database.store.catalog.foreignKeys(from: table.stored) {
      guard let position = key.childColumns.firstIndex(of: field.column) else { continue }
      let column = key.parent.columns[key.parentColumns[position]].name.asName
      return start + ":= (select \(column) from \(key.parent.qualifiedName) "
        + "order by rowid \(isSecond ? "asc" : "desc") limit 1)"
    }
    let isKey = table.keyFields.contains { $0.column == field.column }
    switch field.form {
    case .integer, .real, .numeric:
      return start + "\(isKey ? serial : isSecond ? 2 + serial % 50 : 1)"
    case .text, .untyped, .native: return start + "sweep \(serial)"
    case .json: return start + "[\(serial)]"
    case .boolean: return start + "\(isSecond)"
    case .date: return start + (isSecond ? "now+1d" : "now")
    case .blob, .uuid: return start + ":= randomblob(16)"
    }
  }

  /// Runs lines that open a sandbox, and saves it. Returns why that failed, if it did.
  private mutating func save(_ lines: [String]) throws -> String? {
    let shell = database.shell
    defer { shell.session.dropSandboxes() }
    for line in lines {
      if case let error = shell.error(line), !error.isEmpty { return error }
    }
    guard shell.session.hasPendingChanges else { return "no changes" }
    let error = finish()
    guard error.isEmpty else { return error }
    saveCount += 1
    return nil
  }

  /// Returns the error, if any. One database has a full-text index that no trigger keeps, and no test searches.
  func finish() -> String {
    let error = database.shell.error("done")
    return error.contains("full-text index") ? database.shell.error("done!") : error
  }

  private func excuse(_ error: String, in table: Table) {
    #expect(Self.excuses.contains(where: error.contains), "\(table.name): \(error)")
  }
}
