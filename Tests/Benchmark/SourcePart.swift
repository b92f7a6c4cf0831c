import Foundation

/// `compare` beside sqldiff, and how `copy` grows.
extension Workbench {
  func measureSecondDatabase() throws {
    try compareWithSQLDiff()
    try measureCopies()
  }

  private func compareWithSQLDiff() throws {
    heading(
      "A million rows", "stet", "sqldiff", "Ratio", "Peak memory", "Against a tenth of the rows")
    let cases = [
      (name: "1 in 1,000 differs, by an integer key", key: "id", step: 1000),
      (name: "The same by a text key", key: "name", step: 1000),
      (name: "1 in 10 differs, by a text key", key: "name", step: 10),
    ]
    for (name, key, step) in cases {
      let comparing = [stet, "here.db", "-c", "compare with there.db item"]
      try makeTwoSides(rows: 100_000, key: key, differingEvery: step)
      let smallPeak = try peakMemory { try run($0 + comparing, input: "") }
      try makeTwoSides(rows: 1_000_000, key: key, differingEvery: step)
      try run(["sh", "-c", "\"$0\" here.db -c 'compare with there.db' >proof", stet], input: "")
      let quarter = 1_000_000 / step / 4
      guard
        try folder.read("proof")
          == "item: \(quarter) only here, \(quarter) only there, \(2 * quarter) different\n"
      else {
        throw ProcessFailure(description: "\(name) gave a wrong result")
      }
      let pairs = try (0..<11).map { _ in
        (
          stet: try run(comparing, input: ""),
          other: try run(["sqldiff", "--primarykey", "here.db", "there.db"], input: "")
        )
      }
      let peak = try peakMemory { try run($0 + comparing, input: "") }
      row(name, pairs, memory: peak, more: ratio(peak / smallPeak))
    }
  }

  private func makeTwoSides(rows: Int, key: String, differingEvery step: Int) throws {
    try run(["sh", "-c", "rm -f here.db* there.db*"], input: "")
    let source = try original(rows: rows)
    for (side, remainder) in [("here", 0), ("there", step)] {
      try run(
        ["sqlite3", side + ".db"],
        input: """
          ATTACH '\(source)' AS original;
          CREATE TABLE item(id INTEGER, name TEXT, qty INTEGER, price REAL, note TEXT, timestamp TEXT, PRIMARY KEY(\(key)));
          INSERT INTO item SELECT * FROM original.item WHERE id % \(4 * step) <> \(remainder);
          UPDATE item SET qty = -\(remainder + 1) WHERE id % \(2 * step) = 1;
          """)
    }
  }

  private func measureCopies() throws {
    heading("copy and done, of a record with", "1000 children", "Ten times", "Ten times again")
    let tables = """
      CREATE TABLE owner(id INTEGER PRIMARY KEY, n INTEGER DEFAULT 0); CREATE TABLE kind(id INTEGER PRIMARY KEY);
      CREATE TABLE child(id INTEGER PRIMARY KEY, owner NOT NULL REFERENCES owner, kind INTEGER REFERENCES kind);
      CREATE TABLE leaf(id INTEGER PRIMARY KEY, child INTEGER NOT NULL REFERENCES child, note TEXT);
      """
    let counter =
      "CREATE TRIGGER counter AFTER INSERT ON child BEGIN UPDATE owner SET n = n + 1 WHERE id = new.owner; END;"
    for (name, trigger) in [
      ("As many grandchildren and other parents", ""),
      ("The same under a counting trigger", counter),
    ] {
      let times = try [1000, 10_000, 100_000].map { size in
        try run(["rm", "-f", "there.db"], input: "")
        try run(
          ["sqlite3", "there.db"],
          input: """
            \(tables) CREATE TEMP VIEW n(i) AS SELECT * FROM generate_series(1, \(size));
            INSERT INTO owner VALUES (1, \(size)); INSERT INTO kind SELECT i FROM n;
            INSERT INTO child SELECT i, 1, i FROM n; INSERT INTO leaf SELECT i, i, 'note ' || i FROM n;
            """)
        return try median(of: 5) {
          try run(["sh", "-c", "rm -f here.db*"], input: "")
          try run(["sqlite3", "here.db"], input: tables + trigger)
          return try run(
            [stet, "here.db"],
            input:
              "copy from there.db owner 1\nexpect \(3 * size + 1) changed\ndone\nexpect 1 row in owner where n = \(size)\n"
          )
        }
      }
      row(name, duration(times[0]), ratio(times[1] / times[0]), ratio(times[2] / times[1]))
    }
  }
}
