import StetDrafts
import StetValues
import Testing

@testable import StetExchange

struct FileReadingTests {
  private static let clean: [[Value]] = [
    [.integer(1), Value("Ada"), .real(1234.5), .integer(1), Value("2026-03-04 14:30:00")],
    [.integer(1200), Value("Bo"), .real(-0.99), .integer(0), Value("2026-03-25 00:00:00")],
  ]

  private let fields: [Field] = [
    .declared("id", "INTEGER", column: 0), .declared("name", "TEXT", column: 1),
    .declared("unit_price", "REAL", column: 2), .declared("active", "BOOLEAN", column: 3),
    .declared("at", "TEXT", holding: [Value("2020-01-01 00:00:00")], column: 4),
  ]

  private func rows(_ bytes: [UInt8], as format: FileFormat? = nil) throws -> [[Value]] {
    let file = try ImportedRows(
      reading: InputWindow(bytes: bytes), options: ReadingOptions(format: format),
      matcher: FieldMatcher(fields))
    try file.requireAllRead()
    return file.rows.map { row in
      zip(file.shapes[row.shape], row.values.values).sorted { $0.0.column < $1.0.column }.map(\.1)
    }
  }

  private func rows(_ text: String) throws -> [[Value]] { try rows(Array(text.utf8)) }

  @Test(arguments: [
    "id,name,unit_price,active,at\n1,Ada,1234.5,1,2026-03-04 14:30:00\n1200,Bo,-0.99,0,2026-03-25",
    "\u{FEFF}ID ; Name;Unit Price;ACTIVE;at;\r\n1;Ada;1.234,5;WAHR;04.03.2026 14:30;\r\n;;;;;\r\n"
      + "1.200;Bo;-0,99;FALSCH;25.03.2026;\r\n",
    "Prices, March\r\rat,active,unitPrice,name,id\r3/4/2026 2:30 PM,Yes,\"$1,234.50\",Ada,1\r  \r"
      + "3/25/2026,no,(0.99),Bo,\"1,200\"\r",
    "sep=|\nid|name|unit_price|active|at\n1.0|Ada|1 234,5|1.0|4 Mar 2026 14:30\n"
      + "1.2E3|Bo|0,99-|f|Wed, March 25th, 2026\n",
    "id\tname\tunit_price\tactive\tat\n1\t Ada \t1.2345e3\tTRUE\t04/03/2026 14:30\n"
      + "1200\tBo\t\u{2212}0.99\tFALSE\t25/03/2026\n",
    #""id", "name", "unit_price", "active", "at""# + "\n"
      + #""1", "Ada", "1234.5", "true", "2026-03-04T16:30:00+02:00""# + "\n"
      + #""1200", "Bo", "-0.99", "false", "2026/3/25""# + "\n\"\",\"\",\"\",\"\",\"\"\n",
    #"[{"id":1,"name":"\u0041da","unit_price":1234.5,"active":true,"at":"2026-03-04T14:30Z"},"#
      + #"{"at":"2026-03-25","ID":"1200","name":"Bo","unit_price":-0.99,"active":0}]"#,
    #"{"id":1,"name":"Ada","unit_price":"1,234.5","active":"yes","at":"2026-03-04 14:30"}"#
      + "\r\n\r\n"
      + #"{"id":1200.0,"name":"Bo","unit_price":-99e-2,"active":false,"at":"25 Mar 2026"}"#,
  ])
  func filesAsPeopleSaveThem(text: String) throws {
    #expect(try rows(text) == Self.clean)
  }

  @Test(arguments: [
    ("id,at\n1,2026-01-01\n2,03/04/2026", "line 3: \"03/04/2026\" in at is ambiguous"),
    ("at\n13/01/2026\n01/13/2026\n03/04/2026", "line 4: \"03/04/2026\" in at is ambiguous"),
    ("at\n25/12/26", "century"), ("at\n31/02/2026", "takes a date"), ("at\n46085", "takes a date"),
    ("unit_price\n\"1,234\"", "ambiguous"), ("id;unit_price\n1;1.234", "ambiguous"),
    ("unit_price\n5%", "takes a number"), ("unit_price\n\"1,23,4\"", "takes a number"),
    ("id\n1.23457E+17", "digits may be lost"), ("id\n1.5", "whole numbers; correct it"),
    ("id,colour\n1,red", "line 1: unknown column \"colour\""),
    ("1,Ada\n2,Bo", "no row near the top names a field"), ("id,ID\n1,1", "id is given twice"),
    ("id,name\n1,\"a\nb\"\n2", "line 4: 1 cell where the header has 2"),
    ("id,name\n1,a,b", "line 2: 3 cells"), (",id\n0,1", "column 1 has no name"),
    ("id,name\n1,\"Ada\n2,Bo\n", "line 2: a quote is never closed"),
    ("id,name\n1,\"Al\" Y", "text follows a closing quote"), ("", "empty"),
    ("[{\"id\":1},\n{\"id\":2}", "line 2: JSON needs a comma or ]"),
    ("[1]", "an object for each row"),
    (#"{"id":1,"id":2}"#, "given twice"), (#"{"name":"\ud800"}"#, "surrogate"),
    (#"{"id":NaN}"#, "not JSON"), (#"{"id":[1]}"#, "takes a number"),
    (#"{"name":"# + String(repeating: "[", count: 1000), "nested"),
  ])
  func faultsAreNamed(text: String, message: String) {
    #expect(#expect(throws: Refusal.self) { try rows(text) }?.description.contains(message) == true)
  }

  @Test func textThatIsNotUTF8IsRefused() {
    #expect(throws: Refusal(line: 2, .textNotUTF8)) { try rows(Array("name\ncaf".utf8) + [0xE9]) }
    #expect(throws: Refusal(line: 1, .textNotUTF8)) {
      try rows(Array("{\"name\":\"".utf8) + [0xE9, 34])
    }
  }

  @Test func aByteOrderMarkNamesUTF16() throws {
    let units = Array("\u{FEFF}id\tname\r\n1\tŁódź 😀\r\n".utf16)
    for order in [units.map(\.littleEndian), units.map(\.bigEndian)] {
      #expect(try rows(order.withUnsafeBytes(Array.init)) == [[.integer(1), Value("Łódź 😀")]])
    }
  }

  @Test func theRestOfTheFileSettlesAMark() throws {
    #expect(try rows("unit_price\n1.234") == [[.real(1.234)]])
    #expect(try rows("id;unit_price\n1;1,234") == [[.integer(1), .real(1.234)]])
    #expect(try rows("unit_price\n1.234\n\"0,5\"") == [[.real(1234)], [.real(0.5)]])
    #expect(try rows("unit_price\n\"1,234\"\n0.5") == [[.real(1234)], [.real(0.5)]])
  }

  @Test func cellsOfATextField() throws {
    let cells = ["", "\"\"", "null", "x'00'", "\"x'00'\"", "'=1", "'Tis", "\" a \"", "5\" nail"]
    let expected: [Value] = [
      .null, Value(""), Value("null"), .blob([0]), Value("x'00'"), Value("=1"), Value("'Tis"),
      Value(" a "), Value("5\" nail"),
    ]
    #expect(try rows("id,name\n" + cells.map { "1,\($0)\n" }.joined()).map { $0[1] } == expected)
    #expect(
      try rows(#"{"name": [1.50, {"a": "\ud83d\ude00"}]} {"name": 1.50}"#)
        == [[Value(#"[1.50,{"a":"😀"}]"#)], [Value("1.50")]])
  }

  @Test func anEndlessFieldIsRefusedAtTheLimit() {
    var served = 0
    let zeros = InputWindow { buffer in
      buffer.initialize(repeating: 0)
      served += buffer.count
      return buffer.count
    }
    #expect(throws: Refusal(line: 1, .cellTooLong)) {
      try ImportedRows(reading: zeros, options: ReadingOptions(), matcher: FieldMatcher(fields))
    }
    #expect(served < 3 * Limits.fieldBytes)
  }
}
