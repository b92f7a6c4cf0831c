import Foundation

/// The same jobs on a PostgreSQL server, against psql. `Tests/Scripts/with-postgres` starts it.
extension Workbench {
  private static let serverRow: String = """
    n AS id, 'item ' || n AS name, n % 100 AS qty, round(n % 10000 / 100.0, 2) AS price,
    CASE WHEN n % 4 > 0 THEN 'a note on item ' || n END AS note, to_timestamp(1700000000 + n * 7) AS timestamp
    """

  func compareOnServer() throws {
    let server = try Server(in: self)
    // The copy is in the server's memory and on disk before the clock starts.
    func reset() throws {
      try server.recreate(
        "work", with: "TEMPLATE original STRATEGY file_copy",
        as: "SELECT count(note) FROM item WHERE id <= 100000")
    }
    try server.execute("CREATE DATABASE original", in: "postgres")
    try server.execute(
      """
      CREATE TABLE item(id serial PRIMARY KEY, name text NOT NULL, qty int NOT NULL CHECK (qty >= 0),
        price numeric(8,2), note text, timestamp timestamptz NOT NULL);
      INSERT INTO item SELECT \(Self.serverRow) FROM generate_series(1, 1000000) n;
      SELECT setval('item_id_seq', 2000000); VACUUM (FREEZE, ANALYZE) item;
      \\copy (SELECT \(Self.serverRow.split(separator: "\n").joined(separator: " ")) FROM generate_series(1000001, 1100000) n) TO rows.csv CSV HEADER
      """, in: "original")
    try reset()

    heading("Job", "stet", "psql", "Ratio", "Peak memory")
    let jobs: [(job: Job, sql: String)] = [
      (.showOne, "select * from item where id = 500"), (.listAll, "select * from item"),
      (.bulkUpdate(100_000), "update item set qty = qty + 1 where id <= 100000"),
      (.importing(100_000), "\\copy item from rows.csv csv header"),
    ]
    for (job, sql) in jobs {
      func time(_ command: [String], _ script: String) throws -> Double {
        if job.proof != nil { try reset() }
        let seconds = try run(command + [server.uri("work")], input: script)
        guard let (query, result) = job.proof else { return seconds }
        guard try server.value(of: query, in: "work") == result else {
          throw ProcessFailure(description: "\(job.name) gave a wrong result")
        }
        return seconds
      }
      let own = [stet, "--history", "history"]
      let pairs = try (0..<(job.size == 1 ? 201 : 11)).map { _ in
        (stet: try time(own, job.stetScript), other: try time([server.psql, "-XAt"], sql + "\n"))
      }
      row(job.name, pairs, memory: try peakMemory { try time($0 + own, job.stetScript) })
    }
  }
}
