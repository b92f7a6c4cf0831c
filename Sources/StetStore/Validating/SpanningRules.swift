import StetDrafts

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
        for change in try rowid.map({ try suspects(among: written, rowidColumn: $0) }) ?? written {
          try Interruption.check()
          guard let record = change.current,
            !table.generated.contains(where: {
              pattern.inputs.contains($0.column) && table.followsUnsavedKey($0.column, in: record)
            }), let key = try table.file.key(of: record, in: pattern),
            let other = try view.row(
              withKey: key, in: pattern, of: table, excluding: change.address.id)
          else { continue }
          let shown = try view.catalog.table(showing: other.record, in: table)
          let message =
            "\(shown.mention(pattern)) must be unique, and \(shown.mention(other.record)) has the same"
          violations.append(Violation(change.address, message, scope: .unique))
        }
      } catch let error as DatabaseError where error.isAboutSQL {
        // An index expression that cannot be evaluated here fails the save too, which says why.
        continue
      }
    }
    return violations
  }

  /// The fast path for an import: one pass over plain integers clears nearly every row.
  private func suspects(among changes: [RowChange], rowidColumn: Int) throws -> [RowChange] {
    func rowid(_ change: RowChange) -> Int64? { change.current?[rowidColumn].integer }
    let numbered = changes.filter { rowid($0) != nil }
    guard numbered.count > 100 else { return numbered }
    let held = view.stack.allVersions(in: table.id).compactMap(rowid).sorted()
    let repeated = Set(zip(held, held.dropFirst()).lazy.filter { $0 == $1 }.map(\.0))
    let highest = try table.file.highestRowid() ?? .min
    return try numbered.filter { change in
      guard let id = rowid(change) else { return false }
      return try repeated.contains(id) || (id <= highest && table.file.record(rowid: id) != nil)
    }
  }

  /// `sparingTriggers` leaves a reference to the save if a trigger may be what keeps it whole.
  func brokenReferences(sparingTriggers: Bool) throws -> [Violation] {
    let catalog = view.catalog
    var violations: [Violation] = []
    func add(_ found: [Violation], unlessTriggerNames other: StoredTable) {
      guard !found.isEmpty else { return }
      if sparingTriggers && catalog.listing.hasTrigger(on: table.name, naming: other.name) {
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
    return try view.orphans(among: changes, by: key, record: \.current).compactMap { change in
      guard let record = change.current else { return nil }
      let fields = try view.catalog.table(showing: record, in: table).mention(
        columns: key.childColumns)
      let parent = try view.catalog.table(showing: nil, in: key.parent).name
      let values = key.childColumns.map { record[$0].mention }.joined(separator: ",")
      return Violation(
        change.address, "\(fields) refers to \(parent) \(values), which does not exist",
        scope: .reference)
    }
  }

  private func orphanedChildren(by key: ForeignKey) throws -> [Violation] {
    let moves = try group.vacating(key).filter {
      try view.row(withKey: $0.key, in: key.parentKey, of: table) == nil
    }
    guard !moves.isEmpty else { return [] }
    return try zip(moves, view.children(of: moves.map(\.old), by: key)).compactMap { move, rows in
      guard let first = rows.first else { return nil }
      let child = try view.catalog.table(showing: first.record, in: key.child)
      let message =
        "\(counted(rows.count, "row")) of \(child.name) still refer\(rows.count == 1 ? "s" : "") "
        + "to it by \(child.mention(columns: key.childColumns))"
      return Violation(move.change.address, message, scope: .reference)
    }
  }
}

extension StackView {
  /// The changes whose record refers to a row that does not exist.
  func orphans(among changes: [RowChange], by key: ForeignKey, record: (RowChange) -> Record?)
    throws -> [RowChange]
  {
    var existing: Set<Record> = []
    return try changes.filter { change in
      try Interruption.check()
      guard let child = record(change),
        let reference = try key.child.file.key(of: child, in: key.childKey),
        !existing.contains(reference)
      else { return false }
      guard try row(withKey: reference, in: key.parentKey, of: key.parent) != nil else {
        return true
      }
      existing.insert(reference)
      return false
    }
  }
}
