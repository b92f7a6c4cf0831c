import StetDrafts

/// Questions about values and about single rows, which a memo can answer if it has heard them before.
extension StackView {
  /// What some columns store for the values in each record. Throws an `UnfitValue`.
  package func stored(_ records: [Record], in columns: [Int], of table: StoredTable) throws
    -> [Record]
  {
    guard let memo else { return try transaction.stored(records, in: columns, of: table) }
    func question(_ position: Int, _ value: Value) -> Memo.StoredValue {
      Memo.StoredValue(table: table.id, column: columns[position], given: value)
    }
    let known = records.compactMap { record -> Record? in
      let answers = record.exactValues.enumerated().compactMap { position, value in
        value.isNull || value.unsavedNumber != nil ? value : memo.stored[question(position, value)]
      }
      return answers.count == columns.count ? Record(answers) : nil
    }
    guard known.count < records.count else { return known }
    let answers = try transaction.stored(records, in: columns, of: table)
    for (given, stored) in zip(records, answers) {
      for (position, pair) in zip(given.exactValues, stored.exactValues).enumerated() {
        memo.stored[question(position, pair.0)] = pair.1
      }
    }
    return answers
  }

  /// The rules that each row breaks by itself.
  package func brokenRowRules(in group: ChangeGroup) throws -> [Violation] {
    guard let memo else { return try transaction.brokenRowRules(in: group, of: catalog) }
    let open = group.changes.filter { !memo.soundChanges.contains(Memo.JudgedChange($0)) }
    guard !open.isEmpty else { return [] }
    let violations = try transaction.brokenRowRules(
      in: ChangeGroup(table: group.table, changes: open), of: catalog)
    let broken = Set(violations.map(\.address))
    memo.soundChanges.formUnion(
      open.filter { !broken.contains($0.address) }.map(Memo.JudgedChange.init))
    return violations
  }
}
