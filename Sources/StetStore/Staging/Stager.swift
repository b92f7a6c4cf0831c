import StetDrafts
import StetEngine

/// Stages changes with all that follows from them: generated columns and foreign-key actions.
package struct Stager {
  private let view: StackView
  private let trustsHeldChildren: Bool
  private var ownGroups: [ChangeGroup] = []
  private var ownChanges: [RowAddress: RowChange]?
  private var insertingCommands: [RowAddress: Int]?

  /// From here on it pays to spare the validator a second look at them.
  private static let manyChildren: Int = 100

  /// `trustingHeldChildren` is for changes that already have their cascades: where a key passes from
  /// one row to another, a child that the draft holds then refers to the one that it should.
  init(_ view: StackView, trustingHeldChildren: Bool = false) {
    (self.view, trustsHeldChildren) = (view, trustingHeldChildren)
  }

  /// Stages one command's changes, and their cascades.
  package static func stage(command: [RowChange], in view: StackView) throws -> (
    direct: [ChangeGroup], cascades: [RowChange]
  ) {
    let direct = try Stager(view).stage(command)
    guard view.catalog.mapping != nil || direct.contains(where: \.mayLeaveOrphans) else {
      return (direct, [])
    }
    let isRevert = command.indices.contains { command[$0].origin.retraction != nil }
    var stager = Stager(view, trustingHeldChildren: isRevert)
    return (direct, try stager.follow(direct))
  }

  func stage(_ changes: [RowChange]) throws -> [ChangeGroup] {
    let groups = try view.catalog.groups(of: changes).map { group in
      try view.generatingColumns(view.respellingReferences(group))
    }
    if !groups.isEmpty { view.apply(.stage(groups.changes)) }
    return groups
  }

  /// Stages and returns the changes that already staged ones call for.
  mutating func follow(_ groups: [ChangeGroup]) throws -> [RowChange] {
    (ownGroups, ownChanges) = (groups, nil)
    var followed: [RowChange] = []
    var queue = groups[...]
    func add(_ changes: [RowChange]) throws {
      if let first = changes.first, try !view.catalog.stored(first.address.table).hasIdentity {
        try view.catalog.table(showing: first).requireWritable()
      }
      let staged = try stage(changes.allSatisfy(\.isChange) ? changes : changes.filter(\.isChange))
      queue += staged
      followed += staged.changes
      guard followed.count <= Limits.pendingRows else { throw Refusal(.tooManyRows) }
    }
    while let group = queue.popFirst() {
      try Interruption.check()
      if group.mayLeaveOrphans {
        for key in try view.catalog.foreignKeys(to: group.table) {
          try add(actions(of: key, after: group))
        }
      }
      if let mapping = view.catalog.mapping {
        try add(mapping.consequences(of: group, isNet: trustsHeldChildren, in: view))
      }
    }
    return followed
  }

  private mutating func actions(of key: ForeignKey, after group: ChangeGroup) throws -> [RowChange]
  {
    let moves = try view.keysVacated(by: group, of: key).filter {
      action(of: key, after: $0.change) != .noAction
    }
    guard !moves.isEmpty else { return [] }
    let arrivals = Set(group.writing(key.parentKey.inputs).map(\.address.id))
    let children = try view.children(of: moves.map(\.old), by: key)
    let rivals = try view.rows(
      withKeys: zip(moves, children).map { $1.isEmpty ? nil : $0.key }, in: key.parentKey,
      excluding: moves.map(\.change.address.id))
    var defaults = try defaults(of: key, for: zip(moves, children)).makeIterator()
    var changes: [RowChange] = []
    for (move, (rows, rival)) in zip(moves, zip(children, rivals)) {
      let (earlier, cause) = (changes.count, Origin.cascade(from: move.change.root))
      for row in rows {
        let address = RowAddress(key.child.id, row.id)
        if isSetByCommand(address, key) { continue }
        if try key.isInSchema && !move.change.isUnsavedUpdate
          && !view.dialect.actionReaches(row.record, from: move.old, by: key)
        {
          continue
        }
        if trustsHeldChildren && rival != nil && view.stack.top[address] != nil { continue }
        if let rival, !arrivals.contains(rival.id),
          try !isChild(address, of: move, ratherThan: rival, by: key)
        {
          continue
        }
        let record = try applying(key, after: move.change, to: row.record) { defaults.next() }

        changes.append(RowChange(address, from: row.record, to: record, origin: cause))
      }
      if rows.count >= Self.manyChildren, changes.count - earlier == rows.count,
        changes[earlier].isDelete
      {
        view.childlessKeys[ObjectIdentifier(key), default: []].insert(move.key)
      }
    }
    return changes
  }

  /// An unsaved row's children follow its key, which is only provisional.
  private func action(of key: ForeignKey, after change: RowChange) -> ForeignKey.Action {
    change.current == nil ? key.onDelete : change.isUnsavedUpdate ? .cascade : key.onUpdate
  }

  private func defaults(of key: ForeignKey, for families: some Sequence<(VacatedKey, [Row])>) throws
    -> [Record]
  {
    let count = families.reduce(0) {
      $0 + (action(of: key, after: $1.0.change) == .setDefault ? $1.1.count : 0)
    }
    return count == 0
      ? [] : try view.transaction.defaults(of: key.childColumns, in: key.child, count: count)
  }

  private func applying(
    _ key: ForeignKey, after change: RowChange, to child: Record, defaults: () -> Record?
  ) throws -> Record? {
    let values: [Value]
    switch action(of: key, after: change) {
    case .cascade:
      guard let parent = change.current else { return nil }
      values = key.parentColumns.map { parent[$0] }
    case .setDefault:
      values = defaults()?.values ?? []
    case .setNull, .noAction: values = key.childColumns.map { _ in .null }
    }
    return try zip(key.childColumns, values).reduce(child) { record, pair in
      if change.isDelete && key.keptOnDelete.contains(pair.0) { return record }
      return record.setting(
        pair.0, to: try view.dialect.stored(pair.1, as: key.child.columns[pair.0].affinity))
    }
  }

  /// Whether the command itself said what a row refers to, which no action then overrules.
  private mutating func isSetByCommand(_ address: RowAddress, _ key: ForeignKey) -> Bool {
    guard ownGroups.contains(where: { $0.table.id == address.table }) else { return false }
    if ownChanges == nil {
      let pairs = ownGroups.lazy.flatMap(\.changes).map { ($0.address, $0) }
      ownChanges = Dictionary(pairs) { first, _ in first }
    }
    guard let change = ownChanges?[address] else { return false }
    return change.baseline == nil || change.changedColumns.intersects(key.childKey.inputs)
  }

  /// A copy has its original's key until it gets one of its own, and its children were made with it.
  private mutating func wereAddedTogether(_ one: RowAddress, _ other: RowAddress) -> Bool {
    if insertingCommands == nil {
      let pairs = view.stack.commands.enumerated().flatMap { number, command in
        command.filter(\.isInsert).map { ($0.address, number) }
      }
      insertingCommands = Dictionary(pairs) { first, _ in first }
    }
    return insertingCommands?[one].map { $0 == insertingCommands?[other] } ?? false
  }

  /// Halfway through a swap two rows have one key. Each keeps the children that it brought.
  private mutating func isChild(
    _ child: RowAddress, of move: VacatedKey, ratherThan rival: Row, by key: ForeignKey
  ) throws -> Bool {
    if case .cascade(let root) = view.stack.netChange(at: child)?.origin {
      if root == move.change.root { return true }
      if root == view.stack.netChange(at: RowAddress(key.parent.id, rival.id))?.root {
        return false
      }
    }
    if child.id.isUnsaved && move.change.address.id.isUnsaved,
      wereAddedTogether(child, move.change.address)
    {
      return true
    }
    let saved = view.stack.netChange(at: move.change.address)?.baseline
    return try view.key(of: saved, in: key.parentKey) == move.key
  }
}
