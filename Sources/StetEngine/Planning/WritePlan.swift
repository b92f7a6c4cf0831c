import StetDrafts
import StetValues

/// One statement of a save.
package struct Write {
  package var change: RowChange
  /// The position of the command that it belongs to. Within one, the order of rows is free.
  package var command: Int
  /// Whether the engine's foreign-key actions stay off, because the plan lists their rows itself.
  package var isLiteral: Bool = false
  /// Whether a trigger can see this version of a row that a later write changes again.
  package var isObserved: Bool = false

  package init(change: RowChange, command: Int, isLiteral: Bool = false) {
    (self.change, self.command, self.isLiteral) = (change, command, isLiteral)
  }

  package var inputs: Inputs? {
    if case .computed(let inputs) = change.origin { inputs } else { nil }
  }
}

/// A draft's own changes in the order in which they were made. Cascades are left to the engine.
///
/// Changes to one row become one write, unless a write between them could tell.
package struct WritePlan {
  package private(set) var writes: [Write] = []
  /// For each row that a cascade is expected to change, the last command that sets one off.
  package private(set) var predictions: [RowAddress: Int] = [:]
  package let finder: ReachFinder
  package let view: StackView

  private var catalog: Catalog { finder.catalog }
  /// Each row's latest write. One that was moved leaves an empty change behind.
  private var positions: [RowAddress: Int] = [:]
  /// By table, the last position at which a row was written, a unique key written, or the table
  /// reached by a trigger or by an action.
  private var lastWritten: [TableID: Int] = [:]
  private var lastKeyed: [TableID: Int] = [:]
  private var lastTriggered: [TableID: Int] = [:]
  private var lastActedOn: [TableID: Int] = [:]
  private var insertPositions: [Int: Int] = [:]

  package init(_ commands: [[RowChange]], in view: StackView) throws {
    (self.view, finder) = (view, ReachFinder(view.catalog))
    for (number, command) in try commands.withoutPassingRows(in: catalog).joiningReverts
      .enumerated()
    {
      try Interruption.check()
      if command.first?.origin.retraction != nil {
        try addRevert(command, as: number)
      } else {
        try add(command, as: number)
      }
    }
    writes.removeAll { !$0.change.isChange }
  }

  package func firesTriggers() throws -> Bool {
    try writes.contains { try finder.reach(of: $0.change).firesTriggers }
  }

  package func setsOffActions() throws -> Bool {
    try writes.contains { try !$0.isLiteral && !finder.reach(of: $0.change).actionTables.isEmpty }
  }

  private mutating func add(_ command: [RowChange], as number: Int) throws {
    // An unsaved row's children follow its key by a rule of stet's, whatever ON UPDATE says.
    let provisional = Set(command.lazy.filter(\.isUnsavedUpdate).map(\.address))
    for edit in try catalog.givenKeysFirst(command) {
      if edit.origin.isCascade && !provisional.contains(edit.root) {
        predictions[edit.address] = number
        continue
      }
      var write = Write(change: edit, command: number)
      write.isLiteral =
        try (edit.origin.isCascade || edit.isUnsavedUpdate) && finder.vacatesReferencedKey(edit)
      if try !merge(write) { try append(write) }
    }
  }

  /// A revert lists its cascades itself. The engine acts only where that may bring something new,
  /// and never while a key passes from one row to another.
  private mutating func addRevert(_ command: [RowChange], as number: Int) throws {
    let cascades = command.filter(\.origin.isCascade)
    let roots = Set(cascades.map(\.root))
    let order = try WriteOrder(
      byKind: catalog.groups(of: command.filter { !$0.origin.isCascade }), in: view)
    let yielding = order.yieldingRows
    for edit in order.changes {
      let needsEngine = try roots.contains(edit.address) || finder.reach(of: edit).firesTriggers
      let isLiteral = yielding.contains(edit.address) || !needsEngine
      try append(Write(change: edit, command: number, isLiteral: isLiteral))
    }
    for edit in cascades {
      if yielding.contains(edit.root) {
        try append(Write(change: edit, command: number, isLiteral: true))
      } else {
        predictions[edit.address] = number
      }
    }
  }

  private mutating func append(_ write: Write) throws {
    writes.append(write)
    try note(at: writes.count - 1)
  }

  private mutating func note(at position: Int) throws {
    let change = writes[position].change
    positions[change.address] = position
    guard change.isChange else { return }
    func raise(_ last: inout Int) { last = max(last, position) }
    raise(&lastWritten[change.address.table, default: -1])
    raise(&lastWritten[.any, default: -1])
    if try touchesUniqueKey(change) { raise(&lastKeyed[change.address.table, default: -1]) }
    if change.isInsert, case .unsaved(let number) = change.address.id {
      insertPositions[number] = position
    }
    let reach = try finder.reach(of: change)
    for table in reach.triggerTables { raise(&lastTriggered[table, default: -1]) }
    for table in reach.actionTables { raise(&lastActedOn[table, default: -1]) }
  }

  // MARK: One write for a row

  /// Returns false if the row must be written again.
  private mutating func merge(_ later: Write) throws -> Bool {
    guard let position = positions[later.change.address] else { return false }
    var earlier = writes[position]
    guard let record = earlier.change.current, later.change.baseline != nil,
      try !cancelsActions(of: earlier.change, by: later),
      try !isRead(earlier.change, byTriggerOn: later.change)
    else { return false }
    let columns = later.change.changedColumns
    earlier.change.current = later.change.current.map { record.taking(columns, from: $0) }
    earlier.change.origin = earlier.change.origin.merged(with: later.change.origin)
    earlier.isLiteral = earlier.isLiteral || (later.isLiteral && !earlier.change.isInsert)
    guard let moves = try placement(of: later, after: position) else {
      writes[position].isObserved =
        lastTriggered[later.change.address.table, default: -1] > position
      return false
    }
    if moves && position < writes.count - 1 {
      writes[position].change.current = writes[position].change.baseline
      earlier.command = later.command
      try append(earlier)
    } else {
      writes[position] = earlier
      try note(at: position)
    }
    return true
  }

  /// Whether the one write moves to the later change's place, or nil if neither place will do.
  private func placement(of later: Write, after position: Int) throws -> Bool? {
    guard position < writes.count - 1 else { return false }
    let (edit, earlier) = (later.change, writes[position].change)
    var awaitsParent = false
    edit.current?.forEachUnsavedKey {
      awaitsParent = awaitsParent || insertPositions[$1] ?? -1 > position
    }
    if try commutes(edit, back: position, actsByItself: later.isLiteral) {
      guard !earlier.isInsert, edit.isDelete || awaitsParent else { return false }
      return try commutes(earlier, back: position, actsByItself: false) ? true : nil
    }
    // A blank row was never meant to be written, so it has no place of its own to keep.
    guard edit.origin == .completion, earlier.isInsert else { return nil }
    let table = try catalog.stored(edit.address.table)
    let mayHaveChildren = try catalog.foreignKeys(to: table).contains {
      lastWritten[$0.child.id, default: -1] > position
    }
    guard mayHaveChildren else { return true }
    return try catalog.touchesKeys(ChangeGroup(table: table, changes: [edit])) ? nil : false
  }

  /// Whether a change, and all that was written after `position`, are blind to each other.
  private func commutes(_ edit: RowChange, back position: Int, actsByItself: Bool) throws -> Bool {
    func isLater(_ last: [TableID: Int], _ table: TableID) -> Bool {
      last[table, default: -1] > position
    }
    func isReached(_ table: TableID) -> Bool {
      isLater(lastTriggered, table) || isLater(lastTriggered, .any) || isLater(lastActedOn, table)
    }
    let (table, reach) = (edit.address.table, try finder.reach(of: edit))
    // A server's triggers are mostly opaque. Those of an update that joins its row's insert never run, and
    // a copy with children could otherwise not be given its own unique values.
    let joinsInsert =
      try writes[position].change.isInsert && !edit.isInsert && !edit.isDelete
      && catalog.stored(table).checksReferencesAtOnce
    if isReached(table)
      || (!joinsInsert && reach.triggerTables.contains(where: { isLater(lastWritten, $0) }))
    {
      return false
    }
    if !actsByItself,
      reach.actionTables.contains(where: { isLater(lastWritten, $0) || isReached($0) })
    {
      return false
    }
    if case .computed(let inputs) = edit.origin,
      try inputs.tables.keys.compactMap(catalog.stored(named:)).contains(where: { isReached($0.id) }
      )
    {
      return false
    }
    if try relatives(checkedBy: edit).contains(where: { isLater(lastWritten, $0) }) { return false }
    return try !isLater(lastKeyed, table) || !touchesUniqueKey(edit)
  }

  /// The tables at the other ends of the references that the engine checks as it makes a change.
  private func relatives(checkedBy edit: RowChange) throws -> [TableID] {
    let table = try catalog.stored(edit.address.table)
    guard table.checksReferencesAtOnce else { return [] }
    let columns = edit.changedColumns
    let touches = { (key: KeyPattern) in columns.isEmpty || key.inputs.intersects(columns) }
    return try catalog.foreignKeys(from: table).filter { touches($0.childKey) }.map(\.parent.id)
      + catalog.foreignKeys(to: table).filter { touches($0.parentKey) }.map(\.child.id)
  }

  /// Children that a first change of key set to NULL stay so, even if a second brings the key back.
  /// And a second that the collation takes for the same key does not reach them.
  private func cancelsActions(of earlier: RowChange, by later: Write) throws -> Bool {
    guard try earlier.isInsert ? later.change.isDelete : finder.vacatesReferencedKey(earlier) else {
      return false
    }
    guard !later.change.isDelete else { return true }
    return try !later.isLiteral
      && finder.reach(of: later.change).followedKeys.contains {
        $0.onUpdate == .setNull || $0.onUpdate == .setDefault
          || ($0.acts && $0.parentKey.terms.contains { $0.collation != .binary })
      }
  }

  /// A DELETE trigger must find in the row what an earlier change put there.
  private func isRead(_ update: RowChange, byTriggerOn delete: RowChange) throws -> Bool {
    guard delete.isDelete else { return false }
    let table = try catalog.stored(delete.address.table)
    let names = update.changedColumns.ascending.map { table.columns[$0].name.folded }
    return table.triggers.contains {
      $0.event == .delete
        && !($0.oldColumns.isDisjoint(with: names) && $0.mentions.isDisjoint(with: names))
    }
  }

  private func touchesUniqueKey(_ change: RowChange) throws -> Bool {
    let (columns, table) = (change.changedColumns, try catalog.stored(change.address.table))
    return columns.isEmpty || table.uniqueKeys.contains { $0.inputs.intersects(columns) }
      || table.exclusions.contains { $0.inputs.intersects(columns) }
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
