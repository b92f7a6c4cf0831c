import StetDrafts
import TestSupport
import Testing

@testable import StetSQLite
@testable import StetShell
@testable import StetStore

/// Every table of every public database.
@Suite(.enabled(if: Project.shared != nil)) struct SweepTests {
  @Test(arguments: PublicDatabase.names)
  func eachTableListsInFull(file: String) throws {
    let database = try PublicDatabase(file)
    #expect(database.store.notice?.contains("read-only") != true)
    for table in database.tables {
      let name = Spelling.name(table.name)
      let count = try database.count(table)
      let lines = try database.shell.run("list \(name)").utf8.count { $0 == 10 }
      #expect(lines == max(count, 1), "\(name)")
      #expect(try database.shell.run("count \(name)") == "\(count)")
    }
  }

  @Test(arguments: PublicDatabase.names)
  func typingBackWhatShowPrintedIsNoChange(file: String) throws {
    let database = try PublicDatabase(file)
    let (shell, before) = (database.shell, try database.folder.bytes("db"))
    for table in database.tables where table.restriction == nil {
      let name = Spelling.name(table.name)
      let rowids = try database.select("rowid", from: table)
      for position in stride(from: 0, to: rowids.count, by: 1 + rowids.count / 12) {
        let rowid = try #require(Int64(rowids[position]))
        let row = try #require(try database.store.row(in: table, rowid: rowid))
        let key = Spelling.key(of: row.record, in: table)
        let shown = try shell.run("edit \(name) \(key)", "show").split(separator: "\n")
        for field in table.fields where field.restriction == nil {
          let start = "  \(field.name)  "
          let line = try #require(shown.first { $0.hasPrefix(start) })
          let value = line.dropFirst(start.count).drop { $0 == " " }
          try shell.run("set \(Spelling.name(field.name)) \(value)")
        }
        #expect(try shell.run("done").contains("no changes"), "\(name) \(key)")
      }
    }
    #expect(try database.folder.bytes("db") == before)
    #expect(!database.folder.contains("db-stet"))
  }

  @Test(arguments: PublicDatabase.names)
  func anInsertAnEditAndADeleteAreSavedAndReverted(file: String) throws {
    var sweep = try Sweep(database: PublicDatabase(file))
    let faults = try sweep.database.faults()
    let tables = try sweep.insertEverywhere()
    for table in tables { try sweep.editLastRow(of: table) }
    #expect(try sweep.database.faults() == faults)
    for table in tables.reversed() { try sweep.deleteLastRow(of: table) }
    #expect(try sweep.database.faults() == faults)
    for number in stride(from: sweep.saveCount, to: 0, by: -1) {
      try sweep.database.shell.run("revert \(number)")
      #expect(sweep.finish() == "")
    }
    #expect(sweep.saveCount >= 3)
    #expect(try sweep.database.changedTables() == [])
    #expect(try sweep.database.faults() == faults)
  }
}
