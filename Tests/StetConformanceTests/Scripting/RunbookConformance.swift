import TestSupport
import Testing

/// A parameter is a value wherever it stands, and never a command or SQL.
@Suite struct RunbookConformance {
  @Test(
    arguments: Backend.engines,
    [
      "x' OR 1=1 --", "x' or 'a'='a'", "a\ndone\nerase customer 2", ":= 1 + 1", "= 5", ":id",
      "\"); DROP TABLE tag; --", " padded ", "007", "1.10", "",
      "where 1",
    ])
  func aValueIsNeverACommandOrSQL(backend: Backend, value: String) throws {
    let shop = try Bench(backend, .shop())
    try shop.accept(
      "param v", "param id 1", "expect 0 rows in tag where word = :v", "edit tag :id",
      "set word :v", "expect word :v", "add tag word=:v",
      "sql update tag set word = :V where id = 2", "edit tag 3", "set word := :v", "done",
      "expect 4 rows in tag where word = :v", "done",
      flags: ["--set", "v=" + value])
    let words = try shop.rows("SELECT word || '$' FROM tag").joined(separator: "\n")
    #expect(words == Array(repeating: value + "$", count: 4).joined(separator: "\n"))
    #expect(
      try shop.refuse("param v", "erase tag :v", flags: ["--set", "v=" + value]).contains(
        "there is no tag"))
  }

  @Test(arguments: Backend.engines)
  func keysCountsAndNotesTakeParameters(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    let output = try shop.accept(
      "param a 10", "param n 2", "param both 12,1", "param note ticket 7", "erase line :a,:n",
      "expect :n changed", "erase line :both", "done :note",
      "list tag (id) limit :n", "log line :both")
    #expect(
      output.contains("id\n 1\n 2\nsave #1") && output.contains(": ticket 7\ndelete line 12,1"))
  }

  @Test(arguments: Backend.engines)
  func aSourcedScriptTakesTheNearestValue(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    let path = try shop.folder.write(
      "my fix", "param id\nparam word plain\nedit tag :id\nset word :word\ndone\n")
    try shop.accept(
      "source \(path)", "source \(path) with id=2 WORD=\"two words\"", "param last 3",
      "source \"\(path)\" with id=:last word=", flags: ["--set", "id=1"])
    #expect(try shop.rows("SELECT word FROM tag ORDER BY id") == ["plain", "two words", ""])
    #expect(
      try shop.refuse("source \(path) with id=1 wrod=x").contains(
        "line 5: wrod is given a value, but no param declares it; did you mean word?"))
  }

  @Test(
    arguments: Backend.each(with: [
      ("param id", [], "--set id=VALUE"), ("param 1x 2", [], "cannot name"),
      ("add tag word=a", ["--set", "id=1"], "no param declares"),
      ("count tag", ["--set", "id=1"], "no param declares"),
      ("param a 1\nedit tag 1\nset word :b", [], "param b"),
      ("param a 1\ncount tag where id = :b", [], "param b"),
      ("edit tag 1\nset word :a", ["--set", "a=1"], "param a"),
      ("param a x\nlist tag limit :a", [], "whole number"),
      ("param a null\ncount tag where word = :a", [], "is null"),
      ("param a 1\ndeclare tag check id > :a", [], "parameter"),
      ("erase customer 3\nexpect 2 changed\ndone", [], "expected 2 rows changed, but found 1"),
      ("expect 0 changed", [], "no sandbox"),
      ("sql\ndelete from tag\nwhere id = 3", [], "line 1: the statement after sql is not ended"),
      ("sql\ndelete from visit; delete from tag;", [], "only one statement"),
    ]))
  func refuses(backend: Backend, script: String, flags: [String], advice: String) throws {
    let shop = try Bench(backend, .shop())
    #expect(try shop.refuse(script, flags: flags).contains(advice))
  }

  @Test(arguments: Backend.engines)
  func aPatchSaysThatItsNameHasSpaces(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    let path = shop.folder.path("fix.stet ticket 77")
    #expect(
      try shop.run("erase tag 3", "patch \(path)", "cancel").errors.contains(
        "with spaces in its name"))
    #expect(try shop.run("erase tag 3", "patch \"\(path)\"", "cancel").errors == "")
  }

  @Test(arguments: Backend.engines)
  func withoutParametersAColonIsText(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    try shop.accept(
      "edit tag 1", "set word :smile", "done", "param x 1", "edit tag 2", "set word ':x'", "done")
    #expect(try shop.rows("SELECT word FROM tag ORDER BY id LIMIT 2") == [":smile", ":x"])
  }
}
