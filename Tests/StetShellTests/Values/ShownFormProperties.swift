import Foundation
import StetDrafts
import StetStore
import StetValues
import TestSupport
import Testing

@testable import StetShell

/// Whatever a column's form, what is shown of a value stands for that value.
struct ShownFormProperties {
  private typealias Maker = (inout SeededGenerator) -> String

  private static func number(_ range: ClosedRange<Int64>, _ ending: String = "") -> Maker {
    { "\(Int64.random(in: range, using: &$0))\(ending)" }
  }

  private static func time(_ format: String) -> Maker {
    { "strftime('\(format)', \(number(1_000_000_000...1_900_000_000, ".25")(&$0)), 'unixepoch')" }
  }

  private static func choice(_ values: String...) -> Maker {
    { values[Int.random(in: values.indices, using: &$0)] }
  }

  private static func hex(_ random: inout SeededGenerator) -> String {
    (0..<16).map { _ in UInt8.random(in: 0...255, using: &random) }.hexDigits
  }

  /// A column's type, the form that is declared for it if any, and SQL for its values.
  private static var columns: [(type: String, form: String?, value: Maker)] {
    [
      ("INTEGER", nil, number(1_000_000_000...1_900_000_000)),
      ("REAL", nil, number(1_000_000_000_000_000...1_900_000_000_000_000, " / 999983.0")),
      ("INTEGER", nil, number(1_000_000_000_000...1_900_000_000_000)),
      ("INTEGER", nil, number(1_000_000_000_000_000...1_900_000_000_000_000)),
      ("INTEGER", nil, number(1_000_000_000_000_000_000...1_900_000_000_000_000_000)),
      ("INTEGER", "unix-ns", number(.min ... .max)), ("INTEGER", "unix-ms", number(.min ... .max)),
      ("TIMESTAMP", "apple-seconds", number(-9_000_000_000...9_000_000_000, " / 7.0")),
      ("INTEGER", "apple-ns", number(-800_000_000_000_000_000...800_000_000_000_000_000)),
      ("INTEGER", nil, number(12_700_000_000_000_000...13_500_000_000_000_000)),
      ("BIGINT", nil, number(631_000_000_000_000_000...640_000_000_000_000_000)),
      ("REAL", nil, number(24_500_000_000...24_700_000_000, " / 9973.0")),
      ("DATETIME", nil, number(400_000_000...460_000_000, " / 9973.0")),
      ("DATE", "unix-days", number(-30000...30000)), ("DATE", nil, time("%Y%m%d")),
      ("INTEGER", nil, time("%Y%m%d%H%M%S")), ("TEXT", nil, time("%Y%m%d%H%M%S")),
      ("TEXT", nil, time("%s")),
      ("TEXT", nil, time("%Y-%m-%dT%H:%M:%fZ")), ("TEXT", nil, time("%Y-%m-%d %H:%M+05:30")),
      (
        "DATETIME", nil,
        choice("'2024-01-31'", "'2024-02-01T09:30:00'", "'2024-02-02 09:30:00'", "''")
      ),
      ("BLOB", "uuid", { "x'\(hex(&$0))'" }), ("BLOB", "guid", { "x'\(hex(&$0))'" }),
      ("CHAR(32)", nil, { "lower('\(hex(&$0))')" }), ("BOOLEAN", nil, choice("0", "1")),
      ("BOOLEAN", nil, choice("'t'", "'f'")), ("BOOLEAN", nil, choice("0", "-1")),
      ("TEXT", "boolean", choice("'Y'", "'N'")),
      ("DECIMAL(20,4)", "plain", number(0...99_999_999, " / 100.0")),
      ("JSON", "json", choice(#"'{"a": [1, 2.50]}'"#, "'[]'", #"'{"it''s":null}'"#)),
      ("JSONB", "jsonb", choice("x'4c17611331'", "x'0b'", "x'cb021331'", "x'3b1a2200'")),
    ]
  }

  @Test(arguments: columns.indices) func whatIsShownIsNoChangeAndFindsItsRow(index: Int) throws {
    let (type, form, value) = Self.columns[index]
    var random = SeededGenerator(seed: index)
    let folder = try TemporaryFolder()
    let name = type.hasSuffix("LEAN") || type.hasPrefix("CHAR") ? "x" : "created_at"
    let database = try PlainDatabase(
      folder.path("t.db"),
      """
      PRAGMA synchronous = OFF; CREATE TABLE t(id INTEGER PRIMARY KEY, \(name) \(type));
      CREATE INDEX i ON t(\(name));
      INSERT INTO t(\(name)) VALUES \((0..<25).map { _ in "(\(value(&random)))" }.commaSeparated)
      """)
    let shell = try InProcessShell(folder.path("t.db"))
    if let form { try shell.run("declare t.\(name) as \(form)") }
    let field = try #require(try shell.session.store.table(named: "t").field(named: name))
    #expect(form == "plain" || ![.text, .integer, .real, .blob].contains(field.form))
    for id in 1...25 {
      let line = try shell.run("edit t \(id)", "show").split(separator: "\n")[1]
      let shown = String(line.dropFirst(2 + name.count).drop { $0 == " " })
      #expect(try shell.run("set \(name) \(shown)") == "\(name): no change")
      // Typed afresh, it must give a value that is shown the same.
      try shell.run("edit t \(id)", "set \(name) null")
      if shell.error("set \(name) \(shown)").isEmpty, !shown.contains("T") || type == "TEXT",
        shown.count > 10
      {
        #expect(try shell.run("show").hasSuffix(" " + shown), "\(shown)")
      }
      try shell.run("cancel", "cancel")
      let isBare = ["true", "false"].contains(shown) || Double(shown) != nil
      let text = ValueReader.unquoted(Array(shown.utf8)).map(Value.text) ?? Value(shown)
      let literal = isBare ? shown : shell.session.store.dialect.literal(text)
      let twins = try database.rows(
        "SELECT count(*) FROM t a JOIN t b USING (\(name)) WHERE a.id = \(id)")
      #expect(try [shell.run("count t where \(name) = \(literal)")] == twins, "\(literal)")
    }
  }

  private static let statements: [String] = [
    "select group_concat(id) from (select id from T where ? order by id)",
    "select count(*) from T where id in (select id from T where not (?))",
    "select count(*) from T join other on other.id = T.id and ? where other.id > 0",
    "select sum(case when ? then id else 0 end) from T",
    "select count(*) from T_view T where ? or id = 1",
    "with some as (select id, ? as hit from T) select total(hit * id) from some",
    "select count(*) from other where exists (select 1 from T where id = other.id and ?)",
  ]

  private static let conditions: [String] = [
    "at = A", "at <> A", "A < at", "T.at <= A", "(at) > (A)", "at>=A and T.id < 30",
    "at between A and B",
    "at not between A and B", "at between A and '9999-12-31'", "at > '9999-12-31'",
    "at < '0000-01-01'",
    "at between A and (select B)", "at in (A, B)", "at not in (A, B)", "at is A", "at is not A",
    "A between at and B",
    "case at when A then 1 when B then 1 else 0 end", "at in (select A union select B)",
    "at < (select A)",
    "(at > A) = (at < B)", "date(at) = date(A)",
    "at like substr(A, 1, 0) || '%' and at like '2024-01-0%'",
    "at > datetime(A, '-1 day')", "at = (select max(at) from T x where x.at < A)",
    "at < (select min(seen) from other where seen > A)",
    "at = (select seen from other o where o.id = T.id)",
  ]

  /// SQLite's answer on a twin that holds the dates as shown is the oracle.
  @Test(arguments: [
    ("INTEGER", "unixepoch(at)"), ("INTEGER", "unixepoch(at) * 1000"), ("REAL", "julianday(at)"),
    ("BIGINT", "(unixepoch(at) + 62135596800) * 10000000"),
    ("TEXT", "strftime('%Y%m%d%H%M%S', at)"),
    ("TEXT", "strftime('%Y-%m-%dT%H:%M:%fZ', at)"),
    ("DATETIME", "strftime('%Y-%m-%d %H:%M+02:00', at, '2 hours')"),
  ])
  func aComparisonOfDatesMeansWhatItSays(type: String, stored: String) throws {
    var random = SeededGenerator(seed: stored.count)
    func moment() -> String {
      "'2024-01-\(Int.random(in: 0...1, using: &random) == 0 ? "0" : "1")\(Int.random(in: 1...4, using: &random)) "
        + "\(["00:00", "23:30"][Int.random(in: 0...1, using: &random)]):00'"
    }
    let folder = try TemporaryFolder()
    let database = try PlainDatabase(
      folder.path("t.db"),
      """
      PRAGMA synchronous = OFF; CREATE TABLE twin(id INTEGER PRIMARY KEY, at TEXT);
      INSERT INTO twin(at) VALUES (NULL), \((0..<40).map { _ in "(\(moment()))" }.commaSeparated);
      CREATE TABLE t(id INTEGER PRIMARY KEY, at \(type), v); CREATE INDEX i ON t(at);
      INSERT INTO t(id, at) SELECT id, \(stored) FROM twin; CREATE TABLE other AS SELECT id, at AS seen FROM twin;
      CREATE VIEW t_view AS SELECT * FROM t; CREATE VIEW twin_view AS SELECT * FROM twin
      """)
    let shell = try InProcessShell(folder.path("t.db"))
    for round in 0..<2 * Self.conditions.count {
      if round == Self.conditions.count { try shell.run("sql update t set v = 1 where id % 2") }
      let condition = Self.conditions[round % Self.conditions.count]
        .replacingOccurrences(of: "A", with: moment()).replacingOccurrences(of: "B", with: moment())
      guard type != "TEXT" && type != "DATETIME" || !condition.contains("like") else { continue }
      for statement in Self.statements {
        let sql = statement.replacingOccurrences(of: "?", with: condition)
        let wanted = try database.rows(
          "select quote((\(sql.replacingOccurrences(of: "T", with: "twin"))))")
        let found = try shell.run(
          "select quote((\(sql.replacingOccurrences(of: "T", with: "t")))) as a")
        #expect(
          wanted.map { found.contains($0) && found.count <= $0.count + 6 } == [true],
          "\(sql): \(found)")
      }
    }
  }

  @Test func theJSONParserAgreesWithSQLite() throws {
    var random = SeededGenerator(seed: 1)
    let pieces = [
      "{", "}", "[", "]", "[", "]", ",", ":", "\"a\"", "\"a\":", "\"", "\\n", "\\u00e9", "\\q", "1",
      "0", "-", ".5",
      "e3", " ", "true", "null", "nul", "é", "[1]", "{\"b\":2}",
    ]
    let database = try PlainDatabase(":memory:", "")
    var validCount = 0
    for _ in 0..<4000 {
      var text = (0..<Int.random(in: 1...6, using: &random)).map { _ in
        pieces[Int.random(in: pieces.indices, using: &random)]
      }.joined()
      let isValid = text.withUTF8(JSONParser.accepts)
      try #require(
        try database.rows("SELECT json_valid('\(text)')") == [isValid ? "1" : "0"], "\(text)")
      guard isValid,
        case .blob(let blob) = try text.withUTF8({ try JSONForm.binary.value(for: $0) })
      else { continue }
      validCount += 1
      let decoded = blob.withUnsafeBufferPointer(JSONForm.binary.text).map {
        String(decoding: $0, as: UTF8.self)
      }
      try #require(try [decoded] == database.rows("SELECT json('\(text)')"))
    }
    #expect(validCount > 200)
  }
}
