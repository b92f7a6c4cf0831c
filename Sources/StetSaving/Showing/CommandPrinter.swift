import StetDrafts
import StetEngine
import StetValues

/// Turns the commands of a `ShownOrder` into lines, one command after the other.
struct CommandPrinter {
  private let order: ShownOrder
  private let speller: any StatementSpeller
  private let parking: Parking
  private let saved: StackView
  private var keys: NewKeys
  /// The unsaved rows whose keys a statement other than their own INSERT needs.
  private var neededKeys: Set<Int> = []
  private var drawnKeys: Set<Int> = []
  private var originals: Originals
  /// All that the commands so far could set off. It is only kept where some row is copied.
  private var earlierReach: Reach = Reach()
  private var hasEnabledActions: Bool = false
  private var catalog: Catalog { saved.catalog }

  init(for order: ShownOrder, keys: NewKeys, writer: any Writer, in saved: StackView) throws {
    self.order = order
    self.keys = keys
    self.saved = saved
    speller = saved.transaction.statementSpeller(for: saved.catalog)
    parking = Parking(finder: ReachFinder(saved.catalog), writer: writer)
    originals = try Originals(copiedBy: order.commands.lazy.map(\.planned.writes), of: order.plan)
    for case .unsaved(let number) in originals.addresses.map(\.id) { neededKeys.insert(number) }
    for edit in keys.awaited.isEmpty ? [] : order.commands.flatMap(\.planned.edits) {
      let change = try self.keys.filled(edit.change, awaited: .kept)
      change.baseline?.forEachUnsavedKey { _, number in neededKeys.insert(number) }
      neededKeys.formUnion(try keysOfOthers(heldBy: change))
    }
  }

  mutating func lines(for command: ShownOrder.Command) throws -> [String] {
    let lines = try lines(scheduling: command)
    guard !originals.addresses.isEmpty else { return lines }
    originals.note(command.planned.edits.map(\.change))
    earlierReach.formUnion(try parking.finder.reach(ofAll: command.planned.writes.map(\.change)))
    return lines
  }

  private mutating func lines(scheduling command: ShownOrder.Command) throws -> [String] {
    let planned = command.planned
    var scheduled = try ScheduledCommand(planned.edits, by: order.rules, in: saved)
    guard !command.isStretch else {
      return try linesLeavingCascades(of: planned) + lines(together: planned.writes)
    }

    // A cascade that is spelled out changes nothing once the engine has made it, but it would fire
    // triggers again, and after a swap it would find the wrong rows.
    let reach = try parking.finder.reach(ofAll: planned.writes.map(\.change))
    let leavesCascades =
      order.plan != nil && (reach.watchesActions || scheduled.needsTemporaryValues)
    var lines = leavesCascades ? try linesLeavingCascades(of: planned) : []
    lines += try linesTakingTemporaryValues(in: &scheduled)

    // Rows that cascade from a delete follow it, unless another row needs one of their unique values.
    let isUnhurried = order.rules.grouping == .sequence && !scheduled.schedule.passesUniqueValues
    var last: [Write] = []
    for stage in scheduled.stages {
      var edits = stage.edits.filter { !$0.isPredicted || !leavesCascades }
      if isUnhurried {
        last += edits.filter(\.isCascadedDelete)
        edits.removeAll(where: \.isCascadedDelete)
      }
      if stage.isKnot {
        let mustKeepOrder = scheduled.schedule.passesUniqueValues && edits.count(where: \.isOwn) > 1
        lines += try self.lines(together: edits.filter { $0.isOwn || mustKeepOrder })
        edits.removeAll { $0.isOwn || mustKeepOrder }
      }
      for edit in edits { lines += try self.lines(for: edit) }
    }
    for edit in last { lines += try self.lines(for: edit) }
    return lines
  }

  private mutating func linesLeavingCascades(of command: PlannedCommand) throws -> [String] {
    guard !command.cascades.isEmpty else { return [] }
    let opening = hasEnabledActions ? [] : speller.linesEnablingActions
    hasEnabledActions = true
    return try opening
      + catalog.tallies(of: command.cascadedEdits).map { table, tally in
        comment("By cascade in \(table): \(tally).")
      }
  }

  private mutating func linesTakingTemporaryValues(in command: inout ScheduledCommand) throws
    -> [String]
  {
    do {
      try command.takeTemporaryValues(from: parking) { _ in .cascading }
    } catch is Rejection {
      return [comment("These rows exchange unique values: give one a temporary value first.")]
    }
    guard !command.temporaries.isEmpty else { return [] }
    var lines = [
      comment("These rows exchange unique values, so one takes a temporary value first.")
    ]
    for edit in command.temporaries { lines += try self.lines(for: edit) }
    return lines
  }

  /// A table's name must not end the comment.
  private func comment(_ text: String) -> String {
    var bytes = Array("-- ".utf8)
    ValueText.appendEscaped(text, to: &bytes)
    return String(decoding: bytes, as: UTF8.self)
  }

  // MARK: Rows

  private mutating func lines(for edit: Write) throws -> [String] {
    let change = try keys.filled(edit.change, awaited: .kept)
    let copying = try copiedColumns(of: edit.change)
    guard let number = try awaitedKey(of: change) else {
      return try speller.lines(for: change, newKey: .written, copying: copying)
    }
    // A row that refers to itself needs its key before its own INSERT.
    if try keysOfOthers(heldBy: change).contains(number) {
      return try linesDrawingKey(of: change)
        + speller.lines(for: change, newKey: .written, copying: copying)
    }
    return try speller.lines(
      for: change, newKey: neededKeys.contains(number) ? .keptFromInsert : .leftToEngine,
      copying: copying)
  }

  /// Nil unless this is a copy whose original the earlier commands' triggers may have changed.
  private mutating func copiedColumns(of copy: RowChange) throws -> CopiedColumns? {
    guard copy.isInsert, let address = copy.origin.inputs?.original,
      let shown = originals.shown[address]
    else { return nil }
    let free = try catalog.followingColumns(of: copy, from: shown).free
    let columns =
      earlierReach.isOpaque
      ? free : free.intersection(earlierReach.updatedColumns[address.table] ?? ColumnSet())
    let original = try keys.filled(RowChange(address, from: shown, to: shown), awaited: .kept)
    return columns.isEmpty ? nil : original.current.map { CopiedColumns(columns, of: $0) }
  }

  private mutating func lines(together edits: [Write]) throws -> [String] {
    guard edits.count > 1 else { return try edits.first.map { try self.lines(for: $0) } ?? [] }
    let changes = try edits.map { try keys.filled($0.change, awaited: .kept) }
    var lines: [String] = []
    for change in changes { lines += try linesDrawingKey(of: change) }
    return try lines + speller.lines(together: changes)
  }

  private mutating func linesDrawingKey(of change: RowChange) throws -> [String] {
    guard let number = try awaitedKey(of: change) else { return [] }
    drawnKeys.insert(number)
    return try speller.lines(drawingKey: number, in: catalog.stored(change.address.table))
  }

  /// The number of a new row whose key is still the engine's to give.
  private func awaitedKey(of change: RowChange) throws -> Int? {
    let number = try catalog.stored(change.address.table).rowidColumn.flatMap(
      change.numberAwaitingKey)
    return number.flatMap { drawnKeys.contains($0) ? nil : $0 }
  }

  /// The unsaved keys that a row holds, other than a new row's own in its key column.
  private func keysOfOthers(heldBy change: RowChange) throws -> [Int] {
    let keyColumn = try catalog.stored(change.address.table).rowidColumn
    var numbers: [Int] = []
    change.current?.forEachUnsavedKey { column, number in
      if column != keyColumn || change.address.id != .unsaved(number) { numbers.append(number) }
    }
    return numbers
  }
}

extension Write {
  fileprivate var isOwn: Bool { !isPredicted }
  fileprivate var isCascadedDelete: Bool { isPredicted && change.isDelete }
}
