import StetDrafts

/// Keys are records that are the same wherever the engine takes two rows' values for equal.
///
/// Most are worked out on the spot. An index on expressions needs the database, and so does a value
/// under an `AskedCollation` the first time that it is seen. So ask for many rows' keys in one call.
extension StackView {
  /// Nil if the record has no key there.
  package func key(of record: Record?, in pattern: KeyPattern) throws -> Record? {
    guard let record else { return nil }
    if let condition = pattern.condition, try !meets(condition, record, in: pattern.table) {
      return nil
    }
    guard let columns = pattern.columns else { return try keys(of: [record], in: pattern)[0] }
    return try key(from: columns.map { record[$0] }, in: pattern)
  }

  package func keys(of records: [Record?], in pattern: KeyPattern) throws -> [Record?] {
    guard pattern.columns == nil else {
      try askAhead(aboutKeysOf: records, in: pattern)
      return try records.map { try key(of: $0, in: pattern) }
    }
    let terms = try records.answering { known in
      try transaction.terms(of: known, in: pattern, of: catalog.stored(pattern.table))
    }
    return try terms.answering { try keys(from: $0, in: pattern) }
  }

  /// `values` has one for each of the pattern's terms.
  package func key(from values: [Value], in pattern: KeyPattern) throws -> Record? {
    if pattern.hasAskedCollation { try learnKeys(from: [values], in: pattern) }
    return try pattern.key(from: values, builder: keyBuilder, storing: dialect.stored)
  }

  package func keys(from rows: [[Value]], in pattern: KeyPattern) throws -> [Record?] {
    if pattern.hasAskedCollation { try learnKeys(from: rows, in: pattern) }
    return try rows.map { values in
      try pattern.key(from: values, builder: keyBuilder, storing: dialect.stored)
    }
  }

  /// For work that goes row by row: after this, `key(of:in:)` need not ask how these records' values
  /// compare. Where the engine has no say, `records` is not even worked out.
  package func askAhead(
    aboutKeysOf records: @autoclosure () -> [Record?], in pattern: KeyPattern
  ) throws {
    guard pattern.hasAskedCollation || pattern.condition != nil, let columns = pattern.columns
    else { return }
    var records = records().compactMap(\.self)
    if let condition = pattern.condition {
      try judge(records, by: condition, in: pattern.table)
      records = try records.filter { try meets(condition, $0, in: pattern.table) }
    }
    let rows = records.map { record in record.projected(onto: columns).exactValues }
    try learnKeys(from: rows, in: pattern)
  }

  /// Asks the engine, in one call, about those of the values that it has not been asked about.
  package func learn(_ values: [Value], under collation: Collation) throws {
    guard case .asked(let asked) = collation else { return }
    let unknown = asked.unknown(among: values)
    guard !unknown.isEmpty else { return }
    asked.remember(try transaction.representatives(of: unknown, under: asked), for: unknown)
  }

  /// The same changes, with each key that was copied from a parent spelled as the child stores it.
  package func respellingReferences(_ group: ChangeGroup) throws -> ChangeGroup {
    guard !group.table.references.isEmpty, !group.hasOnlyDeletes, try catalog.touchesKeys(group)
    else { return group }
    var columns = ColumnSet()
    for key in try catalog.foreignKeys(from: group.table) {
      for (column, match) in zip(key.childColumns, key.matches) where match.respellsValues {
        columns.insert(column)
      }
    }
    guard !columns.isEmpty else { return group }

    var changes = group.changes
    for column in columns.ascending {
      let given = changes.map { change in
        change.current.flatMap { record in
          record[column] == change.baseline?[column] ? nil : record.projected(onto: [column])
        }
      }
      let stored = try given.answering { try transaction.stored($0, in: [column], of: group.table) }
      for case (let place, let value?) in stored.enumerated() {
        changes[place].current = changes[place].current?.setting(column, to: value[0])
      }
    }
    return ChangeGroup(table: group.table, changes: changes)
  }

  private func learnKeys(from rows: [[Value]], in pattern: KeyPattern) throws {
    for (position, term) in pattern.terms.enumerated() where term.collation.isAsked {
      let values = try rows.map { row in
        try term.affinity.map { try dialect.stored(row[position], as: $0) } ?? row[position]
      }
      try learn(values, under: term.collation)
    }
  }
}
