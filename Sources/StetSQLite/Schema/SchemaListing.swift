import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// One row of `sqlite_schema`.
struct SchemaEntry {
  let type: String
  let name: String
  let tableName: String
  let sql: String
  let isVirtual: Bool

  var table: TableEntry {
    TableEntry(
      name: name, kind: isVirtual ? .virtualTable : type == "view" ? .view : .table, definition: sql
    )
  }
}

/// What a file holds, by name. Reading it costs one query, however many tables there are.
struct SchemaListing {
  private var entries: [SchemaEntry] = []
  private var tablesByName: [[UInt8]: Int] = [:]
  private var shadowTables: Set<[UInt8]> = []
  private var tablesWithoutModule: [String] = []

  private let source: [[Value]]

  private static let query: String =
    "SELECT type, name, tbl_name, sql, rootpage FROM main.sqlite_master"

  /// Whether the file still has just this schema, whatever its version number says.
  func isCurrent(on connection: Connection) throws -> Bool {
    try connection.rows(Self.query) == source
  }

  init(on connection: Connection) throws {
    source = try connection.rows(Self.query)
    for row in source {
      let (type, name) = (row[0].string ?? "", row[1].string ?? "")
      if type == "table" || type == "view" { tablesByName[name.folded] = entries.count }
      entries.append(
        SchemaEntry(
          type: type, name: name, tableName: row[2].string ?? "", sql: row[3].string ?? "",
          isVirtual: type == "table" && row[4].integer ?? 0 == 0))
    }
    try connection.defineStandIns(forKeysOf: entries)
    // This pragma opens every view and virtual table, so it is asked only where it has news.
    if entries.contains(where: \.isVirtual) {
      let shadows = try connection.rows("PRAGMA main.table_list").filter {
        $0[2] == Value("shadow")
      }
      shadowTables = Set(shadows.compactMap { $0[1].string?.folded })
      let modules = try connection.rows("PRAGMA module_list").compactMap { $0[0].string?.folded }
      tablesWithoutModule = entries.filter { entry in
        guard entry.isVirtual else { return false }
        let tokens = SQLTokens(entry.sql)
        let module = tokens.firstIndex(ofKeywords: "using").flatMap { tokens.name(at: $0 + 1) }
        return !modules.contains(module?.folded ?? [])
      }.map(\.name)
    }
  }

  /// Tables and views, without those that SQLite keeps for itself.
  var visible: [SchemaEntry] {
    entries.filter { ($0.type == "table" || $0.type == "view") && !isInternal($0.name) }
  }

  func table(named name: String) -> SchemaEntry? {
    tablesByName[name.folded].map { entries[$0] }
  }

  func isInternal(_ name: String) -> Bool {
    let folded = name.folded
    return folded.starts(with: "sqlite_".utf8) || shadowTables.contains(folded)
  }

  /// Only its module knows which tables a virtual one keeps, so without it the name is all there is.
  func possibleOwner(of table: String) -> String? {
    tablesWithoutModule.first { table.folded.starts(with: ($0 + "_").folded) }
  }

  /// The indexes or the triggers of a table.
  func entries(ofType type: String, on table: String) -> [SchemaEntry] {
    let wanted = table.folded
    return entries.filter { $0.type == type && $0.tableName.folded == wanted }
  }

  /// The full-text indexes that take their content from a table.
  func fullTextIndexes(of table: String) -> [String] {
    entries.filter { $0.isVirtual && SQLTokens($0.sql).externalContent?.folded == table.folded }
      .map(\.name)
  }
}
