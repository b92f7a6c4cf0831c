import StetDrafts
import StetEngine
import StetValues

/// Writes each batch with one statement for each table and kind of change.
final class PostgresAttempt: Attempt {
  private let workload: Workload
  private let queue: RequestQueue
  private let schema: PostgresSchema
  private let catalog: Catalog
  private var actualKeys: ActualKeys = ActualKeys()
  private var givenKeys: [Int: Int64] = [:]
  /// Nil where nothing but the statements themselves can change a row.
  private var watch: ChangeWatch?
  /// The server's counts at the last look for side effects.
  private var latestCounts: ChangeCounts?
  private var hasUnfinishedWrites: Bool = true

  init(
    of workload: Workload, through queue: RequestQueue, in schema: PostgresSchema,
    of catalog: Catalog
  ) throws {
    self.workload = workload
    self.queue = queue
    self.schema = schema
    self.catalog = catalog
    guard try workload.triggers == .otherRows || workload.groups.contains(where: mayAct) else {
      return
    }
    watch = ChangeWatch(of: workload, in: schema, of: catalog)
    try queue.add(
      RequestQueue.Item(request: ChangeCounts.request()) { [self] reply in
        latestCounts = ChangeCounts(reply)
        watch?.counts = ChangeCounts(reply)
      })
  }

  /// A foreign key's action is a trigger to the server, so this also holds for those that stet cannot see.
  private func mayAct(after group: ChangeGroup) throws -> Bool {
    guard group.mayLeaveOrphans else { return false }
    let listed = try schema.relation(of: group.table).listed
    return listed.mayHaveTriggers || listed.isPartitioned
  }

  // MARK: Writing

  func apply(_ batch: Batch) throws {
    var statements: [BulkStatement] = []
    for group in batch.groups {
      let table = group.table
      let awaitsKeys = group.changes.contains { change in
        change.baseline.map { ActualKeys.mayDiffer(for: $0, at: change.address.id, in: table) }
          == true
      }
      if awaitsKeys { try queue.flush() }
      statements += try BulkStatement.all(for: group, in: schema, findingRowsBy: actualKeys)
    }
    // What makes room comes first, for the sake of exclusion constraints.
    statements.sort { $0.kind.rank < $1.kind.rank }
    for statement in statements { watch?.note(statement.changes, in: statement.relation.table.id) }
    hasUnfinishedWrites = true
    guard batch.kind != .knot || statements.count < 2 else { return try add(knot: statements) }
    for statement in statements { try add(statement, isTemporary: batch.kind == .temporary) }
  }

  private func add(_ statement: BulkStatement, isTemporary: Bool) throws {
    let bindings = Bindings()
    let copyRequest = statement.copyRequest
    let item = RequestQueue.Item(
      request: copyRequest
        ?? Request(
          statement.sql(bindings) + statement.returning(under: schema.server.settings), bindings)
    ) { [self] reply in
      try require(reply.changedRowCount, in: statement)
      if statement.returnsDeletedRows { try requireUnchanged(reply, in: statement) }
      if statement.returnsKeys { noteKeys(reply, of: statement) }
    } rejection: { [self] message in
      guard !isTemporary else { return .temporaryValueUnfit(table: statement.relation.table.name) }
      return .brokenRule(row: try mention(statement), message: message)
    }
    if copyRequest != nil {
      try queue.copy(item, fill: statement.copyText)
    } else {
      try queue.add(item)
    }
  }

  /// Foreign keys are checked once all its parts have run, and those run in the order that they are counted in.
  private func add(knot statements: [BulkStatement]) throws {
    let bindings = Bindings()
    let parts = statements.enumerated().map { place, statement in
      "w\(place) AS (\(statement.sql(bindings)) RETURNING 1)"
    }
    let counts = statements.indices.map { "(SELECT count(*) FROM w\($0))" }
    let request = Request("WITH \(parts.commaSeparated) SELECT \(counts.commaSeparated)", bindings)
    try queue.add(
      RequestQueue.Item(request: request) { [self] reply in
        for (place, statement) in statements.enumerated() {
          try require(reply.lines.first?.number(place) ?? 0, in: statement)
        }
      } rejection: { [self] message in
        .brokenRule(row: try mention(statements[0]), message: message)
      })
  }

  func wait() throws {
    try queue.flush()
  }

  func takeGivenKeys() -> [Int: Int64] {
    defer { givenKeys = [:] }
    return givenKeys
  }

  func finish() throws {
    guard hasUnfinishedWrites else { return try queue.flush() }
    try queue.add(RequestQueue.Item(request: Request("SET CONSTRAINTS ALL IMMEDIATE")))
    try queue.add(
      RequestQueue.Item(request: Commit.receiptRequest) { [queue] reply in
        queue.receipt = Commit.receipt(in: reply)
      })
    try queue.flush()
    queue.open(with: Request("SET CONSTRAINTS ALL DEFERRED"))
    hasUnfinishedWrites = false
  }

  // MARK: Answers

  private func mention(_ statement: BulkStatement) throws -> String {
    statement.changes.count == 1
      ? try catalog.mention(statement.changes[0]) : statement.relation.table.name
  }

  /// Row security, and a trigger that returns NULL, skip a row with no error.
  private func require(_ count: Int, in statement: BulkStatement) throws {
    let wanted = statement.changes.count
    // A trigger may have done the deleting already. Reading the rows back will tell.
    let mayHaveGone =
      statement.kind == .delete && workload.triggers == .otherRows && !statement.returnsDeletedRows
    guard count != wanted, !mayHaveGone else { return }
    let some = wanted == 1 ? "" : "\(wanted - count) of \(wanted) rows of "
    throw Refusal(
      .skipped(
        rows: try some + mention(statement), hasRowSecurity: statement.relation.hasRowSecurity))
  }

  private func noteKeys(_ reply: Reply, of statement: BulkStatement) {
    let table = statement.relation.table
    let width = table.primaryKey.count
    for (row, record) in reply.records.enumerated() {
      let change = statement.changes[record[width + 1].integer.map(Int.init) ?? row]
      actualKeys.note(record.projected(onto: Array(0..<width)), of: change, in: table)
      if change.isInsert, case .unsaved(let number) = change.address.id {
        givenKeys[number] = record[width].integer
      }
    }
  }

  private func requireUnchanged(_ reply: Reply, in statement: BulkStatement) throws {
    let width = statement.relation.table.columns.count
    try reply.forEachRow { row in
      let change = statement.changes[row.number(at: width) ?? 0]
      guard !change.address.id.isUnsaved, row.record(0..<width) != change.baseline else { return }
      throw DatabaseError(.changedUnlocked(row: try catalog.mention(change)), as: .locked)
    }
  }

  // MARK: Looking

  /// The server cannot follow a row to a key that a later trigger gives it, so such a row has gone.
  func locate(
    _ rows: [Row], in table: StoredTable, then receive: @escaping ([Whereabouts]) throws -> Void
  ) throws {
    if rows.contains(where: { ActualKeys.mayDiffer(for: $0.record, at: $0.id, in: table) }) {
      try queue.flush()
    }
    let keys = rows.map { row in
      actualKeys.key(of: row.record, at: RowAddress(table.id, row.id), in: table)
    }
    let reader = TableReader(relation: try schema.relation(of: table), server: schema.server)
    let request = reader.request(for: keys[...], in: table.uniqueKeys[0])
    try queue.addReading(
      RequestQueue.Item(request: request) { reply in
        var answers = [Whereabouts](repeating: .gone, count: rows.count)
        reply.forEachRow { row in
          let place = row.number(at: table.columns.count) ?? 0
          answers[place] = .keyed(row.record(table.columns.indices))
        }
        try receive(answers)
      })
  }

  /// The save's own rows are read back. Of any others there are only the server's counts.
  func sideEffects(after edits: [RowChange], then receive: @escaping (SideEffects) throws -> Void)
    throws
  {
    var effects = SideEffects()
    for group in try catalog.groups(of: edits.netted) {
      let changes = group.changes.filter { $0.current != nil }
      let rows = changes.compactMap { change in change.current.map { Row(change.address.id, $0) } }
      guard !rows.isEmpty else { continue }
      try locate(rows, in: group.table) { answers in
        effects.rows += zip(changes, answers).map { change, answer in
          ObservedRow(
            in: group.table, at: change.address, before: change.baseline, after: answer.record)
        }
      }
    }
    let relations = try workload.watchedTables.map(schema.relation(of:))
    let counted = workload.triggers == .otherRows ? relations : []
    let request = ChangeCounts.request(for: counted.flatMap(schema.listing.family(of:)))
    try queue.add(
      RequestQueue.Item(request: request) { [self] reply in
        let counts = ChangeCounts(reply)
        for relation in counted {
          let own = Tally(edits.filter { $0.address.table == relation.table.id })
          let all = counts.tally(in: schema.listing.family(of: relation), since: latestCounts)
          effects.unseen[relation.table.id] = all.less(own, in: relation)
        }
        effects.isComplete = counted.isEmpty || counts.isCounting
        latestCounts = counts
        try receive(effects)
      })
  }

  func rowsInsertedByTriggers() throws -> [RowChange] {
    try queue.flush()
    try watch?.look(after: [], findingRowsBy: actualKeys)
    return watch?.takeInserts() ?? []
  }

  func observe(expecting expected: [ChangeGroup], leftToActions cascades: [RowChange]) throws
    -> Observation?
  {
    try queue.flush()
    let readBack = ReadBack(in: schema, of: catalog, findingRowsBy: actualKeys)
    guard
      try workload.firesTriggers || watch != nil || expected.contains(where: readBack.mayBeFilledIn)
    else { return nil }
    var observation = try readBack.observation(of: expected)
    guard let watch else {
      try observation.requireAllFollowed()
      return observation
    }
    try watch.look(after: observation.outcomes(of: cascades), findingRowsBy: actualKeys)
    observation.add(others: watch.rows)
    observation.unseen = watch.unseen
    return observation
  }
}
