import TestSupport
import Testing

@Suite struct EntityEditingTests {
  @Test func anEditWritesItsColumnAndRaisesTheVersionOnce() throws {
    let club = try Club()
    try club.run("use item", "edit 3", "set timestamp now", "set isDone true", "done")
    #expect(
      try club.select("Z_ENT, Z_OPT, ZTIMESTAMP, ZISDONE, ZTITLE FROM ZITEM WHERE Z_PK = 3")
        == "4|5|802008000|1|third")
    #expect(try club.select("Z_OPT FROM ZITEM WHERE Z_PK < 3") == "1 1")
    #expect(try club.select("count(*) FROM ATRANSACTION") == "0")
  }

  @Test func aNewRecordTakesTheNextKeyAndTheModelsDefaults() throws {
    let club = try Club()
    #expect(try club.run("add Item timestamp=now").contains("new1 is Item 10"))
    #expect(
      try club.select("Z_ENT, Z_OPT, ZNUMBER, ZISDONE FROM ZITEM WHERE Z_PK = 10") == "4|1|7|0")
    #expect(try club.select("Z_MAX FROM Z_PRIMARYKEY WHERE Z_NAME = 'Item'") == "10")
  }

  @Test func subentitiesShareTheirRootsCounter() throws {
    let club = try Club()
    try club.run("edit", "add Dog name=Fido value=1.5", "add Cat name=Mia value=2", "done")
    #expect(
      try club.select("Z_PK, Z_ENT, ZVALUE, ZVALUE1 FROM ZANIMAL WHERE Z_PK > 3")
        == "4|3|NULL|1.5 5|2|2|NULL")
    #expect(try club.select("Z_MAX FROM Z_PRIMARYKEY WHERE Z_ENT <= 3") == "5 0 0")
  }

  @Test func aCounterThatLagsBehindTheRowsCatchesUp() throws {
    let club = try Club(then: "UPDATE Z_PRIMARYKEY SET Z_MAX = 0")
    try club.run("add Tag label=x")
    #expect(try club.select("Z_MAX FROM Z_PRIMARYKEY WHERE Z_NAME = 'Tag'") == "3")
  }

  @Test(arguments: [
    ("timestamp null", "timestamp is required"),
    ("number 32768", "number must be a whole number from -32768 to 32767"),
    ("number := 'many'", "number must be a whole number"),
    ("isDone := 2", "isDone must be true or false"),
    ("timestamp := 'soon'", "timestamp holds dates"),
    ("timestamp := unixepoch()", "counts seconds from 2001"),
    ("id x'00'", "id must be a UUID"),
    ("title x'41'", "title must be text"),
    ("title \"\\xC3(\"", "title must be valid UTF-8 text"),
    ("title 😀😀😀😀😀😀", "the length of title must be at most 10"),
    ("stars 0", "stars must be at least 1"),
    ("stars 6", "stars must be at most 5"),
  ])
  func theModelsRulesAreEnforced(setting: String, rule: String) throws {
    #expect(try Club().refusal("edit Item 1", "set " + setting, "done").contains(rule))
  }

  @Test func valuesAtTheLimitsAreSaved() throws {
    let club = try Club()
    try club.run("edit Item 1", "set number -32768", "set stars 5", "set title 0123456789", "done")
    #expect(
      try club.select("ZNUMBER, ZSTARS, ZTITLE FROM ZITEM WHERE Z_PK = 1") == "-32768|5|0123456789")
  }

  @Test func aNewRecordNeedsItsRequiredProperties() throws {
    #expect(try Club().refusal("new Item", "done").contains("timestamp is required"))
  }

  @Test func aRecordThatRequiresATransformableCannotBeAdded() throws {
    let club = try Club(traits: ["Person.avatar": ["NSIsOptional": .flag(false)]])
    #expect(try club.refusal("new Person").contains("requires avatar, which is transformable"))
  }

  @Test func aFaultThatWasThereDoesNotBlockAnotherEdit() throws {
    let club = try Club(then: "UPDATE ZITEM SET ZTIMESTAMP = NULL")
    #expect(try club.run("edit Item 1", "set number 2", "done").contains("saved #1"))
  }

  @Test func aUniqueConstraintIsNamedByProperty() throws {
    #expect(try Club().refusal("add Passport code=P-1").contains("code must be unique"))
  }

  @Test(arguments: [
    ("set avatar x'00'", "avatar is transformable"),
    ("set photo x'00'", "photo may be kept in a file outside the store"),
    ("set petCount 9", "petCount is derived"),
    ("sql update Person set petCount = 9", "petCount is derived"),
    ("set pets 2", "pets is a to-many relationship; use link, unlink or move"),
    ("add Cat name=Mia Z_FOK_KEEPER=1", "is the order of a relationship; use move"),
    ("set tags 1", "tags is a many-to-many relationship"),
    ("set home Rome", "home is a composite"),
    ("set Z_PK 9", "Z_PK is assigned by the store"),
    ("set Z_OPT 9", "Z_OPT is the store's bookkeeping"),
    ("add Animal name=Mia", "Animal is abstract; add one of its subentities: Cat, Dog"),
    ("sql delete from Z_6TAGS", "Z_6TAGS is a raw table of this store"),
    ("sql update Z_PRIMARYKEY set Z_MAX = 0", "Z_PRIMARYKEY is a raw table of this store"),
  ])
  func whatCannotBeWrittenSafelyIsRefusedByName(command: String, reason: String) throws {
    #expect(try Club().refusal("edit Person 1", command, "done").contains(reason))
  }

  @Test func aDryRunCountsKeysOnAndWritesNothing() throws {
    let club = try Club()
    let before = try club.folder.bytes("club.store")
    let output = try club.run("add Dog name=A", "add Cat name=B", options: ["--dry-run"])
    #expect(output.contains("new1 is Dog 4") && output.contains("new1 is Cat 5"))
    #expect(try club.folder.bytes("club.store") == before)
  }

  @Test func anExportCanBeImportedAgain() throws {
    let club = try Club()
    let file = club.folder.path("people.csv")
    #expect(
      try club.run("export Person \(file)", "import Person \(file)", "done").contains("no changes"))
    try club.folder.write("people.csv", "Z_PK,name,team\n3,Cyd,2\n,Di,\n")
    try club.run("import Person \(file)", "done")
    #expect(
      try club.select("Z_PK, Z_ENT, Z_OPT, ZNAME, ZTEAM FROM ZPERSON WHERE Z_PK > 2")
        == "3|6|2|Cyd|2 4|6|1|Di|NULL")
  }

  private func merge(into club: Club, after sql: String) throws -> StetProcess.Result {
    let process = try StetProcess(["--merge", club.path])
    try process.send("edit Item 1\nset title mine\n")
    try process.wait(for: "→ mine")
    try club.database.execute(sql)
    try process.send("done\n")
    return try process.finish()
  }

  @Test func theAppsChangeToTheSameFieldIsAConflict() throws {
    let club = try Club()
    let result = try merge(
      into: club, after: "UPDATE ZITEM SET ZTITLE = 'theirs', Z_OPT = 2 WHERE Z_PK = 1")
    #expect(result.status == 3 && (result.output + result.errors).contains("conflict in Item 1"))
    #expect(try club.select("Z_OPT, ZTITLE FROM ZITEM WHERE Z_PK = 1") == "2|theirs")
  }

  @Test func aChangeToTheVersionAloneIsReportedAsSuch() throws {
    let result = try merge(into: Club(), after: "UPDATE ZITEM SET Z_OPT = 2 WHERE Z_PK = 1")
    #expect(result.status == 0 && result.output.contains("none of its fields differs"))
  }

  @Test func aMergedSaveCountsOnFromTheAppsVersion() throws {
    let club = try Club()
    let result = try merge(
      into: club, after: "UPDATE ZITEM SET ZNUMBER = 8, Z_OPT = 2 WHERE Z_PK = 1")
    #expect(result.status == 0)
    #expect(try club.select("Z_OPT, ZNUMBER, ZTITLE FROM ZITEM WHERE Z_PK = 1") == "3|8|mine")
  }
}
