import TestSupport
import Testing

/// SQL of several lines: after `sql`, and in a file.
@Suite struct StatementConformance {
  @Test(arguments: Backend.engines)
  func aStatementRunsToItsSemicolon(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    try shop.accept(
      "sql\r", "update tag\r", "set word = 'one;\r", "\r", "# two' -- ;\r",
      "where id = 2; -- end\r", "done\r")
    let words = try shop.rows("SELECT word FROM tag ORDER BY id")
    #expect(words.joined(separator: "\n") == "new\none;\n\n# two\nlate")
  }

  private static let file: String = """
    -- it's for ticket 7;
    BEGIN;
    INSERT INTO tag(word) VALUES ('a;
    # b'); /* ;
    */ UPDATE tag
    SET word = 'x'

    WHERE id = 1;;
    DELETE
    FROM visit; INSERT INTO tagging SELECT 3, id FROM tag WHERE word LIKE 'a%';
    commit
    """

  @Test(
    arguments: Backend.engines, [file, "\u{FEFF}" + file.replacing("\n", with: "\r\n") + ";\r\n"])
  func aFileIsOneStepThatGivesWhatTheEngineGives(backend: Backend, text: String) throws {
    let shop = try Bench(backend, .shop())
    let path = try shop.folder.write("fix.SQL", text)
    try shop.accept("source \(path)", "undo", "expect 0 changed", "redo", "done")
    #expect(try shop.contents() == shop.contentsOfTwin(after: Self.file))
  }

  @Test(
    arguments: Backend.each(with: [
      ("DELETE FROM visit;\n\n-- next\nUPDATE tag\nSET wrod = 1;", "line 4: "),
      ("DELETE FROM visit;\nROLLBACK;", "line 2: sandboxes stand in"),
      ("DELETE FROM visit;\nDROP TABLE tag;", "cannot be staged"),
      ("DELETE FROM visit; DELETE FROM tag WHERE word = 'a;", "not closed"),
      ("DELETE FROM visit /* WHERE id = 2;", "not closed"),
      ("DELETE FROM visit -- one\rWHERE id = 2;\r", "carriage returns"),
      ("DELETE FROM visit;\u{0}", "UTF-8"), ("DELETE\u{A0}FROM visit;", "no-break space"),
      ("DELETE FROM visit WHERE id = :id;", "parameter"),
    ]))
  func aFileThatFailsStagesNothing(backend: Backend, text: String, advice: String) throws {
    let shop = try Bench(backend, .shop())
    let path = try shop.folder.write("fix.sql", text)
    let result = try shop.run("edit", "source \(path)", "diff", "status", flags: ["--keep-going"])
    #expect(
      result.errors.contains(advice)
        && result.output.withoutWhereabouts == "no changes\nstet[]: no changes\n",
      "\(result)")
  }

  @Test(arguments: Backend.engines)
  func aFileTakesParametersAndMayOnlyAsk(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    let path = try shop.folder.write("ask.sql", "SELECT word FROM tag WHERE id = :id;")
    #expect(
      try shop.accept(
        "source \(path) with id=2", "source \(path)", "status", flags: ["--set", "id=3"]
      ).withoutWhereabouts
        == "word\npaid\nword\nlate\nno sandbox is open\n")
    #expect(try shop.refuse("source \(path) with id=2 other=1").contains("other is given a value"))
  }
}
