import StetDrafts
import StetEngine

/// Tells which of the work that a copy's triggers have done is to stay.
///
/// The copied rows are to be as the source has them. In other rows, a change stays if taking the copy away
/// again would set off triggers that change the same thing:
///
///     insert of a task raises projects.n, and delete lowers it    stays, since the task was not counted
///     insert of an order lowers stock, and delete does nothing    is put back, or it would count twice
///
/// Where the source shows that such a row has not been counted yet, the copy sets the new value itself.
struct TriggersInCopy {
  private var wayBack: TriggerWork
  /// By table, the columns that triggers work out afresh from many rows, and so cannot count twice.
  private let summaries: [TableID: ColumnSet]
  private let isTrial: Bool
  private var rowsTakingDefaults: Set<RowAddress> = []
  /// The parents whose counts included the copied rows beforehand.
  private var settledRows: Set<RowAddress> = []
  private let catalog: Catalog

  /// `edits` are the copy's rows, with their keys.
  init(of edits: [RowChange], summaries: [TableID: ColumnSet], in saved: StackView) throws {
    self.summaries = summaries
    catalog = saved.catalog
    isTrial = edits.contains { $0.origin.retraction?.contains(.keepsTriggersWork) == true }
    wayBack = TriggerWork(finder: ReachFinder(catalog))
    try wayBack.note(edits.map { RowChange($0.address, from: $0.current, to: $0.baseline) })
    for edit in edits where edit.isInsert && !edit.isWhollyGiven {
      guard let record = edit.current else { continue }
      rowsTakingDefaults.insert(try catalog.stored(edit.address.table).address(of: record))
    }
    let counted = edits.filter { $0.origin.retraction?.contains(.countedAlready) == true }
    for group in try catalog.groups(of: counted) {
      for key in try catalog.foreignKeys(from: group.table) {
        let children = group.writing(key.childKey.inputs).compactMap(\.current)
        for case let parent? in try saved.parents(of: children, by: key) {
          settledRows.insert(RowAddress(key.parent.id, parent.id))
        }
      }
    }
  }

  /// `fix` would undo what triggers did to one row, in which the copy has set the `given` columns.
  func partToMake(of fix: RowChange, insistingOn given: ColumnSet) throws -> RowChange {
    guard let wanted = fix.current else { return fix }
    guard !isTrial || !given.isEmpty else { return RowChange(fix.address, from: nil, to: nil) }
    let table = try catalog.stored(fix.address.table)
    guard !fix.isInsert else {
      let staysDeleted =
        given.isEmpty && (wayBack.isOpaque || wayBack.insertedTables.contains(table.id))
      return staysDeleted ? RowChange(fix.address, from: nil, to: nil) : fix
    }
    var staying =
      settledRows.contains(fix.address)
      ? ColumnSet() : wayBack.changedColumns(of: fix.address, in: table)
    staying.formUnion(summaries[table.id] ?? ColumnSet())
    staying = staying.subtracting(given)
    if rowsTakingDefaults.contains(fix.address) {
      staying.formUnion(ColumnSet(fix.changedColumns.ascending.filter { wanted[$0].isNull }))
    }
    return fix.without(staying)
  }
}
