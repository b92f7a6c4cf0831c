import CSQLite
import StetDrafts
import StetEngine
import StetValues

/// Makes a plan's writes one by one, while SQLite runs its foreign-key actions and triggers.
final class OrderedWriter {
  private let writes: [Write]
  private let finder: ReachFinder
  private let target: WriteTarget
  /// Whether UNIQUE may move any row, and not only those of one revert among themselves.
  private let isOneSet: Bool
  private let watch: SaveWatch
  private var assigner: KeyAssigner
  private var twins: TriggerTwins
  private var staleness: Staleness
  private var parked: Set<RowAddress> = []
  private var actsOnForeignKeys: Bool = false

  private var catalog: Catalog { finder.catalog }
  private var connection: Connection { target.connection }

  init(
    _ writes: [Write], with finder: ReachFinder, to target: WriteTarget, isOneSet: Bool = false,
    keys: KeyAssigner? = nil
  ) throws {
    (self.writes, self.finder, self.target, self.isOneSet) = (writes, finder, target, isOneSet)
    let firesTriggers = try writes.contains { try finder.reach(of: $0.change).firesTriggers }
    watch = SaveWatch(target)
    assigner =
      try keys ?? KeyAssigner(writes.map(\.change), in: target, followsFile: firesTriggers)
    twins = TriggerTwins(watch: watch)
    staleness = Staleness(watch: watch, firesTriggers: firesTriggers)
  }

  /// `groups` are the draft's rows, cascades included, with which what happens is compared.
  func write(_ groups: [ChangeGroup]) throws -> WrittenChanges {
    staleness.expect(groups, from: writes)
    // References are looked up afterwards: SQLite only counts them, so an old orphan hides a new one.
    try connection.execute("PRAGMA defer_foreign_keys = ON")
    defer {
      letEngineAct(false)
      connection.tidyUp("PRAGMA defer_foreign_keys = OFF")
    }
    try watch.watching {
      var rest = writes[...]
      while let first = rest.first {
        let isSet = isOneSet || first.change.origin.retraction != nil
        let run = isOneSet ? rest : rest.prefix { $0.command == first.command }
        if isSet { try writeSet(Array(run)) } else { try run.forEach(write) }
        rest = rest.dropFirst(run.count)
      }
    }
    let expected = try groups.map { group in
      ChangeGroup(table: group.table, changes: try group.changes.map { try assigner.filled($0) })
    }
    return try Outcome(of: watch, expecting: expected, firesTriggers: staleness.firesTriggers)
      .written
  }

  private func writeSet(_ set: [Write]) throws {
    var versions: [RowAddress: Int] = [:]
    try WriteOrder(set.map(\.change), in: target.saved).forEachMove { move in
      switch move {
      case .park(let index, let pattern): try park(set[index], vacating: pattern)
      case .write(let index):
        let change = set[index].change
        try write(set[index])
        guard !isOneSet, staleness.firesTriggers, !change.changedColumns.isEmpty else { return }
        versions[change.address] = watch.entry(at: change.address)?.version
      }
    }
    // A revert's later rows can set off triggers that count again in a field that it has restored.
    for restored in set where !versions.isEmpty {
      guard let version = versions[restored.change.address],
        let entry = watch.entry(at: restored.change.address), entry.version != version,
        entry.place != nil
      else { continue }
      try write(restored)
    }
  }

  private func park(_ write: Write, vacating pattern: KeyPattern) throws {
    let change = try assigner.filled(write.change)
    letEngineAct(false)
    try watch.making(write) {
      _ = try target.park(
        change, now: watch.entry(at: change.address).flatMap(watch.record), vacating: pattern)
    }
    parked.insert(change.address)
  }

  private func write(_ write: Write) throws {
    let table = try catalog.stored(write.change.address.table)
    guard !write.change.isInsert else { return try insert(write, into: table) }
    try assigner.willWrite(write.change)
    let change = try assigner.filled(write.change)
    guard let expected = change.baseline else { return }
    let found = try watch.entry(at: change.address).map(watch.record) ?? expected
    if !parked.contains(change.address) {
      try staleness.requireFresh(write, expecting: expected, found: found)
    }
    guard let found else { return }
    var columns = change.changedColumns
    if change.origin.retraction != nil, let goal = change.current {
      // An action may have done the work already.
      columns = ColumnSet(goal.columns(differingFrom: found).filter(columns.contains))
    }
    try perform(write) { try target.writer(table).write(columns, of: change.current, at: found) }
  }

  private func insert(_ write: Write, into table: StoredTable) throws {
    try staleness.requireFresh(write, expecting: nil, found: nil)
    var change = write.change
    if change.origin.retraction != nil {
      try twins.makeWay(for: change) { letEngineAct(false) }
    }
    let leavesKey = try assigner.mayLeaveKeyToEngine(change)
    if leavesKey, let column = table.rowidColumn {
      change.current = change.current?.setting(column, to: Cell.null)
    } else {
      try assigner.willWrite(change)
    }
    change = try assigner.filled(change)
    try perform(write) { try target.writer(table).write(from: nil, to: change.current) }
    if leavesKey { assigner.note(connection.lastInsertedRowid, givenByEngineTo: change.address) }
  }

  private func perform(_ write: Write, _ body: () throws -> Bool) throws {
    // Without an action to run, enforcement would only search the children of each parent.
    letEngineAct(try !write.isLiteral && !finder.reach(of: write.change).actionTables.isEmpty)
    do {
      try target.writing(write.change) { try watch.making(write, body) || isGone(write.change) }
    } catch let error as DatabaseError where actsOnForeignKeys && error.isAboutForeignKeySchema {
      throw Rejection.unusableForeignKeys(
        row: try catalog.mention(write.change), message: error.message)
    }
  }

  /// A BEFORE trigger may have done the deleting already.
  private func isGone(_ change: RowChange) -> Bool {
    change.isDelete && watch.entry(at: change.address).map { $0.place == nil } == true
  }

  /// Unlike the pragma, this works inside a transaction. Each change makes SQLite prepare again.
  private func letEngineAct(_ acts: Bool) {
    guard acts != actsOnForeignKeys else { return }
    actsOnForeignKeys = acts
    connection.set(option: SQLITE_DBCONFIG_ENABLE_FKEY, acts)
  }
}
