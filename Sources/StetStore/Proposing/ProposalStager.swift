import StetDrafts
import StetEngine
import StetHistory

/// Stages a proposal in an empty sandbox, as one step.
///
/// Nothing in a proposal is trusted. Each row is read afresh, each value takes the way of one that is typed,
/// and cascades are worked out here. So the draft is what its diff shows, whoever wrote the proposal.
struct ProposalStager {
  private let changes: ProposedChanges
  private let view: StackView
  private let merges: Bool
  private let targets: [ProposalTarget]
  /// By a table's place in the proposal and a row's id there. A row that has gone is missing.
  private var savedRows: [Int: [RowID: Row]] = [:]
  /// From the proposer's numbers for new rows to this stack's.
  private var numbers: [Int: Int] = [:]
  private var edits: [RowChange] = []
  private var cascades: [RowChange] = []
  private var catalog: Catalog { view.catalog }

  init(_ changes: ProposedChanges, in view: StackView, merges: Bool) throws {
    guard changes.isMapped == (view.catalog.mapping != nil) else {
      throw Refusal(.proposedUnderOtherMapping)
    }
    self.changes = changes
    self.view = view
    self.merges = merges
    targets = try changes.tables.map { try ProposalTarget($0, in: view.catalog) }
  }

  var firstTable: Table? { changes.commands.first?.first.map { targets[$0.table].table } }

  mutating func stage() throws {
    let expected = try readSavedRows()
    var conflicts: [(RowAddress, Conflict)] = []
    _ = try view.step {
      for rows in changes.commands {
        try Interruption.check()
        try stage(rows.filter { !$0.isCascade })
        // What no cascade reaches any more is still what was proposed.
        try stage(rows.filter { $0.isCascade && !isChanged($0) })
      }
      try requireEachEditShown()
      conflicts = try holdRowsInConflict()
      return (try catalog.groups(of: edits), cascades)
    }
    for (address, conflict) in conflicts { view.apply(.mark(address, conflict)) }
    view.markRoots(
      of: cascades.filter { !$0.address.id.isUnsaved && !expected.contains($0.address) })
  }

  /// The address here of a row in the proposer's draft. Nil for a new row that the proposal does not list.
  func address(for proposed: RowAddress) -> RowAddress? {
    guard case .unsaved(let number) = proposed.id else { return proposed }
    return numbers[number].map { RowAddress(proposed.table, .unsaved($0)) }
  }

  func value(for proposed: Value) throws -> Value {
    guard let number = proposed.unsavedNumber else { return proposed }
    guard let own = numbers[number] else { throw Refusal(.damagedProposal) }
    return .unsavedKey(own)
  }

  // MARK: Saved rows

  /// Returns their addresses, which are the database's own however the proposal spells a key.
  private mutating func readSavedRows() throws -> Set<RowAddress> {
    var addresses: Set<RowAddress> = []
    let byTable = Dictionary(grouping: changes.commands.joined().filter { $0.kind != .insert }) {
      $0.table
    }
    for (place, rows) in byTable.sorted(by: { $0.key < $1.key }) {
      let table = targets[place].table
      let ids = rows.map(\.id)
      guard ids.allSatisfy(table.stored.fits(saved:)) else { throw Refusal(.damagedProposal) }
      for batch in ids.batches {
        for case (let id, let record?) in zip(
          batch, try view.records(Array(batch), in: table.stored))
        where table.contains(record) {
          try Memory.hold(record)
          let address = table.stored.address(of: record)
          guard addresses.insert(address).inserted else {
            throw Refusal(.proposedRowTwice(row: table.mention(record)))
          }
          savedRows[place, default: [:]][id] = Row(address.id, record)
        }
      }
    }
    return addresses
  }

  private func saved(_ row: ProposedRow) -> Row? { savedRows[row.table]?[row.id] }

  private func isChanged(_ row: ProposedRow) -> Bool {
    saved(row).flatMap { view.stack.top[RowAddress(targets[row.table].table.id, $0.id)] } != nil
  }

  // MARK: One command

  private mutating func stage(_ rows: [ProposedRow]) throws {
    var last = view.stack.lastUnsavedNumber
    for case .unsaved(let number) in rows.map(\.id) {
      last += 1
      guard numbers.updateValue(last, forKey: number) == nil else {
        throw Refusal(.damagedProposal)
      }
    }
    guard Set(rows.map { $0.copyMarks == nil }).count < 2 else { throw Refusal(.damagedProposal) }
    var command: [RowChange] = []
    var rest = rows[...]
    var insertCount = 0
    while let first = rest.first {
      let run = rest.prefix { $0.table == first.table }
      rest = rest.dropFirst(run.count)
      command += try changes(for: run, in: targets[first.table], after: insertCount)
      insertCount += run.count { $0.kind == .insert }
    }
    guard !command.isEmpty else { return }
    let staged = try Stager.stage(command: command, in: view)
    edits += staged.direct.changes
    cascades += staged.cascades
  }

  private func changes(
    for rows: ArraySlice<ProposedRow>, in target: ProposalTarget, after insertCount: Int
  ) throws -> [RowChange] {
    let table = target.table
    try table.requireWritable()
    let builder = ChangeBuilder(table, in: view, after: insertCount)
    // Each row as it is before the builder's work, with the places that it takes afterwards.
    var plans: [(unchanged: RowChange, places: [(column: Int, value: Value)])] = []
    for row in rows {
      let writes = try row.edits.map { edit in
        (column: try target.column(writtenBy: edit, of: row), value: try value(for: edit.new))
      }
      let fields = writes.filter { table.isPlain || table.field(at: $0.column) != nil }
      guard let id = try add(row, writing: fields, to: builder) else { continue }
      let unchanged = RowChange(
        RowAddress(table.id, id), from: saved(row)?.record, to: saved(row)?.record,
        origin: row.copyMarks.map(Origin.retraction) ?? .direct)
      plans.append(
        (unchanged, table.isPlain ? [] : writes.filter { table.field(at: $0.column) == nil }))
    }
    try builder.settleValues()
    if !builder.completions.isEmpty { _ = try Stager(view).stage(builder.completions) }
    let placeColumns = ColumnSet(table.places.map(\.field.column))
    var built = builder.changes[...]
    return plans.map { unchanged, places in
      var change = (built.first?.address == unchanged.address ? built.popFirst() : nil) ?? unchanged
      change.origin = unchanged.origin
      // The builder takes a member that changes its owner out of its place, and the proposal says where it goes.
      if let saved = unchanged.baseline {
        change.current = change.current?.taking(placeColumns, from: saved)
      }
      for (column, value) in places { change.current = change.current?.setting(column, to: value) }
      return change
    }.filter(\.isChange)
  }

  /// Returns the row's id here, or nil if it has gone.
  private func add(
    _ row: ProposedRow, writing fields: [(column: Int, value: Value)], to builder: ChangeBuilder
  ) throws -> RowID? {
    let values = Record(fields.map(\.value))
    guard row.kind != .insert else {
      try builder.insert(values, into: fields.map(\.column))
      return builder.changes.last?.address.id
    }
    guard let saved = saved(row) else { return nil }
    guard !isChanged(row) else {
      throw Refusal(.proposedRowTwice(row: builder.table.mention(saved.record)))
    }
    if row.kind == .delete {
      try builder.delete(saved)
    } else {
      try builder.update(saved, with: values, in: fields.map(\.column))
    }
    return saved.id
  }

  // MARK: The whole

  /// A cascade must not cover up a value that was written before it, which a trigger would still see.
  private func requireEachEditShown() throws {
    guard !cascades.isEmpty else { return }
    let reached = Set(cascades.map(\.address))
    for edit in edits where reached.contains(edit.address) {
      guard let written = edit.current else { continue }
      let final = view.stack.top[edit.address]?.current
      let table = try catalog.table(showing: edit)
      let isShown = table.fields.allSatisfy { field in
        written[field.column] == edit.baseline?[field.column]
          || written[field.column] == final?[field.column]
          || table.stored.columns[field.column].generator != nil
      }
      guard isShown, final != nil else {
        throw Refusal(.proposedRowTwice(row: try catalog.mention(edit)))
      }
    }
  }

  /// A conflict needs its row in the draft, even if nothing is left to change in it.
  private func holdRowsInConflict() throws -> [(RowAddress, Conflict)] {
    var conflicts: [(RowAddress, Conflict)] = []
    var held: [RowChange] = []
    var lastNumber = view.stack.lastUnsavedNumber
    for row in changes.commands.joined() where row.kind != .insert {
      let target = targets[row.table]
      guard let saved = saved(row) else {
        lastNumber += 1
        let address = RowAddress(target.table.id, .unsaved(lastNumber))
        held.append(RowChange(address, from: nil, to: nil))
        conflicts.append((address, Conflict(.gone, original: target.remains(of: row.id))))
        continue
      }
      guard
        let conflict = try target.conflict(of: row, with: saved.record, merges: merges, in: catalog)
      else { continue }
      let address = RowAddress(target.table.id, saved.id)
      if !isChanged(row) { held.append(RowChange(address, from: saved.record, to: saved.record)) }
      conflicts.append((address, conflict))
    }
    if !held.isEmpty { view.apply(.stage(held)) }
    return conflicts
  }
}
