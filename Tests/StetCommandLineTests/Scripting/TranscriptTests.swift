import Foundation
import TestSupport
import Testing

struct TranscriptTests {
  private static let manual: String = "Sources/stet/Stet.docc"

  private static func files(in folder: String, ending: String) -> [String] {
    let names = try? FileManager.default.contentsOfDirectory(atPath: "\(Project.root)/\(folder)")
    return (names ?? []).filter { $0.hasSuffix(ending) }.sorted().map { "\(folder)/\($0)" }
  }

  @Test func everyExampleIsUpToDate() throws {
    let examples = Self.files(in: "Examples", ending: ".transcript")
    let result = try StetProcess.run(["--verify"] + examples, directory: Project.root)
    #expect(result.status == 0, "\(result.output)\(result.errors)")
  }

  /// They are replayed as if they stood in `Examples`, beside its schemas and the recipes' databases.
  @Test(arguments: ["README.md"] + files(in: manual, ending: ".md"))
  func everyTranscriptInTheDocsIsUpToDate(page: String) throws {
    let folder = try TemporaryFolder()
    let examples = folder.path("Examples")
    try FileManager.default.copyItem(atPath: Project.root + "/Examples", toPath: examples)
    let databases = """
      "$0" --create backup.db --schema shop.sql && sqlite3 backup.db .schema | sqlite3 laptop.db
      """
    let making = try StetProcess(
      ["-c", databases, Project.stet], directory: examples, program: "sh")
    try #require(try making.finish().status == 0)
    let text = try String(contentsOfFile: "\(Project.root)/\(page)", encoding: .utf8)
    for transcript in Manual.transcripts(in: text, onServer: false) {
      let path = try folder.write("Examples/block", transcript)
      let result = try StetProcess.run(["--verify", path])
      #expect(result.status == 0, "\(result.output)\(result.errors)")
    }
  }

  @Test func recordingFillsInOutputAndKeepsComments() throws {
    let folder = try TemporaryFolder()
    let path = try folder.write("t", "$ stet\n# first\n> oops\n\n# then\n> add item\n> log\n")
    #expect(try StetProcess.run(["--verify", path]).status == 1)
    #expect(try StetProcess.run(["--record", path]).status == 0)
    #expect(
      try folder.read("t") == """
        $ stet
        # first
        item> oops
        error: there is no command oops; help lists them

        # then
        item> add item
        saved #1: 1 inserted
        new1 is item 6
        item> log
        save  time                 user  changes     note
           1  2026-12-25 12:00:00  test  1 inserted

        """)
    #expect(try StetProcess.run(["--verify", path]).status == 0)
  }

  @Test func aDifferenceIsAUnifiedDiff() throws {
    let folder = try TemporaryFolder()
    let path = try folder.write("t", "$ stet\nitem> count\n4\n")
    let result = try StetProcess.run(["--verify", path])
    #expect(result.status == 1)
    #expect(result.output.contains("@@ -1,3 +1,3 @@\n $ stet\n item> count\n-4\n+5\n"))
  }

  @Test func outputThatLooksLikeACommandIsNotRun() throws {
    let folder = try TemporaryFolder()
    let path = try folder.write("t", "$ stet\n> select 'item> delete 1' as a\n> count\n")
    try StetProcess.run(["--record", path])
    #expect(try folder.read("t").hasSuffix("item> count\n5\n"))
    #expect(try StetProcess.run(["--verify", path]).status == 0)
  }

  @Test func aReplayChangesNothingButTheTranscript() throws {
    let folder = try TemporaryFolder()
    try PlainDatabase(folder.path("a b.db"), "CREATE TABLE t(a); INSERT INTO t VALUES (1)")
    try folder.write("script", "add a=2\n")
    let before = try folder.bytes("a b.db")
    let lines = [
      "source script", "export \(folder.path("out.csv"))", "export in.csv", "import in.csv",
      "cancel", "count",
    ]
    let path = try folder.write("t", "$ stet 'a b.db'\n" + lines.map { "> \($0)\n" }.joined())
    try StetProcess.run(["--record", path])
    #expect(try folder.read("t").hasSuffix("t> count\n2\n") && !folder.read("t").contains("error"))
    #expect(try folder.bytes("a b.db") == before && folder.names() == ["a b.db", "script", "t"])
  }
}
