/// The pending work of one sandbox: a pure value, made afresh each time a sandbox opens.
///
/// It holds every row that the sandbox selected or changed, whole, as the sandbox first read it.
public struct Draft: Sendable {
  package private(set) var selection: Selection?
  package internal(set) var currentTable: String?
  package internal(set) var conflicts: [RowAddress: Conflict] = [:]
  package private(set) var changeCount: Int = 0
  /// Set if it is to be saved in parts.
  package internal(set) var batching: Batching?

  private(set) var rows: RowMap = RowMap()
  package private(set) var tables: [TableID] = []
  private var brokenRules: [RowAddress: [Violation]] = [:]
  private var rowRuleCount: Int = 0
  private(set) var steps: UndoLog = UndoLog()
  /// The rows whose conflicts were settled for this draft's side, each with the columns that clashed.
  package internal(set) var insisted: [RowAddress: ColumnSet] = [:]
  private var reverts: StepNotes<RevertedSave> = StepNotes()
  private var heldPatches: StepNotes<String> = StepNotes()
  private var reviews: StepNotes<ReviewedProposal> = StepNotes()
  private var pastReadings: StepNotes<Reading> = StepNotes()
  private var openReadings: [Reading] = []
  /// By the number of a step that changed the selection, the one on its other side.
  private var otherSelections: [Int: Selection?] = [:]
  /// The same for the conflicts over taken keys that were raised or settled with a step.
  private var otherConflicts: [Int: [RowAddress: Conflict?]] = [:]

  package init(selection: Selection? = nil, currentTable: String? = nil) {
    (self.selection, self.currentTable) = (selection, currentTable ?? selection?.tableName)
  }

  /// The saves that this draft takes back, unless those steps have been undone.
  package var revertedSaves: [RevertedSave] { reverts.notes(upTo: steps.done.count) }
  package var revertedSave: Int? { revertedSaves.last?.number }

  /// The ids of the patches whose changes it holds.
  package var patches: [String] { heldPatches.notes(upTo: steps.done.count) }

  /// The proposal that it was opened on, unless that step has been undone.
  package var reviewedProposal: ReviewedProposal? { reviews.notes(upTo: steps.done.count).last }

  package var readings: [Reading] { pastReadings.notes(upTo: steps.done.count) }

  public var hasChanges: Bool { changeCount > 0 }

  /// The rows that differ from their baselines, in the order in which they were first touched.
  @inline(__always) public var changes: [RowChange] {
    changeCount == rows.entries.count ? rows.entries : rows.entries.filter(\.isChange)
  }

  /// Those that were only read too.
  package var heldRows: [RowChange] { rows.entries }

  /// In the order in which their rows were first touched.
  public var violations: [Violation] {
    brokenRules.map { (slot: rows.slot(of: $0.key) ?? .max, address: $0.key, rules: $0.value) }
      .sorted { $0.slot == $1.slot ? $0.address.precedes($1.address) : $0.slot < $1.slot }
      .flatMap(\.rules)
  }

  public var canSave: Bool { hasChanges && !isBlocked(asOutermost: true) }

  package func isBlocked(asOutermost: Bool) -> Bool {
    !conflicts.isEmpty || (asOutermost ? !brokenRules.isEmpty : rowRuleCount > 0)
  }

  package subscript(address: RowAddress) -> RowChange? {
    rows.slot(of: address).map { rows.entries[$0] }
  }

  package func violations(at address: RowAddress) -> [Violation] {
    brokenRules.isEmpty ? [] : brokenRules[address] ?? []
  }

  /// The rows whose violations a change to some other row could mend.
  package var rowsBreakingSpanningRules: [RowAddress] {
    brokenRules.compactMap { $0.value.contains { $0.scope != .row } ? $0.key : nil }
  }

  package var anyRowBreakingSpanningRule: RowAddress? {
    brokenRules.first { $0.value.contains { $0.scope != .row } }?.key
  }

  package func invalidRows(upTo count: Int) -> [RowAddress] {
    Array(brokenRules.keys.prefix(count))
  }

  /// Replaces what is known about the `judged` rows.
  package mutating func note(_ violations: [Violation], judged: [RowAddress]) {
    if !brokenRules.isEmpty {
      for address in judged {
        rowRuleCount -= brokenRules.removeValue(forKey: address)?.count { $0.scope == .row } ?? 0
      }
    }
    for violation in violations {
      brokenRules[violation.address, default: []].append(violation)
      if violation.scope == .row { rowRuleCount += 1 }
    }
  }

  // MARK: Steps

  /// Adds changes to the step in progress. A row keeps the baseline that it first came with.
  package mutating func stage(_ changes: [RowChange]) {
    if rows.entries.isEmpty { rows.entries.reserveCapacity(changes.count) }
    if steps.open.isEmpty { steps.open.reserveCapacity(changes.count) }
    let (first, blank) = (steps.open.count, steps.opening.first?.slot)
    var hint = -1
    for change in changes {
      if let slot = rows.slot(of: change.address, after: &hint) {
        guard rows.entries[slot].current != change.current else { continue }
        let origin = slot == blank && change.completesRow ? .completion : change.origin
        steps.open.append(exchange(Delta(slot, change.current, origin)))
        continue
      }
      if !tables.contains(change.address.table) { tables.append(change.address.table) }
      hint = rows.append(change)
      if change.isChange {
        changeCount += 1
        steps.open.append(Delta(hint, change.baseline, .direct))
      }
    }
    if first > 0, steps.open.count > first, !changes[0].origin.isCascade {
      steps.open[first].mark = .startsCommand
    }
  }

  /// Adds a child's commands to the step in progress.
  mutating func stage(child: Draft) {
    for var reading in child.readings {
      reading.position = steps.commandCount + (child.hasChanges ? reading.position : 0)
      openReadings.append(reading)
    }
    guard child.hasChanges else { return }
    if !child.insisted.isEmpty { insisted.merge(child.insisted) { _, later in later } }
    guard !child.isOneCommand else { return stage(child.changes) }
    // This lists the rows here in the order that they had there.
    stage(
      child.changes.map { RowChange($0.address, from: $0.baseline, to: $0.baseline) }
        .filter { rows.slot(of: $0.address) == nil })
    for command in child.commands { stage(command) }
  }

  mutating func note(reading recipe: Recipe) {
    openReadings.append(Reading(recipe: recipe, position: steps.commandCount))
  }

  mutating func note(reverting saves: [RevertedSave]) {
    reverts.append(saves, at: steps.done.count)
  }

  mutating func note(reviewing proposal: ReviewedProposal) {
    reviews.append([proposal], at: steps.done.count)
  }

  mutating func note(patches: [String]) {
    heldPatches.append(patches, at: steps.done.count)
  }

  /// Puts every row back to its baseline, so that the commands can be staged afresh in this step.
  mutating func rewind() {
    for slot in Set((steps.opening + steps.done.joined()).map(\.slot)).sorted() {
      var delta = Delta(slot, rows.entries[slot].baseline, .direct)
      delta.mark = .rewinds
      steps.open.append(exchange(delta))
    }
  }

  package mutating func finishStep(isUndoable: Bool = true) {
    if isUndoable && !steps.open.isEmpty {
      reverts.drop(after: steps.done.count)
      heldPatches.drop(after: steps.done.count)
      reviews.drop(after: steps.done.count)
      pastReadings.drop(after: steps.done.count)
      if !otherSelections.isEmpty {
        otherSelections = otherSelections.filter { $0.key <= steps.done.count }
      }
      if !otherConflicts.isEmpty {
        otherConflicts = otherConflicts.filter { $0.key <= steps.done.count }
      }
      steps.finishOpenStep()
    } else if steps.opening.isEmpty && steps.done.isEmpty {
      steps.opening = steps.open
    }
    steps.open = []
    guard !openReadings.isEmpty else { return }
    pastReadings.append(openReadings, at: steps.done.count)
    openReadings = []
  }

  package mutating func abandonStep() {
    _ = unwind(steps.open)
    steps.open = []
    openReadings = []
  }

  /// Takes back the last step and returns what that changed: nothing if there was no step.
  package mutating func undo() -> [RowChange] {
    guard let step = steps.done.popLast() else { return [] }
    exchangeSelection(atStep: steps.done.count + 1)
    exchangeConflicts(atStep: steps.done.count + 1)
    let (inverse, changes) = unwind(step)
    steps.undone.append(inverse)
    return changes
  }

  package mutating func redo() -> [RowChange] {
    guard let step = steps.undone.popLast() else { return [] }
    let (inverse, changes) = unwind(step)
    steps.done.append(inverse)
    exchangeSelection(atStep: steps.done.count)
    exchangeConflicts(atStep: steps.done.count)
    return changes
  }

  mutating func select(_ new: Selection) {
    otherSelections[steps.done.count] = .some(selection)
    selection = new
  }

  private mutating func exchangeSelection(atStep number: Int) {
    guard let other = otherSelections[number] else { return }
    (otherSelections[number], selection) = (.some(selection), other)
  }

  /// A taken key is a conflict only while the step that wants the key stands, and whenever it does.
  mutating func mark(_ address: RowAddress, as conflict: Conflict?) {
    let known = conflicts[address]
    if (conflict ?? known)?.kind == .keyTaken, otherConflicts[steps.done.count]?[address] == nil {
      otherConflicts[steps.done.count, default: [:]][address] = .some(known)
    }
    conflicts[address] = conflict
  }

  private mutating func exchangeConflicts(atStep number: Int) {
    // Another writer may have raised a conflict of its own on that row since.
    for (address, other) in otherConflicts[number] ?? [:]
    where conflicts[address]?.kind ?? .keyTaken == .keyTaken {
      otherConflicts[number]?[address] = .some(conflicts[address])
      conflicts[address] = other
    }
  }

  private mutating func unwind(_ step: [Delta]) -> (inverse: [Delta], changes: [RowChange]) {
    var inverse: [Delta] = []
    var changes: [RowChange] = []
    for delta in step.reversed() {
      let replaced = exchange(delta)
      let address = rows.entries[delta.slot].address
      inverse.append(replaced)
      changes.append(RowChange(address, from: replaced.record, to: delta.record))
    }
    guard step.contains(where: { $0.mark != .none }) else { return (inverse, changes) }
    let net = changes.netted
    return (inverse, net.contains(where: \.isChange) ? net.filter(\.isChange) : net)
  }

  /// Applies a delta and returns the one that takes it back.
  private mutating func exchange(_ delta: Delta) -> Delta {
    var replaced = delta
    modify(at: delta.slot) { entry in
      swap(&entry.current, &replaced.record)
      swap(&entry.origin, &replaced.origin)
    }
    return replaced
  }

  /// Changes a held row in place, and keeps `changeCount` right.
  private mutating func modify(at slot: Int, _ change: (inout RowChange) -> Void) {
    if rows.entries[slot].isChange { changeCount -= 1 }
    change(&rows.entries[slot])
    if rows.entries[slot].isChange { changeCount += 1 }
  }

  // MARK: Other writers

  /// Moves baselines to what `updates` found, and leaves in each what this draft makes of it.
  mutating func rebase(_ updates: inout [Rebase]) {
    var moved: [Int: (original: Record?, update: Rebase)] = [:]
    for (index, update) in updates.enumerated() {
      guard let slot = rows.slot(of: update.address) else { continue }
      let entry = rows.entries[slot]
      let known = conflicts[entry.address]
      let merge = Merge(
        original: entry.baseline, mine: entry.current, theirs: update.theirs,
        rules: update.rules, claimed: known?.fields ?? [])
      if let kind = merge.conflict {
        conflicts[entry.address] = Conflict(kind, original: known?.original ?? entry.baseline)
      }
      insisted[entry.address] = nil
      moved[slot] = (entry.baseline, update)
      modify(at: slot) { ($0.baseline, $0.current) = (update.theirs, merge.result) }
      updates[index].theirs = merge.result
    }
    guard !moved.isEmpty else { return }
    // Undo must not bring back the values that others have since replaced.
    steps.rewrite { slot, record in
      guard let (original, update) = moved[slot] else { return record }
      return Merge(original: original, mine: record, theirs: update.theirs, rules: update.rules)
        .result
    }
  }

  /// Converts every record of a table whose columns have changed.
  mutating func convert(_ table: TableID, by convert: (Record) -> Record, column: (Int) -> Int?) {
    for (address, conflict) in conflicts where address.table == table {
      conflicts[address] = conflict.converted(by: convert, column: column)
    }
    let entries = rows.entries
    for (slot, entry) in entries.enumerated() where entry.address.table == table {
      modify(at: slot) {
        ($0.baseline, $0.current) = (entry.baseline.map(convert), entry.current.map(convert))
      }
    }
    steps.rewrite { entries[$0].address.table == table ? $1.map(convert) : $1 }
  }
}

extension RowChange {
  /// A value that was read from other rows belongs to the moment at which it was read.
  fileprivate var completesRow: Bool {
    guard baseline != nil, current != nil else { return false }
    if case .computed(let inputs) = origin { return inputs.tables.isEmpty }
    return origin == .direct
  }
}
