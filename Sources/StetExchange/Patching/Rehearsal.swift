import StetDrafts
import StetEngine
import StetStore

/// A script as far as it is written, and a sandbox of the planner's own in which it has been run.
final class Rehearsal {
  /// The database as the instructions so far leave it.
  let view: StackView
  let catalog: Catalog
  private(set) var goals: Goals
  /// What must hold before the first change.
  var checks: [Patch.Instruction] = []
  var instructions: [Patch.Instruction] = []
  /// What the script does to each row, by its own instructions or by their cascades.
  private(set) var reaches: [RowAddress: Patch.Reach] = [:]
  /// The rows whose old values the script checks.
  private var checkedRows: Set<RowAddress> = []

  init(of changes: [RowChange], towards goals: Goals, over draftView: StackView) {
    self.goals = goals
    catalog = draftView.catalog
    var stack = draftView.stack
    while stack.depth > 0 { stack.apply(.drop) }
    view = draftView.branch(with: stack)
    view.memo = Memo()
    // The baselines stand in for the saved rows, which others may have changed since.
    let baselines = changes.filter { $0.baseline != nil }.map { change in
      RowChange(change.address, from: change.baseline, to: change.baseline)
    }
    view.apply(.push(nil, currentTable: nil))
    view.apply(.stage(baselines))
  }

  /// Nil for a row that is deleted or is yet to come.
  func record(at address: RowAddress) throws -> Record? {
    try view.record(address.id, in: catalog.stored(address.table))
  }

  /// What one of the draft's writes makes of its row as it is now. An update changes only its own columns.
  func goal(after write: RowChange) throws -> RowChange {
    guard !write.isInsert, let wanted = write.current, let record = try record(at: write.address)
    else { return write }
    var goal = write
    goal.current = record.taking(write.changedColumns, from: wanted)
    return goal
  }

  /// Whether the next insert would get this id.
  func isNextUnsavedRow(_ id: RowID) -> Bool { id == .unsaved(view.stack.lastUnsavedNumber + 1) }

  /// Stages changes as one command. Returns all the rows that changed, by cascades too.
  @discardableResult
  func stage(_ changes: [RowChange]) throws -> [RowAddress] {
    let cascades = try Stager.stage(command: changes, in: view).cascades
    for cascade in cascades {
      guard let old = cascade.baseline else { continue }
      try watch(Row(cascade.address.id, old), in: catalog.stored(cascade.address.table))
    }
    for change in changes + cascades where !change.address.id.isUnsaved {
      extendReach(at: change.address, to: change.current == nil ? nil : change.changedColumns)
    }
    return (changes + cascades).map(\.address)
  }

  /// Says that the script sets some of a row's columns or relies on them, or with nil that it deletes the row.
  func extendReach(at address: RowAddress, to columns: ColumnSet?) {
    guard var columns, case .columns(let known) = reaches[address] ?? .columns(ColumnSet()) else {
      reaches[address] = .wholeRow
      return
    }
    columns.formUnion(known)
    reaches[address] = .columns(columns)
  }

  /// For a row that the script touches on the way. Its old values are checked before all else, and it
  /// must end as the draft has it.
  @discardableResult
  func watch(_ row: Row, in stored: StoredTable) throws -> Patch.Visit {
    let address = RowAddress(stored.id, row.id)
    let table = try catalog.table(showing: row.record, in: stored)
    let visit = Patch.Visit(table: table, row: row, isFirst: true)
    goals.keepIfUnknown(row.record, at: address)
    if !row.id.isUnsaved, isNamed(table), claimCheck(of: address) {
      checks.append(.update(visit, []))
    }
    return visit
  }

  /// True only the first time for a row. The caller then has the script check its old values.
  func claimCheck(of address: RowAddress) -> Bool { checkedRows.insert(address).inserted }

  /// A mapped store's join tables have no name that a command takes.
  func isNamed(_ table: Table) -> Bool {
    catalog.mapping?.tables.contains { $0 === table } ?? true
  }
}

/// What came of an attempt to bring a row nearer to its goal.
enum Progress {
  /// It is there, or has come as near as it can for now.
  case made
  /// Another row must change first.
  case waiting
}
