import TestSupport
import Testing

/// Stores that break their model's rules, or do not fit it.
struct IrregularStoreTests {
  private static let half: String = "UPDATE ZPASSPORT SET ZHOLDER = NULL WHERE Z_PK = 1"

  @Test func aPairThatOneColumnRecordsIsSeenFromBothSides() throws {
    let club = try Club(then: Self.half)
    let row = #"{"Z_PK":1,"code":"P-1","holder":1}"# + "\n"
    for lines in [
      "show Passport 1", "list Passport limit 1", "list Passport where holder = 1",
      "select * from Passport where holder in (1, 7)",
      "list Passport of Person 1", "edit Passport 2\nset code x\nlist Passport limit 1\ncancel",
    ] {
      #expect(try club.run(lines, options: ["--json"]).contains(row), "\(lines)")
    }
    #expect(try club.run("count Passport where holder is null") == "0\n")
    let output = try club.run(
      "edit Passport 1", "expect holder 1", "set holder 1", "set holder := holder", "reset holder",
      "diff")
    #expect(output == String(repeating: "holder: no change\n", count: 3) + "no changes\n")
  }

  @Test(arguments: [
    ("edit Person 1\ndelete\ndone", "2|2 3|NULL 2|2"),
    ("edit Person 3\nset passport 1\ndone", "1|NULL 2|2 3|1 1|3 2|2"),
    ("edit Passport 1\nset holder 3\ndone", "1|NULL 2|2 3|1 1|3 2|2"),
    ("edit Passport 1\nset holder null\ndone", "1|NULL 2|2 3|NULL 1|NULL 2|2"),
    ("edit Passport 2\nset holder 1\ndone", "1|2 2|NULL 3|NULL 1|NULL 2|1"),
    ("edit Person 1\nset passport null\ndelete\ndone", "2|2 3|NULL 1|NULL 2|2"),
    ("erase Passport 1\ndone", "1|NULL 2|2 3|NULL 2|2"),
  ])
  func suchAPairIsFollowedAndRevertedAsItWas(lines: String, pairs: String) throws {
    let club = try Club(then: Self.half)
    let before = try club.contents()
    try club.run(lines)
    #expect(
      try club.select("Z_PK, ZPASSPORT FROM ZPERSON UNION ALL SELECT Z_PK, ZHOLDER FROM ZPASSPORT")
        == pairs)
    try club.run("revert", "done", "revert 2", "done", "revert 3", "done")
    #expect(try club.contents() == before)
  }

  @Test(
    arguments: ["", half],
    [
      "edit Person 1\nset passport 2\nreset passport",
      "edit Passport 1\nset holder 2\nreset holder",
      "edit Passport 1\nset holder null\nreset holder",
      "edit Person 3\nset passport 1\nset passport 2\nreset passport",
    ])
  func resetGivesBackThePartnersThatWereFreed(damage: String, lines: String) throws {
    #expect(try Club(then: damage).run(lines, "diff").hasSuffix("no changes\n"))
  }

  @Test func aNewRecordThatIsResetFreesNoPartner() throws {
    let club = try Club()
    try club.run("new Person", "set name Di", "set passport 1", "reset passport", "done")
    #expect(
      try club.select("ZPASSPORT FROM ZPERSON UNION ALL SELECT ZHOLDER FROM ZPASSPORT")
        == "1 2 NULL NULL 1 2")
  }

  @Test(arguments: ["", half, "UPDATE ZPERSON SET ZPASSPORT = NULL WHERE Z_PK = 1"])
  func aCopyOfAPairIsAWholePair(damage: String) throws {
    let club = try Club(then: damage)
    let output = try club.run(
      "clone Person 1 with passport", "set name Di", "set team 2", "edit Passport new2",
      "set code P-3", "done",
      "done")
    #expect(output.hasPrefix("added Person new1, a copy of 1"))
    #expect(
      try club.select(
        "ZPASSPORT, ZHOLDER FROM ZPERSON, ZPASSPORT WHERE ZNAME = 'Di' AND ZCODE = 'P-3'") == "3|4")
  }

  @Test func whatIsReadSaysWhatItLacks() throws {
    let club = try Club(then: "DROP TABLE Z_6TAGS")
    for line in [
      "show Person 1", "links Person 1", "find x", "export Person \(club.folder.path("p.csv"))",
    ] {
      #expect(try club.attempt([line]).errors.contains("Person.tags has no sure place"), "\(line)")
    }
    #expect(try club.attempt(["show Item 1", "links Item 1"]).errors == "")
  }

  @Test func aOneToOneMayHaveNoColumnOnOneSide() throws {
    let club = try Club(then: "ALTER TABLE ZPERSON DROP COLUMN ZPASSPORT")
    #expect(try club.run("show Person 1").contains("→ Passport 1: P-1"))
    try club.run("edit Person 1", "link passport 2", "done")
    #expect(try club.select("ZHOLDER FROM ZPASSPORT") == "NULL 1")
    try club.run("edit Person 1", "delete", "done")
    #expect(try club.select("Z_PK FROM ZPASSPORT") == "1")
  }

  @Test func aJoinColumnMayHaveANumber() throws {
    let club = try Club(
      then:
        "ALTER TABLE Z_6TAGS RENAME Z_7TAGS TO Z_7TAGS1; ALTER TABLE Z_6TAGS RENAME Z_FOK_7TAGS TO Z_FOK_7TAGS2"
    )
    try club.run("edit Person 2", "link tags 1", "done")
    #expect(try club.select("* FROM Z_6TAGS WHERE Z_6PEOPLE = 2") == "2|1|3072 2|2|2048")
  }

  @Test(arguments: ["", "ALTER TABLE Z_6TAGS RENAME Z_7TAGS TO Z_7TAGS1"])
  func aRawTablesNameLeadsToItsEntity(change: String) throws {
    let club = try Club(then: change)
    #expect(try club.refusal("count ZPERSON").contains("is a raw table of this store; use Person"))
    #expect(try club.refusal("list Z_6TAGS").contains("--plain"))
    #expect(try club.attempt(["sql delete from ZPERSON"]).status == 1)
    #expect(try club.attempt(["count ZPERSON"], options: ["--plain"]).output == "3\n")
  }

  @Test(arguments: [
    "ALTER TABLE Z_6TAGS RENAME Z_7TAGS TO Z_OTHER", "DROP TABLE Z_6TAGS", "DROP TABLE ZTAG",
  ])
  func aRelationshipInDoubtBarsOnlyWhatDependsOnIt(damage: String) throws {
    let club = try Club(rules: ["Team.members": .cascade], then: damage)
    for lines in [
      "delete Person 3", "edit Team 1\ndelete", "erase Person 1", "edit Person 1\nlink tags 1",
      "list tags of Person 1",
    ] {
      #expect(try club.refusal(lines).contains("tags has no sure place in this store"), "\(lines)")
    }
    let before = try club.contents()
    try club.run(
      "edit Person 1", "set name Al", "link pets 3", "delete Item 1", "add Person name=Di", "done",
      "revert", "done")
    #expect(try club.contents() == before)
  }

  @Test func aRevertDeletesNoRecordWhoseKeyAnUnexplainedColumnHolds() throws {
    let club = try Club(then: "ALTER TABLE Z_6TAGS RENAME Z_7TAGS TO Z_OTHER")
    try club.run("add Person name=Di")
    try club.database.execute("INSERT INTO Z_6TAGS VALUES (4, 1, 2048)")
    #expect(try club.refusal("revert", "done").contains("Person cannot be deleted"))
  }

  @Test func anAttributeInDoubtBarsOnlyWhatDependsOnIt() throws {
    let club = try Club(
      then: "ALTER TABLE ZITEM RENAME ZTIMESTAMP TO ZWHEN; ALTER TABLE ZANIMAL DROP COLUMN ZVALUE1")
    #expect(
      try club.refusal("edit Item 1", "set timestamp now").contains(
        "ZITEM lacks the column ZTIMESTAMP"))
    #expect(try club.refusal("edit Cat 1", "set value 1").contains("value has no sure place"))
    #expect(try club.refusal("new Item").contains("requires timestamp"))
    #expect(try club.refusal("clone Item 1").contains("Item cannot be copied"))
    let before = try club.contents()
    try club.run("edit Item 2", "set number 9", "delete Item 1", "done", "revert", "done")
    #expect(try club.contents() == before)
  }

  @Test func aRevertPutsBackWhatTheModelForbidsButCoversNoOtherEdit() throws {
    let club = try Club(
      traits: ["Person.team": ["NSIsOptional": .flag(false)]],
      then:
        "UPDATE ZITEM SET ZTIMESTAMP = NULL, ZSTARS = 99; UPDATE ZANIMAL SET Z_FOK_KEEPER = NULL; UPDATE ZPERSON SET Z1_FAVORITE = NULL"
    )
    let before = try club.contents()
    try club.run(
      "edit Item 1", "set timestamp now", "set stars 1", "delete Item 2", "delete Person 3",
      "delete Cat 1", "done")
    #expect(
      try club.refusal("edit Item 1", "set number null", "revert", "done").contains(
        "not saved: Item 1: number is required"))
    try club.run("revert", "done")
    #expect(try club.contents() == before)
  }

  @Test func aRawRowPastTheKeyCounterStops() throws {
    let club = try Club()
    let adding = "edit\nadd ZTAG Z_ENT=7 Z_OPT=1"
    #expect(try club.refusal(adding, "done", options: ["--plain"]).contains("past Z_MAX"))
    let raising = "sql update Z_PRIMARYKEY set Z_MAX = 50 where Z_NAME = 'Tag'"
    try club.run(adding, raising, "add Z_6TAGS Z_6PEOPLE=3 Z_7TAGS=1", "done", options: ["--plain"])
  }

  @Test(arguments: ["DELETE", "WAL"]) func aStoreThatItsAppHasOpenIsNotSaved(journal: String) throws
  {
    let club = try Club(then: "PRAGMA journal_mode = \(journal)")
    let app = try PlainDatabase(club.path, "SELECT count(*) FROM ZITEM")
    let result = try club.attempt(["delete Item 1"])
    #expect(result.status == 1 && result.errors.contains("another process has this store open"))
    #expect(try app.rows("SELECT count(*) FROM ZITEM") == ["3"])
    #expect(try club.run("edit", "delete Item 1", "done!", "log").contains("has this store open"))
    #expect(try app.rows("SELECT count(*) FROM ZITEM") == ["2"])
  }
}
