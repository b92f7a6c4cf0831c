import TestSupport
import Testing

struct StartTests {
  private let folder: TemporaryFolder

  init() throws {
    folder = try TemporaryFolder()
    try folder.write("notes.txt", String(repeating: "not a database\n", count: 100))
    try folder.write("bad.sql", "CREATE TABLE t(a); CREATE TABEL u(b);")
    try folder.write("one.sql", "CREATE TABLE one(a); CREATE VIEW v AS SELECT * FROM one;")
  }

  private func stet(_ arguments: String...) throws -> StetProcess.Result {
    try StetProcess.run(arguments, directory: folder.root)
  }

  @Test(arguments: [
    (["nosuch.db"], "no such file"), (["notes.txt"], "not a SQLite database"),
    (["."], "not a regular file"), (["--create", "notes.txt"], "file exists"),
    (["--create"], "needs a FILE"), (["--create", "new.db", "--schema", "bad.sql"], "TABEL"),
    (["--schema", "nosuch.sql"], "cannot read nosuch.sql"), (["--jsno"], "did you mean --json?"),
    (["--timeout", "soon"], "number of seconds"), (["--now"], "takes TIME"),
    (["--now=teatime"], "cannot read that time"), (["a.db", "list"], "use -c"),
    (["--verify"], "no transcript"), (["--verify", "notes.txt"], "not a transcript"),
  ])
  func aBadStartIsOneLineAndMakesNoFile(arguments: [String], cause: String) throws {
    let result = try StetProcess.run(arguments, directory: folder.root)
    #expect(result.status == 2 && result.output == "")
    #expect(result.errors.contains(cause) && result.errors.count { $0 == "\n" } == 1)
    #expect(try folder.names() == ["bad.sql", "notes.txt", "one.sql"])
  }

  @Test func aCreatedFileHoldsTheSample() throws {
    #expect(try stet("--create", "new.db", "-c", "count").output == "5\n")
    #expect(try stet("new.db", "--echo", "-c", "count person").output == "stet> count person\n3\n")
    #expect(try stet("new.db", "-c", "count").errors.contains("no table is current"))
  }

  @Test func aFileWithOneTableOpensOnIt() throws {
    #expect(try stet("--schema", "one.sql", "--echo", "-c", "count").output == "one> count\n0\n")
  }

  @Test func helpAndVersionSucceed() throws {
    let (help, version) = try (stet("--help"), stet("--version"))
    #expect(help.status == 0 && help.output.contains("--timeout SECONDS"))
    #expect(version.status == 0 && version.output.hasPrefix("stet "))
  }
}
