import TestSupport
import Testing

/// SQL that is pasted, and files of it that are SQLite's own or are no SQL at all.
struct StatementTests {
  private let shop: Workbench

  init() throws { shop = try Workbench.shop() }

  @Test func aFileMayTurnForeignKeysOnAndUseTheLastRowid() throws {
    let sql = """
      PRAGMA foreign_keys = ON; BEGIN TRANSACTION;
      INSERT INTO tag(word) VALUES ('a'); INSERT INTO tagging VALUES (3, last_insert_rowid());
      commit
      """
    try shop.accept("source " + shop.folder.write("fix.sql", sql), "done")
    #expect(try shop.contents() == Workbench.shop(sql).contents())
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
