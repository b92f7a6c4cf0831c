import TestSupport

/// A table `t` with the key `id` and one more column, under a fixed clock.
struct Column {
  static let clock: [String] = ["--now", "2026-06-01T12:00:00Z"]

  let bench: Workbench
  private let name: String

  /// `values` are SQL, one for each row.
  init(_ definition: String, holding values: String..., beside others: String = "") throws {
    name = String(definition.prefix { $0 != " " })
    let rows = values.map { "INSERT INTO t(\(definition.prefix { $0 != " " })) VALUES (\($0));" }
    bench = try Workbench(
      "CREATE TABLE t(id INTEGER PRIMARY KEY, \(definition)); \(rows.joined()) \(others)")
  }

  /// What the first row holds, as SQL, once it is set to a typed value.
  func storing(_ typed: String, after lines: String...) throws -> String {
    let script = lines + ["edit t 1", "set \(name) \(typed)", "done"]
    try bench.accept(script.joined(separator: "\n"), flags: Self.clock)
    return try first
  }

  func refusing(_ typed: String) throws -> String {
    try bench.refuse("edit t 1", "set \(name) \(typed)", "done", flags: Self.clock)
  }

  var first: String {
    get throws { try bench.rows("SELECT quote(\(name)) FROM t LIMIT 1").joined() }
  }

  var shown: String {
    get throws {
      let line = try bench.accept("show t 1").split(separator: "\n")[1]
      return String(line.dropFirst(name.count).drop { $0 == " " })
    }
  }

  func count(where condition: String) throws -> Int? {
    Int(try bench.accept("count t where \(condition)", flags: Self.clock).dropLast())
  }
}
