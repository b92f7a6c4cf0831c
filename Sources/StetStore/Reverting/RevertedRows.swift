import StetDrafts
import StetEngine
import StetHistory

/// The saves that a draft takes back, each with its rows, or with those of one part of a batched revert.
struct RevertedRows {
  typealias Save = (entry: LogEntry, tables: [LoggedRows])

  private var entries: [LogEntry] = []
  /// By save, and then by part.
  private var tables: [[[LoggedRows]]] = []

  /// `part` gives the number of a row's part, by the address that the row has now, or had before it went.
  init(
    of draft: Draft, partCount: Int, in log: SaveLog, view: StackView, part: (RowAddress) -> Int?
  ) throws {
    for number in draft.revertedSaves.map(\.number) {
      guard let entry = try log.entry(number) else { throw Refusal(.noSuchSave(number: number)) }
      var parts = [[LoggedRows]](repeating: [], count: partCount)
      for saved in try log.rows(of: entry) {
        guard let (map, rows) = try saved.convertedIfPossible(in: view) else { continue }
        var shares = [[LoggedRow]](repeating: [], count: partCount)
        for (stored, row) in zip(saved.rows, rows) where row.source != .trigger {
          (row.after ?? row.before).map(map.table.address).flatMap(part).map {
            shares[$0].append(stored)
          }
        }
        // One row that triggers added is enough to show each part that the table is a log.
        let logged = saved.rows.first { $0.source == .trigger }.map { [$0] } ?? []
        for (place, share) in shares.enumerated() where !share.isEmpty || !logged.isEmpty {
          var own = saved
          own.rows = share + logged
          parts[place].append(own)
        }
      }
      entries.append(entry)
      tables.append(parts)
    }
  }

  func saves(ofPart part: Int) -> [Save] {
    zip(entries, tables).map { ($0, $1[part]) }
  }
}

extension [LoggedRow] {
  /// One for each row, where triggers have changed it in several parts of a batched save. A field that others
  /// changed in between has no value to go back to, and is left to the revert's own triggers. Nil if the row
  /// came or went as well.
  func netted(in table: StoredTable) -> [LoggedRow]? {
    var rows: [LoggedRow] = []
    var places: [RowID: Int] = [:]
    var known: [Int: ColumnSet] = [:]
    var broken: [Int: ColumnSet] = [:]
    for row in self {
      guard let before = row.before, let place = places.removeValue(forKey: table.id(of: before)),
        let earlier = rows[place].after
      else {
        if let after = row.after { places[table.id(of: after)] = rows.count }
        rows.append(row)
        continue
      }
      // The record of an update has only the fields that it changed.
      let all = ColumnSet(table.columns.indices)
      let held =
        known[place] ?? (rows[place].before == nil ? all : ColumnSet(rows[place].changedColumns))
      let changed = row.after == nil ? all : ColumnSet(row.changedColumns)
      let moved = ColumnSet(
        earlier.columns(differingFrom: before).filter { held.contains($0) && changed.contains($0) })
      let isUpdate = rows[place].before != nil && row.after != nil
      guard moved.isEmpty || (isUpdate && row.source == .trigger && rows[place].source == .trigger)
      else { return nil }
      broken[place, default: ColumnSet()].formUnion(moved)
      rows[place].before = rows[place].before?.taking(changed.subtracting(held), from: before)
      rows[place].after = row.after.map { earlier.taking(changed, from: $0) }
      guard row.source == rows[place].source else { return nil }
      known[place] = ColumnSet(held.ascending + changed.ascending)
      if let after = row.after { places[table.id(of: after)] = place }
    }
    for (place, columns) in broken {
      if let after = rows[place].after {
        rows[place].before = rows[place].before?.taking(columns, from: after)
      }
    }
    return rows.filter { $0.before != nil || $0.after != nil }
  }
}
