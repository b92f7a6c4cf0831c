import TestSupport
import Testing

/// SQL of several lines: after `sql`, in a file, and pasted.
struct StatementTests {
  private let shop: Workbench
  private static let file: String = """
    -- it's for ticket 7;
    PRAGMA foreign_keys = ON; BEGIN TRANSACTION;
    INSERT INTO tag(word) VALUES ('a;
    # b'); /* ;
    */ UPDATE tag
    SET word = 'x'

    WHERE id = 1;;
    DELETE
    FROM visit; INSERT INTO tagging VALUES (3, last_insert_rowid());
    commit
    """

  init() throws { shop = try Workbench.shop() }

  @Test func aStatementRunsToItsSemicolon() throws {
    try shop.accept(
      "sql\r", "update tag\r", "set word = 'one;\r", "\r", "# two' -- ;\r",
      "where id = 2; -- end\r", "done\r")
    #expect(try shop.rows("SELECT word FROM tag") == ["new", "one;\n\n# two", "late"])
  }

  @Test(arguments: [file, "\u{FEFF}" + file.replacing("\n", with: "\r\n") + ";\r\n"])
  func aFileIsOneStepThatGivesWhatSQLiteGives(text: String) throws {
    let path = try shop.folder.write("fix.SQL", text)
    let twin = try Workbench.shop(Self.file)
    try shop.accept("source \(path)", "undo", "expect 0 changed", "redo", "done")
    #expect(try shop.contents() == twin.contents())
  }

  @Test(arguments: [
    ("DELETE FROM visit;\n\n-- next\nUPDATE tag\nSET wrod = 1;", "line 4: "),
    ("DELETE FROM visit;\nROLLBACK;", "line 2: sandboxes stand in"),
    ("DELETE FROM visit;\nDROP TABLE tag;", "schema"),
    ("DELETE FROM visit; DELETE FROM tag WHERE word = 'a;", "not closed"),
    ("DELETE FROM visit /* WHERE id = 2;", "not closed"),
    ("DELETE FROM visit -- one\rWHERE id = 2;\r", "carriage returns"),
    ("DELETE FROM visit;\u{0}", "UTF-8"), ("DELETE\u{A0}FROM visit;", "no-break space"),
    ("DELETE FROM visit WHERE id = :id;", "parameter"),
  ])
  func aFileThatFailsStagesNothing(text: String, advice: String) throws {
    let path = try shop.folder.write("fix.sql", text)
    let result = try shop.run("edit", "source \(path)", "diff", "status", flags: ["--keep-going"])
    #expect(
      result.errors.contains(advice) && result.output == "no changes\nstet[]: no changes\n",
      "\(result)")
  }

  @Test func aFileTakesParametersAndMayOnlyAsk() throws {
    let path = try shop.folder.write("ask.sql", "SELECT word FROM tag WHERE id = :id;")
    #expect(
      try shop.accept(
        "source \(path) with id=2", "source \(path)", "status", flags: ["--set", "id=3"])
        == "word\npaid\nword\nlate\nno sandbox is open\n")
    #expect(try shop.refuse("source \(path) with id=2 other=1").contains("other is given a value"))
  }

  @Test(arguments: [
    "# note\nselect 1\nedit tag 3\ndelete\ndone\n", "delete tag 3\n",
    "sql delete from tag where id = 3;\ndone\n", "edit tag 3\nset word it's\ndone\n",
  ])
  func aScriptThatIsNamedAsSQLIsToldToBeRenamed(script: String) throws {
    let errors = try shop.refuse("source " + shop.folder.write("fix.sql", script))
    #expect(errors.contains("rename it to end in .stet"))
    #expect(try shop.rows("SELECT word FROM tag") == ["new", "paid", "late"])
  }

  @Test(arguments: ["delete from tag where wrd = 1", "select wrd from tag;"])
  func faultySQLIsNotTakenForAScript(text: String) throws {
    #expect(try shop.refuse("source " + shop.folder.write("fix.sql", text)).contains("wrd"))
  }

  @Test func aPatchIsNotNamedAsSQL() throws {
    let errors = try shop.refuse("edit tag 3", "delete", "patch " + shop.folder.path("fix.SQL"))
    #expect(errors.contains("end the name in .stet"))
    #expect(try !shop.folder.names().contains("fix.SQL"))
  }

  @Test(
    arguments: [
      ("sql DELETE FROM tag\rWHERE id = 3;\rdone\r", ["new", "paid"]),
      ("sql DELETE FROM tag\r\n\r\n-- why\r\n  WHERE id = 3\r\ndone\r\n", ["new", "paid"]),
      (
        "sql UPDATE tag\rSET word = 'x'\rWHERE id > 1 AND\rid < 3\rsql delete from tag where id = 3\rdone\r",
        ["new", "x"]
      ),
      ("sql INSERT INTO tag(word)\rSELECT 'a\rdone'\rdone\r", ["new", "paid", "late", "a\ndone"]),
    ], [true, false])
  func aPastedStatementIsOneStatement(paste: (text: String, words: [String]), isBracketed: Bool)
    throws
  {
    let terminal = try shop.terminal()
    try isBracketed
      ? terminal.paste(paste.text) : terminal.send(paste.text.replacing("\r\n", with: "\r"))
    try terminal.wait(for: "saved #1")
    #expect(try shop.rows("SELECT word FROM tag") == paste.words)
  }

  @Test func aPastesLastLineWaitsForEnterAndTheWholeIsRecalled() throws {
    let terminal = try shop.terminal()
    try terminal.paste("sql DELETE FROM tag\rWHERE id = 3")
    try terminal.wait(for: "...> WHERE id = 3")
    #expect(try terminal.enter("", until: "[*]> ").contains("tag: 1 deleted"))
    try terminal.send(PseudoTerminal.Key.up)
    try terminal.wait(for: "sql DELETE FROM tag WHERE id = 3")
  }

  @Test(arguments: ["C", "D"] as [Unicode.Scalar])
  func aStatementCanBeGivenUp(key: Unicode.Scalar) throws {
    let terminal = try shop.terminal()
    try terminal.enter("sql", until: "...> ")
    try terminal.enter("delete from tag", until: "...> ")
    try terminal.send(PseudoTerminal.Key.control(key))
    #expect(try terminal.wait(for: "stet> ").contains("was not run"))
  }
}
