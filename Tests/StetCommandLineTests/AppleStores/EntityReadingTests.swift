import TestSupport
import Testing

@Suite struct EntityReadingTests {
  @Test func entitiesAreTheOnlyTables() throws {
    let names = try Club().run("tables").split(separator: "\n").dropFirst().map {
      $0.prefix { $0 != " " }
    }
    #expect(names == ["Animal", "Cat", "Dog", "Item", "Passport", "Person", "Tag", "Team", "Toy"])
  }

  @Test func propertiesHaveTheirOwnNamesAndTypes() throws {
    #expect(
      try Club().run("show item 1") == """
        Z_PK       1
        id         00112233-4455-6677-8899-AABBCCDDEEFF
        isDone     false
        number     1
        stars      null
        timestamp  2026-01-01 00:00:00
        title      first

        """)
  }

  @Test func anEntityListsItsSubentitiesRows() throws {
    let club = try Club()
    #expect(try club.run("count Animal", "count Cat", "count Dog") == "3\n2\n1\n")
    #expect(
      try club.run("list Dog", options: ["--json"])
        == #"{"Z_PK":2,"name":"Rex","value":2.5,"keeper":1}"# + "\n")
    #expect(try club.run("show Animal 2").contains("→ Dog 2: Rex"))
    #expect(try club.refusal("edit Cat 2").contains("there is no Cat 2"))
  }

  @Test(arguments: [
    "Item where isDone", "Cat where value > 5", "Person where \"home.city\" = 'Oslo'",
    "Item where id = x'00112233445566778899AABBCCDDEEFF'",
    "Item where timestamp >= unixepoch('2026-01-03') - 978307200",
    "Team where Z_PK in (select team from Person)",
  ])
  func filtersUseTheSameNames(filter: String) throws {
    #expect(try Club().run("count " + filter) == "1\n")
  }

  @Test(arguments: [
    ("Person where home.city = 'Oslo'", "write \"home.city\""),
    ("Animal where value > 5", "use Cat or Dog as the table"),
    ("Item where timestamp > unixepoch()", "write unixepoch() - 978307200"),
  ])
  func aFilterThatCannotWorkShowsTheRightForm(filter: String, advice: String) throws {
    #expect(try Club().refusal("list " + filter).contains(advice))
  }

  @Test(arguments: [
    ("timestamp > '2026-01-02'", "timestamp > 789004800"),
    ("id = '00112233-4455-6677-8899-AABBCCDDEEFF'", "id = x'00112233445566778899AABBCCDDEEFF'"),
  ])
  func aFilterTakesValuesAsTheyAreShown(shown: String, stored: String) throws {
    let club = try Club()
    let rows = try club.run("list Item where " + stored)
    #expect(!rows.contains("no rows"))
    #expect(try club.run("list Item where " + shown) == rows)
    #expect(try club.run("list Item where Z_PK in (select Z_PK from Item where \(shown))") == rows)
  }

  @Test func showListsToManyRelationshipsInTheirOrderWithPendingMembers() throws {
    let output = try Club().run(
      "edit Animal 3", "set keeper 1", "edit Tag 1", "delete", "show Person 1", "cancel all")
    let expected = """
        friends     1 row
                    → Person 2: Bo
        pets        3 rows
                    → Animal 2: Rex
                    → Animal 1: Tom
                    → Animal 3: Kit
        tags        1 row
                    → Tag 2: paid

      """
    #expect(output.contains(expected), "\(output)")
  }

  @Test func describeGivesTheModelsRules() throws {
    let output = try Club().run("describe Item", "describe Team", "describe Animal")
    for rule in [
      "required, default 7", "stars must be at most 5", "subentities: Cat, Dog",
      "members: to many Person, at most 2, inverse team, on delete deny",
    ] {
      #expect(output.contains(rule))
    }
  }

  @Test func plainGivesTheRawTablesAndKeepsNoBooks() throws {
    let club = try Club()
    try club.run("edit ZITEM 1", "set ZNUMBER 99999", "done", options: ["--plain"])
    #expect(try club.select("Z_OPT, ZNUMBER FROM ZITEM WHERE Z_PK = 1") == "1|99999")
    #expect(try club.refusal("list Item", options: ["--plain"]).contains("no table Item"))
  }

  @Test(arguments: [
    ("UPDATE Z_MODELCACHE SET Z_CONTENT = substr(Z_CONTENT, 1, 100)", "it is cut short"),
    ("UPDATE Z_MODELCACHE SET Z_CONTENT = zeroblob(9 << 20)", "it is larger than 8 MiB"),
    ("DELETE FROM Z_MODELCACHE", "the store keeps no copy of it"),
    ("DROP TABLE Z_MODELCACHE", "the store keeps no copy of it"),
    ("INSERT INTO Z_PRIMARYKEY VALUES (10, 'Toy', 0, 0)", "Z_PRIMARYKEY repeats an entity"),
    ("ALTER TABLE Z_PRIMARYKEY DROP COLUMN Z_SUPER", "no such column: Z_SUPER"),
    ("ALTER TABLE Z_PRIMARYKEY DROP COLUMN Z_MAX", "Z_PRIMARYKEY lacks the column Z_MAX"),
  ])
  func aStoreWithoutAUsableModelIsReadOnlyAndSaysWhy(damage: String, cause: String) throws {
    let club = try Club(then: damage)
    #expect(try club.run("list ZITEM").contains("2026-01-01 00:00:00"))
    let reason = "is read-only, because stet cannot decode the store's model (\(cause))"
    #expect(try club.refusal("delete ZITEM 1").contains(reason))
    #expect(try club.refusal("sql update ZITEM set ZNUMBER = 1").contains(reason))
  }

  @Test func aMirroredStoreCanBeTriedOutButNotSaved() throws {
    let club = try Club(then: ClubStore.cloudKitTables)
    let output = try club.refusal("edit Item 1", "set number 2", "done")
    #expect(output.contains("number: 1 → 2") && output.contains("mirrored to CloudKit"))
    #expect(try club.refusal("delete Item 1").contains("mirrored to CloudKit"))
  }

  @Test func onlyATerminalIsToldToCloseTheAppAndOnlyOnce() throws {
    let club = try Club()
    let terminal = try PseudoTerminal([club.path])
    try terminal.wait(for: "stet> ")
    try terminal.enter("delete Item 1", until: "saved #1")
    try terminal.wait(for: "stet> ")
    #expect(terminal.output.ranges(of: "close its app").count == 1)
    #expect(terminal.output.contains("change history will not record"))
    #expect(try !club.run("edit", "delete Item 2", "done!").contains("close its app"))
  }
}
