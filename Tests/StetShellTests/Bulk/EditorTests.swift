import TestSupport
import Testing

struct EditorTests {
  private let bench: Workbench
  private static let original: [String] = ["1|Ada|two\nlines|1", "2|Bo|NULL|2"]

  init() throws {
    bench = try Workbench(
      """
      CREATE TABLE t(id INTEGER PRIMARY KEY, name TEXT, "my note" TEXT, qty INT, g AS (qty * 2));
      INSERT INTO t VALUES (1, 'Ada', 'two' || char(10) || 'lines', 1), (2, 'Bo', NULL, 2);
      """)
  }

  private func rows() throws -> [String] {
    try bench.database.rows("SELECT id, name, [my note], qty FROM t")
  }

  /// An editor that passes the form through `sed`.
  private func editor(_ script: String) -> String {
    "f() { sed '\(script)' \"$1\" > \"$1.new\" && mv \"$1.new\" \"$1\"; }; f"
  }

  @Test func stagesWhatWasChangedAndRemovesItsFile() throws {
    let script = "s/Ada/Ada L/; s/lines/rows/; s/^qty = 2/qty := qty + 5/; /Bo/d"
    let output = try bench.run(
      "edit where 1\neditor\ndone", editor: "cat >/dev/null; " + editor(script))
    #expect(output.hasPrefix("t: 2 updated\n"))
    #expect(try rows() == ["1|Ada L|two\nrows|1", "2|Bo|NULL|7"])
    #expect(try bench.folder.names() == ["a.db", "twin.db"])
  }

  @Test func theFormIsPrivateAndLeavingItStagesNothing() throws {
    let output = try bench.run(
      "edit 1\neditor", editor: "f() { ls -l \"$1\" > mode; cp \"$1\" form; }; f")
    #expect(output == "no changes\n")
    #expect(try bench.folder.read("mode").hasPrefix("-rw-------"))
    #expect(
      try bench.folder.read("form").hasSuffix(
        "[t 1]\nid = 1\nname = Ada\n\"my note\" = \"two\\nlines\"\nqty = 1\n# g = 2\n"))
  }

  @Test func aTerminalOffersTheSameTextAgain() throws {
    let script = "s/^qty = x/qty = 3/;s/^qty = 1/qty = x/;s/Ada/Typed/"
    let terminal = try PseudoTerminal(
      [bench.folder.path("a.db")], environment: ["VISUAL": editor(script)])
    try terminal.wait(for: "t> ")
    try terminal.enter("edit 1", until: "t[1]> ")
    #expect(try terminal.enter("editor", until: "again? [y/N] ").contains("qty takes a number"))
    try terminal.enter("y", until: "t[1*]> ")
    try terminal.enter("done", until: "saved #1")
    #expect(try rows().first == "1|Typed|two\nlines|3")
  }

  @Test func anEditorThatFailsStagesNothing() throws {
    let result = try bench.attempt(
      "edit 1\neditor\nstatus", ["--keep-going"],
      editor: "g() { \(editor("s/Ada/X/")) \"$1\"; exit 3; }; g")
    #expect(result.errors.contains("exit code 3") && result.output == "t[1]: no changes\n")
  }

  @Test(arguments: [
    ("s/^qty = 1/qty = x/", "line 8 of the form: qty takes a number"),
    ("s/^qty/qtty/", "did you mean qty?"), ("s/t 1/t 2/", "not a selected row"),
    ("s/lines\"/lines/", "quote is not closed"), ("s/^# g = 2/g = 3/", "g is generated"),
    ("s/^qty = 1/more words/", "not FIELD = VALUE"),
  ])
  func aMistakeKeepsTheText(script: String, message: String) throws {
    let result = try bench.attempt("edit 1\neditor\ndone", editor: editor("s/Ada/Typed/;" + script))
    #expect(result.errors.contains(message))
    let kept = try #require(bench.folder.names().first { $0.hasPrefix("stet-") }) + "/rows.txt"
    #expect(try result.errors.contains(kept) && bench.folder.read(kept).contains("Typed"))
    #expect(try rows() == Self.original)
  }
}
