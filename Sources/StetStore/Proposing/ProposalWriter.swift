import StetDrafts
import StetEngine
import StetHistory
import StetSaving

/// Turns the only open draft into a proposal, in which each row changes once.
///
/// A reviewer approves what `diff` shows, so no value may be written on the way that it does not show. The
/// commands keep their order, and those between the first and the last change to one row become one:
///
///     add order             command 1
///     edit line 7, set      ┐
///     delete line 8         │ command 2, in which stet chooses the order
///     edit line 7, set      ┘
///     add note              command 3
struct ProposalWriter {
  private let view: StackView
  private var catalog: Catalog { view.catalog }
  /// The draft's edits, as its own save would make them.
  private let commands: [[RowChange]]
  private var triggersReachOtherRows: Bool = false

  init(of view: StackView) throws {
    self.view = view
    guard view.catalog.mapping == nil else {
      commands = view.stack.top.commands
      return
    }
    let plan = try WritePlan(view.stack.top.commands, in: view)
    commands = plan.editsByCommand
    var triggerWork = TriggerWork(finder: plan.finder)
    for command in commands {
      let writes = command.filter { !$0.origin.isCascade }
      guard try !writes.contains(where: triggerWork.mayAffect) else {
        throw Refusal(.proposalRestsOnTriggers)
      }
      try triggerWork.note(writes)
    }
    triggersReachOtherRows = triggerWork.reachesOtherRows
  }

  /// The rows are staged once more, as a reviewer will, and must come out as they are in the draft.
  func changes() throws -> ProposedChanges {
    try requireWholeMerges()
    if triggersReachOtherRows { try requireEachRowInOneCommand() }
    let inOrder = try changes(in: stages(), predictsCascades: true)
    if try leadsToDraft(inOrder) { return inOrder }
    // Cascades can come out otherwise once a row has no history. With no triggers to tell, the rows will do.
    let asRows = try changes(in: [Array(commands.joined())], predictsCascades: false)
    guard !triggersReachOtherRows, try leadsToDraft(asRows) else {
      throw Refusal(.inexpressibleProposal)
    }
    return asRows
  }

  /// Rows that a merge could not see have not been moved, and the reviewer's cascade would delete them.
  /// Unlike an erase's, a merge's deletes have no recipe.
  private func requireWholeMerges() throws {
    let merged = commands.joined().filter {
      $0.isDelete && $0.origin.startsSeries != nil && $0.origin.recipes.isEmpty
    }
    for table in try Set(merged.map(\.address.table)).map(catalog.stored) {
      guard let child = try catalog.unreadableReferrers(to: table).first else { continue }
      throw Refusal(.mergeMissesRows(child: child, parent: table.name))
    }
  }

  /// The plan has already made one write of two, wherever no trigger could tell.
  private func requireEachRowInOneCommand() throws {
    var latestCommands: [RowAddress: Int] = [:]
    for (number, command) in commands.enumerated() {
      for edit in command {
        let isRepeated = latestCommands.updateValue(number, forKey: edit.address) ?? number < number
        guard !isRepeated, view.stack.top[edit.address]?.isChange == true else {
          throw Refusal(.triggersSeeRowTwice(row: try catalog.mention(edit)))
        }
      }
    }
  }

  /// Joins commands until all of a row's edits are in one, along with the new rows that it refers to.
  private func stages() -> [[RowChange]] {
    var lastCommands: [RowAddress: Int] = [:]
    var insertingCommands: [Int: Int] = [:]
    for (number, command) in commands.enumerated() {
      for edit in command {
        lastCommands[edit.address] = number
        if edit.isInsert, case .unsaved(let row) = edit.address.id {
          insertingCommands[row] = number
        }
      }
    }
    var stages: [[RowChange]] = []
    var end = -1
    for (number, command) in commands.enumerated() {
      if number > end { stages.append([]) }
      stages[stages.count - 1] += command
      for edit in command {
        end = max(end, lastCommands[edit.address] ?? number)
        edit.current?.forEachUnsavedKey { _, row in end = max(end, insertingCommands[row] ?? 0) }
      }
    }
    return stages
  }

  private func changes(in stages: [[RowChange]], predictsCascades: Bool) throws -> ProposedChanges {
    var changes = ProposedChanges()
    changes.isMapped = catalog.mapping != nil
    var places: [ObjectIdentifier: (place: Int, columns: [Int])] = [:]
    for edits in stages {
      try Interruption.check()
      var edited: [RowAddress: ColumnSet] = [:]
      for edit in edits where !edit.origin.isCascade {
        edited[edit.address, default: ColumnSet()].formUnion(edit.changedColumns)
      }
      let copies = edits.filter(\.isCopied).map { ($0.address, $0.origin.retraction) }
      let marks = Dictionary(copies) { first, _ in first }
      var rows: [ProposedRow] = []
      for var change in try netChanges(of: edits) {
        let isCascade = edited[change.address] == nil
        // What a cascade does to a row that a command has edited too is still left to the cascade.
        if let own = edited[change.address], predictsCascades {
          change = change.without(change.changedColumns.subtracting(own))
        }
        // A store's own rules add such a row again.
        if isCascade && change.isInsert { continue }
        let table = try catalog.table(showing: change)
        let known = places[ObjectIdentifier(table)] ?? (changes.tables.count, table.proposedColumns)
        if places.updateValue(known, forKey: ObjectIdentifier(table)) == nil {
          changes.tables.append(ProposedTable(table, columns: known.columns))
        }
        var row = ProposedRow(change, in: table, at: known.place, columns: known.columns)
        row.isCascade = isCascade && predictsCascades
        if !marks.isEmpty {
          let own = marks[change.address].flatMap(\.self) ?? [.copied, .takesDefaults]
          row.copyMarks = own.intersection(ProposedRow.marksOfCopies)
        }
        rows.append(row)
      }
      if !rows.isEmpty { changes.commands.append(rows) }
    }
    return changes
  }

  /// The rows of one statement keep its order.
  private func netChanges(of edits: [RowChange]) throws -> [RowChange] {
    let net = edits.netted.compactMap { view.stack.top[$0.address] }.filter(\.isChange)
    let own = edits.filter { !$0.origin.isCascade }
    let isOneStatement =
      net.count == edits.count && own.allSatisfy { $0.address.table == own[0].address.table }
    return try isOneStatement ? net : catalog.sortedByKind(catalog.groups(of: net))
  }

  private func leadsToDraft(_ changes: ProposedChanges) throws -> Bool {
    let replay = view.branch(with: view.stack)
    replay.leavesSavingToOthers = true
    replay.apply(.drop)
    replay.apply(.push(nil, currentTable: nil))
    var stager: ProposalStager
    do {
      stager = try ProposalStager(changes, in: replay, merges: false)
      try stager.stage()
    } catch let refusal as Refusal where refusal.cause is ProposalProblem {
      return false
    }
    let (mine, theirs) = (view.stack.top, replay.stack.top)
    guard !theirs.isBlocked(asOutermost: true), Tally(theirs.changes) == Tally(mine.changes) else {
      return false
    }
    var columnsByTable: [ObjectIdentifier: [Int]] = [:]
    return try mine.changes.allSatisfy { change in
      guard let address = stager.address(for: change.address) else {
        return change.origin.isCascade
      }
      guard let again = theirs[address] else { return false }
      guard let record = change.current, let recordAgain = again.current else {
        return change.current == again.current
      }
      let table = try catalog.table(showing: change)
      let columns = columnsByTable[ObjectIdentifier(table)] ?? table.proposedColumns
      columnsByTable[ObjectIdentifier(table)] = columns
      return try columns.allSatisfy { column in
        try stager.value(for: record[column]) == recordAgain[column]
      }
    }
  }
}

extension Table {
  /// The columns that a diff can show a change to, but for those that follow from others.
  var proposedColumns: [Int] {
    (fields + places.map(\.field)).map(\.column).filter { column in
      stored.columns[column].isReadable && stored.columns[column].generator == nil
    }
  }
}

extension ProposedTable {
  fileprivate init(_ table: Table, columns: [Int]) {
    let stored = table.stored
    self.init(
      storedName: stored.lastingName, name: table.name,
      keyColumns: stored.keyColumns.map { stored.columns[$0].name },
      columns: columns.map { stored.columns[$0].name })
  }
}

extension ProposedRow {
  fileprivate init(_ change: RowChange, in table: Table, at place: Int, columns: [Int]) {
    let kind: Kind = change.isInsert ? .insert : change.isDelete ? .delete : .update
    self.init(kind, table: place, id: change.address.id)
    let before = change.baseline?.exactValues
    seen = before.map { values in columns.map { Self.digest(of: values[$0]) } } ?? []
    guard let after = change.current?.exactValues else { return }
    for (position, column) in columns.enumerated() where after[column] != before?[column] {
      // The reviewer's draft gives a new row its own key, or leaves that to the save.
      let isUnassigned =
        after[column].isNull || after[column].unsavedNumber.map(RowID.unsaved) == change.address.id
      if kind == .insert, isUnassigned, table.keyFields.contains(where: { $0.column == column }),
        column == table.stored.rowidColumn || table.field(at: column)?.restriction != nil
      {
        continue
      }
      edits.append(Edit(column: position, old: before?[column] ?? .null, new: after[column]))
    }
  }
}
