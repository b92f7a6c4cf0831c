import TestSupport
import Testing

@Suite struct NamedDatabaseTests {
  private let file: Workbench
  private var environment: [String: String] {
    [
      "XDG_CONFIG_HOME": file.folder.path("config"), "XDG_STATE_HOME": file.folder.root,
      "HOME": file.folder.root,
    ]
  }

  init() throws {
    file = try Workbench(
      "CREATE TABLE t(id INTEGER PRIMARY KEY, n INTEGER); INSERT INTO t VALUES (1, 1), (2, 2)")
  }

  private func name(_ text: String) throws {
    try file.folder.write(
      "config/stet/databases", text.replacing("APP", with: "../../" + Workbench.name))
  }

  private func run(_ arguments: String..., input: String = "") throws -> StetProcess.Result {
    try StetProcess(arguments, environment: environment, directory: "/").finish(with: input)
  }

  @Test(arguments: [
    "[prod]\ndatabase = APP\n",
    "\u{FEFF}# ours\r\n\r\n[ Prod ]\r\n  DATABASE=\"APP\"  ; the real one\r\nconfirm = Yes",
    "[other]\ndatabase = x\n[@prod]\ndatabase\t=\t~/\(Workbench.name) # home\nread-only = FALSE\n",
  ])
  func aNameOpensItsDatabase(text: String) throws {
    try name(text)
    let result = try run("--echo", "@prod", input: "edit 1\nset n 5\nstatus\ndone")
    #expect(
      result.status == 0 && result.output.lowercased().contains("@prod t[1*]> status\n@prod is /"),
      "\(result)")
    #expect(try file.rows("SELECT n FROM t WHERE id = 1") == ["5"])
  }

  @Test func anEntrysOptionsHoldUnlessTheCommandLineHasOthers() throws {
    try name(
      "[a]\ndatabase = APP\nhistory = saves\nrules = rules\n[b]\ndatabase = APP\nread-only = true")
    try file.folder.write("config/stet/rules", "declare t check n < 10")
    #expect(try run("@a", input: "add t n=10").errors.contains("n < 10"))
    #expect(
      try run("@a", input: "add t n=9").status == 0 && file.folder.contains("config/stet/saves"))
    let other = try run(
      "@a", "--rules", "/dev/null", "--history", file.folder.path("other"), input: "add t n=10")
    #expect(other.output.hasPrefix("saved #1") && file.folder.contains("other"))
    #expect(try run("@b", input: "add t n=1").errors.contains("read-only"))
    #expect(try run("--names").output == "@a\n@b\n")
    #expect(try run("@a", input: "compare with @b").errors.contains("this very database"))
  }

  @Test(arguments: [
    ("[prd]\ndatabase = APP", "there is no [prod] in"),
    ("[prod]\ndatabase = nothing.db", "cannot open @prod ("),
    (
      "[prod]\ndatabase = APP\nconfirm = maybe",
      "databases line 3: confirm is neither true nor false"
    ),
    (
      "[prod]\ndatabase = APP\n\nread_only = true",
      "line 4: there is no key read_only; did you mean read-only?"
    ),
    ("[prod]\ndatabase = APP\n[x]\npassword = sesame", "line 4: stet keeps no password"),
    ("[prod]\npostgres://me:sesame@db/shop?sslmode=require", "line 2: this is neither"),
    ("[prod]\ndatabase = postgres://me:sesame@/none?host=/nowhere", "cannot open @prod: "),
    ("database = APP", "line 1: database belongs to no name"),
    ("[prod]\nconfirm = true", "line 1: [prod] has no database"),
    ("[prod]\ndatabase = APP\ndatabase = x", "line 3: database is given twice"),
    ("[$(x)]", "line 1: a name has only"),
    ("[prod]\ndatabase = APP\n[PROD]", "line 3: [PROD] is there twice"),
    ("[prod]\ndatabase =", "line 2: database has no value"),
  ])
  func aFaultIsNamedWithItsLine(text: String, words: String) throws {
    try name(text)
    let result = try run("@prod", input: "add t n=1")
    #expect(
      result.status == 2 && result.errors.contains(words) && !result.errors.contains("sesame"),
      "\(result)")
  }

  @Test func aSaveAtATerminalAsksForTheName() throws {
    try name("[prod]\ndatabase = APP\nconfirm = true")
    let terminal = try PseudoTerminal(["@prod"], environment: environment, columns: 200, rows: 100)
    #expect(try terminal.wait(for: "@prod t> ").contains("@prod is \(file.path)."))
    let question = "t: 1 deleted\nTo save this to @prod, type prod: "
    _ = try terminal.enter("delete 2", until: question)
    _ = try terminal.enter(
      "y", until: "not saved: that was not prod; repeat the command\n@prod t> ")
    try terminal.paste("edit 1\ndelete\ndone\nprod\n")
    try terminal.wait(for: "type prod: ")
    // Others can write while it waits.
    try file.application("UPDATE t SET n = 7 WHERE id = 2")
    try terminal.send(PseudoTerminal.Key.control("c"))
    try terminal.wait(for: "@prod t[1*]> ")
    #expect(try file.rows("SELECT n FROM t") == ["1", "7"])
    _ = try terminal.enter("done", until: question)
    _ = try terminal.enter("prod", until: "saved #1: 1 deleted")
    #expect(try run("@prod", input: "delete 2").status == 0 && file.rows("SELECT n FROM t") == [])
  }

  @Test func aTranscriptReachesNoNamedDatabase() throws {
    try name("[prod]\ndatabase = APP")
    let opening = try file.folder.write("a.txt", "$ stet @prod\n> delete 1\n")
    #expect(
      try run("--record", opening).errors.contains("a transcript reads only the files beside it"))
    let comparing = try file.folder.write("b.txt", "$ stet\n> compare with @prod\n")
    #expect(try run("--record", comparing).status == 0)
    #expect(try file.folder.read("b.txt").contains("a transcript reads only the files beside it"))
  }
}
