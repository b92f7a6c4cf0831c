import StetEngine

/// The tables that the transaction's locks show it to have written. They tell what the server's counts do
/// not: a TRUNCATE, a foreign table, and anything at all while `track_counts` is off.
struct WriteLocks {
  private(set) var written: [String] = []
  private(set) var truncated: [String] = []
  private(set) var foreign: [String] = []

  /// A TRUNCATE gives the table another file, and so its row in the catalog a new version.
  private static let sql: String = """
    SELECT DISTINCT c.oid, c.oid::regclass, relkind, mode = 'RowExclusiveLock'
    FROM pg_locks JOIN pg_class c ON c.oid = relation
    WHERE pid = pg_backend_pid() AND c.oid >= \(Listing.firstUserID) AND relkind IN ('r', 'f') AND relpersistence <> 't'
      AND (mode = 'RowExclusiveLock' OR mode = 'AccessExclusiveLock' AND age(c.xmin) <= 0)
    ORDER BY 1
    """

  init() {}

  init(in schema: PostgresSchema) throws {
    for line in try schema.server.read(Request(Self.sql)).lines {
      let name = try schema.editedName(ofTable: line.number(0)) ?? line[1]
      if !line.isTrue(3) {
        truncated.append(name)
      } else if line[2] == "f" {
        foreign.append(name)
      } else if !written.contains(name) {
        written.append(name)
      }
    }
  }
}
