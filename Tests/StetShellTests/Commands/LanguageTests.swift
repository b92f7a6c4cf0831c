import StetExchange
import TestSupport
import Testing

@testable import StetShell

struct LanguageTests {
  @Test(arguments: [
    ("set name Ada Lovelace", "Ada Lovelace"), ("set name = Ada Lovelace", "Ada Lovelace"),
    ("SET Name=Ada Lovelace  \r", "Ada Lovelace"), ("\u{FEFF} set\t\"name\" 007", "007"),
    ("set name O'Brien", "O'Brien"), ("set name 'Round Midnight", "'Round Midnight"),
    ("set name 'null'", "\"null\""), ("set name now", "now"), ("set name = = a", "\"= a\""),
    ("set name \" a\\tb\"", "\" a\\tb\""), ("set name := upper(name) || id", "JULIA CHILD1"),
  ])
  func aValueIsTheRestOfTheLine(line: String, shown: String) throws {
    #expect(try InProcessShell().run("edit person 1", line) == "name: Julia Child → \(shown)")
  }

  @Test(arguments: [
    ("lsit", "did you mean list?"), ("commit", "type done"), ("save", "in stet it is done"),
    (".tables", "it is tables"),
    ("list persn", "did you mean person?"), ("set titel x", "did you mean title?"),
    ("show 99", "there is no recipe 99"), ("edit person", "person is a table, not a key"),
    ("set prep_time_minutes abc", "takes a number"), ("add title=\"abc", "quote is not closed"),
    ("add title=a b", "needs quotes"), ("add title=a title=b", "given twice"),
    ("list where title = 'abc", "quote is not closed"), ("edit where id > 99", "no row of recipe"),
    ("list where title = \"Toast\"", "write 'Toast'"), ("count where id < now", "datetime('now')"),
    ("list where 1) or (1", "a ) has no ("), ("list limit some", "not a number of rows"),
    ("list where 1; delete from item", "only one statement"), ("show a b c", "too many words"),
    ("set title := ", "nothing follows :="),
    ("cancel everything", "the form is cancel [all]"), ("redo", "nothing to redo"),
    ("expect title Soup", "but recipe 1 has Stew"), ("expect 2 rows", "found 1"),
    ("source nosuch", "cannot read nosuch"), ("resolve mine", "no conflict"),
    ("log 7", "no save #7"), ("revert", "nothing has been saved"),
  ])
  func badInputIsNamedAndChangesNothing(line: String, cause: String) throws {
    let shell = try InProcessShell()
    let before = try shell.run("edit recipe 1", "set title Stew", "diff all")
    let message = shell.error(line)
    #expect(message.contains(cause))
    #expect(message.contains("; "), "it should name the next step")
    #expect(try shell.run("diff all") == before && shell.prompt == "recipe[1*]> ")
  }

  @Test(arguments: ["set timestamp now", "reset timestamp", "delete", "done", "cancel", "undo"])
  func someCommandsNeedASandbox(line: String) throws {
    #expect(try InProcessShell().error(line).hasPrefix("no sandbox is open"))
  }

  @Test(
    arguments: Command.all.filter {
      !["resume", "source", "editor"].contains($0.name)
    }.map(\.name))
  func theExampleInHelpWorks(name: String) throws {
    let folder = try TemporaryFolder()
    let playlists = """
      CREATE TABLE playlist(id INTEGER PRIMARY KEY); CREATE TABLE track(id INTEGER PRIMARY KEY);
      CREATE TABLE entry(playlist REFERENCES playlist, track REFERENCES track);
      INSERT INTO playlist VALUES (1); INSERT INTO track VALUES (3), (7); INSERT INTO entry VALUES (1, 3)
      """
    try ClubStore.make(at: folder.path("club"))
    let shell =
      try name.hasSuffix("link")
      ? InProcessShell("--schema", folder.write("schema", playlists))
      : name == "move" ? InProcessShell(folder.path("club")) : InProcessShell()
    _ = try InProcessShell("--create", folder.path("backup.db"))
    let example = try Command.named(Word(typed: Array(name.utf8))).example
    shell.session.paths.confinement = (folder.root + "/", try ScratchFolder())
    #expect(example.map(shell.error) == example.map { _ in "" })
    #expect(try shell.run("help \(name)").contains(example[0]))
  }
}

extension LanguageTests {
  @Test func helpFitsOneScreenAndPointsFromEachCommandToItsLookalikes() throws {
    let shell = try InProcessShell()
    let lines = try shell.run("help").split(separator: "\n", omittingEmptySubsequences: false)
    #expect(lines.count < 24 && lines.allSatisfy { $0.count < 80 })
    for family in [["delete", "erase"], ["undo", "cancel", "revert"], ["clone", "copy"]] {
      for name in family {
        #expect(try family.allSatisfy(shell.run("help \(name)").contains), "\(name)")
      }
    }
  }
}
