/// The history's tables. A new file goes through the same steps as an old one, so the two are alike.
enum Format {
  static let latest: Int64 = 4

  /// Format 2 has these too, and each of format 1's events is upgraded as it is read.
  private static let first: String = """
    CREATE TABLE save(
      number INTEGER PRIMARY KEY, token INTEGER NOT NULL, state TEXT NOT NULL,
      time INTEGER NOT NULL, user TEXT NOT NULL, note TEXT, reverts INTEGER, draft INTEGER,
      inserted INTEGER NOT NULL, updated INTEGER NOT NULL, deleted INTEGER NOT NULL);
    CREATE TABLE save_rows(
      save INTEGER NOT NULL, position INTEGER NOT NULL, table_name TEXT NOT NULL,
      layout BLOB NOT NULL, rows BLOB NOT NULL, PRIMARY KEY(save, position));
    CREATE TABLE draft(
      number INTEGER PRIMARY KEY, token INTEGER NOT NULL UNIQUE, time INTEGER NOT NULL,
      user TEXT NOT NULL, summary TEXT NOT NULL);
    CREATE TABLE draft_event(position INTEGER PRIMARY KEY, draft INTEGER NOT NULL, event BLOB NOT NULL);
    """

  /// Where a save or a draft was made.
  static let provenanceColumns: [String] = ["place", "role", "marks", "history_file"]

  /// What brings a file of some format to the latest. Format 0 is an empty file.
  static func upgrade(from format: Int64) -> String {
    let steps: [(format: Int64, sql: String)] = [(1, first), (3, toThird), (4, toFourth)]
    return steps.filter { $0.format > format }.map(\.sql).joined()
      + "PRAGMA user_version = \(latest);"
  }

  private static let toThird: String =
    (provenanceColumns + ["accepted", "unrecorded", "proposal", "patch"]).map {
      "ALTER TABLE save ADD \($0);"
    }.joined() + provenanceColumns.map { "ALTER TABLE draft ADD \($0);" }.joined()

  /// Format 3 had a table of that name, which was always empty.
  private static let toFourth: String = """
    ALTER TABLE save ADD amended;
    ALTER TABLE save ADD part_of;
    ALTER TABLE save ADD batch_size;
    ALTER TABLE save ADD batch_pause;
    ALTER TABLE save ADD rows_left;
    ALTER TABLE save_rows ADD part;
    DROP TABLE IF EXISTS proposal;
    CREATE TABLE proposal(
      number INTEGER PRIMARY KEY, time INTEGER NOT NULL, user TEXT NOT NULL, note TEXT,
      agent INTEGER NOT NULL, draft INTEGER,
      inserted INTEGER NOT NULL, updated INTEGER NOT NULL, deleted INTEGER NOT NULL,
      closed_by TEXT, closing_note TEXT, save INTEGER,
      place, role, marks, history_file, details BLOB NOT NULL);
    """
}
