import StetDrafts
import StetEngine
import StetHistory
import StetSaving
import StetValues

/// A recorded save in its tables' present layouts, with its triggers' work told apart.
struct PastSave {
  struct Part {
    let map: ColumnMap
    let rows: [LoggedRow]
    /// The columns by which an updated record is known, beside its key.
    let identifyingColumns: [Int]
    /// The columns that a revert compares and rewinds.
    let comparedColumns: [Int]
    let linkingColumns: ColumnSet
    var table: StoredTable { map.table }
  }

  private(set) var parts: [Part] = []
  /// The tables in which triggers did nothing but add rows, by the history's names for them.
  private(set) var appendedTables: Set<String> = []
  /// The rows that they added there and that belong to no row which a revert removes or puts back.
  private(set) var looseRows: Set<RowAddress> = []
  private let stamps: Stamps
  private let tables: [LoggedRows]
  private let time: Moment

  init(_ tables: [LoggedRows], madeAt time: Moment, in view: StackView) throws {
    self.tables = tables
    self.time = time
    stamps = Stamps(around: [time, .now])
    for saved in tables { try add(saved, in: view) }
    guard parts.contains(where: { $0.rows.contains { $0.source == .trigger } }) else { return }

    var (added, owners): ([RowChange], [RowChange]) = ([], [])
    for part in parts {
      let triggers = part.rows.filter { $0.source == .trigger }
      let isAppended = !triggers.isEmpty && triggers.allSatisfy { $0.before == nil }
      let isLog = isAppended || view.catalog.declarations.isLog(part.table.name)
      if isLog { appendedTables.insert(part.table.lastingName) }
      for row in part.rows where row.before == nil || row.after == nil {
        guard let record = row.before ?? row.after else { continue }
        let change = RowChange(part.table.address(of: record), from: row.before, to: row.after)
        if isLog && row.source == .trigger { added.append(change) } else { owners.append(change) }
      }
    }
    let children = try view.dependants(among: added, of: owners)
    looseRows = Set(added.indices.filter { !children.contains($0) }.map { added[$0].address })
  }

  /// The same, carried over once more if the schema has changed since.
  func current(in view: StackView) throws -> PastSave {
    parts.allSatisfy { view.catalog.has($0.table) }
      ? self : try PastSave(tables, madeAt: time, in: view)
  }

  private mutating func add(_ saved: LoggedRows, in view: StackView) throws {
    let catalog = view.catalog
    var wanted = saved
    // The triggers of a store's own format keep what they keep right in both directions.
    wanted.rows.removeAll {
      $0.source == .bookkeeping
        || (catalog.mapping != nil && $0.source == .trigger && $0.after != nil)
    }
    guard !wanted.rows.isEmpty else { return }
    let isOnlyAdded = wanted.rows.allSatisfy { $0.source == .trigger && $0.before == nil }
    guard
      let (map, rows) = try isOnlyAdded
        ? wanted.convertedIfPossible(in: view) : wanted.converted(in: view)
    else {
      if isOnlyAdded { return }
      throw Refusal(.revertedTableGone(name: saved.layout.name))
    }
    try map.requireNothingLost(
      in: wanted.rows.lazy.map {
        RowChange(RowAddress(map.table.id, .rowid(0)), from: $0.after, to: $0.before)
      })
    let fixed = catalog.mapping?.neverRewound(in: map.table) ?? ColumnSet()
    let part = Part(
      map: map, rows: rows,
      identifyingColumns: saved.layout.identifyingColumns.compactMap(map.column),
      comparedColumns: map.comparedColumns.filter { !fixed.contains($0) },
      linkingColumns: try catalog.linkingColumns(of: map.table))
    if catalog.mapping != nil { try requireSameNumbers(in: part, as: saved.layout, in: catalog) }
    parts.append(part)
  }

  /// Whole rows, and the columns that no field shows, hold numbers that stand for entities.
  private func requireSameNumbers(in part: Part, as layout: Layout, in catalog: Catalog) throws {
    let isNumberedAlike = layout.isNumbered(as: catalog)
    for row in part.rows {
      guard let before = row.before else { continue }
      let table = try catalog.table(showing: before, in: part.table)
      let holdsNumbers =
        row.after == nil
        || row.changedColumns.contains { column in
          table.field(at: column) == nil && part.comparedColumns.contains(column)
        }
      guard !holdsNumbers || (isNumberedAlike && table.contains(before)) else {
        throw Refusal(.renumbered)
      }
    }
  }

  /// Of an updated row, the fields that triggers changed: those that a revert puts back, and the stamps.
  func triggerFields(of row: LoggedRow, in part: Part) -> (rewound: [Int], stamps: [Int]) {
    guard row.source == .trigger || !row.triggerColumns.isEmpty, let before = row.before,
      let after = row.after
    else { return ([], []) }
    let columns = row.changedColumns.filter { column in
      (row.source == .trigger
        ? !part.linkingColumns.contains(column) : row.triggerColumns.contains(column))
        && part.comparedColumns.contains(column)
    }
    let isStamp = { (column: Int) in
      Stamps.isNamedStamp(column, of: part.table) && after[column].integer == nil
        || stamps.isStamp(column, of: part.table, from: before[column], to: after[column])
    }
    return (columns.filter { !isStamp($0) }, columns.filter(isStamp))
  }
}
