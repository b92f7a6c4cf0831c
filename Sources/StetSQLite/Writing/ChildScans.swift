import StetDrafts
import StetEngine
import StetValues

/// For each parent that it deletes or renumbers, SQLite looks for the children, and where no index
/// serves it reads their whole table. For many parents that would take quadratic time.
struct ChildScans {
  private let connection: Connection
  private var slowKeys: [ForeignKey] = []

  private static let fewestParents: Int = 50
  private static let mostRowsVisited: Int = 1_000_000

  init(of workload: Workload, in tables: OpenTables) throws {
    connection = tables.connection
    for search in workload.searches where !search.key.isServedByIndex {
      let key = search.key
      // A cascade brings parents of its own.
      let cascaded = workload.groups.first { $0.table === key.parent }?.vacating(
        key.parentKey.inputs)
      let parents = max(search.parentCount, cascaded?.count ?? 0)
      guard parents >= Self.fewestParents else { continue }
      if try tables[key.child].reader.hasMoreRows(than: Self.mostRowsVisited / parents) {
        slowKeys.append(key)
      }
    }
  }

  var areSlow: Bool { !slowKeys.isEmpty }

  /// Runs `body` with an index for each such key. No other connection ever sees them.
  func indexing<Result>(_ body: () throws -> Result) throws -> Result {
    guard areSlow, let version = try connection.integer("PRAGMA main.schema_version") else {
      return try body()
    }
    let names = try slowKeys.map { key in
      let name = "main." + String.randomName(prefix: "stet_index")
      let terms = key.childKey.terms.map { "\(key.child.sql(of: $0)) \($0.collation.sql)" }
        .commaSeparated
      try connection.execute("CREATE INDEX \(name) ON \(key.child.name.asName)(\(terms))")
      return name
    }
    let result = try body()
    // Dropping the latest first moves no table's root page, so the schema is just what it was.
    for name in names.reversed() { try connection.execute("DROP INDEX \(name)") }
    try connection.execute("PRAGMA main.schema_version = \(version)")
    return result
  }
}

extension ForeignKey {
  /// An index on text cannot find the children of a number.
  fileprivate var isServedByIndex: Bool {
    zip(childKey.terms, parentColumns).contains { term, parentColumn in
      guard let column = term.column else { return false }
      return child.isIndexed(column, by: term.collation)
        && (child.columns[column].affinity.isNumeric
          || !parent.columns[parentColumn].affinity.isNumeric)
    }
  }
}
