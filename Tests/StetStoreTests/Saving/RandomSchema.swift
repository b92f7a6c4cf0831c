import TestSupport

/// Three related tables with random foreign-key actions, and random statements for them. Keys come
/// from a handful of values, so that they are often freed, taken and exchanged.
struct RandomSchema {
  enum Family: CaseIterable {
    case integerKeys, textKeys, compositeKeys, cycle, triggers
  }

  private let family: Family
  private var random: SeededGenerator

  init(_ family: Family, seed: Int) {
    (self.family, random) = (family, SeededGenerator(seed: seed))
  }

  mutating func chance(_ inverse: Int) -> Bool {
    random.next().isMultiple(of: UInt64(inverse))
  }

  private mutating func pick(_ options: String...) -> String {
    options[Int.random(in: options.indices, using: &random)]
  }

  private mutating func key() -> String {
    family == .textKeys
      ? pick("'a'", "'b'", "'c'", "'A'", "'d'", "''") : pick("0", "1", "2", "3", "4", "-1")
  }

  private mutating func value() -> String {
    pick("NULL", "1", "2", "3", "2.5", "'007'", "''", "x'00ff'", "9007199254740993", "'é'")
  }

  private mutating func references(_ parent: String) -> String {
    let actions = (0..<2).map { _ in
      pick("CASCADE", "CASCADE", "CASCADE", "SET NULL", "SET DEFAULT", "NO ACTION", "RESTRICT")
    }
    return "REFERENCES \(parent) ON DELETE \(actions[0]) ON UPDATE \(actions[1])"
  }

  /// Some of these statements fail, and are to be skipped.
  mutating func creation() -> [String] {
    var statements = tables()
    for table in ["a", "b", "c"] {
      for _ in 0..<7 { statements.append(insert(into: table)) }
      // The rows that exist do not store this column.
      statements.append("ALTER TABLE \(table) ADD late \(pick("", "REAL", "TEXT")) DEFAULT 5")
    }
    guard family == .triggers else { return statements }
    // What these keep depends only on the rows, so a revert must leave it as it was too.
    return statements + [
      "CREATE TABLE copy(k INTEGER PRIMARY KEY, v)", "INSERT INTO copy SELECT k, v FROM b",
      "CREATE TRIGGER i AFTER INSERT ON b BEGIN INSERT INTO copy VALUES (new.k, new.v); END",
      "CREATE TRIGGER d AFTER DELETE ON b BEGIN DELETE FROM copy WHERE k = old.k; END",
      "CREATE TRIGGER u AFTER UPDATE OF v ON b BEGIN UPDATE copy SET v = new.v WHERE k = new.k; END",
      "CREATE TRIGGER f BEFORE UPDATE OF k ON b BEGIN SELECT RAISE(ABORT, 'fixed'); END",
    ]
  }

  private mutating func tables() -> [String] {
    let rest =
      "g AS (typeof(v)) \(pick("VIRTUAL", "STORED")), v \(pick("", "TEXT", "NUMERIC", "REAL")), u UNIQUE"
    let storage = pick("", "WITHOUT ROWID")
    switch family {
    case .integerKeys, .triggers:
      return [
        "CREATE TABLE a(k INTEGER PRIMARY KEY, r, \(rest))",
        "CREATE TABLE b(\(rest), k INTEGER PRIMARY KEY, r \(pick("", "INT", "TEXT")) DEFAULT 1 \(references("a"))) \(storage)",
        "CREATE TABLE c(k, r INTEGER DEFAULT 1 \(references("b")), \(rest))",
      ]
    case .textKeys:
      let type = pick("TEXT", "TEXT COLLATE NOCASE")
      return [
        "CREATE TABLE a(\(rest), k \(type) PRIMARY KEY, r) \(storage)",
        "CREATE TABLE b(k \(type) PRIMARY KEY \(references("a")), r, \(rest))",
        "CREATE TABLE c(k TEXT PRIMARY KEY, r TEXT DEFAULT 'a' \(references("b")), \(rest))",
      ]
    case .compositeKeys:
      return [
        "CREATE TABLE a(k INTEGER PRIMARY KEY, r, \(rest))",
        "CREATE TABLE b(\(rest), k INT NOT NULL, r INT NOT NULL \(references("a")), PRIMARY KEY(r, k)) \(storage)",
        "CREATE TABLE c(k INT, r INT, \(rest), FOREIGN KEY(k, r) \(references("b(k, r)")))",
      ]
    case .cycle:
      return [
        "CREATE TABLE a(k INTEGER PRIMARY KEY, r INT \(references("b")), \(rest))",
        "CREATE TABLE b(k INTEGER PRIMARY KEY, r INT \(references("a")), \(rest))",
        "CREATE TABLE c(k INTEGER PRIMARY KEY, r INT \(references("c")), \(rest))",
      ]
    }
  }

  private mutating func insert(into table: String) -> String {
    "INSERT INTO \(table)(k, r, v, u) VALUES (\(key()), \(chance(4) ? "NULL" : key()), \(value()), \(chance(2) ? "NULL" : value()))"
  }

  mutating func statement() -> String {
    let table = pick("a", "a", "b", "b", "c")
    let condition = "WHERE \(pick("k", "k", "k", "r")) = \(key())"
    switch pick("insert", "insert", "delete", "k", "k", "r", "v", "u", "late") {
    case "insert": return insert(into: table)
    case "delete": return "DELETE FROM \(table) \(condition)"
    case let column where column == "k" || column == "r":
      return "UPDATE \(table) SET \(column) = \(key()) \(condition)"
    case let column: return "UPDATE \(table) SET \(column) = \(value()) \(condition)"
    }
  }
}
