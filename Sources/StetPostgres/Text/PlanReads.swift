import StetSQL

/// The tables that a plan scans, and the columns that it takes from each.
///
/// The server spells every column as `alias.column`, however many views lie in between, and a whole row
/// as `alias.*`. This is the plan of `SELECT max(rev) FROM recent`, where `recent` is a view of `a`:
///
///     Aggregate            Output: max(a.rev)
///       Seq Scan on a      Output: a.id, a.v, a.rev, a.at    Filter: (a.at > now())
///
/// It reads `rev` and `at`. The scan's outputs do not count here, because the server hands on whole rows
/// to an aggregate or a join, which then says what it uses.
struct PlanReads {
  struct Scan {
    let schema: String
    let table: String
    let alias: String
  }

  private(set) var scans: [Scan] = []
  /// Whether an extension or another server does some of the work, which the plan does not spell out.
  private(set) var hasOpaqueStep: Bool = false
  private var columnsByAlias: [String: Set<String>] = [:]

  /// A nested loop is not among these: it may pass values to its inner side without showing them.
  private static let stepsThatNameTheirInputs: Set<String> = [
    "Aggregate", "Group", "Hash Join", "Merge Join",
  ]

  init(of plan: PlanNode) {
    add(plan, isUseShownAbove: false)
  }

  /// `*` stands for all of them.
  func columns(of scan: Scan) -> Set<String> { columnsByAlias[scan.alias] ?? [] }

  private mutating func add(_ node: PlanNode, isUseShownAbove: Bool) {
    // Of `x NOT IN (SELECT …)` a plan may show only `NOT (SubPlan 1)`, and not the `x`.
    let mayHideColumns = node.children.contains { $0.role == "SubPlan" }
    if ["Custom Scan", "Foreign Scan"].contains(node.kind) { hasOpaqueStep = true }

    var outputs = node.outputs.map(SQLTokens.init)
    if let schema = node.schema, let table = node.table, let alias = node.alias {
      scans.append(Scan(schema: schema, table: table, alias: alias))
      if mayHideColumns { columnsByAlias[alias, default: []].insert("*") }
      if isUseShownAbove { outputs.removeAll(where: Self.isBareColumn) }
    }
    for expression in outputs + node.details.map(SQLTokens.init) { addColumns(in: expression) }

    let namesInputs = Self.stepsThatNameTheirInputs.contains(node.kind) && !mayHideColumns
    for child in node.children {
      add(child, isUseShownAbove: namesInputs && ["Outer", "Inner"].contains(child.role))
    }
  }

  private static func isBareColumn(_ tokens: SQLTokens) -> Bool {
    tokens.count == 3 && tokens.has(".", at: 1)
  }

  private mutating func addColumns(in tokens: SQLTokens) {
    for dot in tokens.indices where tokens.has(".", at: dot) {
      guard let alias = tokens.identifier(at: dot - 1),
        let column = tokens.has("*", at: dot + 1) ? "*" : tokens.identifier(at: dot + 1)
      else { continue }
      columnsByAlias[alias, default: []].insert(column)
    }
  }
}
