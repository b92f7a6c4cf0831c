import StetDrafts

/// All that a save changed in the file.
struct WrittenChanges {
  /// The draft's rows, with their keys assigned.
  var staged: [RowChange] = []
  /// Every changed row from before to after, the triggers' too.
  var all: [ChangeGroup] = []
  /// What triggers changed in the draft's own rows.
  var triggerColumns: [RowAddress: ColumnSet] = [:]
  /// The rows that triggers changed.
  var triggerEffects: [RowChange] = []
  /// The rows that referred to nothing even before.
  var orphans: Set<RowAddress> = []
  /// Unchanged rows whose parent's key passed to another row. A revert must not cascade to them.
  var keptChildren: [ChangeGroup] = []
}

/// Writes a draft's rows inside an open transaction, and makes sure that just that happened.
struct DraftWriter {
  private let catalog: Catalog
  private let file: StackView

  init(_ catalog: Catalog) {
    self.catalog = catalog
    file = StackView(catalog)
  }

  func write(_ changes: [RowChange], lastUnsavedNumber: Int = 0) throws -> WrittenChanges {
    let connection = catalog.connection
    // Changed pages cannot leave the cache, and once they fill it every row rereads its path.
    let isLarge = changes.count > 100
    if isLarge { try connection.execute("PRAGMA cache_size = \(500 + 2 * changes.count)") }
    defer { if isLarge { try? connection.execute("PRAGMA cache_size = -2000") } }
    var written = WrittenChanges(staged: changes, all: try catalog.groups(of: changes))
    var assigner = KeyAssigner(catalog)
    if written.all.contains(where: \.hasInserts) || lastUnsavedNumber > 0 {
      written.staged = try assigner.assign(written.all, lastUnsavedNumber: lastUnsavedNumber)
      written.all = try catalog.groups(of: written.staged).map { try $0.generatingColumns() }
    }
    if let mapping = catalog.mapping {
      written.staged = try mapping.addingBookkeeping(to: written.staged, in: file)
      written.all = try catalog.groups(of: written.staged)
    }
    written.orphans = try earlierOrphans(in: written.all)
    try withoutStandInCollations {
      if written.all.contains(where: \.table.hasTriggers) {
        try writeWatchingTriggers(&written, &assigner)
      } else {
        try write(written.all, watch: nil, &assigner)
      }
    }
    if !assigner.renumbered.isEmpty {
      written.staged = written.staged.map { assigner.renumbered[$0.address] ?? $0 }
    }
    try requireWholeReferences(written.all)
    written.keptChildren = try file.keptChildren(after: written.all)
    return written
  }

  /// A stand-in can also make SQLite report a sound index as corrupt, so its error comes second.
  private func withoutStandInCollations(_ body: () throws -> Void) throws {
    for tripwire in catalog.tripwires.values { tripwire.wasAsked = false }
    let outcome = Result(catching: body)
    guard let name = catalog.tripwires.first(where: \.value.wasAsked)?.key else {
      return try outcome.get()
    }
    throw Refusal(
      "not saved: an index needs the collation \(name), which only its application has; edit it there"
    )
  }

  private func writeWatchingTriggers(_ written: inout WrittenChanges, _ assigner: inout KeyAssigner)
    throws
  {
    let watch = TriggerWatch(catalog)
    try watch.watching {
      try write(written.all, watch: watch, &assigner)
      // SQLite's own foreign-key actions are off, so those that triggers call for are due here.
      while case let vacating = try watch.takeTriggerChanges(), !vacating.isEmpty {
        let scratch = StackView(catalog)
        scratch.apply(.push(nil, currentTable: nil))
        var stager = Stager(scratch)
        _ = try stager.follow(catalog.groups(of: vacating))
        watch.attributesAllToTriggers = true
        try write(catalog.groups(of: scratch.stack.top.changes), watch: watch, &assigner)
      }
    }
    try watch.report(in: &written)
  }

  private func write(_ groups: [ChangeGroup], watch: TriggerWatch?, _ assigner: inout KeyAssigner)
    throws
  {
    if watch == nil, groups.count == 1, let bulk = BulkWriter(groups[0]) {
      return try bulk.write { try write($0, from: $0.baseline) }
    }
    let order = try WriteOrder(groups, in: catalog)
    var parked: [Int: Record] = [:]
    try order.forEachMove { move in
      switch move {
      case .park(let index, let pattern):
        let change = order.changes[index]
        watch?.intent = change
        parked[index] = try park(change, now: parked[index], vacating: pattern)
      case .write(let index):
        let change =
          watch == nil ? order.changes[index] : try assigner.dodging(order.changes[index])
        watch?.intent = change
        try write(change, from: parked.isEmpty ? change.baseline : parked[index] ?? change.baseline)
      }
      try watch?.rethrow()
    }
  }

  private func write(_ change: RowChange, from old: Record?) throws {
    try Interruption.check()
    let table = try catalog.stored(change.address.table)
    if old == nil, change.origin == .trigger, try isRecreated(change, in: table) { return }
    do {
      guard try !table.writer.write(from: old, to: change.current) else { return }
    } catch let error as DatabaseError where error.isConstraint {
      throw Refusal("not saved: \(try mention(change)): \(error.message); correct that, or cancel")
    }
    // A trigger may have done the deleting already.
    if change.current == nil, try table.file.record(change.address.id) == nil { return }
    throw Refusal(
      "not saved: a trigger or a conflict clause dropped the change to \(try mention(change)); "
        + "take that change back")
  }

  /// Whether the triggers that once deleted a row have now made it again by themselves.
  private func isRecreated(_ change: RowChange, in table: StoredTable) throws -> Bool {
    try table.uniqueKeys.contains { pattern in
      try change.current.flatMap { try table.file.key(of: $0, in: pattern) }
        .flatMap { try file.row(withKey: $0, in: pattern, of: table) } != nil
    }
  }

  private func park(_ change: RowChange, now: Record?, vacating pattern: KeyPattern) throws
    -> Record?
  {
    let table = try catalog.stored(change.address.table)
    let refusal = { (reason: String) in
      Refusal(
        "not saved: rows of \(table.name) exchange unique values, and \(reason); save it in two steps"
      )
    }
    let candidates = change.changedColumns.ascending.filter { table.columns[$0].generator == nil }
    var inputs = pattern.inputs
    for generated in table.generated.reversed() where inputs.contains(generated.column) {
      inputs.formUnion(generated.inputs)
    }
    guard let old = now ?? change.baseline, let column = candidates.first(where: inputs.contains)
    else { throw refusal("no temporary value fits") }
    guard try !table.writer.firesTrigger(updating: ColumnSet([column])) else {
      throw refusal("an UPDATE trigger would see the temporary value that this needs")
    }
    // Below zero, so that a rowid leaves no trace in AUTOINCREMENT's counter.
    let number = Int64.random(in: -(1 << 52)..<(-(1 << 40)))
    let placeholder: Value =
      switch old[column] {
      case .text: Value("stet\(number)")
      case .blob: .blob(Array("stet\(number)".utf8))
      default: .integer(number)
      }
    let record = old.setting(
      column, to: try table.columns[column].affinity.applied(to: placeholder))
    let connection = catalog.connection
    try connection.execute("PRAGMA ignore_check_constraints = ON")
    defer {
      connection.uninterrupted { try? connection.execute("PRAGMA ignore_check_constraints = OFF") }
    }
    do {
      guard try table.writer.write(from: old, to: record) else {
        throw refusal("no temporary value fits")
      }
    } catch let error as DatabaseError where error.isConstraint || error.isAboutSQL {
      throw refusal("no temporary value fits")
    }
    return record
  }

  private func earlierOrphans(in groups: [ChangeGroup]) throws -> Set<RowAddress> {
    var orphans: Set<RowAddress> = []
    for group in groups {
      for key in try catalog.foreignKeys(from: group.table) {
        let changes = group.vacating(key.childKey.inputs)
        orphans.formUnion(
          try file.orphans(among: changes, by: key, record: \.baseline).map(\.address))
      }
    }
    return orphans
  }

  private func requireWholeReferences(_ groups: [ChangeGroup]) throws {
    for group in groups {
      let broken = try SpanningRules(group, in: file).brokenReferences(sparingTriggers: false)
      guard let first = broken.first,
        let change = group.changes.first(where: { $0.address == first.address })
      else { continue }
      throw Refusal("not saved: \(try mention(change)): \(first.message); correct that, or cancel")
    }
  }

  private func mention(_ change: RowChange) throws -> String {
    let record = change.baseline ?? change.current
    let table = try catalog.table(showing: record, in: catalog.stored(change.address.table))
    if case .unsaved(let number) = change.address.id { return "\(table.name) new\(number)" }
    return record.map(table.mention) ?? table.name
  }
}
