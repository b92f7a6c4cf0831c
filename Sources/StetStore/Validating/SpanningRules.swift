import StetDrafts
import StetEngine
import StetValues

/// The rules that span rows, UNIQUE and foreign keys, judged by look-ups through a view.
struct SpanningRules {
  private let group: ChangeGroup
  private let view: StackView
  private var table: StoredTable { group.table }

  init(_ group: ChangeGroup, in view: StackView) {
    self.group = group
    self.view = view
  }

  func duplicates() throws -> [Violation] {
    var violations: [Violation] = []
    for pattern in table.uniqueKeys
    where pattern.terms.allSatisfy({ $0.collation.missingName == nil }) {
      let rowid = pattern.columns == table.rowidColumn.map { [$0] } ? table.rowidColumn : nil
      do {
        let written = group.writing(pattern.inputs)
        let suspects =
          try rowid.map { try self.suspects(among: written, rowidColumn: $0) } ?? written
        for batch in suspects.batches { violations += try duplicates(among: batch, in: pattern) }
      } catch let error as DatabaseError where error.isAboutSQL {
        // An index expression that cannot be evaluated here fails the save too, which says why.
        continue
      }
    }
    return violations
  }

  private func duplicates(among changes: ArraySlice<RowChange>, in pattern: KeyPattern) throws
    -> [Violation]
  {
    let generated = table.generated.map(\.column).filter(pattern.inputs.contains)
    let records = changes.map { change in
      generated.contains { table.followsUnsavedKey($0, in: change.current) } ? nil : change.current
    }
    let others = try view.rows(
      withKeys: view.keys(of: records, in: pattern), in: pattern,
      excluding: changes.map(\.address.id))
    return try zip(changes, others).compactMap { change, other in
      guard let record = other?.record else { return nil }
      let shown = try view.catalog.table(showing: record, in: table)
      return Violation(
        change.address,
        breaking: .duplicate(fields: shown.mention(pattern), other: shown.mention(record)))
    }
  }

  /// The fast path for an import: one pass over plain integers clears nearly every row.
  private func suspects(among changes: [RowChange], rowidColumn: Int) throws -> [RowChange] {
    let numbered = changes.indices.compactMap { place in
      changes[place].current?[rowidColumn].integer.map { (place: place, rowid: $0) }
    }
    guard numbered.count > 100, table.isKeyedByRowid else {
      return numbered.map { changes[$0.place] }
    }
    let held = view.stack.integers(in: rowidColumn, of: table.id).sorted()
    let repeated = Set(zip(held, held.dropFirst()).lazy.filter { $0 == $1 }.map(\.0))
    return try numbered.batches.flatMap { batch in
      let saved = try view.savedRecords(batch.map { .rowid($0.rowid) }, in: table)
      return zip(batch, saved).compactMap {
        $1 != nil || repeated.contains($0.rowid) ? changes[$0.place] : nil
      }
    }
  }

  /// `sparingTriggers` leaves a reference to the save if a trigger may be what keeps it whole.
  func brokenReferences(sparingTriggers: Bool) throws -> [Violation] {
    let catalog = view.catalog
    var violations: [Violation] = []
    func add(_ found: [Violation], unlessTriggerNames other: StoredTable) {
      guard !found.isEmpty else { return }
      if sparingTriggers && table.hasTrigger(naming: other) {
        return
      }
      violations += found
    }
    for key in try catalog.foreignKeys(from: table) {
      add(try missingParents(by: key), unlessTriggerNames: key.parent)
    }
    guard group.mayLeaveOrphans else { return violations }
    for key in try catalog.foreignKeys(to: table) {
      add(try orphanedChildren(by: key), unlessTriggerNames: key.child)
    }
    return violations
  }

  private func missingParents(by key: ForeignKey) throws -> [Violation] {
    let changes = group.writing(key.childKey.inputs).filter {
      $0.origin.retraction?.contains(.orphan) != true
    }
    let references = try view.keys(of: changes.map(\.current), in: key.childKey)
    let missing = try view.missingParents(among: references, by: key)
    guard !missing.isEmpty else { return [] }
    return try zip(changes, references).compactMap { change, reference in
      guard let record = change.current, reference.map(missing.contains) == true else { return nil }
      let rule = try BrokenRule.missingParent(
        fields: view.catalog.table(showing: record, in: table).mention(columns: key.childColumns),
        parent: view.catalog.table(showing: nil, in: key.parent).name,
        key: key.childColumns.map { record[$0] })
      return Violation(change.address, breaking: rule)
    }
  }

  private func orphanedChildren(by key: ForeignKey) throws -> [Violation] {
    let vacated = try view.keysVacated(by: group, of: key)
    let missing = try view.missingParents(among: vacated.map(\.key), by: key)
    let childless = view.childlessKeys[ObjectIdentifier(key)] ?? []
    let moves = vacated.filter { missing.contains($0.key) && !childless.contains($0.key) }
    guard !moves.isEmpty else { return [] }
    return try zip(moves, view.children(of: moves.map(\.old), by: key)).compactMap { move, rows in
      guard let first = rows.first else { return nil }
      let child = try view.catalog.table(showing: first.record, in: key.child)
      let rule = BrokenRule.remainingChildren(
        count: rows.count, table: child.name, fields: child.mention(columns: key.childColumns))
      return Violation(move.change.address, breaking: rule)
    }
  }
}
