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
  /// The fields in which a trigger replaced what an update had set.
  var overruled: Set<String> = []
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
    var twins = watch.map { TriggerTwins(watch: $0, catalog: catalog) }
    try order.forEachMove { move in
      switch move {
      case .park(let index, let pattern):
        let change = order.changes[index]
        watch?.intent = change
        parked[index] = try catalog.stored(change.address.table).park(
          change, now: parked[index], vacating: pattern)
      case .write(let index):
        try twins?.makeWay(for: order.changes[index])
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
