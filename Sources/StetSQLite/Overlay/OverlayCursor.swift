import CStetSQLite
import StetDrafts
import StetEngine

/// Merges a query of the file with the rows that drafts hold, or reads a copy that has both.
final class OverlayCursor: VirtualCursor {
  private struct Query {
    let plan: OverlayPlan
    let statement: Statement
    let copy: OverlayCopy?
  }

  /// The look-ups that are left of an IN, and the rows that earlier ones gave.
  private struct List {
    let plan: OverlayPlan
    var values: [Value]
    var rest: ArraySlice<Value>
    var seen: Set<RowID> = []
  }

  private let overlay: Overlay
  private let stored: StoredTable
  private var query: Query?
  private var list: List?
  private var hasSavedRow: Bool = false
  private var isHeld: Bool = false
  private var heldRows: ArraySlice<Row> = []
  private var heldSteps: Int = 0
  /// The row that the cursor is on, unless that is the file's.
  private var heldRow: Row?

  /// What handling a row in Swift costs, in SQLite's steps.
  private static let stepsForRow: Int = 20

  init(_ overlay: Overlay) {
    self.overlay = overlay
    stored = overlay.table.stored
  }

  deinit { releaseQuery() }

  var row: Row? {
    guard !isAtEnd, heldRow == nil, let record = query?.statement.record else { return heldRow }
    return Row(stored.id(of: record), record)
  }

  private func releaseQuery() {
    guard let query else { return }
    query.statement.reset()
    if let copy = query.copy {
      copy.putBack(query.statement)
    } else {
      overlay.putBack(query.statement, for: query.plan, otherSteps: heldSteps)
    }
    (self.query, heldSteps) = (nil, 0)
  }

  override func start(plan number: Int, arguments: VirtualTable.Arguments) throws {
    let plan = overlay.plans[number]
    let values = arguments.map { Value(Cell($0)) }
    guard let position = plan.list else {
      list = nil
      return try look(plan, for: values)
    }
    list = List(plan: plan, values: values, rest: try members(of: arguments[position])[...])
    isAtEnd = true
    try continueList()
  }

  private func members(of list: OpaquePointer?) throws -> [Value] {
    var (values, value): ([Value], OpaquePointer?) = ([], nil)
    var code = sqlite3_vtab_in_first(list, &value)
    while code == SQLITE_OK {
      values.append(Value(Cell(value)))
      code = sqlite3_vtab_in_next(list, &value)
    }
    guard code == SQLITE_DONE else {
      throw DatabaseError(code: code)
    }
    return values
  }

  /// Moves on to a row that no earlier value of the list has given.
  private func continueList() throws {
    while let plan = list?.plan, let position = plan.list {
      if let id = row?.id {
        guard list?.seen.insert(id).inserted == false else { return }
        try step()
      } else {
        guard let value = list?.rest.popFirst() else { return }
        list?.values[position] = value
        try look(plan, for: list?.values ?? [])
      }
    }
  }

  func look(_ wanted: OverlayPlan, for arguments: [Value]) throws {
    releaseQuery()
    let (plan, values) = try wanted.fitted(to: arguments, in: stored) {
      try overlay.oneToOne(in: $0).map(overlay.halfPairs.exist) ?? false
    }
    let copy = try overlay.copy(for: plan)
    let statement = try copy?.takeStatement() ?? overlay.takeStatement(for: plan)
    query = Query(plan: plan, statement: statement, copy: copy)
    try statement.bind(values)
    isHeld = copy == nil && overlay.view.stack.holdsRows(of: stored.id)
    heldRows = isHeld ? try overlay.held.candidates(for: plan, values)[...] : []
    heldSteps = heldRows.count * Self.stepsForRow
    heldRow = nil
    try step()
  }

  override func advance() throws {
    try step()
    try continueList()
  }

  private func step() throws {
    guard let query else { return }
    guard query.copy == nil else {
      heldRow = try query.statement.step() ? Row(packed: query.statement.cell(0)) : nil
      isAtEnd = heldRow == nil
      return
    }
    if heldRow == nil { try stepToSavedRow(query.statement) }
    heldRow =
      heldRows.first.map { !hasSavedRow || precedesSavedRow($0, query) } == true
      ? heldRows.popFirst() : nil
    isAtEnd = heldRow == nil && !hasSavedRow
  }

  private func stepToSavedRow(_ statement: Statement) throws {
    hasSavedRow = try statement.step()
    while hasSavedRow && isHeld && overlay.view.stack.netChange(at: address(in: statement)) != nil {
      heldSteps += Self.stepsForRow
      hasSavedRow = try statement.step()
    }
  }

  private func address(in statement: Statement) -> RowAddress {
    guard stored.isKeyedByRowid, let column = stored.rowidColumn else {
      return stored.address(of: statement.record)
    }
    return RowAddress(stored.id, .rowid(statement.integer(column)))
  }

  private func precedesSavedRow(_ row: Row, _ query: Query) -> Bool {
    let held = overlay.held
    if let order = query.plan.order {
      let saved = Value(query.statement.cell(order.column))
      return held.precedes(held.sortValue(of: row, by: order), saved, by: order)
    }
    return stored.rowidColumn.map { held.position(of: row) < (0, query.statement.integer($0)) }
      ?? false
  }

  private func value(in column: Int) -> Value {
    heldRow?.record[column] ?? query.map { Value($0.statement.cell(column)) } ?? .null
  }

  override func rowid() -> Int64 { row.map(overlay.ticket) ?? 0 }

  override func give(column slot: Int, to context: OpaquePointer?) {
    guard slot < overlay.virtualColumns.slots.count else {
      return (row?.packed.bytes ?? []).withUnsafeBufferPointer { Cell.blob($0).give(to: context) }
    }
    let column = overlay.virtualColumns.slots[slot].column
    if let key = overlay.oneToOne(in: column), value(in: column).isNull,
      let rowid = stored.rowidColumn
    {
      do {
        let partner = try overlay.halfPairs.partner(ofRow: value(in: rowid), by: key) {
          row?.record
        }
        overlay.connection.standIns.shown(partner ?? .null).withCell { $0.give(to: context) }
      } catch {
        sqlite3_result_error(context, "\(error)", -1)
      }
    } else if let heldRow {
      overlay.connection.standIns.give(column, of: heldRow.record, in: stored, to: context)
    } else {
      query?.statement.cell(column).give(to: context)
    }
  }
}
