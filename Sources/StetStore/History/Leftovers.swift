import StetDrafts

extension Store {
  /// After writing a revert: where triggers have left rows other than they were before that save.
  func leftovers(ofReverting number: Int, as written: WrittenChanges) -> [String] {
    guard written.all.contains(where: \.table.hasTriggers) || !written.triggerEffects.isEmpty,
      let entry = try? saveLog.entries(where: "number = ?", [.integer(Int64(number))]).first,
      let tables = try? saveLog.rows(of: entry)
    else { return [] }
    let effects = Dictionary(grouping: written.triggerEffects, by: \.address.table)
    return tables.compactMap { saved in
      guard let (map, rows) = try? saved.converted(in: catalog) else { return nil }
      let table = map.table
      let ignored = catalog.mapping?.neverRewound(in: table) ?? ColumnSet()
      let compared = table.comparedColumns(in: map).filter { !ignored.contains($0) }
      let isTouched = table.hasTriggers || effects[table.id] != nil
      var columns = ColumnSet()
      var count = rows.count { row in
        guard row.cause == .trigger || (isTouched && row.cause != .bookkeeping),
          let record = row.before ?? row.after
        else { return false }
        let found = try? table.file.record(table.id(of: record))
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
      guard count > 0, let shown = try? catalog.table(showing: rows.first?.before, in: table) else {
        return nil
      }
      return
        "triggers leave \(counted(count, "row")) of \(shown.name) different from before #\(number)"
        + (columns.isEmpty ? "" : ", in \(shown.mention(columns: columns.ascending))")
    }
  }
}
