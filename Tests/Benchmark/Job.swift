/// The same work, once for stet and once for the sqlite3 shell.
struct Job {
  let name: String
  /// How many rows or commands it takes.
  let size: Int
  let stetScript: String
  let sqliteScript: String
  /// A query, and what it must give after either has run.
  var proof: (query: String, result: String)?
  var importsFile: Bool = false
  /// Runs on each fresh copy, before the clock starts.
  var setup: String?

  static let showOne: Job = Job(
    name: "Start, show one row, exit", size: 1, stetScript: "show 500\n",
    sqliteScript: "select * from item where id = 500;\n")

  static let listAll: Job = Job(
    name: "List all, piped", size: 1_000_000, stetScript: "list\n",
    sqliteScript: "select * from item;\n")

  static func find(_ text: String) -> Job {
    let likes = ["id", "name", "qty", "price", "note", "timestamp"].map { "\($0) like '%\(text)%'" }
    return Job(
      name: "Find \(text)", size: 1_000_000, stetScript: "find \(text)\n",
      sqliteScript: "select * from item where \(likes.joined(separator: " or "));\n")
  }

  static func bulkUpdate(_ rows: Int) -> Job {
    Job(
      name: "Update \(rows) rows at once", size: rows,
      stetScript: "edit where id <= \(rows)\nset qty := qty + 1\ndone\n",
      sqliteScript: """
        .session open main s
        .session s attach item
        update item set qty = qty + 1 where id <= \(rows);
        .session s changeset changeset

        """,
      proof: ("select count(*) from item where qty = id % 100 + 1", "\(rows)"))
  }

  static func separateSaves(_ count: Int) -> Job {
    singleEdits(
      "\(count) saves of one row", count: count, within: ("", ""),
      sqlite: ("pragma synchronous = extra;\n", ""))
  }

  static func nestedEdits(_ count: Int, isScattered: Bool = true) -> Job {
    singleEdits(
      "\(count) edits of \(isScattered ? "random" : "neighbouring") rows in one sandbox",
      count: count, isScattered: isScattered, within: ("edit\n", "done\n"),
      sqlite: ("begin;\n", "commit;\n"))
  }

  static func exporting(_ rows: Int, to file: String) -> Job {
    Job(
      name: "Export \(rows) rows", size: rows, stetScript: "export! \(file) where id <= \(rows)\n",
      sqliteScript: "")
  }

  static func importing(_ rows: Int, from file: String = "rows.csv") -> Job {
    Job(
      name: "Import \(rows) CSV rows", size: rows, stetScript: "import \(file)\ndone\n",
      sqliteScript: ".import --csv --skip 1 rows.csv item\n",
      proof: ("select count(*) from item where id > 1000000", "\(rows)"), importsFile: true)
  }

  static func cascade(_ rows: Int) -> Job {
    Job(
      name: "Delete a parent of \(rows) rows", size: rows,
      stetScript: "edit parent 1\ndelete\ndone\n",
      sqliteScript: """
        pragma foreign_keys = on;
        .session open main s
        .session s attach parent
        .session s attach child
        delete from parent where id = 1;
        .session s changeset changeset

        """,
      proof: ("select count(*) from child", "1"),
      setup: """
        CREATE TABLE parent(id INTEGER PRIMARY KEY); INSERT INTO parent VALUES (1), (2);
        CREATE TABLE child(id INTEGER PRIMARY KEY, parent INTEGER REFERENCES parent ON DELETE CASCADE, name TEXT, qty INTEGER);
        INSERT INTO child SELECT id, 1 + (id > \(rows)), name, qty FROM item WHERE id <= \(rows + 1);
        CREATE INDEX child_parent ON child(parent);
        """)
  }

  private static func singleEdits(
    _ name: String, count: Int, isScattered: Bool = true, within stet: (String, String),
    sqlite: (String, String)
  ) -> Job {
    var random = SeededGenerator(seed: 1)
    let ids = (isScattered ? Array(1...1_000_000).shuffled(using: &random) : Array(1...count))
      .prefix(count)
    return Job(
      name: name, size: count,
      stetScript: stet.0 + ids.map { "edit \($0)\nset qty 777\ndone\n" }.joined() + stet.1,
      sqliteScript: sqlite.0 + ids.map { "update item set qty = 777 where id = \($0);\n" }.joined()
        + sqlite.1,
      proof: ("select count(*) from item where qty = 777", "\(count)"))
  }
}
