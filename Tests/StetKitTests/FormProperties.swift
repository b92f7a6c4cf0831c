import Foundation
import StetKit
import TestSupport
import Testing

/// Random values in each stored form: a model stores what the shell's `set` does, reads it back, and
/// finds it with a condition.
struct FormProperties {
  private struct DateColumn: CustomTestStringConvertible {
    let type: String
    let example: String
    /// In milliseconds.
    let step: Int
    var testDescription: String { example }

    init(_ example: String, step: Int = 1000, type: String = "DATETIME") {
      (self.example, self.step, self.type) = (example, step, type)
    }
  }

  private static let dateColumns: [DateColumn] = [
    DateColumn("'2026-03-01 14:30:00'"), DateColumn("'2026-03-01T14:30:00.250Z'", step: 1),
    DateColumn("'2026-03-01T16:30+02:00'", step: 60_000),
    DateColumn("'2026-03-01'", step: 86_400_000, type: "DATE"), DateColumn("1772375400"),
    DateColumn("1772375400.5", step: 1), DateColumn("1772375400000", step: 1),
    DateColumn("1772375400000000", step: 1), DateColumn("1772375400000000000", step: 1),
    DateColumn("13416849000000000", step: 1), DateColumn("639079722000000000", step: 1),
    DateColumn("2461101.1041666665", step: 1), DateColumn("46082.604166666664", step: 1),
    DateColumn("20260301", step: 86_400_000, type: "DATE"), DateColumn("20260301143000"),
    DateColumn("'1772375400000'", step: 1, type: "DATETIME TEXT"),
    DateColumn("'2026-03-01 14:30:00'", type: "TEXT DEFAULT (datetime('now', 'localtime'))"),
  ]

  private var random: SeededGenerator = SeededGenerator(seed: 14)

  @Test(arguments: dateColumns) private mutating func dates(in column: DateColumn) throws {
    let dates = (0..<12).map { _ in
      let time = Int.random(in: 1_600_000_000_000..<1_700_000_000_000, using: &random)
      return Date(
        timeIntervalSinceReferenceDate: Double(time / column.step * column.step - 978_307_200_000)
          / 1000)
    }
    let shop = try compare(dates, in: column.type, beside: column.example) {
      ($0 + 0.0004).formatted(Date.ISO8601FormatStyle(includingFractionalSeconds: true))
    }
    for limit in [dates[0], dates[0] + 0.0001, dates[0] - 0.0001] {
      let earlier = try shop.context.count(Holder<Date>.self, where: "v < \(limit)")
      #expect(earlier == 2 * dates.count { $0 < limit })
    }
  }

  @Test(arguments: [
    "x'0F8FAD5BD9CB469FA16570867728950E'", "x'5BAD8F0FCBD99F46A16570867728950E'",
    "'0f8fad5b-d9cb-469f-a165-70867728950e'", "'{0F8FAD5B-D9CB-469F-A165-70867728950E}'",
    "'0f8fad5bd9cb469fa16570867728950e'", "NULL",
  ])
  mutating func uuids(beside example: String) throws {
    let uuids = (0..<12).compactMap { _ in
      let digits = String(UInt64.random(in: 1 << 44..<1 << 48, using: &random), radix: 16)
      return UUID(uuidString: "0F8FAD5B-D9CB-469F-A165-" + digits)
    }
    try compare(uuids, in: "UUID", beside: example) { $0.uuidString }
  }

  @Test(arguments: ["1), (0", "-1), (0", "'t'), ('f'", "'Y'), ('N'", "'True'), ('False'"])
  func truths(beside examples: String) throws {
    let type = examples.hasPrefix("'Y") ? "TEXT" : "BOOLEAN"
    try compare([true, false], in: type, beside: examples) { "\($0)" }
  }

  @Test(arguments: ["INTEGER", "REAL", "NUMERIC", "TEXT", ""])
  mutating func numbers(in type: String) throws {
    enum Level: Int, Codable, CaseIterable {
      case low = -1
      case high = 9
    }
    let whole = (0..<12).map { Int.random(in: -1 << (4 * $0)...1 << (4 * $0), using: &random) }
    try compare(whole, in: type) { "\($0)" }
    try compare(Level.allCases, in: type) { "\($0.rawValue)" }
    guard type != "INTEGER" else { return }
    let reals = whole.map { Double($0) * Double.random(in: 0..<1e-3, using: &random) + 1e-9 }
    try compare(reals, in: type) { "\($0)" }
    try compare(reals.map(Float.init), in: type) { "\(Double("\($0)") ?? 0)" }
    try compare(whole.map { Decimal($0) / 100 }, in: type) { "\($0)" }
  }

  @Test mutating func textBlobsAndJSON() throws {
    let words = ["it's", "x'00'", "null", "now", "007", "a b", "%", "é", ":stet_1", "new1", "--"]
    try compare(words, in: "TEXT") { "\"\($0)\"" }
    let blobs = (0..<8).map {
      Data((0..<$0).map { _ in UInt8.random(in: 0...255, using: &random) })
    }
    try compare(blobs, in: "BLOB") { "x'\($0.map { String(format: "%02X", $0) }.joined())'" }
    for (type, example) in [("JSON", "'[]'"), ("TEXT", "'[]'"), ("JSONB", "x'2B1331'")] {
      try compare([[7], [2, 3]], in: type, beside: example) { "\($0)".replacing(" ", with: "") }
    }
  }

  /// The shell adds the values as rows from 101 on, and a model as rows from 201 on.
  @discardableResult
  private func compare<Value: Codable & Sendable & Equatable>(
    _ values: [Value], in type: String, beside example: String = "NULL", typed: (Value) -> String
  ) throws -> Shop {
    let shop = try Shop(column: type, holding: example)
    let sandbox = try shop.context.sandbox()
    for (id, value) in zip(201..., values) { try sandbox.add(Holder(id: Key(id), v: value)) }
    let lines = zip(101..., values).map { "new\nset id \($0)\nset v \(typed($1))\ndone\n" }
    try shop.bench.accept("edit\n" + lines.joined() + "done")
    func check(_ scope: Scope) throws {
      func count(_ condition: SQL) throws -> Int {
        try scope.count(Holder<Value>.self, where: "id > 100 AND \(condition)")
      }
      #expect(try scope.fetch(Holder<Value>.self, where: "id > 100").map(\.v) == values + values)
      for value in values.prefix(4) {
        let expected = 2 * values.count { $0 == value }
        #expect(try count("\(\Holder<Value>.v) = \(value)") == expected, "\(value)")
        #expect(try count("v IS \(Optional(value))") == expected, "\(value)")
        #expect(try count("v NOT IN (\([value]))") == 2 * values.count - expected, "\(value)")
      }
      #expect(try count("v IN \(values)") == 2 * values.count)
    }
    try check(sandbox)
    try sandbox.done()
    try check(shop.context)
    let stored = try shop.bench.rows("SELECT quote(v) FROM t WHERE id > 100")
    #expect(stored.prefix(values.count) == stored.suffix(values.count))
    return shop
  }
}
