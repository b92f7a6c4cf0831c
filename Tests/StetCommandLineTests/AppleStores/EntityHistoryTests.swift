import TestSupport
import Testing

@Suite struct EntityHistoryTests {
  @Test func theLogSpeaksOfEntitiesAndHidesBookkeeping() throws {
    let club = try Club()
    try club.run("edit Animal 3", "set keeper 1", "done")
    for command in ["log 1", "log Animal 3"] {
      let lines = try club.run(command).split(separator: "\n").dropFirst()
      #expect(lines == ["update Cat 3", "  keeper: 2 → 1"])
    }
  }

  @Test func revertRewindsNeitherVersionsNorCounters() throws {
    let club = try Club()
    let before = try club.contents()
    try club.run("edit Item 1", "set number 5", "add Item timestamp=now", "done", "revert", "done")
    #expect(try club.contents() == before)
    #expect(try club.select("Z_OPT FROM ZITEM") == "3 1 4")
    #expect(try club.run("add Item timestamp=now").contains("new1 is Item 11"))
  }

  @Test func revertPutsBackADeletedRecordWithAllItsRelationships() throws {
    let club = try Club()
    let before = try club.contents()
    try club.run("edit Person 1", "delete", "done", "revert", "done")
    #expect(try club.contents() == before)
  }

  @Test func aRestoredMemberGoesLastIfItsPlaceIsTaken() throws {
    let club = try Club()
    try club.run("delete Cat 1", "add Cat name=Mia keeper=1", "revert 1", "done")
    #expect(try club.select("Z_FOK_KEEPER FROM ZANIMAL WHERE ZKEEPER = 1") == "4096 2048 3072")
  }

  @Test(arguments: [Archived.DeleteRule.cascade, .deny])
  func revertingAnInsertSparesWhatItReferredTo(rule: Archived.DeleteRule) throws {
    let club = try Club(rules: ["Person.team": rule, "Person.favorite": rule])
    let before = try club.contents()
    try club.run(
      "edit", "add Person name=Di team=2 favorite=1 passport=2", "add Dog name=Fido keeper=new1",
      "done", "revert", "done")
    #expect(try club.contents() == before)
  }

  @Test func theAppsLaterSaveOfOtherFieldsDoesNotStopARevert() throws {
    let club = try Club()
    try club.run("edit Item 1", "set number 5", "done")
    try club.database.execute("UPDATE ZITEM SET ZTITLE = 'theirs', Z_OPT = 9 WHERE Z_PK = 1")
    try club.run("revert", "done")
    #expect(try club.select("Z_OPT, ZNUMBER, ZTITLE FROM ZITEM WHERE Z_PK = 1") == "10|1|theirs")
  }

  @Test func aRecordIsNotPutBackUnderANumberThatItsEntityHasLost() throws {
    let club = try Club()
    try club.run("delete Item 1")
    try club.database.execute(
      "UPDATE Z_PRIMARYKEY SET Z_ENT = 40 WHERE Z_ENT = 4; UPDATE ZITEM SET Z_ENT = 40")
    #expect(try club.refusal("revert", "done").contains("numbered the store's entities afresh"))
  }

  @Test func norUnderOneThatAnotherEntityHasTaken() throws {
    let club = try Club()
    try club.run("delete Cat 1")
    try club.database.execute(
      """
      UPDATE Z_PRIMARYKEY SET Z_NAME = iif(Z_NAME = 'Cat', 'Dog', 'Cat') WHERE Z_NAME IN ('Cat', 'Dog');
      UPDATE ZANIMAL SET Z_ENT = 5 - Z_ENT WHERE Z_ENT IN (2, 3)
      """)
    #expect(try club.refusal("revert", "done").contains("numbered the store's entities afresh"))
  }

  @Test func aDeleteThatRevertCouldNotTakeBackStops() throws {
    let club = try Club(
      then: "CREATE TRIGGER t AFTER INSERT ON ZITEM BEGIN SELECT appsOwn(); END")
    #expect(try club.refusal("edit Item 1", "delete", "done").contains("could not take back"))
    #expect(try club.run("edit Item 1", "delete", "done!").contains("saved #1"))
  }

  /// Each finds what the app would stumble over.
  private static let faults: [String] = [
    "ZPERSON p WHERE ZPASSPORT IS NOT (SELECT Z_PK FROM ZPASSPORT WHERE ZHOLDER = p.Z_PK)",
    "ZPASSPORT p WHERE ZHOLDER IS NOT (SELECT Z_PK FROM ZPERSON WHERE ZPASSPORT = p.Z_PK)",
    "ZPERSON p WHERE ZSPOUSE IS NOT (SELECT Z_PK FROM ZPERSON WHERE ZSPOUSE = p.Z_PK)",
    "ZPERSON p WHERE Z1_FAVORITE IS NOT (SELECT Z_ENT FROM ZANIMAL WHERE Z_PK = p.ZFAVORITE)",
    "ZPERSON p WHERE ZPETCOUNT IS NOT (SELECT count(*) FROM ZANIMAL WHERE ZKEEPER = p.Z_PK)",
    "ZPERSON WHERE ZTEAM NOTNULL GROUP BY ZTEAM HAVING count(*) > 2",
    "ZPERSON WHERE Z_PK > (SELECT Z_MAX FROM Z_PRIMARYKEY WHERE Z_NAME = 'Person')",
    "ZANIMAL WHERE Z_PK > (SELECT Z_MAX FROM Z_PRIMARYKEY WHERE Z_NAME = 'Animal')",
    "ZANIMAL WHERE ZKEEPER NOT IN (SELECT Z_PK FROM ZPERSON) AND ZKEEPER NOTNULL",
    "ZANIMAL WHERE (ZKEEPER IS NULL) <> (Z_FOK_KEEPER IS NULL)",
    "ZANIMAL WHERE ZKEEPER NOTNULL GROUP BY ZKEEPER, Z_FOK_KEEPER HAVING count(*) > 1",
    "Z_6TAGS WHERE Z_6PEOPLE NOT IN (SELECT Z_PK FROM ZPERSON)",
    "Z_6FRIENDS WHERE REFLEXIVE NOT IN (SELECT Z_PK FROM ZPERSON)",
  ]

  @Test(arguments: 1...4)
  func randomSavesKeepTheGraphWholeAndCanAllBeReverted(seed: Int) throws {
    var random = SeededGenerator(seed: seed)
    let club = try Club(
      rules: seed % 2 == 0 ? ["Person.team": .cascade, "Person.pets": .cascade] : [:])
    let before = try club.contents()
    func key(_ table: String, orNull: Bool = true) throws -> String {
      let keys = try club.database.rows("SELECT Z_PK FROM Z" + table) + (orNull ? ["null"] : [])
      return keys.randomElement(using: &random) ?? "1"
    }
    func step() throws -> [String] {
      let person = "edit Person \(try key("PERSON", orNull: false))"
      let animal = "edit Animal \(try key("ANIMAL", orNull: false))"
      let steps = [
        [person, "set passport \(try key("PASSPORT"))", "done"],
        [person, "set spouse \(try key("PERSON"))", "set team \(try key("TEAM"))", "done"],
        [person, "set favorite \(try key("ANIMAL"))", "done"], [person, "delete", "done"],
        [animal, "set keeper \(try key("PERSON"))", "done"], [animal, "delete", "done"],
        ["add Dog name=D keeper=\(try key("PERSON"))"],
        ["add Person name=P spouse=\(try key("PERSON")) team=\(try key("TEAM"))"],
        ["add Passport code=\(random.next()) holder=\(try key("PERSON"))"],
      ]
      return steps.randomElement(using: &random) ?? []
    }
    var saves = 0
    for _ in 1...15 {
      let commands = ["edit"] + (try step() + step()) + ["done"]
      let result = try club.attempt(commands)
      try #require(result.status <= 1, "\(commands): \(result.errors)")
      if result.output.contains("saved #") { saves += 1 }
      let found = try Self.faults.filter { try club.select("1 FROM " + $0) != "" }
      try #require(found.isEmpty, "\(commands)")
    }
    #expect(saves > 5)
    let result = try club.attempt((0..<saves).flatMap { ["revert \(saves - $0)", "done"] })
    #expect(result.status == 0, "\(result.output)\(result.errors)")
    #expect(Set(try club.contents()).symmetricDifference(before) == [])
  }
}
