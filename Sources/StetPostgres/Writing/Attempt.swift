import StetDrafts
import StetEngine
import StetValues

/// Makes writes in one order. Statements queue up and go out together, unless one needs another's answer.
final class Attempt {
  let saved: StackView
  let schema: PostgresSchema
  private(set) var keys: NewKeys
  /// What its own statements were to change.
  private(set) var tallies: [TableID: Tally] = [:]
  private(set) var endangered: Set<TableID> = []

  private struct Queued {
    let request: Request
    /// The rows to name if it breaks a rule.
    var batch: Batch?
    var onReply: (Reply) throws -> Void = { _ in }
  }

  private var queue: [Queued] = []
  /// The rows to which the server gave another key than the planned one.
  private var moved: [RowAddress: (planned: Record, actual: Record)] = [:]
  private var parking: Parking
  private let runsInOwnZone: Bool
  private let firesTriggers: Bool
  private var hasWritten: Bool = false
  private var server: Server { schema.server }
  private var catalog: Catalog { saved.catalog }

  /// Triggers run in the zone that they have for the application.
  init(with keys: NewKeys, firesTriggers: Bool, in saved: StackView, of schema: PostgresSchema) {
    (self.keys, self.firesTriggers, self.saved, self.schema) = (keys, firesTriggers, saved, schema)
    parking = Parking(in: schema, of: saved.catalog)
    runsInOwnZone = firesTriggers && schema.server.ownZone != nil
    if runsInOwnZone { queue = [Queued(request: Server.switchToOwnZone)] }
  }

  /// Rows whose order among themselves is free.
  func write(_ changes: [RowChange]) throws {
    try Interruption.check()
    if hasWritten && firesTriggers { try requireFreshInputs(of: changes) }
    var changes = changes
    let order = try DependencyOrder(
      changes, in: saved, of: schema, hasAllKeys: keys.awaited.isEmpty)
    endangered.formUnion(order.endangered)
    var parked: [Int: RowChange] = [:]
    for (index, pattern) in order.parked {
      let step = try parking.change(parking: changes[index], outOf: pattern)
      parked[index] = RowChange(
        step.address, from: parked[index]?.baseline ?? step.baseline, to: step.current)
      changes[index].baseline = step.current
    }
    for batch in try batches(of: parked.sorted { $0.key < $1.key }.map(\.value)) { try add(batch) }
    for stage in order.stages {
      let batches = try batches(
        of: stage.indices.count == changes.count ? changes : stage.indices.map { changes[$0] })
      if stage.isKnot && batches.count > 1 { add(knot: batches) } else { try batches.forEach(add) }
    }
  }

  /// Fires what is deferred, so that nothing is left to happen or fail at the commit.
  func finish() throws {
    queue.append(Queued(request: Request("SET CONSTRAINTS ALL IMMEDIATE")))
    if runsInOwnZone { queue.append(Queued(request: Server.switchToUTC)) }
    try flush()
  }

  /// A read among the writes. Its text must be that of any other.
  func ask(_ request: Request, onReply: @escaping (Reply) throws -> Void) {
    addInUTC(Queued(request: request, onReply: onReply))
  }

  /// The key by which the server knows a version of a row.
  func key(of record: Record, at address: RowAddress, in table: StoredTable) -> Record {
    let planned = record.projected(onto: table.primaryKey)
    return moved.isEmpty
      ? planned : moved[address].flatMap { $0.planned == planned ? $0.actual : nil } ?? planned
  }

  // MARK: Statements

  private func batches(of changes: [RowChange]) throws -> [Batch] {
    var batches: [Batch] = []
    for group in try catalog.groups(of: changes) {
      let (table, relation) = (group.table, try schema.relation(of: group.table))
      let needsAnswer = { (change: RowChange) in
        self.keys.awaitsAnswer(change, in: table)
          || (change.address.id.isUnsaved && !change.isInsert
            && (table.hasTriggers
              || change.baseline?.projected(onto: table.primaryKey).exactValues.contains(.null)
                == true))
      }
      if group.changes.contains(where: needsAnswer) { try flush() }
      let expressions = SchemaExpressions(of: relation, on: server)
      let (writable, defaulted) = (
        ColumnSet(table.writableColumns),
        ColumnSet(
          table.columns.indices.filter {
            relation.drawsFromSequence($0) || table.columns[$0].defaultExpression != nil
          })
      )
      var places: [Batch.Kind: Int] = [:]
      var last: (kind: Batch.Kind, place: Int)?
      for unfilled in group.changes {
        let change = try located(keys.filled(unfilled, in: table), in: table)
        var kind =
          change.isDelete
          ? Batch.Kind.delete : .update(unfilled.changedColumns.intersection(writable))
        if change.isInsert {
          var left = ColumnSet()
          // What a revert puts back is meant literally.
          try change.current?.forEachCell { column, cell in
            if cell.isNull, defaulted.contains(column), change.origin.retraction == nil,
              try expressions.isFilledBySave(column)
            {
              left.insert(column)
            }
          }
          kind = .insert(leavingToServer: left)
        }
        guard kind != .update(ColumnSet()) else { continue }
        let place = last?.kind == kind ? last?.place ?? 0 : places[kind] ?? batches.count
        if place == batches.count { batches.append(Batch(relation: relation, kind: kind)) }
        if last?.kind != kind { (places[kind], last) = (place, (kind, place)) }
        batches[place].changes.append(change)
      }
    }
    // What makes room comes first, for the sake of exclusion constraints.
    return batches.sorted { $0.kind.rank < $1.kind.rank }
  }

  private func located(_ change: RowChange, in table: StoredTable) -> RowChange {
    guard !moved.isEmpty, moved[change.address] != nil, let baseline = change.baseline else {
      return change
    }
    var result = change
    let actual = key(of: baseline, at: change.address, in: table).exactValues
    result.baseline = zip(table.primaryKey, actual).reduce(baseline) { $0.setting($1.0, to: $1.1) }
    return result
  }

  private func add(_ batch: Batch) throws {
    note(batch)
    if let request = batch.copyRequest {
      try flush()
      return try take(
        server.copy(request, fill: batch.copyText),
        for: [
          Queued(request: request, batch: batch) { try self.require($0.changedRowCount, in: batch) }
        ])
    }
    let bindings = Bindings()
    let queued = Queued(
      request: Request(batch.sql(bindings) + batch.returning, bindings), batch: batch
    ) { [unowned self] reply in
      try require(reply.changedRowCount, in: batch)
      try batch.returnsDeletedRows ? requireUnchanged(reply, in: batch) : noteKeys(reply, of: batch)
    }
    if batch.returnsDeletedRows { addInUTC(queued) } else { queue.append(queued) }
    if queue.count >= Self.statementsInTrip { try flush() }
  }

  private static let statementsInTrip: Int = 4096

  /// Foreign keys are checked once all its parts have run, and those run in the order that they are counted in.
  private func add(knot batches: [Batch]) {
    let bindings = Bindings()
    batches.forEach(note)
    let parts = batches.enumerated().map { "w\($0) AS (\($1.sql(bindings)) RETURNING 1)" }
    let counts = batches.indices.map { "(SELECT count(*) FROM w\($0))" }
    queue.append(
      Queued(
        request: Request("WITH \(parts.commaSeparated) SELECT \(counts.commaSeparated)", bindings),
        batch: batches[0]
      ) { [unowned self] reply in
        for (place, batch) in batches.enumerated() {
          try require(reply.lines.first?.number(place) ?? 0, in: batch)
        }
      })
  }

  private func note(_ batch: Batch) {
    tallies[batch.relation.table.id, default: Tally()].add(Tally(batch.changes), times: 1)
    hasWritten = true
  }

  private func addInUTC(_ queued: Queued) {
    queue +=
      runsInOwnZone
      ? [Queued(request: Server.switchToUTC), queued, Queued(request: Server.switchToOwnZone)]
      : [queued]
  }

  private func flush() throws {
    let sent = queue
    queue = []
    if !sent.isEmpty { try take(server.write(sent.map(\.request)), for: sent) }
  }

  private func take(_ answer: Connection.Answer, for sent: [Queued]) throws {
    for (queued, reply) in zip(sent, answer.replies) { try queued.onReply(reply) }
    guard let failure = answer.failure else { return }
    guard let error = failure as? DatabaseError, error.isConstraint else { throw failure }
    let batch = sent.dropFirst(answer.replies.count).first?.batch
    throw Rejection.brokenRule(
      row: try batch.map(mention) ?? "a deferred rule", message: error.message)
  }

  // MARK: Answers

  private func mention(_ batch: Batch) throws -> String {
    batch.changes.count == 1 ? try catalog.mention(batch.changes[0]) : batch.relation.table.name
  }

  /// Row security, and a trigger that returns NULL, skip a row with no error.
  private func require(_ count: Int, in batch: Batch) throws {
    // A trigger may have done the deleting already. Reading the rows back will tell.
    guard count != batch.changes.count,
      batch.kind != .delete || !batch.relation.hasOpaqueTriggers || batch.returnsDeletedRows
    else { return }
    let some =
      batch.changes.count == 1
      ? "" : "\(batch.changes.count - count) of \(batch.changes.count) rows of "
    throw Refusal(
      .skipped(rows: some + (try mention(batch)), hasRowSecurity: batch.relation.hasRowSecurity))
  }

  private func noteKeys(_ reply: Reply, of batch: Batch) {
    let (table, width) = (batch.relation.table, batch.relation.table.primaryKey.count)
    for (row, record) in reply.records.enumerated() {
      let change = batch.changes[record[width + 1].integer.map(Int.init) ?? row]
      let actual = record.projected(onto: Array(0..<width))
      guard let planned = change.current?.projected(onto: table.primaryKey) else { continue }
      moved[change.address] = planned == actual ? nil : (planned, actual)
      if change.isInsert { keys.note(record[width], of: change.address.id) }
    }
  }

  private func requireUnchanged(_ reply: Reply, in batch: Batch) throws {
    let width = batch.relation.table.columns.count
    try reply.forEachRow { row in
      let change = batch.changes[row.number(at: width) ?? 0]
      guard !change.address.id.isUnsaved, row.record(0..<width) != change.baseline else { return }
      throw DatabaseError(.changedUnlocked(row: try catalog.mention(change)), as: .locked)
    }
  }

  /// A sandbox does not show triggers' work, so a value that was worked out from a field which one has
  /// since changed is not the one that SQL would give.
  private func requireFreshInputs(of changes: [RowChange]) throws {
    let computed = changes.filter { $0.baseline != nil && !$0.rowInputs.isEmpty }
    for group in try catalog.groups(of: computed) {
      let table = group.table
      if group.changes.contains(where: \.address.id.isUnsaved) { try flush() }
      let expected = try group.changes.map { try keys.filled($0, in: table) }
      let wanted = expected.compactMap { change in
        change.baseline.map { key(of: $0, at: change.address, in: table) }
      }
      let reader = TableReader(relation: try schema.relation(of: table), server: server)
      ask(reader.request(for: wanted[...], in: table.uniqueKeys[0])) { [catalog] reply in
        try reply.forEachRow { row in
          let place = row.number(at: table.columns.count) ?? 0
          let stale = row.record(table.columns.indices).columns(
            differingFrom: expected[place].baseline ?? Record([])
          ).filter {
            expected[place].rowInputs.contains(table.columns[$0].name)
              && !table.followsUnsavedKey($0, in: group.changes[place].baseline)
          }
          guard !stale.isEmpty else { return }
          throw Refusal(
            .staleFields(
              names: stale.map { table.columns[$0].name }.commaSeparated,
              row: try catalog.mention(expected[place])))
        }
      }
    }
  }
}

extension RowChange {
  fileprivate var rowInputs: Set<String> {
    if case .computed(let inputs) = origin { inputs.row } else { [] }
  }
}
