import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// Reads one table's definition from the catalog, in one round trip unless it has types, collations or
/// indexed expressions of the database's own.
struct RelationReader {
  let listed: Listed
  let listing: Listing
  let equalities: KeyEqualities
  let server: Server

  private static let pagesOfSmallTable: Int = 256

  private static let readsAsOwner: String = """
    relowner <> quote_ident(current_user)::regrole
    AND NOT coalesce(reloptions && '{security_invoker=true,security_invoker=on,security_invoker=1}', false)
    """

  /// SQL for the versions of a table's catalog rows. Any change to a row gives it another xmin, and a new
  /// foreign key adds triggers at both its ends.
  static func versions(of id: String, hasRules: Bool = true, hasTriggers: Bool = true) -> String {
    // Each catalog that is left out spares a new connection the work of opening it.
    let sources =
      ["pg_class WHERE oid", "pg_attribute WHERE attrelid", "pg_index WHERE indrelid"]
      + (hasRules ? ["pg_rewrite WHERE ev_class"] : [])
    let triggers =
      "ARRAY(SELECT (SELECT concat(t.xmin, xmin) FROM pg_proc WHERE oid = tgfoid) FROM pg_trigger t WHERE tgrelid = \(id))"
    let parts =
      sources.map { "ARRAY(SELECT xmin FROM \($0) = \(id))" } + (hasTriggers ? [triggers] : [])
    return "concat(\(parts.commaSeparated))"
  }

  /// What `versions` gave, such as `{731}{735,731}`, in an order that does not depend on the query's plan.
  static func stamp(of versions: String) -> [[UInt8]] {
    versions.utf8.split { "{,}".utf8.contains($0) }.map(Array.init)
      .sorted { $0.lexicographicallyPrecedes($1) }
  }

  func read(as id: TableID) throws -> Relation {
    let own = "\(listed.id)::oid"
    // Foreign keys and triggers may be declared on the partitions alone.
    let partitions = listed.isPartitioned ? listing.all.filter { $0.root == listed.id } : []
    let family = ([listed] + partitions).map { String($0.id) }.commaSeparated
    let general = """
      SELECT \(Self.versions(of: own, hasRules: listed.mayHaveRules, hasTriggers: listed.mayHaveTriggers)), has_any_column_privilege(\(own), 'UPDATE'), row_security_active(\(own)),
        \(listed.kind == .view ? "pg_get_viewdef(\(own))" : "NULL"),
        \(listed.mayHaveRules ? "ARRAY(SELECT DISTINCT ev_type FROM pg_rewrite WHERE ev_class = \(own))" : "NULL"),
        relrowsecurity, \(listed.kind == .view ? Self.readsAsOwner : "NULL"), relpages, reloptions
      FROM pg_class WHERE oid = \(own)
      """
    let distribution = """
      SELECT CASE WHEN partkey IS NOT NULL THEN column_to_column_name(logicalrelid, partkey) END
      FROM pg_dist_partition WHERE logicalrelid = \(own)
      """
    let inheritors = """
      WITH RECURSIVE heir(id) AS (SELECT \(own) UNION SELECT inhrelid FROM pg_inherits, heir WHERE inhparent = id)
      SELECT id FROM heir WHERE id <> \(own)
      """
    let mayHaveTriggers = ([listed] + partitions).contains(where: \.mayHaveTriggers)
    let parts: [String?] = [
      general, ColumnReader.sql(for: own, on: server), KeyReader.indexSQL(for: own),
      KeyReader.constraintSQL(for: family, on: server),
      mayHaveTriggers ? TriggerReader.sql(for: family) : nil,
      listed.mayHaveInheritors ? inheritors : nil, listing.hasCitus ? distribution : nil,
    ]
    let lines = try parts.answering { try server.read($0.map { Request($0) }).map(\.lines) }.map {
      $0 ?? []
    }

    let definition =
      ["\(listed.id)"] + lines[1].map { $0.texts[...6].compactMap(\.self).joined(separator: " ") }
      + lines[2].filter { $0.isTrue(1) }.map { $0[4] }
    let table = StoredTable(
      TableEntry(name: listed.name, kind: listed.kind, definition: definition.commaSeparated),
      id: id)
    (table.fullName, table.ownName, table.spelling) = (
      listed.fullName, listed.ownName, listed.readableSQL
    )
    let relation = Relation(table, listed: listed)
    relation.inheritors = lines[5].map { $0.number(0) }
    let collations = try CollationReader(
      of: lines[1].map(ColumnReader.collationID) + lines[2].flatMap(KeyReader.collationIDs),
      on: server)
    try ColumnReader(
      relation: relation, collations: collations, equalities: equalities, server: server
    ).read(lines[1])
    let keys = KeyReader(
      relation: relation, listing: listing, collations: collations, equalities: equalities,
      server: server)
    try keys.readIndexes(lines[2], attributeNumbers: lines[1].map { $0.number(0) })
    keys.readConstraints(lines[3])
    let triggers = TriggerReader(relation: relation, listing: listing)
    triggers.readTriggers(lines[4])
    for line in lines[0] {
      relation.stamp = Self.stamp(of: line[0])
      relation.mayLock = line.isTrue(1)
      relation.table.mayHideRows = line.isTrue(2)
      relation.viewDefinition = line.texts[3]
      triggers.readRules(for: line[4])
      relation.hasPolicies = line.isTrue(5)
      relation.readsAsOwner = line.isTrue(6)
      table.seemsSmall = line.number(7) < Self.pagesOfSmallTable && !listed.isPartitioned
      let hasOwnRules =
        line[8].holds("check_option") || table.hasTriggers
        || table.columns.contains { $0.defaultExpression != nil }
      table.plainViewQuery = hasOwnRules ? nil : relation.viewDefinition
    }
    table.sharesRowsWithOthers = !relation.inheritors.isEmpty || listed.root != nil
    relation.isDistributed = !lines[6].isEmpty
    relation.shardColumn = table.columns.firstIndex { $0.name == lines[6].first?.texts[0] }
    table.restriction =
      listed.kind == .foreignTable
      ? .foreignTable : !isTable ? .view : table.hasIdentity ? nil : .keyless
    return relation
  }

  private var isTable: Bool { listed.kind == .table || listed.kind == .partition }
}
