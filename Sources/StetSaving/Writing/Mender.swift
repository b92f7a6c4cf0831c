import StetDrafts
import StetEngine
import StetValues

/// After a command whose rows are meant literally, such as a revert, undoes whatever else the engine's
/// triggers and actions have done. Its own writes fire triggers too, so it goes on in rounds.
///
/// Say that triggers keep `projects.n`, stamp `updated_at` and write to `audit`:
///
///     revert     insert project (n = 2) and its 2 tasks
///     round 1    n is 4                          update n = 2
///     round 2    updated_at is now, and audit    nothing: a stamp, and a log
///                has gained rows
struct Mender {
  /// What the command is to leave under one key.
  private struct Goal {
    var record: Record?
    /// The columns for which the command gives values.
    var columns: ColumnSet = ColumnSet()
    /// Where the row was before the command.
    var origin: RowAddress?
  }

  private let sender: BatchSender
  private var rewinding: Rewinding
  private let earlierEdits: [RowChange]
  private let before: RowStates
  private var states: RowStates = RowStates()
  private var unseen: [UnseenChanges] = []
  /// The command's rows as the draft has them, with their keys.
  private var edits: [RowChange] = []
  private var baselines: [RowAddress: Record] = [:]
  private var goals: [RowAddress: Goal] = [:]
  private var foundStamps: [RowAddress: ColumnSet] = [:]
  /// By table, the columns that the command's triggers work out afresh from many rows.
  private var summaries: [TableID: ColumnSet] = [:]
  private var tries: [RowAddress: Int] = [:]
  /// Nil unless the command is a copy.
  private var copy: TriggersInCopy?
  private var saved: StackView { sender.saved }
  private var catalog: Catalog { saved.catalog }

  private static let mostTriesOfRow: Int = 4
  private static let mostRounds: Int = 12

  /// Call before the command's first write. `earlierEdits` are those of the commands before it.
  init(for rewinding: Rewinding, after earlierEdits: [RowChange], with sender: BatchSender) throws {
    self.sender = sender
    self.rewinding = rewinding
    self.earlierEdits = earlierEdits
    before = RowStates(earlierEdits.isEmpty ? [] : try sender.observe(after: earlierEdits).rows)
  }

  /// Call once the command is written. If it may not write, it only finds out what the triggers did.
  mutating func mend(_ command: [RowChange], mayWrite: Bool, noting result: inout Mending) throws {
    try sender.attempt.finish()
    try look(after: command)
    try setGoals(for: command, noting: &result)
    summaries = try ReachFinder(catalog).reach(ofAll: command.filter { !$0.takesBackTrigger })
      .summaries
    if command.contains(where: \.isCopied) {
      copy = try TriggersInCopy(of: edits, summaries: summaries, in: saved)
    }
    var fixes = try findFixes(noting: &result)
    for _ in 0..<Self.mostRounds where mayWrite {
      let next = nextRound(of: fixes)
      guard !next.isEmpty else { break }
      try write(next)
      if copy != nil { try noteCountedBefore(next, in: &result) }
      try look(after: command)
      try noteStamps(after: next)
      fixes = try findFixes(noting: &result)
    }
    if mayWrite { result.risks += try fixes.prefix(Mending.mostRisks).map(risk) }
    guard copy == nil else { return }
    noteMovedOnFields(in: &result)
    noteUnseenAppends(in: &result)
  }

  private mutating func look(after command: [RowChange]) throws {
    let observation = try sender.observe(after: earlierEdits + command)
    states = RowStates(observation.rows)
    unseen = observation.unseen
  }

  // MARK: What should be there

  private mutating func setGoals(for command: [RowChange], noting result: inout Mending) throws {
    edits = try sender.filled(written: command.netted.filter(\.isChange))
    for edit in edits {
      guard let baseline = edit.baseline else { continue }
      let address = try catalog.stored(edit.address.table).address(of: baseline)
      baselines[address] = baseline
      goals[address] = Goal()
    }
    for edit in edits {
      guard let current = edit.current else { continue }
      let table = try catalog.stored(edit.address.table)
      var goal = Goal(record: current, columns: ColumnSet(table.columns.indices))
      if let origin = edit.baseline.map(table.address) {
        goal.origin = origin
        let overtaken = noteOvertakenFields(of: edit, at: origin, in: &result)
        goal.columns = ColumnSet(edit.changedColumns.ascending.filter { !overtaken.contains($0) })
        goal.record = earlierRecord(at: origin)?.taking(goal.columns, from: current) ?? current
      }
      goals[table.address(of: current)] = goal
    }
  }

  /// The triggers of the draft's earlier commands may have changed a field that the revert has a value
  /// for. That is later work like anyone else's, and the value would wipe it out.
  private mutating func noteOvertakenFields(
    of edit: RowChange, at origin: RowAddress, in result: inout Mending
  ) -> [Int] {
    guard !edit.isCopied, let baseline = edit.baseline, let current = edit.current,
      case let earlier?? = before.now[origin]
    else { return [] }
    let columns = earlier.columns(differingFrom: baseline).filter(edit.changedColumns.contains)
    for column in columns {
      let shifts = [Shift(from: current[column], to: baseline[column])]
      rewinding.movedOnFields[origin, default: [:]][column] = shifts
      result.overtakenFields[origin, default: [:]][column] = shifts
    }
    return columns
  }

  /// What stood under a key just before the command.
  private func earlierRecord(at address: RowAddress) -> Record? {
    before.now[address] ?? states.atStart[address] ?? baselines[address]
  }

  // MARK: What differs

  private func findFixes(noting result: inout Mending) throws -> [RowChange] {
    var fixes: [RowChange] = []
    var added: [RowChange] = []
    for address in Set(goals.keys).union(states.now.keys).sorted(by: { $0.precedes($1) }) {
      let table = try catalog.stored(address.table)
      let goal = goals[address] ?? Goal(record: earlierRecord(at: address), origin: address)
      let found = states.now[address] ?? earlierRecord(at: address)
      var fix = RowChange(address, from: found, to: goal.record, origin: .trigger)
      if let found, let wanted = goal.record {
        fix.current = found.taking(
          columns(toPutBackIn: found, at: address, of: table, for: goal), from: wanted)
      }
      if let copy, fix.isChange { fix = try copy.partToMake(of: fix, insistingOn: goal.columns) }
      guard fix.isChange else { continue }
      if goals[address] != nil {
        fixes.append(fix)
      } else if catalog.declarations.isLog(table.name)
        || rewinding.blindTables.contains(table.lastingName)
      {
        continue
      } else if fix.isDelete {
        added.append(fix)
      } else if let save = rewinding.blindSave {
        note(.notRecorded(save: save, table: table.name), in: &result)
      } else {
        fixes.append(fix)
      }
    }
    fixes += try removals(among: added, besides: fixes, noting: &result)
    return try fixes.filter { try isCalledFor($0, noting: &result) }
  }

  /// What triggers do for a row that the save did not write is no echo of the save, and is to stay.
  private func isCalledFor(_ fix: RowChange, noting result: inout Mending) throws -> Bool {
    guard try rewinding.extraWork?.mayBeUndone(by: fix) == true else { return true }
    note(.alteredRevert(table: try catalog.stored(fix.address.table).name), in: &result)
    // If the user goes on, that saves what `diff` showed.
    return goals[fix.address] != nil
  }

  private func columns(
    toPutBackIn found: Record, at address: RowAddress, of table: StoredTable, for goal: Goal
  )
    -> ColumnSet
  {
    guard let wanted = goal.record else { return ColumnSet() }
    let origin = goal.origin ?? address
    return ColumnSet(
      found.columns(differingFrom: wanted).filter { column in
        guard table.columns[column].generator == nil,
          !(table.hasHiddenRowid && column == table.rowidColumn),
          foundStamps[address]?.contains(column) != true,
          rewinding.movedOnFields[origin]?[column] == nil
        else { return false }
        let isStamp = rewinding.stamps.isStamp(
          column, of: table, from: wanted[column], to: found[column])
        guard goal.columns.contains(column) else {
          return !isStamp && rewinding.stampFields[origin]?.contains(column) != true
        }
        // A creation stamp, say, is worth a try.
        return !isStamp || !Stamps.isNamedStamp(column, of: table)
      })
  }

  /// Of the rows that triggers have added, those that are to go again.
  private func removals(
    among added: [RowChange], besides fixes: [RowChange], noting result: inout Mending
  )
    throws -> [RowChange]
  {
    let children = try saved.dependants(
      among: added, of: edits.filter { $0.isInsert || $0.isDelete })
    guard copy == nil else { return children.sorted().map { added[$0] } }
    let rewrittenTables = Set((edits + fixes).map(\.address.table))
    return try added.indices.filter { place in
      guard !children.contains(place) else { return true }
      let table = try catalog.stored(added[place].address.table)
      let isLog = rewinding.isLog(table, in: catalog)
      guard isLog || !rewrittenTables.contains(table.id) else { return true }
      result.appendedTables.insert(table.lastingName)
      guard !isLog else { return false }
      guard rewinding.isRehearsal || rewinding.clearedTables.contains(table.lastingName) else {
        note(.rowsAdded(table: table.name), in: &result)
        return false
      }
      return true
    }.map { added[$0] }
  }

  private func note(_ risk: Risk, in result: inout Mending) {
    if !result.risks.contains(risk) { result.risks.append(risk) }
  }

  // MARK: Writing

  /// Rows come and go first, since their triggers may put fields right or wrong.
  private mutating func nextRound(of fixes: [RowChange]) -> [RowChange] {
    let hopeful = fixes.map { $0.without(summaryColumns(of: $0)) }.filter { fix in
      fix.isChange && tries[fix.address, default: 0] < Self.mostTriesOfRow
    }
    let wholeRows = hopeful.filter { $0.isInsert || $0.isDelete }
    let round = wholeRows.isEmpty ? hopeful : wholeRows
    for fix in round { tries[fix.address, default: 0] += 1 }
    return round
  }

  /// A sum that triggers have just worked out takes in later work, of which the old one knows nothing. Or
  /// it was out of date before the save. There is no telling which, so it is not written over.
  private func summaryColumns(of fix: RowChange) -> ColumnSet {
    let isPutBack = goals[fix.address].map { $0.origin == nil } == true
    guard !isPutBack, let columns = summaries[fix.address.table] else { return ColumnSet() }
    return ColumnSet(fix.changedColumns.ascending.filter(columns.contains))
  }

  private func write(_ fixes: [RowChange]) throws {
    do {
      let set = try RowSet(catalog.groups(of: fixes), knowsAllKeys: true, in: saved)
      for stage in set.stages { try sender.send(stage.rows, as: stage.kind) }
      try sender.attempt.finish()
    } catch let rejection as Rejection {
      throw Rejection.unmendable(cause: rejection.description)
    } catch let refusal as Refusal {
      throw Rejection.unmendable(cause: refusal.gist)
    } catch let error as DatabaseError where !error.isLocked && !error.isInterrupted {
      throw Rejection.unmendable(cause: error.message)
    }
  }

  /// What a trigger has stamped over one of these writes, it would stamp again. One that only brings the
  /// former number back is guarding it.
  private mutating func noteStamps(after fixes: [RowChange]) throws {
    for fix in fixes {
      guard let baseline = fix.baseline, let written = fix.current,
        case let found?? = states.now[fix.address]
      else { continue }
      let table = try catalog.stored(fix.address.table)
      let origin = goals[fix.address]?.origin ?? fix.address
      for column in found.columns(differingFrom: written)
      where found[column] != baseline[column] || rewinding.stamps.isClock(found[column]) {
        let wasStampedInSave =
          rewinding.triggerFields[origin]?.contains(column) == true
          && earlierRecord(at: origin)?[column].isNull == false
        // A version may be raised from the value that was written, or from the one before.
        let isStamp = [written, baseline].contains { record in
          rewinding.stamps.isStampedOver(
            column, of: table, from: record[column], to: found[column], asInSave: wasStampedInSave)
        }
        if isStamp { foundStamps[fix.address, default: ColumnSet()].insert(column) }
      }
    }
  }

  // MARK: What came of it

  private func risk(of fix: RowChange) throws -> Risk {
    let columns = fix.changedColumns.ascending
    let field = columns.isEmpty ? nil : try catalog.table(showing: fix).mention(columns: columns)
    guard copy == nil else { return .changedInCopy(field: field, row: try catalog.mention(fix)) }
    let summaries = summaryColumns(of: fix).ascending
    guard summaries.isEmpty else {
      return .workedOutAfresh(
        field: try catalog.table(showing: fix).mention(columns: summaries),
        row: try catalog.mention(fix))
    }
    return .undoneByTrigger(field: field, row: try catalog.mention(fix))
  }

  private func noteCountedBefore(_ fixes: [RowChange], in result: inout Mending) throws {
    for fix in fixes where goals[fix.address] == nil {
      let table = try catalog.table(showing: fix)
      for column in fix.changedColumns.ascending {
        result.fieldsCountedBefore.insert("\(table.name).\(table.mention(columns: [column]))")
      }
    }
  }

  private func noteMovedOnFields(in result: inout Mending) {
    for (address, record) in states.now {
      let origin = goals[address].map(\.origin) ?? address
      guard let record, let origin, let fields = rewinding.movedOnFields[origin],
        let earlier = earlierRecord(at: origin)
      else { continue }
      for column in fields.keys {
        result.movedOnFields[origin, default: [:]][column, default: []].append(
          Shift(from: earlier[column], to: record[column]))
      }
    }
  }

  private func noteUnseenAppends(in result: inout Mending) {
    for table in unseen where table.isAppending {
      result.appendedTables.insert(table.lastingName)
      let isLog =
        rewinding.blindSave != nil || rewinding.appendedTables.contains(table.lastingName)
        || catalog.declarations.isLog(table.tableName)
      if !isLog { note(.rowsAdded(table: table.tableName), in: &result) }
    }
  }
}
