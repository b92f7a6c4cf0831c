import Foundation
import StetDrafts
import StetShell
import StetValues
import TestSupport
import Testing

struct ValueTextTests {
  private func readBack(_ value: Value, _ field: Field) throws -> Value {
    let printed = Array(ValueText.text(value, as: field.form).utf8)
    return try ValueReader.value(of: printed, for: field, now: Moment(unixMicroseconds: 0))
  }

  @Test func whatIsPrintedReadsBack() throws {
    var random = SeededGenerator(seed: 4)
    let types = ["", "TEXT", "INTEGER", "REAL"].map { Field.declared("v", $0) }
    let stamp = Field.declared("at", "INTEGER", holding: [.integer(1_767_225_600_000)])
    for _ in 0..<3000 {
      let values: [Value] = [
        AwkwardValues.any(using: &random), .text(AwkwardValues.text(using: &random)),
        .integer(AwkwardValues.integer(using: &random)), .real(AwkwardValues.real(using: &random)),
      ]
      for (value, field) in zip(values, types) { try #require(try readBack(value, field) == value) }
      try #require(try readBack(values[2], stamp) == values[2])
    }
  }

  @Test func realsAreAsShortAsSwiftPrintsThem() throws {
    var random = SeededGenerator(seed: 5)
    for _ in 0..<5000 {
      let number = AwkwardValues.real(using: &random)
      if number.isFinite { try #require(ValueText.text(.real(number), as: .real) == "\(number)") }
    }
  }

  @Test func spellings() {
    let cases: [(Value, Form, String)] = [
      (.null, .text, "null"), (Value(""), .text, "\"\""), (.blob([0xC0, 0xC1]), .text, "x'C0C1'"),
      (Value("say \"hi\" \\ é"), .text, "say \"hi\" \\ é"), (Value("Null"), .text, "\"Null\""),
      (.text([0xC3, 0x28]), .text, #""\xC3(""#), (Value("\u{1B}[1m"), .text, #""\x1B[1m""#),
      (Value("a\u{202E}"), .text, #""a\xE2\x80\xAE""#), (Value("= 1"), .text, "\"= 1\""),
      (Value("new1"), .integer, "new1"), (Value("abc"), .integer, "\"abc\""),
      (.integer(1), .boolean(.numbers), "true"), (.integer(2), .boolean(.numbers), "2"),
      (.blob(Array(0..<16)), .uuid(.rfc), "00010203-0405-0607-0809-0A0B0C0D0E0F"),
      (.real(0.25), .date(.coreData), "2001-01-01 00:00:00.25"),
      (.real(1e300), .date(.coreData), "1e+300"),
    ]
    for (value, form, text) in cases { #expect(ValueText.text(value, as: form) == text) }
    #expect(ValueText.escaped("a\\b\"\n\u{9B}") == #"a\b"\n\xC2\x9B"#)
  }

  @Test func jsonIsExactAndValid() throws {
    func json(_ value: Value) -> String {
      var bytes: [UInt8] = []
      value.withCell { JSONText.append($0, to: &bytes) }
      return String(decoding: bytes, as: UTF8.self)
    }
    #expect(json(.real(1)) == "1.0")
    #expect(json(.integer(9_007_199_254_740_993)) == "9007199254740993")
    #expect(json(.real(-.infinity)) == #"{"real":"-Inf"}"#)
    #expect(json(.blob([0xC0])) == #"{"blob":"C0"}"#)
    #expect(json(.text([0xC3, 0x28])) == #"{"textBytes":"C328"}"#)
    var random = SeededGenerator(seed: 6)
    for _ in 0..<1000 {
      let bytes = AwkwardValues.text(using: &random)
      guard String(validating: bytes, as: UTF8.self) != nil else { continue }
      let decoded = try JSONDecoder().decode(String.self, from: Data(json(.text(bytes)).utf8))
      try #require(Array(decoded.utf8) == bytes)
    }
  }
}
