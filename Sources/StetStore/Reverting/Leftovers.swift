import StetDrafts
import StetEngine
import StetHistory
import StetValues

extension SaveLog {
  /// After writing a revert: where triggers have left rows other than they were before that save.
  func leftovers(ofReverting number: Int, as written: WrittenChanges, in view: StackView) throws
    -> [Warning]
  {
    guard written.all.contains(where: \.table.hasTriggers) || !written.triggerEffects.isEmpty,
      let entry = try entry(number)
    else { return [] }
    let effects = Dictionary(grouping: written.triggerEffects, by: \.address.table)
    return try rows(of: entry).compactMap { logged in
      guard let (map, rows) = try logged.convertedIfPossible(in: view) else { return nil }
      let table = map.table
      let ignored = view.catalog.mapping?.neverRewound(in: table) ?? ColumnSet()
      let compared = map.comparedColumns.filter { !ignored.contains($0) }
      let isTouched = table.hasTriggers || effects[table.id] != nil
      let suspects = rows.filter {
        $0.source == .trigger || (isTouched && $0.source != .bookkeeping)
      }
      let ids = suspects.compactMap { ($0.before ?? $0.after).map(table.id) }
      var columns = ColumnSet()
      var count = zip(suspects, try view.savedRecords(ids, in: table)).count { row, found in
        guard let before = row.before, let found else {
          return (row.before == nil) != (found == nil)
        }
        let changed = row.after == nil ? compared : row.changedColumns.filter(compared.contains)
        let different = found.columns(differingFrom: before).filter(changed.contains)
        columns.formUnion(ColumnSet(different))
        return !different.isEmpty
      }
      // Beside rows that were put back, what triggers inserted may well be a second copy.
      if rows.contains(where: { $0.after == nil }) {
        count += effects[table.id]?.count(where: \.isInsert) ?? 0
      }
      guard count > 0 else { return nil }
      let shown = try view.catalog.table(showing: rows.first?.before, in: table)
      return .leftovers(
        count: count, table: shown.name, save: number,
        fields: columns.isEmpty ? nil : shown.mention(columns: columns.ascending))
    }
  }
}
