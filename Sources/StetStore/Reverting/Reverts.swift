import StetDrafts
import StetEngine
import StetHistory
import StetSaving
import StetValues

/// What a save must know of the earlier saves that its draft takes back.
struct Reverts {
  /// Nil if it takes none back, or the database's own format sees to its triggers.
  private(set) var rewinding: Rewinding?
  /// What stands against it even before anything is written.
  private(set) var risks: [Risk] = []
  private let view: StackView
  /// By their keys now, or for those that are put back by their keys then.
  private var edits: [RowAddress: RowChange] = [:]
  private var shifts: [RowAddress: [Int: [Shift]]] = [:]
  private var catalog: Catalog { view.catalog }

  /// `part` is given for one part of a batched revert, and is all that it takes back.
  init(
    of view: StackView, in log: SaveLog, part: [RevertedRows.Save]?, at now: Moment,
    isRehearsal: Bool
  ) throws {
    self.view = view
    let saves = view.stack.top.revertedSaves.sorted { $0.number < $1.number }
    guard !saves.isEmpty else { return }
    for edit in view.stack.top.commands.joined().filter(\.takesBackSave).netted {
      guard let record = edit.baseline ?? edit.current else { continue }
      let address = try catalog.stored(edit.address.table).address(of: record)
      if !edit.isInsert || edits[address] == nil { edits[address] = edit }
    }

    var rewinding = Rewinding(now: [now, .now])
    rewinding.isRehearsal = isRehearsal
    var wayBack = TriggerWork(finder: ReachFinder(catalog))
    try wayBack.note(view.stack.top.changes)
    var deviations = Deviations(in: view)
    var meetsTriggers = false
    for save in saves {
      let known = part?.first { $0.entry.number == save.number }
      guard let entry = try known?.entry ?? log.entry(save.number) else {
        throw Refusal(.noSuchSave(number: save.number))
      }
      try view.requireNotReverted(entry, by: Array(edits.values), in: log)
      if let elsewhere = entry.elsewhere { risks.append(elsewhere.risk(ofSave: entry.number)) }
      guard catalog.mapping == nil else { continue }
      rewinding.clearedTables.formUnion(save.clearedTables)
      try noteBlindSpots(of: entry, in: &rewinding)
      let tables = try known?.tables ?? log.rows(of: entry)
      let hadTriggers = tables.contains { table in
        table.rows.contains { $0.source == .trigger || !$0.triggerColumns.isEmpty }
      }
      guard hadTriggers || wayBack.firesTriggers else { continue }
      meetsTriggers = true
      let past = try PastSave(tables, madeAt: entry.time, in: view)
      add(past, to: &rewinding)
      deviations.add(past)
    }
    guard catalog.mapping == nil else { return }
    rewinding.movedOnFields = movedOnFields()
    if meetsTriggers { try note(deviations, in: &rewinding) }
    self.rewinding = rewinding
  }

  private mutating func note(_ deviations: Deviations, in rewinding: inout Rewinding) throws {
    let (omitted, extra) = try deviations.find(among: edits)
    let finder = ReachFinder(catalog)
    var (stayingWork, extraWork) = (TriggerWork(finder: finder), TriggerWork(finder: finder))
    try stayingWork.note(omitted)
    try extraWork.note(extra)
    if extraWork.firesTriggers { rewinding.extraWork = extraWork }
    guard stayingWork.firesTriggers else { return }
    var tables: Set<String> = []
    for (address, edit) in edits
    where edit.takesBackTrigger || rewinding.triggerFields[address] != nil {
      guard try stayingWork.mayBeUndone(by: edit) else { continue }
      tables.insert(try catalog.stored(address.table).name)
    }
    risks += tables.sorted().map(Risk.alteredRevert)
  }

  private mutating func noteBlindSpots(of entry: LogEntry, in rewinding: inout Rewinding) throws {
    for table in entry.unrecorded {
      if table.isAppending {
        rewinding.appendedTables.insert(table.lastingName)
        rewinding.unrecordedAppends[table.lastingName] = table.name
      } else if !catalog.declarations.isLog(table.name) {
        rewinding.blindTables.insert(table.lastingName)
        risks.append(.notRecorded(save: entry.number, table: table.name))
      }
    }
    guard !entry.wasObserved || entry.isForgotten else { return }
    // All that is left is what the triggers' text says of the way there.
    rewinding.blindSave = entry.number
    var work = TriggerWork(finder: ReachFinder(catalog))
    try work.note(edits.values.map { RowChange($0.address, from: $0.current, to: $0.baseline) })
    for table in try work.insertedTables.map(catalog.stored) {
      rewinding.unrecordedAppends[table.lastingName] = table.name
    }
    let changed = try work.updatedTables.union(work.deletedTables).map(catalog.stored).map(\.name)
    risks += changed.sorted().filter { !catalog.declarations.isLog($0) }.map {
      .notRecorded(save: entry.number, table: $0)
    }
  }

  private mutating func add(_ save: PastSave, to rewinding: inout Rewinding) {
    rewinding.appendedTables.formUnion(save.appendedTables)
    for part in save.parts where !catalog.declarations.isLog(part.table.name) {
      for row in part.rows {
        guard let after = row.after, case let address = part.table.address(of: after) else {
          continue
        }
        guard let before = row.before else {
          if row.source == .trigger, edits[address]?.isDelete != true {
            rewinding.addedRows.append(address)
          }
          continue
        }
        let (rewound, stamps) = save.triggerFields(of: row, in: part)
        if !stamps.isEmpty {
          rewinding.stampFields[address, default: ColumnSet()].formUnion(ColumnSet(stamps))
        }
        for column in rewound {
          rewinding.triggerFields[address, default: ColumnSet()].insert(column)
          shifts[address, default: [:]][column, default: []].append(
            Shift(from: before[column], to: after[column]))
        }
      }
    }
  }

  /// The fields that triggers changed, and for which the draft does not have the value to go back to.
  private func movedOnFields() -> [RowAddress: [Int: [Shift]]] {
    var movedOn: [RowAddress: [Int: [Shift]]] = [:]
    for (address, fields) in shifts {
      let edit = edits[address]
      guard edit?.isInsert != true, edit?.isDelete != true else { continue }
      let open = fields.filter { column, shifts in
        guard let edit, edit.changedColumns.contains(column) else { return true }
        let goesToStart = edit.current?[column] == shifts[0].before
        let comesFromEnd = edit.baseline?[column] == shifts.last?.after
        guard shifts.count > 1 else { return !goesToStart && !comesFromEnd }
        // Between two of the saves, others may have changed it too.
        let isUnbroken = zip(shifts, shifts.dropFirst()).allSatisfy { $0.after == $1.before }
        return !(goesToStart && comesFromEnd && isUnbroken)
      }
      if !open.isEmpty { movedOn[address] = open }
    }
    return movedOn
  }
}

extension StackView {
  /// A row that has a key is in its own way when it comes back a second time. One without is not.
  func requireNotReverted(
    _ entry: LogEntry, by changes: [RowChange], in log: SaveLog, isInDraft: Bool = false
  ) throws {
    let keyless = try changes.first { change in
      guard change.isInsert, let record = change.current else { return false }
      let table = try catalog.stored(change.address.table)
      return !table.hasStableKey(table.id(of: record))
    }
    guard let keyless else { return }
    var (isReverted, number) = (false, entry.number)
    while let later = try log.lastEntry(reverting: number), later.number > number {
      isReverted.toggle()
      number = later.number
    }
    guard isReverted || isInDraft else { return }
    throw Refusal(
      .revertedTwice(save: entry.number, table: try catalog.stored(keyless.address.table).name))
  }
}
