import TestSupport
import Testing

struct WholeEntityTests {
  @Test func erasesByTheModelsRulesAndReverts() throws {
    let club = try Club(rules: ["Person.pets": .cascade])
    let before = try club.contents()
    try club.run("erase Person 1", "done")
    #expect(
      try club.select(
        "ZNAME FROM ZANIMAL UNION ALL SELECT ZNAME FROM ZTOY UNION ALL SELECT ZCODE FROM ZPASSPORT")
        == "Kit P-2")
    try club.run("revert", "done")
    #expect(try club.contents() == before)
  }

  @Test func emptiesAReferenceWithNoInverseAndKeepsToDeny() throws {
    let club = try Club()
    try club.run("erase Cat 3", "done")
    #expect(try club.select("ZFAVORITE, Z1_FAVORITE FROM ZPERSON WHERE Z_PK = 3") == "NULL|NULL")
    #expect(try club.refusal("erase Team 1", "done").contains("still refer"))
  }

  @Test func erasesWhatRequiresTheRecord() throws {
    let club = try Club(traits: ["Animal.keeper": ["NSIsOptional": .flag(false)]])
    try club.run("erase Person 1", "done")
    #expect(try club.select("ZNAME FROM ZANIMAL") == "Kit")
  }

  @Test func mergesRelationshipsAndReverts() throws {
    let club = try Club()
    let before = try club.contents()
    try club.run("merge Tag 1 into 2", "done", "merge Team 1 into 2", "done")
    #expect(try club.select("* FROM Z_6TAGS") == "1|2|2048 2|2|2048")
    #expect(try club.select("ZTEAM FROM ZPERSON") == "2 2 NULL")
    try club.run("revert 2", "revert 1", "done")
    #expect(try club.contents() == before)
  }

  @Test func aCopyTakesNoOneToOnePartnerAway() throws {
    let club = try Club()
    try club.run("clone Person 1 with Dog", "set team 2", "done")
    #expect(
      try club.select("Z_PK, Z_ENT, Z_OPT, ZNAME, ZPASSPORT FROM ZPERSON WHERE ZNAME = 'Ada'")
        == "1|6|1|Ada|1 4|6|1|Ada|NULL")
    #expect(
      try club.select("Z_ENT, ZKEEPER, Z_FOK_KEEPER, ZNAME FROM ZANIMAL WHERE Z_PK > 3")
        == "3|4|2048|Rex")
  }

  @Test func aCopyNeverSharesAFileAndAPatchNamesWhatItCannotSet() throws {
    let club = try Club(then: "UPDATE ZPERSON SET ZPHOTO = x'0241' WHERE Z_PK = 3")
    let patch = club.folder.path("p")
    #expect(try club.refusal("clone Person 3").contains("photo of Person 3 is kept in a file"))
    #expect(
      try club.refusal("clone Person 1", "patch \(patch)").contains(
        "no script can set Person.avatar"))
    try club.run(
      "clone Person 2 with pets", "set team 2", "patch \(patch)", "cancel", "source \(patch)")
    #expect(try club.select("ZNAME, ZPETCOUNT FROM ZPERSON WHERE Z_PK = 4") == "Bo|1")
  }

  @Test func findsAndFollowsByTheModelsNames() throws {
    let club = try Club()
    #expect(try club.run("list pets (name) of Person 1") == "name\nRex\nTom\n")
    #expect(
      try club.run("count tags of Person 1 where label = 'new'", "find rex", "find 2.5")
        == "1\nDog 2 name: Rex\nDog 2 value: 2.5\n")
    #expect(
      try club.run("links Team 1", options: ["--json"])
        == #"{"table":"Person","field":"team","count":2}"# + "\n")
  }
}
