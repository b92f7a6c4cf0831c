/// The open sandboxes, outermost first. Each draft lies over its parent, and the first over the file.
package struct DraftStack: Sendable {
  /// Under the open drafts, the first layer holds what a dry run has pretended to save.
  private var layers: [Draft] = [Draft()]
  package private(set) var depth: Int = 0
  package private(set) var lastUnsavedNumber: Int = 0
  /// The same for the rows that users never name.
  package private(set) var lastUnnamedNumber: Int = RowID.unnamedBase
  /// The rows that others have changed since the open drafts first read them.
  package private(set) var rebasedRows: Set<RowAddress> = []

  package init() {}

  package var drafts: ArraySlice<Draft> { layers.dropFirst() }
  package var selection: Selection? { layers[depth].selection }
  package var hasChanges: Bool { changeCount > 0 }
  /// Whether every row is seen just as the file has it.
  package var isClean: Bool { layers.indices.allSatisfy { layers[$0].changeCount == 0 } }
  package var changeCount: Int { drafts.reduce(0) { $0 + $1.changeCount } }
  package var tables: Set<TableID> { Set(layers.lazy.flatMap(\.tables)) }

  /// The innermost draft. With no sandbox open it has no selection and no steps.
  package var top: Draft {
    _read { yield layers[depth] }
  }

  // Small commands ask these often, and going through `top` would copy it each time.
  package var currentTable: String? { layers[depth].currentTable }
  package var topTally: Tally { Tally(layers[depth].changes) }
  package var topStepCount: Int { layers[depth].steps.done.count }
  package var isTopSound: Bool { !layers[depth].isBlocked(asOutermost: true) }

  package var isSoundAfterFold: Bool {
    isTopSound && !layers[max(depth - 1, 0)].isBlocked(asOutermost: true)
  }

  package func holdsRows(of table: TableID) -> Bool {
    layers.contains { $0.tables.contains(table) }
  }

  /// A row from the file's state to the top draft's, or nil if no draft holds it.
  package func netChange(at address: RowAddress) -> RowChange? {
    var net: RowChange?
    for level in layers.indices where !layers[level].rows.entries.isEmpty {
      guard let slot = layers[level].rows.slot(of: address) else { continue }
      Self.lay(layers[level].rows.entries[slot], over: &net)
    }
    return net
  }

  /// `netChange(at:)` for many rows of a table, leaving out those that no draft holds.
  package func netChanges(at addresses: [RowAddress]) -> [RowChange] {
    netChanges(count: addresses.count, address: { addresses[$0] }) { $0 }
  }

  /// The rows that the top draft was opened on, and that are still there.
  package var selectedRows: [Row] {
    guard let selection else { return [] }
    return netChanges(
      count: selection.ids.count, address: { RowAddress(selection.table, selection.ids[$0]) }
    ) { change in
      change.current.map { Row(change.address.id, $0) }
    }
  }

  @inline(__always) private func netChanges<Result>(
    count: Int, address: (Int) -> RowAddress, _ transform: (RowChange) -> Result?
  ) -> [Result] {
    if count == 1 { return netChange(at: address(0)).flatMap(transform).map { [$0] } ?? [] }
    var hints = [Int](repeating: -1, count: layers.count)
    var results: [Result] = []
    results.reserveCapacity(count)
    for position in 0..<count {
      let address = address(position)
      var net: RowChange?
      for level in layers.indices where !layers[level].rows.entries.isEmpty {
        guard let slot = layers[level].rows.slot(of: address, after: &hints[level]) else {
          continue
        }
        Self.lay(layers[level].rows.entries[slot], over: &net)
      }
      if let result = net.flatMap(transform) { results.append(result) }
    }
    return results
  }

  @inline(__always) private static func lay(_ entry: RowChange, over net: inout RowChange?) {
    guard case .some = net else { return net = entry }
    guard entry.isChange else { return }
    net?.current = entry.current
    net?.origin = entry.origin
  }

  /// All layers as one draft over the file.
  package var flattened: Draft { Self.flatten(layers[...]) }

  /// The open drafts as one.
  package var openChanges: [RowChange] { Self.flatten(drafts).changes }

  /// The commands of the open drafts, in the order in which they were given.
  package var commands: [[RowChange]] { drafts.flatMap(\.commands) }

  /// Every row that a layer holds, changed or only read, from the file's state to the top draft's.
  package var heldRows: [RowChange] { flattened.heldRows }

  /// Every version of a table's rows that a layer holds, the hidden ones too.
  package func allVersions(in table: TableID) -> [RowChange] {
    layers.flatMap { $0.rows.entries.lazy.filter { $0.address.table == table } }
  }

  /// The integers that those versions have in a column.
  package func integers(in column: Int, of table: TableID) -> [Int64] {
    layers.map(\.rows.entries).flatMap { entries in
      entries.indices.compactMap {
        entries[$0].address.table == table ? entries[$0].current?[column].integer : nil
      }
    }
  }

  private static func flatten(_ layers: ArraySlice<Draft>) -> Draft {
    let used = layers.filter { !$0.rows.entries.isEmpty }
    guard var flat = used.first else { return Draft() }
    for layer in used.dropFirst() { flat.stage(layer.rows.entries) }
    return flat
  }

  /// Applies an event and returns the rows that the top draft now sees differently.
  @discardableResult
  package mutating func apply(_ event: StackEvent) -> [RowChange] {
    let top = depth
    switch event {
    case .push(let selection, let table):
      if top == 0 {
        lastUnsavedNumber = 0
        lastUnnamedNumber = RowID.unnamedBase
        rebasedRows = []
      }
      layers.append(Draft(selection: selection, currentTable: table))
      depth += 1
    case _ where top == 0: break
    case .use(let table): layers[top].currentTable = table
    case .select(let selection): layers[top].select(selection)
    case .stage(let changes):
      for position in changes.indices {
        guard case .unsaved(let number) = changes[position].address.id else { continue }
        if number > RowID.unnamedBase {
          lastUnnamedNumber = max(lastUnnamedNumber, number)
        } else {
          lastUnsavedNumber = max(lastUnsavedNumber, number)
        }
      }
      layers[top].stage(changes)
      return changes
    case .rewind: layers[top].rewind()
    case .finishStep(let isUndoable): layers[top].finishStep(isUndoable: isUndoable)
    case .abandonStep: layers[top].abandonStep()
    case .undo: return layers[top].undo()
    case .redo: return layers[top].redo()
    case .fold: return fold()
    case .drop: pop()
    case .rebase(var updates):
      rebasedRows.formUnion(updates.map(\.address))
      for level in layers.indices { layers[level].rebase(&updates) }
    case .mark(let address, let conflict): layers[top].mark(address, as: conflict)
    case .insist(let address, let columns): layers[top].insisted[address] = columns
    case .revert(let save): layers[top].note(reverting: [save])
    case .patch(let id): layers[top].note(patches: [id])
    case .review(let proposal): layers[top].note(reviewing: proposal)
    case .read(let recipe): layers[top].note(reading: recipe)
    case .batch(let batching): layers[top].batching = batching
    }
    return []
  }

  /// Puts back a draft that was taken off the top, with its baselines moved as `updates` say.
  package mutating func lay(_ draft: Draft, rebasedBy updates: [Rebase] = []) {
    var updates = updates
    rebasedRows.formUnion(updates.map(\.address))
    layers.append(draft)
    depth += 1
    layers[depth].rebase(&updates)
  }

  @discardableResult
  private mutating func pop() -> Draft {
    depth -= 1
    return layers.removeLast()
  }

  private mutating func fold() -> [RowChange] {
    let child = pop()
    let changes = child.changes
    layers[depth].stage(child: child)
    layers[depth].finishStep()
    if child.isBlocked(asOutermost: true) || !isTopSound {
      let violations = child.violations
      layers[depth].note(violations, judged: changes.map(\.address) + violations.map(\.address))
    }
    layers[depth].note(reverting: child.revertedSaves)
    if !changes.isEmpty { layers[depth].note(patches: child.patches) }
    return changes
  }

  package mutating func note(_ violations: [Violation], judged: [RowAddress]) {
    layers[depth].note(violations, judged: judged)
  }

  /// What a dry run has pretended to save so far.
  package var pretendedChanges: [RowChange] { layers[0].changes }

  /// Later reads see the file with `changes` laid over it.
  package mutating func pretendSaved(_ changes: [RowChange]) {
    layers[0].stage(changes)
    layers[0].finishStep(isUndoable: false)
  }

  package mutating func convert(
    _ table: TableID, by convert: (Record) -> Record, column: (Int) -> Int?
  ) {
    for level in layers.indices { layers[level].convert(table, by: convert, column: column) }
  }
}
