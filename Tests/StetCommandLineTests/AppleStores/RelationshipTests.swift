import TestSupport
import Testing

@Suite struct RelationshipTests {
  @Test func movingAMemberRaisesBothOwnersVersions() throws {
    let club = try Club()
    #expect(try club.run("edit Person 1", "set team 2", "done").contains("saved #1: 1 updated"))
    #expect(try club.select("Z_OPT FROM ZTEAM") == "2 2")
    #expect(try club.select("Z_OPT, ZTEAM FROM ZPERSON") == "2|2 1|1 1|NULL")
  }

  @Test func aOneToOneIsSetOnBothSidesAndFreesOldPartners() throws {
    let club = try Club()
    try club.run("edit Person 1", "set passport 2", "done")
    #expect(try club.select("Z_OPT, ZPASSPORT FROM ZPERSON") == "2|2 2|NULL 1|NULL")
    #expect(try club.select("Z_OPT, ZHOLDER FROM ZPASSPORT") == "2|NULL 2|1")
  }

  @Test func partnersCanBeSwappedInOneCommand() throws {
    let club = try Club()
    try club.run("edit Person where passport", "set passport := 3 - passport", "done")
    #expect(try club.select("ZHOLDER FROM ZPASSPORT") == "2 1")
  }

  @Test func aRelationshipCanBeItsOwnInverse() throws {
    let club = try Club()
    try club.run("edit Person 1", "set spouse 2", "done", "add Person name=Di spouse=2")
    #expect(try club.select("ZSPOUSE FROM ZPERSON") == "NULL 4 NULL 2")
  }

  @Test func twoRecordsCannotClaimOnePartner() throws {
    let output = try Club().refusal("edit Person where Z_PK > 1", "set passport 1", "done")
    #expect(output.contains("passport is one-to-one"))
  }

  @Test func aReferenceNamesItsTargetsEntityEvenANewOnes() throws {
    let club = try Club()
    try club.run(
      "edit Person 1", "add Dog name=Fido", "set favorite new1", "add Toy name=bone Animal.toys=1",
      "edit Person 3", "set favorite null", "done", "done")
    #expect(try club.select("ZFAVORITE, Z1_FAVORITE FROM ZPERSON") == "4|3 NULL|NULL NULL|NULL")
    #expect(try club.select("Z1TOYS, Z1_1TOYS FROM ZTOY WHERE Z_PK = 3") == "1|2")
  }

  @Test func aNewMemberGoesLastAndDerivedCountsFollow() throws {
    let club = try Club()
    try club.run(
      "edit Animal 3", "set keeper 1", "add Cat name=Mia keeper=1", "add Person name=Di",
      "add Dog name=Fido keeper=new2", "done")
    #expect(
      try club.select("ZKEEPER, Z_FOK_KEEPER FROM ZANIMAL")
        == "1|3072 1|2048 1|4096 1|5120 4|2048")
    #expect(try club.select("ZPETCOUNT, Z_OPT FROM ZPERSON") == "4|2 0|2 0|1 1|1")
  }

  @Test func aReferenceMustLeadSomewhere() throws {
    #expect(try Club().refusal("add Cat name=Mia keeper=9").contains("keeper refers to Person 9"))
  }

  @Test func aToManyKeepsToItsMaximum() throws {
    let club = try Club()
    #expect(
      try club.refusal("add Person name=Di team=1").contains(
        "Team 1 must have at most 2 members, not 3"))
    try club.run("edit Person 1", "add Person name=Di team=1", "set team null", "done")
    #expect(try club.select("Z_PK FROM ZPERSON WHERE ZTEAM = 1") == "2 4")
  }

  @Test func aToManyKeepsToItsMinimum() throws {
    let club = try Club(
      traits: ["Team.members": ["NSMinCount": .integer(2), "NSIsOptional": .flag(false)]])
    let rule = "must have at least 2 members"
    #expect(try club.refusal("edit Person 1", "set team null", "done").contains(rule))
    #expect(try club.refusal("edit Person 2", "delete", "done").contains(rule))
    #expect(try club.refusal("add Team name=Green").contains(rule))
    try club.run(
      "new Team", "set name Green", "sql update Person set team = new1 where team = 1",
      "delete Team 1", "done")
    #expect(try club.select("ZTEAM FROM ZPERSON") == "3 3 NULL")
  }

  @Test func aRequiredToOneCannotBeLeftOutOrNullified() throws {
    let club = try Club(traits: ["Animal.keeper": ["NSIsOptional": .flag(false)]])
    #expect(try club.refusal("add Cat name=Mia").contains("keeper is required"))
    #expect(try club.refusal("edit Person 2", "delete", "done").contains("keeper is required"))
  }

  @Test func aReferenceMustLeadToItsOwnSubentity() throws {
    let club = try Club(
      traits: ["Person.favorite": ["_NSDestinationEntityName": .text("Cat")]],
      then: "ALTER TABLE ZPERSON DROP COLUMN Z1_FAVORITE")
    #expect(try club.refusal("add Person name=Di favorite=2").contains("which is no Cat"))
    #expect(try club.run("add Person name=Di favorite=1").contains("saved #1"))
  }

  @Test func aDeleteNullifiesCascadesAndClearsJoinTables() throws {
    let club = try Club()
    try club.run("edit Person 1", "delete", "done")
    #expect(try club.select("ZKEEPER, Z_FOK_KEEPER FROM ZANIMAL") == "NULL|NULL NULL|NULL 2|2048")
    #expect(try club.select("Z_PK FROM ZPASSPORT") == "2")
    #expect(try club.select("* FROM Z_6FRIENDS") == "")
    #expect(try club.select("* FROM Z_6TAGS") == "2|2|2048")
    #expect(try club.select("Z_OPT FROM ZTAG") == "2 2")
    #expect(try club.select("Z_OPT FROM ZPERSON") == "2 1")
  }

  @Test func aToManyWithNoInverseCascades() throws {
    let club = try Club()
    try club.run("edit Dog 2", "delete", "done")
    #expect(try club.select("count(*) FROM ZTOY") == "0")
  }

  @Test func aCascadeRunsFromAMemberToItsOwner() throws {
    let club = try Club(rules: ["Person.team": .cascade, "Team.members": .nullify])
    try club.run("edit Person 1", "delete", "done")
    #expect(try club.select("Z_PK FROM ZTEAM") == "2")
    #expect(try club.select("ZTEAM FROM ZPERSON") == "NULL NULL")
  }

  @Test func aCascadeRunsThroughAJoinTableInOneDirection() throws {
    let club = try Club(rules: ["Tag.people": .cascade])
    try club.run("edit Tag 1", "delete", "done")
    #expect(try club.select("Z_PK FROM ZPERSON") == "2 3")
    #expect(try club.select("Z_PK FROM ZTAG") == "2")
  }

  @Test(arguments: [
    ("Team.members", "Team 1", "2 rows of Person still refer to it by team"),
    ("Person.team", "Person 1", "team denies the delete while Team 1 exists"),
    ("Person.passport", "Person 1", "1 row of Passport still refers to it by holder"),
    ("Tag.people", "Tag 2", "people denies the delete while it has 2 members"),
  ])
  func denyRefusesTheDelete(relationship: String, record: String, reason: String) throws {
    let club = try Club(rules: [relationship: .deny])
    #expect(try club.refusal("edit " + record, "delete", "done").contains(reason))
  }

  @Test func denyIsMetOnceTheMembersHaveGone() throws {
    let club = try Club(rules: ["Tag.people": .deny])
    try club.run("edit Tag 1", "delete", "delete Person 1", "done")
    #expect(try club.select("Z_PK FROM ZTAG") == "2")
  }

  @Test func aDeleteNeverLeavesAKeyThatLeadsNowhere() throws {
    #expect(try Club().refusal("edit Cat 3", "delete", "done").contains("to it by favorite"))
  }
}
