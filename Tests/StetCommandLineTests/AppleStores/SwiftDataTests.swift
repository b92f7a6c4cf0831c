import TestSupport
import Testing

/// What SwiftData does differently from Core Data.
struct SwiftDataTests {
  private let folder: TemporaryFolder
  private var path: String { folder.path("default.store") }

  init() throws {
    folder = try TemporaryFolder()
    try CookbookStore.make(at: folder.path("default.store"))
  }

  @discardableResult
  private func run(_ lines: String...) throws -> String {
    let result = try StetProcess.run(
      [path], input: lines.joined(separator: "\n"), environment: ["XDG_STATE_HOME": folder.root],
      directory: folder.root)
    try #require(result.status == 0, "\(result)")
    return result.output
  }

  @Test func severalIdsAreToldApartAndACloneGetsItsOwn() throws {
    #expect(
      try run("list Recipe (author.id, id, prep.id)").lowercased()
        .contains(/aaaaaaaa-\S+ +11111111-\S+ +slow/))
    try run("clone Recipe 1", "done", "add Recipe id=22222222-2222-4222-8222-222222222222")
    #expect(
      try PlainDatabase(path).rows(
        "SELECT count(DISTINCT ZID1), min(length(ZID1)), count(DISTINCT ZID), count(ZID2) FROM ZRECIPE"
      )
        == ["3|16|1|2"])
  }

  @Test func anArrayIsShownAndSetAsJSON() throws {
    let shown = try run("show Recipe 1")
    #expect(shown.contains(#"["Chop","Boil"]"#) && shown.contains("x'3132'"))
    try run(
      "declare Recipe.notes as json", "edit Recipe 1", #"set steps ["Stir"]"#, "set steps[1] Serve",
      "set notes []", "done")
    #expect(
      try PlainDatabase(path).rows(
        "SELECT typeof(ZSTEPS), CAST(ZSTEPS AS TEXT), hex(ZNOTES) FROM ZRECIPE")
        == [#"blob|["Stir","Serve"]|5B5D"#])
  }

  @Test func itStillTakesTheHexThatEarlierScriptsAndExportsHave() throws {
    try folder.write("old.csv", "Z_PK,steps\n1,x'5B315D'\n")
    try folder.write("old.json", #"[{"Z_PK":1,"steps":{"blob":"5B325D"}}]"#)
    for (commands, stored) in [
      ("import Recipe old.csv", "[1]"), ("import Recipe old.json", "[2]"),
      ("edit Recipe 1\nexpect steps x'5B325D'\nset steps x'5B335D'", "[3]"),
    ] {
      try run(commands, "done")
      #expect(try PlainDatabase(path).rows("SELECT CAST(ZSTEPS AS TEXT) FROM ZRECIPE") == [stored])
    }
  }

  @Test func aJoinRowTakesNoNameFromTheNextNewRecord() throws {
    let club = try Club()
    let commands = "edit Person 3\nlink tags 2\nadd Tag label=third\nlink tags new1"
    let output = try club.run(commands, "diff", "patch \(club.folder.path("fix.stet"))", "done")
    #expect(output.contains("insert Person.tags 3,new1") && output.hasSuffix("new1 is Tag 3\n"))
    let twin = try Club()
    try twin.run("source \(club.folder.path("fix.stet"))")
    for store in [club, twin] {
      #expect(
        try store.select("Z_7TAGS FROM Z_6TAGS WHERE Z_6PEOPLE = 3 ORDER BY Z_FOK_7TAGS") == "2 3")
    }
  }
}
