import TestSupport

/// A random schema with its rows. Each table has a key `k`, perhaps with `j`; a reference `r`, perhaps
/// with `q`; the values `x`, `y`, `n` and `u`; a generated `g`; and a `name` that never changes.
struct World {
  enum Triggers: CaseIterable {
    case none
    /// On every table, and logging each write. So that the log can agree, a row changes only once.
    case audits
    /// On the table `event` alone, reading and changing the others, whose rows may change often.
    case events
  }

  struct Table {
    let name: String
    let keyType: String
    let key: [String]
    let parent: Int?
    var reference: [String] = []
    var isStrict: Bool = false

    var assignsKeys: Bool { keyType == "INTEGER" && key == ["k"] }
  }

  /// This row stays, so that SQLite reuses no key, which stet never does.
  static let highestKey: Int = 900

  let triggers: Triggers
  private(set) var tables: [Table] = []
  private(set) var definitions: [String] = []
  private(set) var triggerDefinitions: [String] = []
  private let dice: Dice

  init(_ triggers: Triggers, dice: Dice) {
    (self.triggers, self.dice) = (triggers, dice)
    for index in 0..<3 { addTable(index) }
    definitions.append("CREATE TABLE event(kind INTEGER)")
    definitions.append("CREATE TABLE log(at INTEGER PRIMARY KEY, what)")
    triggerDefinitions = triggers == .audits ? audits() : triggers == .events ? events() : []
  }

  private mutating func addTable(_ index: Int) {
    let (type, key) = dice.pick(from: [
      ("INTEGER", ["k"]), ("INTEGER", ["k"]), ("INTEGER", ["k"]), ("TEXT", ["k"]), ("", ["k"]),
      ("INTEGER", ["k", "j"]),
    ])
    var table = Table(
      name: "t\(index)", keyType: type, key: key,
      parent: dice.oneIn(8) ? nil : dice.number(0...index))
    table.isStrict = dice.oneIn(4)
    let any = table.isStrict ? "ANY" : ""
    func loose() -> String {
      (table.isStrict ? any : dice.pick("", "TEXT", "INTEGER", "REAL", "NUMERIC"))
        + dice.pick("", "", " COLLATE NOCASE")
    }
    var parts = key.map { "\($0) \(type.isEmpty ? any : type) NOT NULL" }
    var rules = ["PRIMARY KEY(\(key.joined(separator: ", ")))"]
    if let parent = table.parent.map({ $0 == index ? table : tables[$0] }) {
      table.reference = Array(["r", "q"].prefix(parent.key.count))
      let type = parent.keyType.isEmpty ? any : parent.keyType
      parts += table.reference.map {
        "\($0) \(type) DEFAULT \(parent.keyType == "TEXT" ? "'a'" : "1")"
      }
      let actions = (0..<2).map { _ in
        dice.pick("CASCADE", "CASCADE", "SET NULL", "SET DEFAULT", "NO ACTION")
      }
      rules.append(
        "FOREIGN KEY(\(table.reference.joined(separator: ", "))) REFERENCES \(parent.name) "
          + "ON DELETE \(actions[0]) ON UPDATE \(actions[1])")
    }
    parts += [
      "x \(loose())", "g INTEGER AS (n * 2) \(dice.pick("VIRTUAL", "STORED"))", "y \(loose())",
      "n INTEGER \(dice.pick("", "NOT NULL", "CHECK (n <> 7)"))",
      "u INTEGER \(dice.pick("", "UNIQUE"))",
      "name INTEGER",
    ]
    let options = [
      table.isStrict ? "STRICT" : nil, !table.assignsKeys && dice.oneIn(2) ? "WITHOUT ROWID" : nil,
    ]
    definitions.append(
      "CREATE TABLE \(table.name)(\((parts + rules).joined(separator: ", "))) "
        + options.compactMap(\.self).joined(separator: ", "))
    for column in ["x", "y", "g"] + table.reference.prefix(1) where dice.oneIn(3) {
      definitions.append("CREATE INDEX \(table.name)_\(column) ON \(table.name)(\(column))")
    }
    tables.append(table)
  }

  private func audits() -> [String] {
    tables.flatMap { table in
      [("INSERT", "new"), ("UPDATE", "old"), ("DELETE", "old")].map { event, row in
        """
        CREATE TRIGGER \(table.name)_\(event) \(dice.pick("BEFORE", "AFTER")) \(event) ON \(table.name) BEGIN
          INSERT INTO log(what) SELECT '\(event) ' || \(row).name || ' ' || \(row).k || ' of ' || count(*)
          FROM \(dice.pick(from: tables).name); END
        """
      }
    }
  }

  private func events() -> [String] {
    (1...4).map { kind in
      let table = dice.pick(from: tables).name
      let some = "name % 3 = \(dice.number(0...2)) AND k IS NOT \(Self.highestKey)"
      let body = dice.pick(
        "UPDATE \(table) SET n = n + 10 WHERE \(some)",
        "UPDATE \(table) SET x = 'hit' WHERE \(some)",
        "DELETE FROM \(table) WHERE \(some) AND name % 2",
        "INSERT INTO log(what) SELECT name || quote(k) || quote(x) || quote(n) FROM \(table) ORDER BY name"
      )
      return
        "CREATE TRIGGER e\(kind) AFTER INSERT ON event WHEN new.kind = \(kind) BEGIN \(body); END"
    }
  }

  /// A literal for a column. A plain one is a value that `set` and `import` take as it is.
  func value(for column: String, in table: Table, isPlain: Bool = false) -> String {
    let owner = table.reference.contains(column) ? tables[table.parent ?? 0] : table
    switch column {
    case "k", "r":
      if column == "r" && dice.oneIn(6) { return "NULL" }
      return owner.keyType == "TEXT"
        ? dice.pick("'a'", "'b'", "'c'", "'d'", "'e'", "'new1'") : "\(dice.number(1...7))"
    case "j", "q": return "\(dice.number(1...2))"
    case "n", "u": return dice.oneIn(10) ? "NULL" : "\(dice.number(0...12))"
    default:
      return isPlain
        ? "NULL"
        : dice.pick(
          "NULL", "2", "2.0", "2.5", "'2'", "'02'", "'b'", "'B'", "'-'", "x'62'", "'new1'")
    }
  }
}
