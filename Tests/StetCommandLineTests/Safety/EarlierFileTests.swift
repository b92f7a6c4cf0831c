import Foundation
import TestSupport
import Testing

/// Exports and patches as earlier releases wrote them. `Fixtures/make-files` says what was typed.
@Suite struct EarlierFileTests {
  private static let fixtures: String = Project.root + "/Tests/StetCommandLineTests/Fixtures/"

  private func bench(then sql: String = "") throws -> Workbench {
    try Workbench(String(contentsOfFile: Self.fixtures + "files.sql", encoding: .utf8) + sql)
  }

  @Test(arguments: [1, 2], ["csv", "tsv", "json", "jsonl"])
  func anExportImportsAsItDid(format: Int, suffix: String) throws {
    let command = "import thing \(Self.fixtures)format-\(format)/thing.\(suffix)"
    let full = try bench()
    let result = try full.run(command, "done")
    #expect(
      result.output.hasPrefix("thing: 0 inserted, 0 updated, 4 unchanged") && result.errors == "")
    let empty = try bench(then: "DELETE FROM thing")
    try empty.accept(command, "done")
    // 0.1.0 wrote the JSON `null` in CSV as other programs write NULL, and 0.2.0 has read it so.
    if format == 1 && suffix.hasSuffix("sv") {
      try full.application("UPDATE thing SET details = NULL WHERE id = 3")
    }
    #expect(try empty.contents() == full.contents())
  }

  @Test(arguments: [1, 2]) func aPatchStillApplies(format: Int) throws {
    let patched = try bench()
    let command = "source \(Self.fixtures)format-\(format)/fix.stet"
    try patched.accept(command)
    let expected = try bench(
      then: """
        UPDATE thing SET note = 'changed' WHERE id = 1; DELETE FROM thing WHERE id = 3; DELETE FROM part WHERE id = 1;
        INSERT INTO thing(name, price) VALUES ('new', 2); INSERT INTO part(thing, label) VALUES (5, 'handle')
        """)
    #expect(try patched.contents() == expected.contents())
    #expect(try bench(then: "UPDATE thing SET price = 0").run(command).status == 1)
  }
}
