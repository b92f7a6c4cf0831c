import Foundation

/// What a backfill, a long file of SQL and a wide table cost on a server.
extension Workbench {
  private static let backfilledRows: Int = 200_000

  func measureHabits() throws {
    try measureWaitBesideBackfill()
    try measureLongFileAndWideTable()
  }

  /// The writer changes another field of rows all over the range, one to a transaction, and notes its
  /// longest wait. It ends once the backfill's last row is there.
  private func measureWaitBesideBackfill() throws {
    let server = try Server(in: self)
    let count = Self.backfilledRows
    let backfill = "update item set slug = 'item-' || id"
    let writer = """
      DO $$ DECLARE longest interval = '0'; start timestamptz; BEGIN
        WHILE EXISTS (SELECT FROM item WHERE id IN (1, \(count)) AND slug IS NULL) LOOP
          start = clock_timestamp();
          UPDATE item SET seen = seen + 1 WHERE id = (SELECT 1 + floor(random() * \(count))::int);
          COMMIT;
          longest = greatest(longest, clock_timestamp() - start);
          PERFORM pg_sleep(0.0005);
        END LOOP;
        INSERT INTO wait VALUES (extract(epoch FROM longest));
      END $$
      """
    func measure(_ command: [String], _ script: String) throws -> (wait: Double, whole: Double) {
      try server.recreate(
        "busy",
        as: """
          CREATE TABLE item(id int PRIMARY KEY, name text, seen int, slug text); CREATE TABLE wait(seconds float8);
          INSERT INTO item SELECT n, 'item ' || n, 0 FROM generate_series(1, \(count)) n; VACUUM (FREEZE, ANALYZE) item;
          """)
      let rival = try ChildProcess(
        [server.psql, "-Xq", "-c", writer, server.uri("busy", as: "owner")], environment: [:],
        directory: nil
      ) { (open("/dev/null", O_RDONLY), dup(STDERR_FILENO), dup(STDERR_FILENO)) }
      let whole = try run(command + [server.uri("busy")], input: script)
      while rival.status == nil { usleep(1000) }
      let wait = try server.value(of: "SELECT seconds FROM wait", in: "busy")
      return (Double(wait) ?? .nan, whole)
    }
    heading("Backfill", "Longest wait", "Against one UPDATE", "Whole job")
    let plain = try (0..<5).map { _ in try measure([server.psql, "-XAt"], backfill) }
    let batched = try (0..<5).map { _ in
      try measure([stet, "--history", "history"], backfill + "\nbatch 1000\ndone\n")
    }
    for (name, runs) in [("One UPDATE in psql", plain), ("batch 1000", batched)] {
      let wait = median(runs.map(\.wait))
      row(
        name, duration(wait), ratio(wait / median(plain.map(\.wait))),
        duration(median(runs.map(\.whole))))
    }
  }

  private func measureLongFileAndWideTable() throws {
    let server = try Server(in: self)
    let columns = { (rule: String) in
      (1...1000).map { "c\($0) int \(rule)" }.joined(separator: ", ")
    }
    try server.recreate(
      "habits",
      as: """
        CREATE TABLE item(id int PRIMARY KEY, n int); INSERT INTO item SELECT generate_series(1, 5000), 0;
        CREATE TABLE bare(id int PRIMARY KEY, \(columns(""))); INSERT INTO bare VALUES (1);
        CREATE TABLE defaulted(id int PRIMARY KEY, \(columns("DEFAULT 7"))); INSERT INTO defaulted VALUES (1);
        """)
    for count in [500, 5000] {
      let statements = (1...count).map { "UPDATE item SET n = n + 1 WHERE id = \($0);\n" }
      try folder.write("\(count).sql", statements.joined())
    }
    heading("Job", "The first", "The second", "Ratio")
    for (name, scripts) in [
      (
        "A file of 500 UPDATEs, and of 5,000",
        ["source 500.sql\ndone\n", "source 5000.sql\ndone\n"]
      ),
      ("1,000 columns, and the same with defaults", ["show bare 1\n", "show defaulted 1\n"]),
    ] {
      let times = try scripts.map { script in
        try median(of: 7) {
          try run([stet, "--history", "history", server.uri("habits")], input: script)
        }
      }
      row(name, duration(times[0]), duration(times[1]), ratio(times[1] / times[0]))
    }
  }
}
