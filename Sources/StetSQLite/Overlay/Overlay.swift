import CStetSQLite
import StetDrafts
import StetEngine
import StetValues

/// A table as the sandbox sees it, for SQL: the saved rows that no draft holds, and the drafts'.
final class Overlay: VirtualTable {
  /// What one kind of look-up has cost during the present statement, in SQLite's steps.
  private struct Effort {
    var steps: Int = 0
    var nextReview: Int = 100_000
    var copy: OverlayCopy?
  }

  let table: Table
  let virtualColumns: VirtualColumns
  /// Receives the rows of a staged statement: the row that changes, if any, and its new values.
  var onWrite: ((Row?, Arguments) throws -> Void)?
  private(set) var plans: [OverlayPlan] = []
  unowned let owner: Overlays
  unowned let view: StackView
  private(set) lazy var held: HeldRows = HeldRows(of: table, in: view, on: connection)
  private(set) lazy var halfPairs: HalfPairs = HalfPairs(in: view, on: connection)
  /// Statements that no cursor is using. A self-join needs two of the same.
  private var idleStatements: [OverlayPlan: [Statement]] = [:]
  private var efforts: [OverlayPlan: Effort] = [:]
  /// The rows of a wide table that SQL has asked a handle for.
  private var tickets: (rows: [Row], numbers: [RowID: Int]) = ([], [:])

  private static let stepsToCopyRow: Int = 50

  init(_ table: Table, of owner: Overlays) {
    (self.table, self.owner, view) = (table, owner, owner.view)
    virtualColumns = VirtualColumns(table, on: owner.connection)
    super.init(
      name: .randomName(prefix: "stet_rows"), declaration: virtualColumns.declaration,
      on: owner.connection)
  }

  override func plan(_ query: UnsafeMutablePointer<sqlite3_index_info>) {
    var plan = OverlayPlan(
      query, virtualColumns: virtualColumns, trustsLists: !owner.runsSQLWithCollate,
      isUTF16: connection.isUTF16)
    if let order = plan.order, oneToOne(in: order.column) != nil {
      (plan.order, query.pointee.orderByConsumed) = (nil, 0)
    }
    if !plans.contains(plan) { plans.append(plan) }
    query.pointee.idxNum = Int32(plans.firstIndex(of: plan) ?? 0)
  }

  override func makeCursor() -> VirtualCursor { OverlayCursor(self) }

  override func write(_ arguments: Arguments) throws {
    guard sqlite3_vtab_on_conflict(connection.handle) == SQLITE_ABORT else {
      throw Refusal(.conflictClause)
    }
    try onWrite?(row(from: Cell(arguments[0])), Arguments(rebasing: arguments.dropFirst(2)))
  }

  /// Forgets what holds only while the file and the drafts stand still.
  func endStatement() {
    (efforts, tickets) = ([:], ([], [:]))
    if !table.oneToOnes.isEmpty { halfPairs = HalfPairs(in: view, on: connection) }
  }

  func oneToOne(in column: Int) -> ForeignKey? {
    table.oneToOnes.first { $0.childColumns[0] == column }
  }

  // MARK: Look-ups

  func takeStatement(for plan: OverlayPlan) throws -> Statement {
    if let statement = idleStatements[plan]?.popLast() { return statement }
    let stored = table.stored
    let name = { (column: Int) in stored.columns[column].name.asName }
    let membership = table.membership.map {
      "+\(name($0.column)) IN (\($0.values.map(String.init).commaSeparated))"
    }
    let clauses = plan.clauses(also: [membership].compactMap(\.self), name: name)
    return try Statement(
      "SELECT \(stored.selectList) FROM \(stored.qualifiedName)\(clauses)", on: connection)
  }

  func putBack(_ statement: Statement, for plan: OverlayPlan, otherSteps: Int) {
    idleStatements[plan, default: []].append(statement)
    efforts[plan, default: Effort()].steps += statement.takeStepCount() + otherSteps
  }

  /// A copy is made once the look-ups have cost as much as it will, so it never doubles the time.
  func copy(for plan: OverlayPlan) throws -> OverlayCopy? {
    guard !plan.constraints.isEmpty, let effort = efforts[plan] else { return nil }
    guard effort.copy == nil, effort.steps >= effort.nextReview else { return effort.copy }
    efforts[plan]?.nextReview = effort.steps * 2
    let affordable = effort.steps / Self.stepsToCopyRow
    guard held.all.count <= affordable,
      try !owner.tables[table.stored].reader.hasMoreRows(than: affordable)
    else {
      return nil
    }
    let copy = try OverlayCopy(of: self, for: plan)
    efforts[plan]?.copy = copy
    return copy
  }

  // MARK: Handles

  func ticket(for row: Row) -> Int64 {
    if tickets.numbers[row.id] == nil {
      tickets.numbers[row.id] = tickets.rows.count
      tickets.rows.append(row)
    }
    return Int64(tickets.numbers[row.id] ?? 0)
  }

  func row(from handle: Cell) -> Row? {
    guard case .integer(let ticket) = handle else { return Row(packed: handle) }
    return tickets.rows.indices.contains(Int(ticket)) ? tickets.rows[Int(ticket)] : nil
  }
}

extension Row {
  /// A whole row in one blob, so that it survives sorting.
  var packed: Record { Record([id.packed, .blob(record.bytes)]) }

  init?(packed handle: Cell) {
    guard case .blob(let packed) = handle, let pair = Record(packed: Array(packed)),
      let id = RowID(packed: pair[0]), case .blob(let bytes) = pair[1],
      let record = Record(packed: bytes)
    else { return nil }
    self.init(id, record)
  }
}
