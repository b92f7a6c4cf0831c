import StetEngine
import StetSQL

/// A table or a view as the catalog lists it.
struct Listed {
  let id: Int
  let schema: String
  let ownName: String
  let kind: TableEntry.Kind
  let isPartitioned: Bool
  /// The partitioned table at the top of a partition's tree.
  let root: Int?
  /// Whether the search path finds it.
  let isVisible: Bool
  /// These are true for a while after the last one has gone.
  let mayHaveTriggers: Bool
  let mayHaveRules: Bool
  let mayHaveInheritors: Bool
  let isOfExtension: Bool

  /// As users see it.
  var name: String { isVisible && !ownName.contains(".") ? ownName : fullName }
  var fullName: String {
    [schema, ownName].map { $0.contains(".") || $0.contains("\"") ? $0.asName : $0 }.joined(
      separator: ".")
  }
  var sql: String { schema.asName + "." + ownName.asName }
  /// Without the rows of tables that inherit from it, which its foreign keys do not cover.
  var ownRowsSQL: String { kind == .view || isPartitioned ? sql : "ONLY " + sql }
  var readableSQL: String {
    (isVisible ? "" : schema.asReadableName + ".") + ownName.asReadableName
  }
}

/// The database's own tables and views, in the schemas that the role may use, without a shared history's.
struct Listing {
  private(set) var all: [Listed] = []
  private(set) var stamp: Int = 0
  private var byID: [Int: Int] = [:]
  private var byName: [String: Int] = [:]
  private var byOwnName: [String: [Int]] = [:]

  /// All that the server itself brings has a lower OID.
  static let firstUserID: Int = 16384

  private static let source: String = """
    FROM pg_class c WHERE oid >= \(firstUserID) AND relkind IN ('r', 'p', 'v', 'm', 'f')
    AND relpersistence <> 't' AND has_schema_privilege(relnamespace, 'USAGE')
    """
  private static let hash: String =
    "hashtext(concat(oid, relnamespace, relname, relispartition, relhastriggers, relhasrules, relhassubclass))"
  /// Gives `stamp` for as long as the list is the same.
  static let stampRequest: Request = Request("SELECT sum(\(hash)) \(source)")

  init(on server: Server) throws {
    let sql = """
      SELECT oid, relnamespace::regnamespace, relname, relkind, pg_table_is_visible(oid),
        CASE WHEN relispartition THEN pg_partition_root(oid)::oid END,
        relhastriggers, relhasrules, relhassubclass, \(Self.hash),
        (SELECT true FROM pg_depend WHERE classid = 1259 AND objid = c.oid AND deptype = 'e' LIMIT 1) \(Self.source)
      """
    let kinds: [String: TableEntry.Kind] = ["v": .view, "m": .materializedView, "f": .foreignTable]
    let lines = try server.read(Request(sql)).lines
    // A schema of that name is an application's own unless it has a shared history's format.
    let hasHistory = lines.contains { $0[1] == "stet" && $0[2] == "history_format" }
    for line in lines {
      stamp += line.number(9)
      if hasHistory && line[1] == "stet" { continue }
      let root = line.texts[5].flatMap { Int($0) }
      let listed = Listed(
        id: line.number(0), schema: SQLTokens(line[1]).name(at: 0) ?? "", ownName: line[2],
        kind: kinds[line[3]] ?? (root == nil ? .table : .partition), isPartitioned: line[3] == "p",
        root: root,
        isVisible: line.isTrue(4), mayHaveTriggers: line.isTrue(6), mayHaveRules: line.isTrue(7),
        mayHaveInheritors: line.isTrue(8) && line[3] == "r", isOfExtension: line.isTrue(10))
      byID[listed.id] = all.count
      byOwnName[listed.ownName, default: []].append(all.count)
      for name in listed.isVisible ? [listed.ownName, listed.fullName] : [listed.fullName]
      where name == listed.fullName || byName[name] == nil {
        byName[name] = all.count
      }
      all.append(listed)
    }
  }

  var hasCitus: Bool { byName["pg_catalog.pg_dist_partition"] != nil }

  subscript(id id: Int) -> Listed? { byID[id].map { all[$0] } }

  /// As it is spelled, or else as SQL would fold it.
  subscript(name name: String) -> Listed? {
    (byName[name] ?? byName[name.lowercased()]).map { all[$0] }
  }

  subscript(mention: TableMention) -> Listed? { self[schema: mention.schema, name: mention.name] }

  /// With no schema, the one that the search path finds.
  subscript(schema schema: String?, name name: String) -> Listed? {
    byOwnName[name]?.map { all[$0] }.first { listed in
      schema.map { $0 == listed.schema } ?? listed.isVisible
    }
  }
}
