import TestSupport
import Testing

struct MemberTests {
  @Test func linkAppendsInBothKindsOfRelationshipAndRaisesEachVersionOnce() throws {
    let club = try Club()
    try club.run(
      "edit Person 3", "link tags 2", "link tag 1", "link tags 1", "link pets 3", "link pets 1",
      "done")
    #expect(try club.select("* FROM Z_6TAGS WHERE Z_6PEOPLE = 3") == "3|1|3072 3|2|2048")
    #expect(
      try club.select("ZKEEPER, Z_FOK_KEEPER, Z_OPT FROM ZANIMAL") == "3|3072|2 1|2048|1 3|2048|2")
    #expect(try club.select("Z_OPT, ZPETCOUNT FROM ZPERSON") == "2|1 2|0 2|2")
    #expect(try club.select("Z_OPT FROM ZTAG") == "2 2")
  }

  @Test func unlinkLeavesTheOtherPlaces() throws {
    let club = try Club()
    try club.run(
      "edit Person 1", "unlink tags 2", "unlink pets 2", "done", "edit Dog 2", "unlink toys 1",
      "done")
    #expect(try club.select("* FROM Z_6TAGS") == "1|1|3072 2|2|2048")
    #expect(try club.select("ZKEEPER, Z_FOK_KEEPER FROM ZANIMAL") == "1|3072 NULL|NULL 2|2048")
    #expect(try club.select("Z1TOYS, Z1_1TOYS FROM ZTOY") == "NULL|NULL 2|3")
  }

  @Test func moveWritesOnePlaceAndRaisesOnlyTheOwner() throws {
    let club = try Club()
    let output = try club.run(
      "edit Person 1", "move pets 1 to 1", "move tags 2 to 2", "diff", "done")
    #expect(output.contains("update Cat 1\n  place in pets: 3072 → 1024"))
    #expect(try club.select("Z_FOK_KEEPER, Z_OPT FROM ZANIMAL") == "1024|1 2048|1 2048|1")
    #expect(try club.select("* FROM Z_6TAGS WHERE Z_6PEOPLE = 1") == "1|1|3072 1|2|4096")
    #expect(try club.select("Z_OPT FROM ZPERSON UNION ALL SELECT Z_OPT FROM ZTAG") == "2 1 1 1 1")
  }

  @Test func withNoRoomAllGetNewPlacesWhichRevertTakesBack() throws {
    let club = try Club(then: "UPDATE ZANIMAL SET Z_FOK_KEEPER = 10 + Z_PK")
    try club.run("edit Person 1", "link pets 3", "done")
    let before = try club.contents()
    try club.run("edit Person 1", "move pets 3 to 2", "done")
    #expect(try club.select("Z_FOK_KEEPER FROM ZANIMAL") == "2048 4096 3072")
    try club.run("revert", "done")
    #expect(try club.contents() == before)
  }

  @Test(arguments: [
    ("link friends 3", "Person.friends is its own inverse"),
    ("link team 1", "team is a relationship to one; use set"),
    ("link pals 1", "give one of friends, pets, tags"), ("unlink pets 3", "Animal 3 is not linked"),
    ("move pets 1 to 3", "give a place from 1 to 2"),
    ("move pets 1 to 0", "give a place from 1 to 2"),
    ("move pets 3 to 1", "Animal 3 is not linked"), ("link tags 9", "there is no Tag 9"),
    ("edit Tag 2\nmove people 1 to 2", "people is no ordered relationship"),
    ("edit Person where true\nlink pets 1", "can belong to only one record"),
    ("merge Person 2 into 3", "Person.friends is its own inverse"),
    ("merge Passport 1 into 2", "each have their own Person"),
    ("edit Team 1\nlink members 3\ndone\ndone", "at most 2 members"),
  ])
  func whatTheLayoutDoesNotEstablishIsRefused(command: String, reason: String) throws {
    #expect(try Club().refusal("edit Person 1", command).contains(reason))
  }

  @Test func aCopyHasTheSameMembersInTheSameOrder() throws {
    let club = try Club()
    let output = try club.run(
      "clone Person 1 with tags, pets", "set team 2", "done", "list tags (label) of Person 4",
      "list pets (name) of Person 4", "count Tag")
    #expect(output.hasSuffix("label\npaid\nnew\nname\nRex\nTom\n2\n"))
  }

  @Test func mergedMembersKeepTheOrderThatTheDraftGaveThem() throws {
    let club = try Club()
    let lists = "list pets (Z_PK) of Person 3\nlist tags (Z_PK) of Person 3"
    try club.database.execute("DELETE FROM Z_6FRIENDS")
    let output = try club.run(
      "edit Person 1", "move pets 1 to 1", "move tags 1 to 1", "edit Animal 3", "set keeper 3",
      "done",
      "merge Person 1 into 3", "done", lists)
    #expect(output.hasSuffix("Z_PK\n   3\n   1\n   2\nZ_PK\n   1\n   2\n"))
    #expect(try club.select("Z_OPT FROM ZTAG") == "2 2")
  }

  @Test func newMembersStayInOrderBehindOneThatAnotherWriterAdded() throws {
    let club = try Club()
    let process = try StetProcess(["--merge", club.path])
    try process.pause(after: ["edit Person 3", "link pets 1", "link pets 2"])
    try club.run("edit Person 3", "link pets 3", "done!")
    #expect(try process.finish(with: "done").status == 0)
    #expect(try club.select("Z_PK FROM ZANIMAL ORDER BY Z_FOK_KEEPER") == "3 1 2")
  }

  @Test(arguments: [Archived.DeleteRule.cascade, .nullify])
  func aDeleteRuleSparesAMemberThatOthersMovedAway(rule: Archived.DeleteRule) throws {
    let club = try Club(rules: ["Team.members": rule])
    let process = try StetProcess([club.path])
    try process.pause(after: ["edit Team 1", "delete"])
    try club.run("edit Person 1", "set team 2", "done!")
    #expect(try process.finish(with: "refresh", "resolve mine", "done").errors == "")
    #expect(try club.select("ZTEAM, ZPASSPORT FROM ZPERSON WHERE Z_PK = 1") == "2|1")
    #expect(try club.select("Z_PK FROM ZTEAM") == "2")
  }

  @Test func aPatchLinksUnlinksAndMovesJustAsTheDraftDid() throws {
    let (club, twin) = try (Club(), Club())
    let patch = club.folder.path("p")
    try club.run(
      "edit Person 1", "add Tag label=x", "link tags new1", "unlink tags 2", "move pets 1 to 1",
      "patch \(patch)", "done")
    try twin.run("source \(patch)")
    #expect(
      try twin.contents().filter { !$0.hasPrefix("Z_MODEL") }
        == club.contents().filter { !$0.hasPrefix("Z_MODEL") })
  }

  @Test(arguments: [
    ("link tags 1", "INSERT INTO Z_6TAGS VALUES (2, 1, 4096)", "must be unique"),
    ("link tags 1", "DELETE FROM ZTAG WHERE Z_PK = 1", "refers to Tag 1"),
    ("link tags 1\nmove tags 1 to 1", "UPDATE ZPERSON SET Z_OPT = 2", "others changed Person 2"),
    (
      "link tags 1\nmove tags 2 to 2", "UPDATE Z_6TAGS SET Z_FOK_7TAGS = 7 WHERE Z_6PEOPLE = 2",
      "place in tags: original 2048"
    ),
  ])
  func othersWorkStopsTheSave(command: String, theirs: String, reason: String) throws {
    let club = try Club()
    let process = try StetProcess([club.path])
    try process.send("edit Person 2\n\(command)\nselect 'ready'\n")
    try process.wait(for: "ready\n")
    try club.database.execute(theirs)
    let before = try club.contents()
    try process.send("done\n")
    let result = try process.finish()
    #expect(
      result.status != 0 && (result.output + result.errors).contains(reason),
      "\(result.output)\(result.errors)")
    #expect(try club.contents() == before)
  }

  @Test(
    arguments: [
      ("Tag.people", "edit Tag 1\nunlink people 1"),
      ("Person.team", "edit Person 1\nset team null"),
    ], [Archived.DeleteRule.deny, .cascade])
  func whatWasPartedFirstIsBeyondADeleteRule(parting: (String, String), rule: Archived.DeleteRule)
    throws
  {
    let club = try Club(rules: [parting.0: rule])
    let process = try StetProcess([club.path])
    try process.send("\(parting.1)\ndelete\nselect 'ready'\n")
    try process.wait(for: "ready\n")
    try club.database.execute("UPDATE ZITEM SET Z_OPT = 9")
    try process.send("done\n")
    #expect(try process.finish().status == 0)
    #expect(
      try club.select(
        "(SELECT count(*) FROM ZTEAM) + (SELECT count(*) FROM ZTAG) + count(*) FROM ZPERSON") == "6"
    )
  }
}
