import StetDrafts
import StetShell
import StetValues
import Testing

struct ValueReaderTests {
  private func read(_ typed: String, _ type: String, holding values: Value...) throws -> Value {
    let now = try #require(Moment(iso: "2026-12-25 12:00:00.123456"))
    let field = Field.declared(values.isEmpty ? "v" : "at", type, holding: values)
    return try ValueReader.value(of: Array(typed.utf8), for: field, now: now)
  }

  private func refusal(_ body: () throws -> Value) -> String {
    #expect(throws: Refusal.self, performing: body)?.description ?? ""
  }

  @Test(arguments: [
    ("007", "007"), ("O'Brien", "O'Brien"), ("'Round Midnight", "'Round Midnight"), ("now", "now"),
    ("'a' or 'b'", "'a' or 'b'"), ("\"null\"", "null"), ("' a '", " a "), ("\"\"", ""),
    (#""a\n\t\"\\""#, "a\n\t\"\\"), (#""C:\dir""#, #"C:\dir"#), (#"'a\n'"#, #"a\n"#),
    (#""open\""#, #""open\""#), ("\"x'00'\"", "x'00'"),
  ])
  func text(typed: String, stored: String) throws {
    #expect(try read(typed, "TEXT") == Value(stored))
  }

  @Test func numbersTakeTheClassThatTheColumnKeeps() throws {
    #expect(try read("2", "REAL") == .real(2))
    #expect(try read("2.0", "INTEGER") == .integer(2))
    #expect(try read("2e3", "NUMERIC") == .integer(2000))
    #expect(try read("\"2.5\"", "NUMERIC") == .real(2.5))
    #expect(try read("9007199254740993.0", "INTEGER") == .integer(9_007_199_254_740_993))
    #expect(try read("-9223372036854775808", "INTEGER") == .integer(.min))
    #expect(try read("TRUE", "INTEGER") == .integer(1))
    #expect(try read("false", "BOOLEAN") == .integer(0))
    #expect(try read("-inf", "REAL") == .real(-.infinity))
    #expect(try read("Null", "REAL") == .null)
    #expect(try read("X'c0C1'", "REAL") == .blob([0xC0, 0xC1]))
  }

  @Test(arguments: [
    ("abc", "INTEGER", "takes a number"), ("\"\"", "INT", "null"), ("1.5", "INT", "whole numbers"),
    ("9223372036854775808", "INTEGER", "64-bit"), ("99999999999999999999", "NUMERIC", "round"),
    ("9007199254740993", "REAL", "round"), ("1.2345678901234567e17", "INT", "digits"),
    ("1e999", "REAL", "range"), ("1e-999", "REAL", "range"), ("nan", "REAL", "takes a number"),
    ("0x10", "INTEGER", "takes a number"), ("x'C'", "BLOB", "pairs"),
    ("2", "BOOL", "true or false"),
    ("001", "STRING", "numeric affinity"), ("1.0", "UUID", "numeric affinity"),
    ("now", "INTEGER", ":= unixepoch"), ("2026-02-30", "DATE", "takes a date"),
    ("\"now\"", "DATE", "takes a date"), ("now+9999999999999999d", "DATE", "9999"),
    ("now+1M", "DATE", "takes a date"),
  ])
  func refusals(typed: String, type: String, cause: String) {
    #expect(refusal { try read(typed, type) }.contains(cause))
  }

  @Test func untypedColumnsTakeWhatReadsBack() throws {
    #expect(try read("12", "") == .integer(12))
    #expect(try read("12.0", "") == .real(12))
    for word in ["007", "1.50", "+1", "1e3", "-0", "true"] {
      #expect(try read(word, "") == Value(word))
    }
    #expect(try read("\"12\"", "") == Value("12"))
    #expect(try read("word", "STRING") == Value("word"))
    #expect(try read("12", "STRING") == .integer(12))
  }

  @Test(arguments: [
    ("now", "2020-01-01 00:00:00", "2026-12-25 12:00:00"),
    ("now-90m", "2020-01-01T00:00:00.000Z", "2026-12-25T10:30:00.123Z"),
    ("today + 3d", "2020-01-01 00:00", "2026-12-28 00:00"), ("now", "2020-01-01", "2026-12-25"),
    ("2026-03-01T14:30:00+02:00", "2020-01-01 00:00:00", "2026-03-01 12:30:00"),
    ("2026-03-01", "2020-01-01T00:00:00-05:00", "2026-02-28T19:00:00-05:00"),
    ("2026-03-01 14:30:15.25", "2020-01-01 00:00:00.0000000", "2026-03-01 14:30:15.2500000"),
  ])
  func timesTakeTheLayoutOfTheColumn(typed: String, held: String, stored: String) throws {
    #expect(try read(typed, "TEXT", holding: Value(held)) == Value(stored))
  }

  @Test func timesTakeTheUnitOfTheColumn() throws {
    #expect(try read("now", "INT", holding: .integer(1_600_000_000)) == .integer(1_798_200_000))
    #expect(
      try read("now", "INT", holding: .integer(1_600_000_000_000)) == .integer(1_798_200_000_123))
    #expect(try read("2026-01-01", "REAL", holding: .real(2_460_000.25)) == .real(2_461_041.5))
    #expect(refusal { try read("now", "INT", holding: .integer(7)) }.contains("declare"))
  }

  @Test func noTypedPartOfATimeIsDropped() throws {
    let day = Value("2020-01-01")
    #expect(refusal { try read("2026-03-01 14:30", "TEXT", holding: day) }.contains("drop"))
    let seconds = Value.integer(1_600_000_000)
    #expect(
      refusal { try read("2026-03-01 14:30:15.25", "INT", holding: seconds) }.contains("drop"))
    #expect(try read("2026-03-01 14:30:15.25", "DATETIME") == Value("2026-03-01 14:30:15.25"))
  }

  @Test func aSubtractionIsNoDate() {
    #expect(!ValueReader.isDate(.integer(2026 - 3 - 1), in: DateForm(.count(.unixSeconds))))
    #expect(!ValueReader.isDate(Value("soon"), in: DateForm(.text(DateStyle(precision: .day)))))
    #expect(ValueReader.isDate(.integer(1_600_000_000), in: DateForm(.count(.unixSeconds))))
  }
}
