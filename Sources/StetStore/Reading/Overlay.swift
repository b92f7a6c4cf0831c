import CSQLite
import StetDrafts

/// A table as the sandbox sees it, for SQL: the saved rows that no draft holds, and the drafts'.
///
/// Comparisons on its columns are passed on to the file's indexes. SQLite checks each again, so
/// a cursor may return too many rows but never too few.
final class Overlay: VirtualTable {
  struct Plan: Hashable {
    struct Constraint: Hashable {
      let column: Int
      let comparison: String
      let collation: Collation
    }

    var constraints: [Constraint] = []
    var isInRowidOrder: Bool = false
  }

  let table: Table
  let shape: RowShape
  /// Receives the rows of a staged statement: the row that changes, if any, and its new values.
  var onWrite: ((Row?, ArraySlice<Value>) throws -> Void)?
  private(set) var plans: [Plan] = []
  unowned let view: StackView
  /// Statements that no cursor is using. A self-join needs two of the same.
  var idleStatements: [Plan: [Statement]] = [:]
  private var patterns: [Plan.Constraint: KeyPattern] = [:]
  private var heldRows: (version: Int, rows: [Row]) = (-1, [])

  private static let comparisons: [Int32: String] = [
    SQLITE_INDEX_CONSTRAINT_EQ: "=", SQLITE_INDEX_CONSTRAINT_GT: ">",
    SQLITE_INDEX_CONSTRAINT_GE: ">=", SQLITE_INDEX_CONSTRAINT_LT: "<",
    SQLITE_INDEX_CONSTRAINT_LE: "<=",
  ]

  init(_ table: Table, in view: StackView) {
    self.table = table
    self.view = view
    shape = RowShape(table)
    super.init(
      name: shape.uniqueName(), declaration: shape.declaration, on: table.stored.connection)
  }

  override func plan(_ query: UnsafeMutablePointer<sqlite3_index_info>) {
    var plan = Plan()
    var rows = 1e6
    for index in 0..<Int(query.pointee.nConstraint) {
      let offered = query.pointee.aConstraint[index]
      guard offered.usable != 0, let comparison = Self.comparisons[Int32(offered.op)],
        let column = column(inSlot: offered.iColumn)
      else { continue }
      let name = sqlite3_vtab_collation(query, Int32(index)).map { String(cString: $0) }
      let collation = Collation(name)
      guard collation.missingName == nil, table.stored.columns[column].collation.missingName == nil
      else { continue }
      plan.constraints.append(.init(column: column, comparison: comparison, collation: collation))
      query.pointee.aConstraintUsage[index].argvIndex = Int32(plan.constraints.count)
      let isUnique = table.stored.uniqueKeys.contains { $0.columns == [column] }
      let isIndexed = table.stored.indexedColumns.contains(column)
      rows = comparison != "=" ? rows / 2 : isUnique ? 1 : isIndexed ? min(rows, 10) : rows * 0.9
    }
    if query.pointee.nOrderBy == 1, query.pointee.aOrderBy[0].desc == 0,
      let rowid = table.stored.rowidColumn,
      column(inSlot: query.pointee.aOrderBy[0].iColumn) == rowid
    {
      plan.isInRowidOrder = true
      query.pointee.orderByConsumed = 1
    }
    if !plans.contains(plan) { plans.append(plan) }
    query.pointee.idxNum = Int32(plans.firstIndex(of: plan) ?? 0)
    query.pointee.estimatedCost = rows
    query.pointee.estimatedRows = Int64(rows) + 1
  }

  private func column(inSlot slot: Int32) -> Int? {
    shape.slots.indices.contains(Int(slot)) ? shape.slots[Int(slot)].column : nil
  }

  override func makeCursor() -> VirtualCursor { OverlayCursor(self) }

  override func write(_ arguments: [Value]) throws {
    guard sqlite3_vtab_on_conflict(connection.handle) == SQLITE_ABORT else {
      throw Refusal(
        "OR REPLACE, OR IGNORE and their like cannot be staged; use UPDATE, or INSERT … WHERE NOT EXISTS"
      )
    }
    try onWrite?(arguments[0].withCell(row), arguments.dropFirst(2))
  }

  /// The rows that drafts hold and that may meet `equality`, in rowid order.
  func heldRows(meeting equality: (Plan.Constraint, Value)?) throws -> [Row] {
    guard let (constraint, value) = equality else {
      if heldRows.version != view.version {
        let rows = view.stack.heldRows.compactMap { change in
          change.address.table == table.id ? change.current.map { Row(change.address.id, $0) } : nil
        }
        heldRows = (view.version, members(rows))
      }
      return heldRows.rows
    }
    let stored = table.stored
    let pattern =
      patterns[constraint]
      ?? KeyPattern(columns: [constraint.column], collations: [constraint.collation], in: stored)
    patterns[constraint] = pattern
    let probe = try stored.columns[constraint.column].affinity.applied(to: value)
    guard let key = try stored.file.key(from: [probe], in: pattern) else { return [] }
    var rows: [Row] = []
    try view.forEachHeldRow(withKey: key, in: pattern, of: stored) {
      rows.append($0)
      return true
    }
    return members(rows.reversed())
  }

  private func members(_ rows: [Row]) -> [Row] {
    rows.filter { table.contains($0.record) }.map { (position: position(of: $0), row: $0) }
      .sorted { $0.position < $1.position }.map(\.row)
  }

  /// Rows that have no rowid yet come last, by their numbers.
  func position(of row: Row) -> (Int, Int64) {
    if let rowid = table.rowid(of: row.record) { return (0, rowid) }
    if case .unsaved(let number) = row.id { return (1, Int64(number)) }
    return (2, 0)
  }

  /// The value of the handle column: a whole row in one blob, so that it survives sorting.
  func handle(id: RowID?, record: Record) -> Record {
    Record([id?.packed ?? .null, .blob(record.bytes)])
  }

  func row(from handle: Cell) -> Row? {
    guard case .blob(let packed) = handle, let pair = Record(packed: Array(packed)),
      case .blob(let bytes) = pair[1], let record = Record(packed: bytes)
    else { return nil }
    return Row(RowID(packed: pair[0]) ?? table.stored.id(of: record), record)
  }
}

extension RowID {
  var packed: Value {
    switch self {
    case .rowid(let rowid): .integer(rowid)
    case .key(let key): .blob(key.bytes)
    case .unsaved(let number): .unsavedKey(number)
    }
  }

  init?(packed value: Value) {
    if let rowid = value.integer {
      self = .rowid(rowid)
    } else if let number = value.unsavedNumber {
      self = .unsaved(number)
    } else if case .blob(let bytes) = value, let key = Record(packed: bytes) {
      self = .key(key)
    } else {
      return nil
    }
  }
}
