import Foundation

/// A shared history that has grown long. `Tests/Scripts/with-postgres` starts the server.
extension Workbench {
  func measureSharedHistory() throws {
    let server = try Server(in: self)
    let uri = server.uri("team", as: "owner")
    let shell = [stet, "--history", uri, uri]
    func sql(_ text: String) throws { try server.execute(text, in: "team") }
    try server.execute("CREATE DATABASE team", in: "postgres")
    try sql(
      """
      CREATE TABLE item(id int PRIMARY KEY, name text, qty int, price numeric, note text, timestamp timestamptz);
      INSERT INTO item SELECT n, 'item ' || n, 0, 1, NULL, now() FROM generate_series(1, 1000) n
      """)
    let save = { (row: Int) in "edit item \(row)\nset qty := qty + 1\ndone a note\n" }
    try run(shell, input: (1...1000).map(save).joined())

    let jobs = [
      ("log", "log"), ("log 500", "log 500"), ("log item 5", "log item 5"),
      ("A save", save(7)), ("revert", "revert\ncancel"), ("review", "review"),
    ]
    func times() throws -> [Double] {
      try sql("VACUUM ANALYZE stet.save, stet.save_rows, stet.save_outcome")
      return try jobs.map { _, script in try median(of: 5) { try run(shell, input: script) } }
    }
    let short = try times()
    // The first thousand saves, over and over.
    try sql(
      """
      DELETE FROM stet.save WHERE number > 1000;
      CREATE TEMP VIEW shift AS SELECT generate_series(1000, 99000, 1000) AS n;
      INSERT INTO stet.save(database, number, token, time, note, inserted, updated, deleted, place, role, marks)
        SELECT database, number + n, token, time, note, inserted, updated, deleted, place, role, marks FROM shift, stet.save;
      INSERT INTO stet.save_rows SELECT database, save + n, position, table_name, layout, rows FROM shift, stet.save_rows;
      INSERT INTO stet.save_outcome SELECT database, save + n, state FROM shift, stet.save_outcome
      """)
    heading("With the history in the database", "1,000 saves", "100,000 saves")
    for (job, pair) in zip(jobs, zip(short, try times())) {
      row(job.0, duration(pair.0), duration(pair.1))
    }
  }
}
