import TestSupport
import Testing

/// An export that comes back edited never undoes what was saved meanwhile, unless it is told to.
@Suite struct ReturningExportConformance {
  private static let schema: Setup = """
    CREATE TABLE p(id KEY, name TEXT, stock INTEGER);
    INSERT INTO p VALUES (1, 'bolt', 5), (2, 'nut', 6), (3, 'screw', 7), (4, 'washer', 8)
    """
  private static let everything: String = "SELECT * FROM p ORDER BY id"

  @Test(arguments: Backend.engines, ["csv", "tsv", "json", "jsonl", "csv raw"])
  func newerWorkIsAConflictAndTheirsKeepsIt(backend: Backend, format: String) throws {
    let bench = try Bench(backend, Self.schema)
    let suffix = format.prefix { $0 != " " }
    try bench.accept("export p p.\(format)", flags: ["--read-only"])
    try bench.edit("p.\(suffix)", replacing: "bolt", with: "hex bolt", savingAs: "final.\(suffix)")
    try bench.application(
      "UPDATE p SET stock = 0 WHERE id IN (1, 3); DELETE FROM p WHERE id = 2; INSERT INTO p VALUES (9, 'pin', 1)"
    )
    let before = try bench.contents()
    let stopped = try bench.run("import p final.\(format)", "done")
    #expect(try stopped.status == 3 && bench.contents() == before)
    #expect(
      stopped.output.contains(
        "conflict in p 1: it has changed since the file was exported\n  stock: mine 5, theirs 0"))
    #expect(stopped.output.contains("conflict in p 2: it has been deleted meanwhile"))
    #expect(
      try bench.accept("import p final.\(format)", "resolve theirs", "done").contains(
        "saved #1: 1 updated"))
    #expect(
      try bench.rows(Self.everything) == ["1|hex bolt|0", "3|screw|0", "4|washer|8", "9|pin|1"])
  }

  @Test(arguments: Backend.engines, ["import p p.csv\nresolve mine", "import! p p.csv"])
  func theFileWinsWhenItIsToldTo(backend: Backend, commands: String) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept("export p p.csv")
    try bench.edit("p.csv", replacing: "bolt", with: "hex bolt")
    try bench.application("UPDATE p SET stock = 0; DELETE FROM p WHERE id = 2")
    try bench.accept(commands, "done")
    #expect(
      try bench.rows(Self.everything) == ["1|hex bolt|5", "2|nut|6", "3|screw|7", "4|washer|8"])
  }

  @Test(arguments: Backend.engines, ["csv", "json", "xlsx"])
  func anUntouchedExportIsARestore(backend: Backend, suffix: String) throws {
    let bench = try Bench(
      backend, Self.schema.adding("INSERT INTO p VALUES (5, '42', 1), (6, NULL, 1)"))
    let before = try bench.contents()
    try bench.accept("export p p.\(suffix)")
    try bench.folder.copy(bench.folder.path("p.\(suffix)"), as: "backup.\(suffix)")
    // In an edited file, 42 and the empty cell would pass for damaged copies of these.
    try bench.application(
      "DELETE FROM p WHERE id = 2; UPDATE p SET stock = 0; UPDATE p SET name = '0042' WHERE id = 5; UPDATE p SET name = '' WHERE id = 6"
    )
    try bench.accept("import p backup.\(suffix)", "done")
    #expect(try bench.contents() == before)
  }

  /// Each is the file that comes back, what the application has done, and the conflicts that must follow.
  @Test(
    arguments: Backend.each(with: [
      ("id,name,stock\n1,bolt,9\n2,nut,6\n3,screw,7\n", "UPDATE p SET stock = 9 WHERE id = 1", 0),
      ("id,name,stock\n1,bolt,9\n2,nut,6\n3,screw,7\n", "UPDATE p SET stock = 0 WHERE id = 1", 1),
      (
        "Stock;Note;Name;ID\r\n7;x;screw;3\r\n5;;bolt;1\r\n6;;M4 nut;2\r\n",
        "UPDATE p SET stock = 0", 3
      ),
      ("id,name,stock\n2,M4 nut,6\n", "UPDATE p SET stock = 0", 1),
      ("id,stock\n1,5\n2,1\n3,7\n4,8\n", "UPDATE p SET stock = 0 WHERE id = 3", 1),
      ("id,stock\n3,7\n", "UPDATE p SET stock = 0 WHERE id = 3", 0),
      (
        "id,name,stock\n1,bolt,5\n2,nut,6\n3,screw,7\n5,mine,1\n",
        "INSERT INTO p VALUES (5, 'theirs', 2)", 1
      ),
      ("id,name,stock\n7,a,1\n8,b,2\n", "UPDATE p SET stock = 0", 0),
    ]))
  func aFileIsKnownAgainHoweverItWasCut(
    backend: Backend, file: String, others: String, conflicts: Int
  ) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept("export p p.csv")
    try bench.folder.write("other.csv", file)
    try bench.application(others)
    #expect(
      try bench.accept("import p other.csv", "cancel").ranges(of: "conflict in").count == conflicts)
  }

  @Test(arguments: Backend.engines)
  func rowsMatchedByOtherFieldsAreProtectedToo(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept("export p (name, stock) p.csv")
    try bench.edit("p.csv", replacing: "nut,6", with: "nut,60")
    try bench.application("UPDATE p SET stock = 0 WHERE id = 1")
    try bench.accept("import p p.csv by name", "resolve theirs", "done")
    #expect(try bench.rows("SELECT stock FROM p ORDER BY id") == ["0", "60", "7", "8"])
  }

  @Test(arguments: Backend.engines)
  func aLaterExportDoesNotHideWhatAnOlderSheetLacks(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept("export p p.csv")
    let openInSpreadsheet = try bench.folder.read("p.csv").replacing("nut", with: "M4 nut")
    try bench.application("UPDATE p SET stock = 0 WHERE id = 1")
    try bench.accept("export p p.csv")
    try bench.folder.write("p.csv", openInSpreadsheet)
    try bench.accept("import p p.csv", "resolve theirs", "done")
    #expect(try bench.rows(Self.everything).prefix(2) == ["1|bolt|0", "2|M4 nut|6"])
  }

  @Test(arguments: Backend.engines)
  func aSheetThatWasImportedOnceStaysProtected(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept("export p p.csv")
    try bench.folder.write("sheet.csv", "id,name,stock\n1,A,5\n2,B,6\n3,screw,7\n4,washer,8\n")
    try bench.accept("import p sheet.csv", "done")
    try bench.application("UPDATE p SET stock = 0 WHERE id = 4")
    try bench.accept("export p report.csv")
    try bench.edit("sheet.csv", replacing: "screw", with: "C")
    try bench.accept("import p sheet.csv", "resolve theirs", "done")
    #expect(try bench.rows(Self.everything) == ["1|A|5", "2|B|6", "3|C|7", "4|washer|0"])
  }

  @Test(arguments: Backend.engines, ["p.csv", "edited.csv"])
  func aSavedImportIsWhatTheSheetHasSeen(backend: Backend, name: String) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept("export p p.csv")
    try bench.folder.write(
      name, "id,name,stock\n1,bolt,50\n2,nutt,6\n3,screw,7\n4,washer,8\n5,gear,1\n")
    try bench.accept(
      "import p \(name)", "cancel", "import p \(name)", "done", "revert", "done",
      "import p \(name)", "done")
    try bench.application("UPDATE p SET stock = 5 WHERE id = 1; DELETE FROM p WHERE id = 5")
    try bench.edit(name, replacing: "nutt", with: "M4 nut")
    #expect(
      try bench.accept("import p \(name)", "resolve theirs", "done").contains(
        "2 conflicts resolved"))
    #expect(
      try bench.rows(Self.everything) == ["1|bolt|5", "2|M4 nut|6", "3|screw|7", "4|washer|8"])
  }

  @Test(arguments: Backend.engines, ["", "against old.csv"])
  func anEditDoesNotLandOnTheRecordThatHasTakenItsKey(backend: Backend, option: String) throws {
    let bench = try Bench(
      backend,
      "CREATE TABLE u(code TEXT PRIMARY KEY, login TEXT UNIQUE, plan TEXT); INSERT INTO u VALUES ('a', 'ada', 'free')"
    )
    try bench.accept("export u old.csv")
    try bench.edit("old.csv", replacing: "free", with: "pro", savingAs: "new.csv")
    let before = try bench.contents(
      after: "DELETE FROM u; INSERT INTO u VALUES ('a', 'bo', 'free')")
    #expect(
      try bench.accept("import u new.csv \(option)", "resolve theirs", "done").contains(
        "may be another record"))
    #expect(try bench.contents() == before)
  }

  @Test(arguments: Backend.engines, ["p.csv", "edited.csv"])
  func aJobThatExportsAndImportsAgainAndAgainMeetsNoConflict(backend: Backend, edited: String)
    throws
  {
    let bench = try Bench(backend, Self.schema)
    for (old, new) in [("bolt", "B"), ("B", "C"), ("C", "D")] {
      try bench.accept("export! p p.csv")
      try bench.edit("p.csv", replacing: "1,\(old),", with: "1,\(new),", savingAs: edited)
      try bench.accept("import p \(edited)", "done")
    }
    #expect(try bench.rows("SELECT name FROM p WHERE id = 1") == ["D"])
  }

  @Test(arguments: Backend.engines)
  func yourOwnPendingChangesAreNoConflict(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept("export p p.csv")
    try bench.edit("p.csv", replacing: "bolt", with: "hex bolt")
    try bench.accept(
      "sql update p set stock = 0", "sql delete from p where id = 2", "import p p.csv", "done")
    #expect(
      try bench.rows(Self.everything) == ["1|hex bolt|5", "2|nut|6", "3|screw|7", "4|washer|8"])
  }

  @Test(arguments: Backend.engines)
  func anotherDatabaseTakesTheFileAsItIs(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let other = try bench.twin()
    try other.application("DELETE FROM p WHERE id > 2; UPDATE p SET stock = 0")
    try bench.accept("export p p.csv")
    try bench.edit("p.csv", replacing: "bolt", with: "hex bolt")
    let result = try StetProcess.run(
      [other.database.address], input: "import p p.csv\ndone", environment: bench.environment,
      directory: bench.folder.root)
    #expect(try result.status == 0 && other.rows(Self.everything).count == 4)
  }

  @Test(arguments: Backend.engines)
  func whatIsRememberedHoldsNoValueAndSurvivesDamage(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept("export p p.csv")
    let kept = try bench.folder.files(under: "stet/exports")
    #expect(try kept.count == 2 && !kept.contains { try bench.folder.read($0).contains("washer") })
    try bench.edit("p.csv", replacing: "bolt", with: "hex bolt")
    for name in kept where name.contains("export-") {
      let whole = try bench.folder.bytes(name)
      for length in [whole.count - 3, 20, 4] {
        try bench.folder.write(name, bytes: whole.prefix(length))
        #expect(try bench.accept("import p p.csv", "cancel").hasPrefix("p: 0 inserted, 1 updated"))
      }
    }
  }
}

extension Bench {
  /// Edits a file of text as a person would.
  func edit(_ name: String, replacing old: String, with new: String, savingAs copy: String? = nil)
    throws
  {
    let text = try folder.read(name)
    try #require(text.contains(old))
    try folder.write(copy ?? name, text.replacing(old, with: new))
  }
}
