import StetDrafts
import StetEngine

/// The rows of one table that drafts hold, for an overlay's look-ups.
final class HeldRows {
  private let table: Table
  private unowned let view: StackView
  private let standIns: StandIns
  private var patterns: [[OverlayPlan.Constraint]: KeyPattern] = [:]
  private var cached: (version: Int, rows: [Row]) = (-1, [])
  private var stored: StoredTable { table.stored }

  init(of table: Table, in view: StackView, on connection: Connection) {
    (self.table, self.view, standIns) = (table, view, connection.standIns)
  }

  /// In rowid order.
  var all: [Row] {
    if cached.version != view.version {
      let rows = view.stack.heldRows.compactMap { change in
        change.address.table == table.id ? change.current.map { Row(change.address.id, $0) } : nil
      }
      cached = (view.version, members(rows))
    }
    return cached.rows
  }

  /// The rows that may meet a plan, in its order. A narrow filter does not cost the drafts' size.
  func candidates(for plan: OverlayPlan, _ values: [Value]) throws -> [Row] {
    let rows = try candidates(meeting: Array(zip(plan.constraints, values)))
    guard let order = plan.order, order.isDescending || order.column != stored.rowidColumn else {
      return rows
    }
    return rows.map { (value: sortValue(of: $0, by: order), row: $0) }
      .sorted { precedes($0.value, $1.value, by: order) }.map(\.row)
  }

  private func candidates(meeting constraints: [(OverlayPlan.Constraint, Value)]) throws -> [Row] {
    let equalities = constraints.filter { $0.0.comparison.isEquality && !$0.1.isNull }
    if let onRowid = equalities.first(where: { $0.0.column == stored.rowidColumn }) {
      return try rows(equalTo: [onRowid])
    }
    guard equalities.isEmpty else { return try rows(equalTo: equalities) }
    let bounds = constraints.filter { $0.0.column == stored.rowidColumn }
    guard let (constraint, lower) = bounds.first(where: \.0.comparison.isLowerBound),
      let low = lower.integer,
      let high = bounds.first(where: { !$0.0.comparison.isLowerBound })?.1.integer,
      low <= high, Double(high) - Double(low) < Double(view.stack.changeCount / 8),
      high < 1 << 52, low > -(1 << 52)
    else { return all }
    return try (low...high).flatMap { try rows(equalTo: [(constraint, .integer($0))]) }
  }

  /// Both sides are read as numbers where they can be, which finds the rows for any affinity.
  private func rows(equalTo equalities: [(OverlayPlan.Constraint, Value)]) throws -> [Row] {
    let name = equalities.map {
      OverlayPlan.Constraint(
        column: $0.0.column, comparison: .equal, collation: $0.0.collation, isConstant: false)
    }
    let pattern =
      patterns[name]
      ?? KeyPattern(
        terms: name.map {
          .init(column: $0.column, collation: $0.collation, affinity: .numeric)
        },
        in: stored.id)
    patterns[name] = pattern
    let probe = equalities.map { $0.1.withCell { Value(standIns.key(or: $0)) } }
    guard let key = try view.key(from: probe, in: pattern) else { return [] }
    return members(try view.heldRows(withKey: key, in: pattern).reversed())
  }

  private func members(_ rows: [Row]) -> [Row] {
    rows.filter { table.contains($0.record) }.map { (position: position(of: $0), row: $0) }
      .sorted { $0.position < $1.position }.map(\.row)
  }

  /// Rows that have no rowid yet come last, by their numbers.
  func position(of row: Row) -> (Int, Int64) {
    let rowid = stored.rowidColumn.map { row.record[$0] }
    if let rowid = rowid?.integer { return (0, rowid) }
    return (rowid?.unsavedNumber ?? row.id.packed.unsavedNumber).map { (1, Int64($0)) } ?? (2, 0)
  }

  func sortValue(of row: Row, by order: OverlayPlan.Order) -> Value {
    standIns.shown(
      row.record[order.column], as: stored.columns[order.column].affinity)
  }

  func precedes(_ left: Value, _ right: Value, by order: OverlayPlan.Order) -> Bool {
    let collation = stored.columns[order.column].collation
    return order.isDescending ? collation.precedes(right, left) : collation.precedes(left, right)
  }
}
