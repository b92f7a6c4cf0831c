import CStetSQLite
import StetDrafts
import StetEngine

/// Writes batches at once, row by row or through `BulkWriter`, so there is never anything to wait for.
final class SQLiteAttempt: Attempt {
  /// What follows the rows that SQLite changes. With nothing, it can change only those that it is told to.
  enum Witness {
    case watch(SaveWatch)
    case census(DeleteCensus)
  }

  private let workload: Workload
  private let tables: OpenTables
  private let catalog: Catalog
  private let witness: Witness?
  private var givenKeys: [Int: Int64] = [:]
  private var enforcesForeignKeys: Bool = false
  private var connection: Connection { tables.connection }

  private var watch: SaveWatch? {
    if case .watch(let watch) = witness { watch } else { nil }
  }

  init(of workload: Workload, in tables: OpenTables, of catalog: Catalog, witness: Witness?) {
    self.workload = workload
    self.tables = tables
    self.catalog = catalog
    self.witness = witness
  }

  func run<Result>(_ body: (any Attempt) throws -> Result) throws -> Result {
    // References are looked up afterwards: SQLite only counts them, so an old orphan hides a new one.
    if workload.runsActions { try connection.execute("PRAGMA defer_foreign_keys = ON") }
    defer {
      enforceForeignKeys(false)
      if workload.runsActions { connection.tidyUp("PRAGMA defer_foreign_keys = OFF") }
    }
    return switch witness {
    case .watch(let watch): try watch.watching { try body(self) }
    case .census(let census): try census.watching { try body(self) }
    case nil: try body(self)
    }
  }

  // MARK: Writing

  func apply(_ batch: Batch) throws {
    // Without an action to run, enforcement would only search the children of each parent.
    enforceForeignKeys(batch.runsActions)
    guard batch.kind != .temporary else { return try giveTemporaryValues(batch.groups) }
    for group in batch.groups {
      if witness == nil, let bulk = BulkWriter(group, in: tables) {
        try bulk.write { change in try write(change, to: group.table) }
      } else {
        for change in group.changes { try write(change, to: group.table) }
      }
    }
  }

  private func giveTemporaryValues(_ groups: [ChangeGroup]) throws {
    try connection.execute("PRAGMA ignore_check_constraints = ON")
    defer { connection.tidyUp("PRAGMA ignore_check_constraints = OFF") }
    for group in groups {
      let rejection = Rejection.temporaryValueUnfit(table: group.table.name)
      do {
        for change in group.changes where try !perform(change, in: group.table) { throw rejection }
      } catch let error as DatabaseError where error.isConstraint || error.isAboutSQL {
        throw rejection
      }
    }
  }

  private func write(_ change: RowChange, to table: StoredTable) throws {
    try Interruption.check()
    do {
      guard try !perform(change, in: table) else { return }
    } catch let error as DatabaseError {
      throw try rejection(of: change, by: error) ?? error
    }
    throw Rejection.dropped(row: try catalog.mention(change))
  }

  /// Returns false if a trigger or a conflict clause dropped the change.
  private func perform(_ change: RowChange, in table: StoredTable) throws -> Bool {
    let writer = tables[table].writer
    let columns = change.changedColumns
    guard let watch else {
      let isWritten = try writer.write(columns, of: change.current, at: change.baseline)
      // A cascade may have been first, which the census will bear out.
      return isWritten || witness != nil
    }

    // A row that a trigger made is known only by what it holds.
    let entry = change.isInsert || change.origin == .trigger ? nil : watch.entry(at: change.address)
    let found = try entry.map(watch.record) ?? change.baseline
    guard found != nil || change.isInsert else { return change.isDelete }
    let isWritten = try watch.making(change) {
      try writer.write(columns, of: change.current, at: found)
    }
    if isWritten { noteKey(of: change, in: table) }
    // A BEFORE trigger may have done the deleting already.
    return isWritten || (change.isDelete && watch.entry(at: change.address)?.isGone == true)
  }

  private func noteKey(of change: RowChange, in table: StoredTable) {
    guard change.isInsert, case .unsaved(let number) = change.address.id,
      let column = table.rowidColumn, change.current?[column].isNull == true
    else { return }
    givenKeys[number] = connection.lastInsertedRowid
  }

  /// Nil for an error that no other order of the writes could avoid.
  private func rejection(of change: RowChange, by error: DatabaseError) throws -> (any Error)? {
    if error.isConstraint {
      let rejection = Rejection.brokenRule(row: try catalog.mention(change), message: error.message)
      return error.isRaisedByTrigger ? rejection.refusal : rejection
    }
    guard enforcesForeignKeys else { return nil }
    if error.isAboutForeignKeySchema {
      return Rejection.unusableForeignKeys(row: try catalog.mention(change), message: error.message)
    }
    return error.isTooDeep && !workload.firesTriggers
      ? Rejection.cascadeTooDeep(message: error.message) : nil
  }

  /// Unlike the pragma, this works inside a transaction. Each change makes SQLite prepare again.
  private func enforceForeignKeys(_ isOn: Bool) {
    guard isOn != enforcesForeignKeys else { return }
    enforcesForeignKeys = isOn
    connection.set(option: SQLITE_DBCONFIG_ENABLE_FKEY, isOn)
  }

  func takeGivenKeys() -> [Int: Int64] {
    defer { givenKeys = [:] }
    return givenKeys
  }

  func wait() {}
  func finish() {}

  // MARK: Looking

  func locate(
    _ rows: [Row], in table: StoredTable, then receive: @escaping ([Whereabouts]) throws -> Void
  ) throws {
    try receive(rows.map { try whereabouts(of: $0, in: table) })
  }

  private func whereabouts(of row: Row, in table: StoredTable) throws -> Whereabouts {
    guard let watch, let entry = watch.entry(at: RowAddress(table.id, row.id)) else {
      return .found(row.record)
    }
    if let record = try watch.record(of: entry) { return .found(record) }
    return try tables[table].reader.record(table.id(of: row.record)) == nil ? .gone : .replaced
  }

  func sideEffects(after edits: [RowChange], then receive: @escaping (SideEffects) throws -> Void)
    throws
  {
    var effects = SideEffects()
    effects.rows = try watch?.takeSideEffects() ?? []
    try receive(effects)
  }

  func rowsInsertedByTriggers() throws -> [RowChange] {
    try watch?.takeRowsInsertedByTriggers() ?? []
  }

  func observe(expecting expected: [ChangeGroup], leftToActions cascades: [RowChange]) throws
    -> Observation?
  {
    if case .census(let census) = witness { try census.requireMatch() }
    guard let watch else { return nil }
    var observation = Observation(expected: expected)
    observation.rows = try watch.allRows()
    return observation
  }
}

extension SaveWatch.Entry {
  fileprivate var isGone: Bool { place == nil }
}
