import StetDrafts
import StetEngine

/// Looks up the collations that a table's columns and indexes name.
struct CollationReader {
  private typealias Entry = (name: String, isDeterministic: Bool)

  /// The server's own, whose numbers never change. Most tables have no others, and need no look-up.
  private var entries: [Int: Entry] = [
    100: ("\"default\"", true), 950: ("\"C\"", true), 951: ("\"POSIX\"", true),
  ]

  init(of ids: [Int], on server: Server) throws {
    let unknown = Set(ids).subtracting(entries.keys).subtracting([0])
    guard !unknown.isEmpty else { return }
    let sql = """
      SELECT oid, oid::regcollation, collisdeterministic FROM pg_collation
      WHERE oid IN (\(unknown.map(String.init).commaSeparated))
      """
    for line in try server.read(Request(sql)).lines {
      entries[line.number(0)] = (line[1], line.isTrue(2))
    }
  }

  /// A column's or an expression's type under a collation. The number 0 means none.
  func applying(_ id: Int, to type: ColumnType) -> ColumnType {
    guard let entry = entries[id] else { return type }
    var collated = type
    // The database's own needs naming only to overrule another.
    collated.collation = id == 100 && type.collation == nil ? nil : entry.name
    collated.isDeterministic = entry.isDeterministic
    return collated
  }
}
