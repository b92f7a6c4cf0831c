import StetDrafts

/// Merges a query of the file with the rows that drafts hold.
final class OverlayCursor: VirtualCursor {
  private let overlay: Overlay
  private let stored: StoredTable
  private var query: (plan: Overlay.Plan, statement: Statement)?
  private var hasSavedRow: Bool = false
  private var isHeld: Bool = false
  private var heldRows: ArraySlice<Row> = []
  /// The row that the cursor is on, unless that is the query's.
  private var heldRow: Row?

  init(_ overlay: Overlay) {
    self.overlay = overlay
    stored = overlay.table.stored
  }

  deinit { releaseQuery() }

  private func releaseQuery() {
    guard let (plan, statement) = query else { return }
    statement.reset()
    overlay.idleStatements[plan, default: []].append(statement)
    query = nil
  }

  override func start(plan number: Int, arguments: [Value]) throws {
    releaseQuery()
    var plan = overlay.plans[number]
    // Beside a numeric column, SQLite converts text to a number; a bound number would not.
    let usable = zip(plan.constraints, arguments).filter { constraint, value in
      switch value {
      case .integer, .real: stored.columns[constraint.column].affinity.isNumeric
      default: true
      }
    }
    plan.constraints = usable.map(\.0)
    let statement = try overlay.idleStatements[plan]?.popLast() ?? prepare(plan)
    query = (plan, statement)
    try statement.bind(usable.map(\.1))
    isHeld = overlay.view.stack.holdsRows(of: stored.id)
    heldRows = isHeld ? try candidates(meeting: usable)[...] : []
    try stepQuery()
    chooseRow()
  }

  /// Looks held rows up where it can, so that a narrow filter does not cost the drafts' size.
  private func candidates(meeting constraints: [(Overlay.Plan.Constraint, Value)]) throws -> [Row] {
    let onRowid = constraints.filter { $0.0.column == stored.rowidColumn }
    if let equality = (onRowid + constraints).first(where: { $0.0.comparison == "=" }) {
      return try overlay.heldRows(meeting: equality)
    }
    guard let (constraint, lower) = onRowid.first(where: { $0.0.comparison.hasPrefix(">") }),
      let low = lower.integer,
      let high = onRowid.first(where: { $0.0.comparison.hasPrefix("<") })?.1.integer,
      low <= high, Double(high) - Double(low) < Double(overlay.view.stack.changeCount / 8)
    else { return try overlay.heldRows(meeting: nil) }
    return try (low...high).flatMap { try overlay.heldRows(meeting: (constraint, .integer($0))) }
  }

  private func prepare(_ plan: Overlay.Plan) throws -> Statement {
    let name = { (column: Int) in self.stored.columns[column].name.asName }
    var conditions = plan.constraints.map {
      "\(name($0.column)) \($0.comparison) ? \($0.collation.sql)"
    }
    if let membership = overlay.table.membership {
      let values = membership.values.map(String.init).commaSeparated
      conditions.append("+\(name(membership.column)) IN (\(values))")
    }
    var sql = "SELECT \(stored.selectList) FROM \(stored.qualifiedName)"
    if !conditions.isEmpty { sql += " WHERE " + conditions.joined(separator: " AND ") }
    if plan.isInRowidOrder, let rowid = stored.rowidColumn { sql += " ORDER BY " + name(rowid) }
    return try Statement(sql, on: stored.connection)
  }

  /// Moves the query on to the next row that no draft holds.
  private func stepQuery() throws {
    guard let statement = query?.statement else { return }
    repeat {
      hasSavedRow = try statement.step()
    } while hasSavedRow && isHeld && overlay.view.stack.netChange(at: address(in: statement)) != nil
  }

  private func address(in statement: Statement) -> RowAddress {
    guard stored.isKeyedByRowid, let column = stored.rowidColumn else {
      return stored.address(of: statement.record)
    }
    return RowAddress(stored.id, .rowid(statement.integer(column)))
  }

  private func chooseRow() {
    var takesHeldRow = !hasSavedRow
    if hasSavedRow, let next = heldRows.first, let column = stored.rowidColumn, let query {
      takesHeldRow = overlay.position(of: next) < (0, query.statement.integer(column))
    }
    heldRow = takesHeldRow ? heldRows.popFirst() : nil
    isAtEnd = heldRow == nil && !hasSavedRow
  }

  override func advance() throws {
    if heldRow == nil { try stepQuery() }
    chooseRow()
  }

  override func give(column slot: Int, to context: OpaquePointer?) {
    guard let statement = query?.statement else { return }
    guard slot <= overlay.shape.slots.count else {
      return (heldRow?.id.packed ?? .null).withCell { $0.give(to: context) }
    }
    guard slot < overlay.shape.slots.count else {
      let handle = overlay.handle(id: heldRow?.id, record: heldRow?.record ?? statement.record)
      return handle.bytes.withUnsafeBufferPointer { Cell.blob($0).give(to: context) }
    }
    let column = overlay.shape.slots[slot].column
    guard let heldRow else { return statement.cell(column).give(to: context) }
    heldRow.record.withCell(at: column) { $0.give(to: context) }
  }
}
