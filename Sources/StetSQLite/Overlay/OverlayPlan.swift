import CStetSQLite
import StetDrafts
import StetEngine
import StetValues

/// The comparisons and the order that an overlay looks after itself.
///
/// SQLite checks each comparison again, so a look-up may find too many rows but never too few. That
/// matters, because SQLite does not tell the affinity of the other side: the number 2 equals the
/// text '02' if it comes from an INTEGER column, and otherwise does not.
struct OverlayPlan: Hashable {
  enum Comparison: String {
    case equal = "="
    case same = "IS"
    case above = ">"
    case atLeast = ">="
    case below = "<"
    case atMost = "<="

    var isEquality: Bool { self == .equal || self == .same }
    var isLowerBound: Bool { self == .above || self == .atLeast }
  }

  struct Constraint: Hashable {
    let column: Int
    let comparison: Comparison
    let collation: Collation
    let isConstant: Bool
    /// Whether the column's text may be read as a number for this comparison.
    var isLoose: Bool = false
  }

  struct Order: Hashable {
    let column: Int
    let isDescending: Bool
  }

  var constraints: [Constraint] = []
  /// The constraint that is an IN, whose values come all at once.
  var list: Int?
  var order: Order?

  private static let comparisons: [Int32: Comparison] = [
    SQLITE_INDEX_CONSTRAINT_EQ: .equal, SQLITE_INDEX_CONSTRAINT_IS: .same,
    SQLITE_INDEX_CONSTRAINT_GT: .above, SQLITE_INDEX_CONSTRAINT_GE: .atLeast,
    SQLITE_INDEX_CONSTRAINT_LT: .below, SQLITE_INDEX_CONSTRAINT_LE: .atMost,
  ]

  init() {}

  /// Answers SQLite's `xBestIndex`. `trustsLists` is false for SQL that has a COLLATE, which SQLite
  /// forgets when it turns an OR into an IN.
  init(
    _ query: UnsafeMutablePointer<sqlite3_index_info>, virtualColumns: VirtualColumns,
    trustsLists: Bool, isUTF16: Bool
  ) {
    let stored = virtualColumns.stored
    func column(inSlot slot: Int32) -> Int? {
      virtualColumns.slots.indices.contains(Int(slot))
        ? virtualColumns.slots[Int(slot)].column : nil
    }
    var rows = 1e6
    for index in 0..<query.pointee.nConstraint {
      let offered = query.pointee.aConstraint[Int(index)]
      let collation = Collation(sqlite3_vtab_collation(query, index).map { String(cString: $0) })
      guard offered.usable != 0, let comparison = Self.comparisons[Int32(offered.op)],
        let column = column(inSlot: offered.iColumn), collation.isBuiltIn,
        stored.columns[column].collation.isBuiltIn
      else { continue }
      let isIndexed = stored.isIndexed(column, by: collation)
      if sqlite3_vtab_in(query, index, -1) != 0 {
        // Value by value, SQLite would check an IN again as `=`, with another affinity.
        guard list == nil, isIndexed, trustsLists || column == stored.rowidColumn else { continue }
        sqlite3_vtab_in(query, index, 1)
        list = constraints.count
      }
      var value: OpaquePointer?
      let isConstant = sqlite3_vtab_rhs_value(query, index, &value) == SQLITE_OK
      constraints.append(
        Constraint(
          column: column, comparison: comparison, collation: collation, isConstant: isConstant))
      query.pointee.aConstraintUsage[Int(index)].argvIndex = Int32(constraints.count)
      let isUnique = stored.uniqueKeys.contains { $0.columns == [column] }
      rows =
        !comparison.isEquality ? rows / 2 : isUnique ? 1 : isIndexed ? min(rows, 10) : rows * 0.9
    }
    query.pointee.estimatedCost = rows
    query.pointee.estimatedRows = Int64(rows) + 1
    guard list == nil, query.pointee.nOrderBy == 1,
      let column = column(inSlot: query.pointee.aOrderBy[0].iColumn)
    else { return }
    let wanted = Order(column: column, isDescending: query.pointee.aOrderBy[0].desc != 0)
    // A subquery that runs for each row must be able to stop at its first, as with an index.
    let repeats = constraints.contains { !$0.isConstant }
    let collation = stored.columns[column].collation
    guard
      column == stored.rowidColumn
        || (repeats && !isUTF16 && collation.isBuiltIn
          && stored.isIndexed(column, by: collation))
    else { return }
    order = wanted
    query.pointee.orderByConsumed = 1
  }

  /// The plan for one set of values, without the comparisons that no look-up could serve.
  func fitted(
    to values: [Value], in table: StoredTable, omitting isOmitted: (_ column: Int) throws -> Bool
  ) throws -> (
    plan: OverlayPlan, values: [Value]
  ) {
    var (plan, kept): (OverlayPlan, [Value]) = (self, [])
    (plan.constraints, plan.list) = ([], nil)
    for (var constraint, value) in zip(constraints, values) where try !isOmitted(constraint.column)
    {
      let affinity = table.columns[constraint.column].affinity
      switch value {
      case _ where affinity.isNumeric: break
      case .integer, .real:
        constraint.isLoose = true
        guard affinity == .text else { break }
        // A real can lose digits as text, and all other text lies above every number.
        let isExact =
          try value.integer != nil
          || Affinity.real.applied(to: affinity.applied(to: value)) == value
        if constraint.comparison.isLowerBound || !isExact { continue }
      case .text:
        constraint.isLoose =
          !constraint.isConstant && [.below, .atMost].contains(constraint.comparison)
      case .null, .blob: break
      }
      plan.constraints.append(constraint)
      kept.append(value)
    }
    return (plan, kept)
  }

  /// WHERE and ORDER BY, with a parameter for each constraint. `numberedName` gives a column that has
  /// the same values with numeric affinity, if there is one.
  func clauses(
    also extra: [String] = [], name: (Int) -> String,
    numberedName: (Int) -> String? = { _ in nil }
  ) -> String {
    var conditions = extra
    for column in Set(constraints.map(\.column)).sorted() {
      var (terms, isLoose): ([String], Bool) = ([], false)
      for (index, constraint) in constraints.enumerated() where constraint.column == column {
        let rest = "\(constraint.comparison.rawValue) ?\(index + 1) \(constraint.collation.sql)"
        if constraint.comparison.isEquality, let twin = numberedName(column) {
          conditions.append("\(twin) \(rest)")
        } else {
          terms.append("\(name(column)) \(rest)")
          isLoose = isLoose || constraint.isLoose
        }
      }
      guard !terms.isEmpty else { continue }
      // All text that reads as a number starts with a character below the colon.
      let numerals = isLoose ? " OR (\(name(column)) >= '' AND \(name(column)) < ':')" : ""
      conditions.append("((\(terms.joined(separator: " AND ")))\(numerals))")
    }
    let filter = conditions.isEmpty ? "" : " WHERE " + conditions.joined(separator: " AND ")
    return filter
      + (order.map { " ORDER BY \(name($0.column))\($0.isDescending ? " DESC" : "")" } ?? "")
  }
}
