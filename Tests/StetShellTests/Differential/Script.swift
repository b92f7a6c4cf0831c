import TestSupport

/// Random commands for stet, each of which SQLite has made on two copies: `saved` has the triggers and
/// gives what the save must leave, and `shown` has none and gives what the sandbox must read.
final class Script {
  let world: World
  let saved: PlainDatabase
  let shown: PlainDatabase
  private(set) var setUp: [String]
  /// The commands up to the last `done`, and for a query what it must give.
  private(set) var lines: [(command: String, rows: [String]?)] = []
  private(set) var files: [String: String] = [:]
  private(set) var before: [String] = []

  private let dice: Dice
  private var lastName: Int = 0
  private var firstNewName: Int = .max
  private var changed: Set<String> = []
  /// The names of rows whose keys the save assigns.
  private var unkeyed: Set<String> = []

  init(_ triggers: World.Triggers, seed: Int) throws {
    dice = Dice(seed: seed)
    world = World(triggers, dice: dice)
    setUp = world.definitions
    let schema = "PRAGMA foreign_keys = ON;" + setUp.joined(separator: ";")
    (saved, shown) = (try PlainDatabase(":memory:", schema), try PlainDatabase(":memory:", schema))
    for table in world.tables {
      let top = table.assignsKeys ? ["k": "\(World.highestKey)", "n": "0", "name": "0"] : nil
      let rows = (0..<9).map { [world] in Self.row(of: table, named: $0, in: world) }
      for var row in [top?.merging(table.reference.map { ($0, "NULL") }) { $1 }].compactMap(\.self)
        + rows
      {
        lastName += 1
        row["name"] = "\(lastName)"
        let sql = Self.insert(row, into: table)
        guard (try? shown.execute(sql)) != nil else { continue }
        try saved.execute(sql)
        setUp.append(sql)
      }
    }
    setUp += world.triggerDefinitions
    try saved.execute(world.triggerDefinitions.joined(separator: ";"))
    before = try saved.contents()
    firstNewName = lastName + 1
    try sandbox(depth: 0)
  }

  private func sandbox(depth: Int) throws {
    lines.append(("edit", nil))
    for _ in 0..<(depth == 0 ? 14 : 3) {
      let state = (changed, unkeyed)
      var isKept = !dice.oneIn(8)
      try both("SAVEPOINT step")
      if dice.oneIn(4) {
        try read()
      } else if depth < 2 && dice.oneIn(8) {
        let start = try shown.contents()
        try sandbox(depth: depth + 1)
        isKept = try isKept && shown.contents() != start
        lines.append((isKept ? "done" : "cancel", nil))
      } else if try !change() {
        isKept = false
      } else if !isKept {
        lines.append(("undo", nil))
      }
      if !isKept { (changed, unkeyed) = state }
      try both(isKept ? "RELEASE step" : "ROLLBACK TO step; RELEASE step")
    }
  }

  private func both(_ sql: String) throws {
    try saved.execute(sql)
    try shown.execute(sql)
  }

  // MARK: Changes

  private func change() throws -> Bool {
    let table = dice.pick(from: world.tables)
    if world.triggers == .events && dice.oneIn(3) {
      let kind = dice.number(1...4)
      return try make(["add event kind=\(kind)"], as: "INSERT INTO event VALUES (\(kind))")
    }
    if dice.oneIn(3) { return try insert(into: table) }
    let keys = table.key.map { "quote(\($0))" }.joined(separator: ", ")
    let rows = try shown.rows("SELECT name, \(keys) FROM \(table.name) ORDER BY name")
      .map { $0.split(separator: "|").map(String.init) }.filter { !unkeyed.contains($0[0]) }
    guard !rows.isEmpty else { return false }
    let key = Array(dice.pick(from: rows).dropFirst())
    let isBulk = world.triggers == .none && dice.oneIn(3)
    let condition =
      isBulk
      ? filter(on: table) : zip(table.key, key).map { "\($0) = \($1)" }.joined(separator: " AND ")
    let target = isBulk ? "where \(condition)" : key.map(Self.typed).joined(separator: ",")
    if dice.oneIn(3) {
      let sql = "DELETE FROM \(table.name) WHERE \(condition)"
      return try make([dice.pick("delete \(table.name) \(target)", "sql \(sql)")], as: sql)
    }
    let column = dice.pick(from: table.key + table.reference + ["x", "y", "n", "n", "u"])
    let (isPlain, isKey) = (dice.oneIn(3), table.key.contains(column))
    let value =
      isPlain || dice.oneIn(2) || column != "n"
      ? world.value(for: column, in: table, isPlain: isPlain) : dice.pick("n + 1", "g")
    let sql = "UPDATE \(table.name) SET \(column) = \(value) WHERE \(condition)"
    if isPlain && !isBulk && !isKey {
      return try make([importing(table.key + [column], key + [value], into: table)], as: sql)
    }
    let typed = ["edit \(table.name) \(target)", "set \(column) := \(value)", "done"]
    return try make(dice.pick(from: [typed, ["sql \(sql)"]]), as: sql)
  }

  private func insert(into table: World.Table) throws -> Bool {
    lastName += 1
    let form = dice.pick("sql", "new", "import")
    var row = Self.row(of: table, named: lastName, in: world, isPlain: form == "import")
    if table.assignsKeys && dice.oneIn(2) {
      row["k"] = nil
      unkeyed.insert("\(lastName)")
    }
    if form != "import", table.reference == ["r"], let parent = table.parent, dice.oneIn(2) {
      row["r"] = "(SELECT k FROM t\(parent) WHERE name < \(lastName) ORDER BY name DESC LIMIT 1)"
    }
    if form == "sql" && row["k"] != nil && dice.oneIn(2) { return try upsert(row, into: table) }
    let (sql, columns) = (Self.insert(row, into: table), row.keys.sorted())
    let values = columns.map { row[$0] ?? "" }
    switch form {
    case "sql": return try make(["sql \(sql)"], as: sql)
    case "import": return try make([importing(columns, values, into: table)], as: sql)
    default:
      // The name comes first, so that the subquery does not find the blank row itself.
      let sets = zip(columns, values).sorted { $1.0 != "name" && $0.0 == "name" }.map {
        "set \($0) := \($1)"
      }
      return try make(["new \(table.name)"] + sets + ["done"], as: sql)
    }
  }

  private func upsert(_ row: [String: String], into table: World.Table) throws -> Bool {
    let (insert, key) = (Self.insert(row, into: table), table.key.joined(separator: ", "))
    let update = dice.pick("x = excluded.y", "n = n + excluded.n", "u = excluded.u WHERE n > 3")
    let sql =
      dice.pick(
        "\(insert) ON CONFLICT(\(key)) DO UPDATE SET \(update)", "\(insert) ON CONFLICT DO NOTHING",
        insert.replacing("INSERT", with: "INSERT OR IGNORE")) + dice.pick("", " RETURNING name")
    // A trigger that runs before a clash is found makes stet refuse the statement.
    let isHindered = world.triggerDefinitions.contains {
      $0.contains("BEFORE INSERT ON \(table.name)")
    }
    return try !isHindered && make([sql], as: sql)
  }

  private func importing(_ columns: [String], _ values: [String], into table: World.Table) -> String
  {
    let name = "rows\(files.count).json"
    let members = zip(columns, values).map { "\"\($0)\":\(Self.typed($1))" }
    files[name] = "[{\(members.joined(separator: ","))}]"
    return "import \(table.name) \(name)"
  }

  /// Keeps a change unless it fails, or meets a way in which a draft may differ from a transaction.
  private func make(_ commands: [String], as sql: String) throws -> Bool {
    let (old, oldShown) = (try rows(), try shown.contents())
    guard (try? both(sql)) != nil, try shown.contents() != oldShown else { return false }
    let new = try rows()
    let names = Set(old.keys).union(new.keys).filter { old[$0] != new[$0] }
    let disturbsKeys = names.contains { name in
      guard let row = old[name] else { return false }
      let isNew = Int(name) ?? 0 >= firstNewName
      let isRekeyed = row.key != new[name]?.key
      // An unsaved row's children follow its key, and one that is deleted again is never written.
      return isRekeyed
        && (row.key == "\(World.highestKey)" || unkeyed.contains(name)
          || (isNew && (new[name] != nil || world.triggers != .none)))
    }
    guard !disturbsKeys, world.triggers != .audits || changed.isDisjoint(with: names),
      try [saved, shown].allSatisfy({ try $0.rows("PRAGMA foreign_key_check").isEmpty })
    else { return false }
    changed.formUnion(names)
    lines += commands.map { ($0, nil) }
    return true
  }

  private struct Row: Equatable {
    let key: String
    let values: String
  }

  private func rows() throws -> [String: Row] {
    let rows = try world.tables.flatMap { table -> [String] in
      let (key, rest) = (table.key, table.reference + ["x", "y", "n", "u"])
      let lists = [key, rest].map { $0.map { "quote(\($0))" }.joined(separator: " || ',' || ") }
      return try shown.rows("SELECT name, \(lists[0]), \(lists[1]) FROM \(table.name)")
    }.map { $0.split(separator: "|").map(String.init) }
    return Dictionary(rows.map { ($0[0], Row(key: $0[1], values: $0[2])) }) { $1 }
  }

  // MARK: Reads

  private func filter(on table: World.Table) -> String {
    let column = dice.pick("x", "y", "n", "g")
    let value = { [world] in world.value(for: column == "g" ? "n" : column, in: table) }
    let other = dice.pick(from: world.tables.filter { $0.name != table.name }).name
    let inner = "SELECT \(dice.pick("x", "y", "n")) FROM \(other)"
    // With an index, SQLite itself forgets the collation of an OR, and the affinities of a row value.
    let unindexed = { [world] (column: String) in
      world.definitions.contains { $0.hasSuffix("\(table.name)(\(column))") }
        ? "+" + column : column
    }
    return dice.pick(
      "\(column) \(dice.pick("=", "<", "<=", ">", ">=", "IS")) coalesce(\(value()), 1)",
      "\(column) IS \(value())", "\(column) IN (\(value()), \(value()))",
      "\(column) \(dice.pick("IN", "NOT IN")) (\(inner))",
      "(\(unindexed("x")), \(unindexed("y"))) IN (SELECT y, x FROM \(other))",
      "(\(unindexed(column)) = 'B' COLLATE NOCASE OR \(unindexed(column)) = '2' COLLATE NOCASE)")
  }

  private func read() throws {
    let (one, other) = (dice.pick(from: world.tables), dice.pick(from: world.tables))
    let (left, right) = (dice.pick("x", "y", "n"), dice.pick("x", "y", "g"))
    let link = "b.\(right) \(dice.pick("=", "=", "IS", "<", ">=")) a.\(left)"
    let parent = one.parent.map { world.tables[$0] }
    let family = parent.map { zip(one.reference, $0.key).map { "a.\($0) = b.\($1)" } }
    // SQLite skips ordering by a column that is equal to something, although 2 and '2' both may be.
    let sign = [" = ", " IS "].contains(where: link.contains) ? "+" : ""
    let first =
      "SELECT quote(b.\(right)) FROM \(other.name) b WHERE \(link) ORDER BY \(sign)b.\(right) \(dice.pick("", "DESC")), b.name"
    let query = dice.pick(
      "SELECT name AS v FROM \(one.name) WHERE \(filter(on: one))",
      "SELECT name AS v FROM \(one.name) ORDER BY \(left) \(dice.pick("", "DESC")), name LIMIT 4",
      "SELECT a.name * 100 + coalesce(b.name, 0) AS v FROM \(one.name) a LEFT JOIN \(other.name) b ON \(link)",
      "SELECT a.name || coalesce((\(first)), '') AS v FROM \(one.name) a",
      "SELECT a.name || count(DISTINCT b.\(right)) AS v FROM \(one.name) a, \(other.name) b WHERE \(link) GROUP BY a.name",
      "SELECT a.name * 100 + b.name AS v FROM \(one.name) a, \(parent?.name ?? other.name) b WHERE "
        + (family?.joined(separator: " AND ") ?? link))
    let whole =
      "SELECT count(*) || ':' || coalesce(group_concat(v), '') AS rows FROM (SELECT v FROM (\(query)) ORDER BY v)"
    lines.append((whole, try shown.rows(whole)))
  }

  // MARK: Spelling

  private static func row(
    of table: World.Table, named name: Int, in world: World, isPlain: Bool = false
  ) -> [String: String] {
    let columns = table.key + table.reference + ["x", "y", "n", "u"]
    let values = columns.map { ($0, world.value(for: $0, in: table, isPlain: isPlain)) }
    return Dictionary(uniqueKeysWithValues: values + [("name", "\(name)")])
  }

  private static func insert(_ row: [String: String], into table: World.Table) -> String {
    let pairs = row.sorted { $0.key < $1.key }
    return "INSERT INTO \(table.name)(\(pairs.map(\.key).joined(separator: ", "))) "
      + "VALUES (\(pairs.map(\.value).joined(separator: ", ")))"
  }

  /// A literal as a command or JSON takes it.
  private static func typed(_ literal: String) -> String {
    literal == "NULL" ? "null" : literal.replacing("'", with: "\"")
  }
}
