import TestSupport
import Testing

/// Two SQLite files may store one column's values in different ways, under the same type.
@Suite struct CopiedFormTests {
  private func file(type: String, row: String) throws -> Workbench {
    try Workbench(
      "CREATE TABLE t(id INTEGER PRIMARY KEY, v \(type)); INSERT INTO t VALUES (\(row))")
  }

  @Test func dateTextIsNotCopiedAmongNumbersOfNoKnownUnit() throws {
    let source = try file(type: "DATETIME", row: "1, '2024-03-01 10:00:00'")
    let database = try file(type: "DATETIME", row: "2, 750000000")
    let error = try database.refuse("copy from '\(source.path)' t 1", "done")
    #expect(error.contains("declare t.v as unix-seconds"))
  }

  @Test(arguments: [
    ("DATETIME", "'2024-03-01 10:00:00'", "750000000", "unix-seconds", "1709287200"),
    ("DATETIME", "1709287200000", "'2026-01-01 00:00:00'", "iso", "'2024-03-01 10:00:00'"),
    (
      "UUID", "'00112233-4455-4677-8899-aabbccddeeff'", "x'10112233445546778899aabbccddeeff'",
      "guid", "X'33221100554477468899AABBCCDDEEFF'"
    ),
    // The source's numbers are in the same doubt, which the declaration settles for both.
    ("DATETIME", "760000000", "750000000", "unix-seconds", "760000000"),
  ])
  func aCopyArrivesInTheDeclaredForm(
    type: String, value: String, example: String, form: String, stored: String
  ) throws {
    let source = try file(type: type, row: "1, \(value)")
    let database = try file(type: type, row: "2, \(example)")
    try database.accept("declare t.v as \(form)", "copy from '\(source.path)' t 1", "done")
    #expect(try database.rows("SELECT quote(v) FROM t WHERE id = 1") == [stored])
  }
}
