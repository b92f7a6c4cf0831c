/// The columns that the model calls for in one table.
struct ColumnNames {
  /// By the name that they share, before any number.
  private var claims: [String: [String]] = [
    "Z_PK": ["Z_PK"], "Z_ENT": ["Z_ENT"], "Z_OPT": ["Z_OPT"],
  ]

  /// `ZVALUE` the first time, then `ZVALUE1`, `ZVALUE2`.
  mutating func claim(_ name: String) -> String {
    let earlier = claims[name]?.count ?? 0
    let column = earlier == 0 ? name : "\(name)\(earlier)"
    claims[name, default: []].append(column)
    return column
  }

  /// The claims that cannot be trusted. One column too few or too many puts all the numbers of its
  /// name in doubt.
  func problems(among actual: [String], of table: String) -> [String: ModelProblem] {
    let uses = Dictionary(claims.values.joined().map { ($0, 1) }, uniquingKeysWith: +)
    let (present, unclaimed) = (Set(actual), actual.filter { uses[$0] == nil })
    var found: [String: ModelProblem] = [:]
    for (name, columns) in claims.sorted(by: { $0.key < $1.key }) {
      let problem: ModelProblem? =
        columns.first { !present.contains($0) }.map { .missingColumn(table: table, column: $0) }
        ?? columns.first { uses[$0] != 1 }.map { .ambiguousColumn(table: table, column: $0) }
        ?? unclaimed.first { $0.isNumbered(name) }.map {
          .unexplainedColumn(table: table, column: $0)
        }
      guard let problem else { continue }
      for column in columns { found[column] = problem }
    }
    return found
  }

  /// Whether the table has no column by that name, and none that could stand in its place.
  func isPlainlyAbsent(_ column: String, from actual: [String]) -> Bool {
    claims[column] == [column] && !actual.contains(column)
      && Set(actual).isSubset(of: claims.values.joined())
  }
}

extension String {
  /// Whether it is `name` and then one or more digits.
  func isNumbered(_ name: String) -> Bool {
    let rest = utf8.dropFirst(name.utf8.count)
    return utf8.starts(with: name.utf8) && !rest.isEmpty
      && rest.allSatisfy { (48...57).contains($0) }
  }
}
