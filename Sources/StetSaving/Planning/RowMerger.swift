import StetDrafts
import StetEngine

/// Lays writes on a timeline, and makes the changes to one row one write unless a write between them
/// could tell.
///
///     set t 1 a = 1                set t 1 a = 1, b = 2
///     add e             becomes    add e
///     set t 1 b = 2
///
/// If an insert trigger on `e` reads or writes `t`, all three stay, since that trigger must find the
/// old `b`.
struct RowMerger {
  private enum Placement {
    /// The one write stands where the row's earlier write does.
    case earlier
    case later
    /// Neither place will do, so the row is written twice.
    case apart
  }

  /// Two updates of a row that have become one write, and of which one changes a referenced key.
  struct MergedWrite {
    let address: RowAddress
    let earlierPosition: Int
    /// Whether the one write stands where the later change was made.
    let hasMovedLater: Bool
  }

  private(set) var timeline: Timeline
  private var mergedWrites: [MergedWrite] = []
  private let finder: ReachFinder
  private let capabilities: Capabilities
  /// For each copy that `clone` made, the columns that it has been given values of its own in.
  private var completedColumns: [RowAddress: ColumnSet] = [:]
  private var catalog: Catalog { finder.catalog }

  init(finder: ReachFinder, capabilities: Capabilities) {
    self.finder = finder
    self.capabilities = capabilities
    timeline = Timeline(finder: finder)
  }

  /// For a write that must stay as it is.
  mutating func append(_ write: Write) throws {
    try timeline.append(write)
  }

  mutating func add(_ write: Write) throws {
    if try !completeCopy(with: write) && !merge(write) { try append(write) }
  }

  /// Those since they were last taken.
  mutating func takeMergedWrites() -> [MergedWrite] {
    defer { mergedWrites = [] }
    return mergedWrites
  }

  // MARK: One write for a row

  /// Returns false if the row must be written again.
  private mutating func merge(_ later: Write) throws -> Bool {
    guard let position = timeline.latestPosition(of: later.change.address) else { return false }
    let earlier = timeline.writes[position]
    guard earlier.change.current != nil, later.change.baseline != nil,
      try !undoesActions(of: earlier.change, by: later),
      try !wouldPassForRevert(later.change, after: earlier.change),
      try !isRead(earlier.change, byTriggerOn: later.change)
    else { return false }

    var merged = earlier.followed(by: later)
    let placement = try placement(of: later, mergedInto: position)
    switch placement {
    case .earlier:
      try timeline.replace(at: position, with: merged)
    case .later:
      merged.command = later.command
      timeline.remove(at: position)
      try timeline.append(merged)
    case .apart:
      if timeline.isTouchedByTrigger(later.change.address.table, after: position) {
        timeline.markObserved(at: position)
      }
      return false
    }
    if !earlier.change.isInsert, !later.change.isDelete,
      try finder.vacatesReferencedKey(earlier.change) || finder.vacatesReferencedKey(later.change)
    {
      mergedWrites.append(
        MergedWrite(
          address: later.change.address, earlierPosition: position,
          hasMovedLater: placement == .later))
    }
    return true
  }

  private func placement(of later: Write, mergedInto position: Int) throws -> Placement {
    guard !timeline.isLast(position) else { return .earlier }
    let edit = later.change
    let earlier = timeline.writes[position].change
    if try canMove(edit, backTo: position, runsActions: !later.isLiteral) {
      // The rows in between may need this one, or be needed by it.
      let mustComeLater =
        !earlier.isInsert
        && (edit.isDelete || timeline.refersToNewRow(edit) { $0 > position })
      guard mustComeLater else { return .earlier }
      return try canMove(earlier, backTo: position, runsActions: true) ? .later : .apart
    }

    // The blank row of `new` was never meant to be written, so it has no place of its own to keep.
    guard edit.origin == .completion, earlier.isInsert else { return .apart }
    let table = try catalog.stored(edit.address.table)
    let mayHaveChildren = try catalog.foreignKeys(to: table).contains { key in
      timeline.isWritten(key.child.id, after: position)
    }
    guard mayHaveChildren else { return .later }
    return try catalog.touchesKeys(ChangeGroup(table: table, changes: [edit])) ? .apart : .earlier
  }

  /// Whether a change, and all that was written after `position`, are blind to each other.
  private func canMove(_ edit: RowChange, backTo position: Int, runsActions: Bool) throws -> Bool {
    let isWritten = { (table: TableID) in timeline.isWritten(table, after: position) }
    let isReached = { (table: TableID) in timeline.isReached(table, after: position) }
    let table = edit.address.table
    let reach = try finder.reach(of: edit)
    let actionTables = runsActions ? reach.actionTables : []
    let inputTables = try edit.origin.inputs?.tables.keys.compactMap(catalog.stored(named:)) ?? []

    if isReached(table) || inputTables.map(\.id).contains(where: isReached) { return false }
    if reach.triggerTables.contains(where: isWritten) { return false }
    if actionTables.contains(where: { isWritten($0) || isReached($0) }) { return false }
    if try relatives(checkedBy: edit).contains(where: isWritten) { return false }
    return try !timeline.hasUniqueKeyWritten(table, after: position)
      || !catalog.touchesUniqueKey(edit)
  }

  /// The tables at the other ends of the references that the engine checks as it makes a change.
  private func relatives(checkedBy edit: RowChange) throws -> [TableID] {
    guard !capabilities.suspendsForeignKeys else { return [] }
    let table = try catalog.stored(edit.address.table)
    let columns = edit.changedColumns
    let touches = { (key: KeyPattern) in columns.isEmpty || key.inputs.intersects(columns) }
    let parents = try catalog.foreignKeys(from: table).filter { touches($0.childKey) }
    let children = try catalog.foreignKeys(to: table).filter { touches($0.parentKey) }
    return parents.map(\.parent.id) + children.map(\.child.id)
  }

  /// Children that a first change of key set to NULL stay so, even if a second brings the key back.
  /// And a second that the collation takes for the same key does not reach them.
  private func undoesActions(of earlier: RowChange, by later: Write) throws -> Bool {
    guard !earlier.isInsert else { return later.change.isDelete }
    guard try finder.vacatesReferencedKey(earlier) else { return false }
    guard !later.change.isDelete else { return true }
    guard !later.isLiteral else { return false }
    return try finder.reach(of: later.change).followedKeys.contains { key in
      key.onUpdate == .setNull || key.onUpdate == .setDefault
        || (key.acts && key.parentKey.terms.contains { $0.collation != .binary })
    }
  }

  /// What a revert's triggers do is undone, but what an edit's do must stay. Only a unique value goes into
  /// the revert's own write, since the row may be unable to come back without it.
  private func wouldPassForRevert(_ edit: RowChange, after earlier: RowChange) throws -> Bool {
    try earlier.origin.retraction != nil && finder.reach(of: edit).firesTriggers
      && (edit.isDelete || !catalog.touchesUniqueKey(edit))
  }

  /// A DELETE trigger must find in the row what an earlier change put there.
  private func isRead(_ update: RowChange, byTriggerOn delete: RowChange) throws -> Bool {
    guard delete.isDelete else { return false }
    let table = try catalog.stored(delete.address.table)
    let names = update.changedColumns.ascending.map { table.columns[$0].name.folded }
    return table.triggers.contains { trigger in
      trigger.event == .delete
        && !(trigger.oldColumns.isDisjoint(with: names) && trigger.mentions.isDisjoint(with: names))
    }
  }

  // MARK: Copies

  /// A copy has its original's unique values until it is given its own, and cannot be inserted so. Those
  /// values therefore go into its insert, whatever triggers lie in between.
  ///
  ///     add project (slug a)               add project (slug b)
  ///     add its tasks          becomes     add its tasks
  ///     set slug b
  ///
  /// A unique value that is changed once more after other work is an ordinary update.
  private mutating func completeCopy(with later: Write) throws -> Bool {
    let edit = later.change
    let columns = edit.changedColumns
    guard !columns.isEmpty, let start = timeline.insertPosition(of: edit.address),
      case let insert = timeline.writes[start], insert.inputs?.original != nil,
      try edit.origin.isCascade || catalog.touchesUniqueKey(edit)
    else { return false }

    let isLaterCommand = { [timeline] (position: Int) in
      timeline.writes[position].command > insert.command
    }
    let updates = timeline.updatePositions(ofNewRow: edit.address)
    let isOwnValue =
      completedColumns[edit.address]?.intersects(columns) == true
      && isLaterCommand(timeline.writes.count - 1)
    guard !isOwnValue, !timeline.refersToNewRow(edit, insertedWhere: isLaterCommand),
      !updates.contains(where: { timeline.writes[$0].change.changedColumns.intersects(columns) })
    else { return false }

    completedColumns[edit.address, default: ColumnSet()].formUnion(columns)
    try timeline.replace(at: start, with: insert.followed(by: later))
    for position in updates {
      try timeline.replace(at: position, with: timeline.writes[position].preceded(by: edit))
    }
    return true
  }
}

extension Write {
  /// The one write that makes this change and then another to the same row.
  fileprivate func followed(by later: Write) -> Write {
    var merged = self
    let columns = later.change.changedColumns
    merged.change.current = later.change.current.flatMap { goal in
      change.current?.taking(columns, from: goal)
    }
    merged.change.origin = change.origin.merged(with: later.change.origin)
    merged.isLiteral = isLiteral || (later.isLiteral && !merged.change.isInsert)
    return merged
  }

  /// The same update, of a row to whose other columns `edit` has been made first.
  fileprivate func preceded(by edit: RowChange) -> Write {
    guard let goal = edit.current else { return self }
    var moved = self
    moved.change.baseline = change.baseline?.taking(edit.changedColumns, from: goal)
    moved.change.current = change.current?.taking(edit.changedColumns, from: goal)
    return moved
  }
}

extension Origin {
  fileprivate func merged(with later: Origin) -> Origin {
    switch (self, later) {
    case (.computed(var inputs), .computed(let more)):
      inputs.formUnion(more)
      return .computed(inputs)
    case (.retraction, _), (.computed, _): return self
    default: return later
    }
  }
}
