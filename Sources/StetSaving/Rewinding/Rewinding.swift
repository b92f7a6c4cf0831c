import StetDrafts
import StetEngine
import StetValues

/// What the saves that a draft takes back had their triggers do, as far as the draft's rows do not say.
/// Tables go by the names that the history has for them.
package struct Rewinding {
  /// The fields that triggers changed. The revert does not write them, and lets its own triggers try first.
  package var triggerFields: [RowAddress: ColumnSet] = [:]
  /// Those that the draft has no value for, since others have changed them too. They are right only if
  /// the revert's triggers cancel these shifts.
  package var movedOnFields: [RowAddress: [Int: [Shift]]] = [:]
  package var stampFields: [RowAddress: ColumnSet] = [:]

  /// The tables to which triggers only added rows. One that the revert's triggers add to as well is a log.
  package var appendedTables: Set<String> = []
  /// The rows that triggers added and that the draft does not delete. They may stay only in a log.
  package var addedRows: [RowAddress] = []
  /// By table, its name for users, where such rows were not recorded.
  package var unrecordedAppends: [String: String] = [:]
  /// The tables of which `diff` has said that the revert removes what its triggers add.
  package var clearedTables: Set<String> = []
  /// The tables whose changes were not recorded, and in which nothing can be put right.
  package var blindTables: Set<String> = []
  /// The number of a save that recorded nothing of its triggers' work.
  package var blindSave: Int?
  /// What may be set off by those of the draft's rows that go beyond taking the saves back.
  package var extraWork: TriggerWork?
  /// For a trial that is to find out which tables the revert's triggers add to.
  package var isRehearsal: Bool = false
  package let stamps: Stamps

  package init(now: [Moment]) {
    stamps = Stamps(around: now)
  }

  func isLog(_ table: StoredTable, in catalog: Catalog) -> Bool {
    blindSave != nil || appendedTables.contains(table.lastingName)
      || catalog.declarations.isLog(table.name)
  }

  /// What is not as it would be without those saves, once the revert is written and `mending` is done.
  func leftovers(after mending: Mending, in saved: StackView) throws -> [Risk] {
    try mending.risks + uncancelledFields(after: mending, in: saved)
      + tablesWithStayingRows(after: mending, in: saved).sorted().map(Risk.rowsStay)
  }

  private func uncancelledFields(after mending: Mending, in saved: StackView) throws -> [Risk] {
    var risks: [Risk] = []
    let allFields = movedOnFields.merging(mending.overtakenFields) { known, overtaken in
      known.merging(overtaken) { shifts, _ in shifts }
    }
    for (address, fields) in allFields.sorted(by: { $0.key.precedes($1.key) }) {
      for (column, shifts) in fields.sorted(by: { $0.key < $1.key }) {
        let wayBack = mending.movedOnFields[address]?[column] ?? []
        let isTouchedBothWays =
          wayBack.last.map { stamps.isClock($0.after) } == true
          && shifts.allSatisfy { $0.after.string.flatMap(Moment.init(iso:)) != nil }
        guard !isTouchedBothWays, !(shifts + wayBack).cancelOut,
          case let table = try saved.catalog.stored(address.table),
          let record = try saved.savedRecords([address.id], in: table)[0]
        else { continue }
        let isBackAnyway =
          record[column] == shifts[0].before
          && ![Shift(from: record[column], to: record[column])].cancelOut
        guard !isBackAnyway, !Stamps.isNamedStamp(column, of: table) else { continue }
        let shown = try saved.catalog.table(showing: record, in: table)
        risks.append(
          .changedSince(field: shown.mention(columns: [column]), row: shown.mention(record)))
        if risks.count > Mending.mostRisks { return risks }
      }
    }
    return risks
  }

  private func tablesWithStayingRows(after mending: Mending, in saved: StackView) throws -> Set<
    String
  > {
    var names = Set(unrecordedAppends.filter { !mending.appendedTables.contains($0.key) }.values)
    for (id, addresses) in Dictionary(grouping: addedRows, by: \.table) {
      let table = try saved.catalog.stored(id)
      let isLog =
        appendedTables.contains(table.lastingName)
        && mending.appendedTables.contains(table.lastingName)
      guard !isLog,
        try saved.savedRecords(addresses.map(\.id), in: table).contains(where: { $0 != nil })
      else { continue }
      names.insert(table.name)
    }
    return names.filter { !saved.catalog.declarations.isLog($0) }
  }
}

/// What came of putting right the work of a revert's own triggers.
struct Mending {
  var risks: [Risk] = []
  /// The fields of rows outside a copy in which its triggers' work was undone, each as `table.field`.
  var fieldsCountedBefore: Set<String> = []
  /// The tables to which they added rows that are no other row's children.
  var appendedTables: Set<String> = []
  /// As the rewinding's `movedOnFields`, for those that the triggers of the draft's earlier commands changed.
  var overtakenFields: [RowAddress: [Int: [Shift]]] = [:]
  /// What the revert's triggers did to the fields that others had changed.
  var movedOnFields: [RowAddress: [Int: [Shift]]] = [:]

  /// One is enough to stop a save, and a few show the pattern.
  static let mostRisks: Int = 20
}
