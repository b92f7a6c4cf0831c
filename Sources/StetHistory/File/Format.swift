/// The history's tables. A new file goes through the same steps as an old one, so the two are alike.
enum Format {
  /// Format 2 has these too, and each of format 1's events is upgraded as it is read.
  static let first: String = """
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
  static let laterSaveColumns: [String] =
    provenanceColumns + ["accepted", "unrecorded", "proposal", "patch"]

  static let toThird: String =
    laterSaveColumns.map { "ALTER TABLE save ADD \($0);" }.joined()
    + provenanceColumns.map { "ALTER TABLE draft ADD \($0);" }.joined()
      + """
      CREATE TABLE proposal(
        number INTEGER PRIMARY KEY, token INTEGER NOT NULL UNIQUE, state TEXT NOT NULL,
        time INTEGER NOT NULL, user TEXT NOT NULL, note TEXT, details BLOB,
        place, role, marks, history_file);
      PRAGMA user_version = 3;
      """
}
