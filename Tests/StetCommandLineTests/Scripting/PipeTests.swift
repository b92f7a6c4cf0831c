import TestSupport
import Testing

struct PipeTests {
  private let folder: TemporaryFolder
  private let file: String

  init() throws {
    folder = try TemporaryFolder()
    file = folder.path("t.db")
    try PlainDatabase(
      file, "CREATE TABLE t(id INTEGER PRIMARY KEY, a, b); INSERT INTO t VALUES (1, 1, 1)")
  }

  private var rows: [String] {
    get throws { try PlainDatabase(file).rows("SELECT * FROM t") }
  }

  @Test(arguments: [
    ("edit 1\nset a 2\nste b 2\nset b 3\ndone\n", 1, "error: line 3: there is no command ste"),
    ("edit 1\nset a 2\n", 1, "error: line 2: the input ended with pending changes"),
    ("edit 1\nset a 2\nquit\ndone\n", 1, "error: line 3: the input ended with pending changes"),
    ("edit 1\nset a 2\ncancel\nedit 1\nset a 1\ndone\nedit 1\n", 0, ""),
  ])
  func aRunThatSavesNothingLeavesNoTrace(script: String, status: Int32, error: String) throws {
    let before = try folder.bytes("t.db")
    let result = try StetProcess.run([file], input: script)
    #expect(result.status == status && result.errors.hasPrefix(error))
    #expect(result.errors.count { $0 == "\n" } == Int(status))
    #expect(try folder.bytes("t.db") == before && folder.names() == ["t.db"])
  }

  @Test func commandsTakeThePlaceOfInput() throws {
    let result = try StetProcess.run(
      ["-c", "count", "--echo", file, "-c", "oops"], input: "list\n")
    #expect(result.output.hasPrefix("t> count\n1\nt> oops\nerror: there is no command oops"))
    #expect(result.status == 1 && result.errors.hasPrefix("error: line 2: "))
  }

  @Test func jsonHasOneObjectALine() throws {
    let script = "edit 1\nset a x'00'\nset b 1.0\nshow\nlist\ncount\ndone\nshow 2\n"
    let result = try StetProcess.run([file, "--json"], input: script)
    let lines = result.output.split(separator: "\n")
    let row = #"{"id":1,"a":{"blob":"00"},"b":1.0}"#
    #expect(lines[2...4] == [row[...], row[...], #"{"count":1}"#])
    #expect(lines.allSatisfy { $0.hasPrefix("{") && $0.hasSuffix("}") })
    #expect(result.errors == #"{"error":"there is no t 2; list shows the keys","line":8}"# + "\n")
  }

  @Test func aLineThatIsNotUTF8IsRefused() throws {
    let process = try StetProcess([file])
    try process.send(bytes: Array("edit 1\nset a ".utf8) + [0xC3, 0x28] + "\ndone\n".utf8)
    let result = try process.finish()
    #expect(result.status == 1 && result.errors.hasPrefix("error: line 2: the line is not UTF-8"))
    #expect(try rows == ["1|1|1"])
  }

  @Test func theFixedClockIsSQLitesToo() throws {
    let result = try StetProcess.run(
      ["--now", "2030-01-02T05:00:00+02:00", "-c", "add item", "-c", "show 6"])
    #expect(result.output.hasSuffix("timestamp  2030-01-02 03:00:00\n"))
  }
}
