import Foundation
import StetKit
import TestSupport
import Testing

/// One column `v` of a table `t`, as any type.
struct Holder<Value: Codable & Sendable>: Model {
  static var table: String { "t" }
  var id: Key<Holder>?
  var v: Value
}

extension Shop {
  init(column: String, holding values: String...) throws {
    try self.init(
      "CREATE TABLE t(id INTEGER PRIMARY KEY, v \(column))"
        + values.map { "; INSERT INTO t(v) VALUES (\($0))" }.joined())
  }

  /// What the column stores for a value, as a literal.
  func storing(_ value: some Codable & Sendable) throws -> String {
    let key = try context.add(Holder(v: value))
    return try bench.rows("SELECT quote(v) FROM t WHERE id = \(key)")[0]
  }

  func reading<Value: Codable & Sendable>(_ type: Value.Type) throws -> [Value] {
    try context.fetch(Holder<Value>.self).map(\.v)
  }
}

struct ValueTests {
  private enum Size: String, Codable {
    case small, large
  }

  private struct Settings: Codable, Equatable {
    var zoom: Int
    var font: String?
  }

  private static let noon: Date = Date(timeIntervalSince1970: 1_780_315_200)

  @Test func aValueThatDoesNotDecodeIsNamedByTableKeyAndField() throws {
    func reason(_ column: String, _ stored: String, _ type: (some Codable & Sendable).Type) throws
      -> String
    {
      do {
        return "\(try Shop(column: column, holding: stored).reading(type))"
      } catch StetError
        .unreadable("t", "1", "v", let reason)
      {
        return reason
      }
    }
    #expect(try reason("", "NULL", Int.self) == "it is NULL; make the property optional")
    #expect(try reason("", "1.5", Int.self).hasPrefix("it holds 1.5, which is no Int;"))
    #expect(try reason("", "300", UInt8.self).contains("no UInt8"))
    #expect(try reason("", "9007199254740993", Double.self).contains("no Double"))
    #expect(try reason("", "1e300", Float.self).contains("no Float"))
    #expect(try reason("", "'12 apples'", Decimal.self).contains("no Decimal"))
    #expect(try reason("", "2", Bool.self).contains("no Bool"))
    #expect(try reason("", "CAST(x'C328' AS TEXT)", String.self).contains("no String"))
    #expect(try reason("", "'huge'", Size.self).contains("huge"))
    #expect(try reason("", "'{}'", Settings.self).contains("lacks zoom"))
    #expect(try reason("", "'soon'", Date.self).contains("no Date"))
    #expect(
      try reason("DATETIME", "800000000", Date.self).contains(".unixSeconds or .appleSeconds"))
    #expect(try reason("BLOB", "zeroblob(16)", UUID.self).contains(".uuid or .guid"))
  }

  @Test func aValueThatItsColumnWouldChangeIsRefused() throws {
    func isRefused(_ value: some Codable & Sendable, by column: String) throws -> Bool {
      let shop = try Shop(column: column)
      return refusal { try shop.storing(value) }.hasPrefix("cannot store v of t: ")
    }
    #expect(try isRefused(Double.nan, by: "REAL") && isRefused(Decimal.nan, by: "TEXT"))
    #expect(try isRefused(1.5, by: "INTEGER") && isRefused(Int.max, by: "REAL"))
    #expect(try isRefused(UInt64.max, by: "INTEGER") && isRefused(2, by: "BOOLEAN"))
    #expect(try isRefused("007", by: "STRING") && isRefused("007", by: "INTEGER"))
    #expect(try isRefused("{", by: "JSON") && isRefused([Double.infinity], by: "TEXT"))
    #expect(try isRefused(Decimal(1) / 3, by: "DECIMAL") && isRefused(Decimal(1) / 3, by: "REAL"))
    #expect(try isRefused(Date(timeIntervalSince1970: .nan), by: "DATETIME"))
    #expect(try isRefused(Date(timeIntervalSince1970: 1e13), by: "DATETIME"))
    #expect(try isRefused(UUID(), by: "INTEGER"))
  }

  @Test func otherTypesHaveTheirUsualForms() throws {
    struct Email: Codable, Equatable {
      let text: String
      init(_ text: String) { self.text = text }
      init(from decoder: any Decoder) throws { text = try String(from: decoder) }
      func encode(to encoder: any Encoder) throws { try text.encode(to: encoder) }
    }
    func stored<Value: Codable & Sendable & Equatable>(_ value: Value, in column: String) throws
      -> String
    {
      let shop = try Shop(column: column)
      let literal = try shop.storing(value)
      #expect(try shop.reading(Value.self) == [value])
      return literal
    }
    #expect(try stored(Size.large, in: "TEXT") == "'large'" && stored(Float(0.1), in: "") == "0.1")
    #expect(
      try stored(Email("[a]"), in: "") == "'[a]'" && stored(Email("1"), in: "JSON") == #"'"1"'"#)
    #expect(try stored(Settings(zoom: 2, font: "a/b"), in: "") == #"'{"font":"a/b","zoom":2}'"#)
    #expect(try stored([Key<Part>(1)], in: "TEXT") == "'[1]'" && stored(Data(), in: "") == "X''")
    #expect(try stored(UInt64.max, in: "TEXT") == "'18446744073709551615'")
    #expect(try stored(Int128(5), in: "") == "5" && stored("12", in: "STRING") == "12")
    #expect(try stored(Decimal(1) / 3, in: "TEXT").count > 38 && stored(1.0, in: "") == "1.0")
    #expect(
      try stored(URL(string: "a:b"), in: "") == "'a:b'" && stored(Size?.none, in: "") == "NULL")
    #expect(try stored("null", in: "") == "'null'" && stored("a\0b", in: "TEXT").hasPrefix("'a"))
    #expect(try stored(true, in: "TEXT") == "'1'" && stored(-Double.infinity, in: "REAL") != "NULL")
    #expect(try stored(Self.noon, in: "TEXT") == "'2026-06-01 12:00:00'")
    #expect(try stored(Date.distantFuture, in: "DATETIME") == "'4001-01-01 00:00:00'")
  }

  @Test func aTypeThatWouldMisreadItsOwnValueNeedsAColumnOfJSON() throws {
    struct Either: Codable, Equatable {
      var number: Int?
      init(_ number: Int) { self.number = number }
      init(from decoder: any Decoder) throws {
        number = (try? Bool(from: decoder)) == nil ? try Int(from: decoder) : nil
      }
      func encode(to encoder: any Encoder) throws { try number.encode(to: encoder) }
    }
    let shop = try Shop(column: "TEXT")
    #expect(refusal { try shop.storing(Either(1)) }.contains("declare the column as .json"))
    try shop.context.declare(\Holder<Either>.v, as: .json)
    #expect(try shop.storing(Either(1)) == "'1'" && shop.reading(Either.self) == [Either(1)])
  }

  @Test func aModelsFormsHoldInEveryContext() throws {
    struct Visit: Model {
      static let table: String = "visit"
      static var forms: [PartialKeyPath<Visit>: ColumnForm] { [\.at: .appleSeconds] }
      var at: Date
    }
    let (shop, date) = (
      try Shop("CREATE TABLE visit(at REAL)"), Date(timeIntervalSinceReferenceDate: 1_011_700_000)
    )
    try shop.context.add(Visit(at: date))
    #expect(try shop.bench.rows("SELECT at FROM visit") == ["1011700000.0"])
    #expect(try Context(path: shop.bench.path).fetch(Visit.self).map(\.at) == [date])
  }

  @Test func aDateLosesAtMostAFractionOfASecond() throws {
    let seconds = try Shop(column: "DATETIME", holding: "1767225600")
    #expect(try seconds.storing(Self.noon + 0.999) == "1780315200")
    let days = try Shop(column: "DATE", holding: "'2026-01-01'")
    #expect(try days.storing(Self.noon - 43200) == "'2026-06-01'")
    #expect(refusal { try days.storing(Self.noon) }.contains("round the date first"))
  }

  @Test func anUndecidedColumnNeedsADeclaration() throws {
    let dates = try Shop(column: "INTEGER")
    #expect(refusal { try dates.storing(Self.noon) }.contains("as .unixSeconds or"))
    try dates.context.declare(\Holder<Date>.v, as: .unixMilliseconds)
    #expect(try dates.storing(Self.noon) == "1780315200000")

    let (ids, uuid) = (try Shop(column: "BLOB"), UUID())
    #expect(throws: StetError.undecidedForm(table: "t", field: "v", candidates: [.uuid, .guid])) {
      try ids.storing(uuid)
    }
    let sandbox = try ids.context.sandbox()
    try ids.context.declare(\Holder<UUID>.v, as: .guid)
    #expect(try sandbox.fetch(sandbox.add(Holder(v: uuid)))?.v == uuid)
  }

  @Test func whatWasNotEditedKeepsItsBytes() throws {
    struct Row: Model {
      static let table: String = "r"
      var name: String
      var settings: Settings
      var seenAt: Date
      var ratio: Float
      var token: UUID
    }
    let shop = try Shop(
      """
      CREATE TABLE r(id INTEGER PRIMARY KEY, name, settings, seen_at, ratio, token, other);
      INSERT INTO r VALUES (1, 'a', '{ "zoom": 1.0, "extra": [{"b": 2}] }',
        '2026-03-01T14:30:15.123456789+02:00', 0.1234567890123, '\(UUID())', x'FF');
      CREATE TRIGGER untouched BEFORE UPDATE OF settings, seen_at, ratio, token, other ON r
        BEGIN SELECT RAISE(ABORT, 'written'); END
      """)
    let before = try shop.bench.contents()
    let sandbox = try shop.context.sandbox()
    var editor = try sandbox.editor(for: Key<Row>(1))
    (editor.name, editor.seenAt, editor.ratio) = ("b", Self.noon, 2)
    try sandbox.apply(editor)
    (editor.seenAt, editor.ratio) = (editor.baseline.seenAt, editor.baseline.ratio)
    try sandbox.apply(editor)
    try sandbox.done()
    #expect(try shop.bench.contents() == before.map { $0.replacing("'a'=61", with: "'b'=62") })
    let lossy = refusal { try shop.context.save(Key<Row>(1)) { $0.settings.zoom = 2 } }
    #expect(lossy.hasPrefix("cannot store settings of r: its JSON has the member extra,"))
  }
}
