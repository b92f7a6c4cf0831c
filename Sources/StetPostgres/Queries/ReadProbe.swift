import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// Asks the server which tables and columns a query reads, in the round trip that runs the query.
///
/// It has the query explained as it would run on the saved tables. That takes no privilege beyond the
/// query's own, and sees through views, row security and functions that the planner inlines.
struct ReadProbe {
  /// The table whose rows the query chooses or changes. What it reads of each of those rows is no input
  /// from another row.
  struct Subject {
    let relation: Relation
    let alias: String
  }

  let requests: [Request]
  private let subject: Subject?
  private let schema: PostgresSchema
  /// The tables whose columns the SQL renames, as in `FROM a AS s(x, y)`. A plan has only the new names.
  private let renamedIDs: Set<Int>

  /// An index would hide the conditions that its own predicate implies, and a nested loop makes the plan
  /// tell of more columns than are used.
  private static let plannerSettings: [String] = [
    "enable_indexscan", "enable_bitmapscan", "enable_nestloop",
  ]

  init(of query: Request, from sql: UserSQL, about subject: Subject?, in schema: PostgresSchema) {
    self.subject = subject
    self.schema = schema
    let renamed = sql.mentions.filter(sql.tokens.renamesColumns)
    renamedIDs = Set(renamed.compactMap { schema.listing[$0]?.id })

    var explaining = query
    explaining.sql = "EXPLAIN (VERBOSE, COSTS OFF, FORMAT JSON) " + query.sql
    requests = [
      Self.columnsRequest(reachedFrom: sql.mentions.compactMap { schema.listing[$0]?.id }),
      Self.settingPlanner(to: "'off'"), explaining, Self.settingPlanner(to: "NULL"),
    ]
  }

  /// NULL puts a setting back.
  private static func settingPlanner(to value: String) -> Request {
    let calls = plannerSettings.map { name in "set_config('\(name)', \(value), true)" }
    return Request("SELECT " + calls.commaSeparated)
  }

  /// Lists the columns of some relations, and of all that the views among them depend on.
  private static func columnsRequest(reachedFrom ids: [Int]) -> Request {
    Request(
      """
      WITH RECURSIVE reached(id) AS (
        SELECT unnest('{\(ids.map(String.init).commaSeparated)}'::oid[])
        UNION SELECT unnest(ARRAY(
          SELECT refobjid FROM pg_rewrite r JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid
          WHERE ev_class = id AND ev_type = '1' AND refclassid = 'pg_class'::regclass)) FROM reached)
      SELECT id, unnest(ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = id AND attnum > 0)) FROM reached
      """)
  }

  /// From the replies to `requests`, the tables as `Inputs` has them.
  func tables(from replies: [Reply]) throws -> [String: Set<String>] {
    var knownColumns: [Int: Set<String>] = [:]
    for line in replies[0].lines {
      knownColumns[familyID(of: line.number(0)), default: []].insert(line[1])
    }
    var tables: [String: Set<String>] = [:]
    func add(_ columns: Set<String>, of listed: Listed) throws {
      for name in try names(of: listed) { tables[name, default: []].formUnion(columns) }
    }

    let plan = replies[2].lines.first.flatMap { PlanNode(explaining: Array($0[0].utf8)) }
    let reads = plan.map(PlanReads.init)
    if reads?.hasOpaqueStep != false {
      for case let listed? in knownColumns.keys.map({ schema.listing[id: $0] })
      where listed.kind != .view {
        try add(["*"], of: listed)
      }
    }
    guard let reads else { return tables }
    for scan in reads.scans {
      guard let listed = schema.listing[schema: scan.schema, name: scan.table] else {
        tables["\(scan.schema).\(scan.table)"] = ["*"]
        continue
      }
      let known = knownColumns[familyID(of: listed.id)]
      if isOfSubject(scan, of: listed, isNamedElsewhere: known != nil) { continue }
      // A name that the table does not have may stand for any of its columns.
      let columns = reads.columns(of: scan)
      let areSure = columns.isSubset(of: known ?? []) && !isRenamed(listed)
      try add(areSure ? columns : ["*"], of: listed)
    }
    return tables.mapValues { columns in columns.contains("*") ? ["*"] : columns }
  }

  /// The scans of partitions have aliases of their own, so they are the subject's only if nothing else in
  /// the SQL leads to that table.
  private func isOfSubject(_ scan: PlanReads.Scan, of listed: Listed, isNamedElsewhere: Bool)
    -> Bool
  {
    guard let subject else { return false }
    guard subject.relation.listed.isPartitioned else {
      return listed.id == subject.relation.listed.id && scan.alias == subject.alias
    }
    return listed.root == subject.relation.listed.id && !isNamedElsewhere
  }

  private func isRenamed(_ listed: Listed) -> Bool {
    renamedIDs.contains { familyID(of: $0) == familyID(of: listed.id) }
  }

  /// A partition has the columns of its root.
  private func familyID(of id: Int) -> Int { schema.listing[id: id]?.root ?? id }

  /// A partition's rows are changed under the name of its root, or under its own if that has no key.
  private func names(of listed: Listed) throws -> [String] {
    guard let root = listed.root.flatMap({ schema.listing[id: $0] }) else { return [listed.name] }
    return try schema.keyedRoot(of: listed) == nil ? [root.name, listed.name] : [root.name]
  }
}
