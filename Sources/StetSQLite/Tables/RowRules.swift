import StetDrafts
import StetEngine
import StetValues

/// The rules that one row can break by itself: NOT NULL, types and CHECK.
///
/// Not copyable, or each call would copy its group.
struct RowRules: ~Copyable {
  private let group: ChangeGroup
  private let catalog: Catalog
  private let isUTF16: Bool
  private let open: OpenTable
  private var table: StoredTable { group.table }

  init(_ group: ChangeGroup, in open: OpenTable, of catalog: Catalog) {
    (self.group, self.open, self.catalog) = (group, open, catalog)
    isUTF16 = open.connection.isUTF16
  }

  func violations() throws -> [Violation] {
    var violations = try columnViolations()
    for position in table.checks.indices { try judge(checkAt: position, into: &violations) }
    return violations
  }

  private func columnViolations() throws -> [Violation] {
    let ruled = isUTF16 ? ColumnSet(table.writableColumns) : open.ruledColumns
    guard group.hasInserts || ruled.intersects(group.updatedColumns) else { return [] }
    let table = table
    var violations: [Violation] = []
    let (checksTypes, rowidColumn) = (table.isStrict || isUTF16, table.rowidColumn)
    for position in group.changes.indices {
      try group.changes[position].current?.forEachCell { column, cell in
        guard ruled.contains(column), cell.isNull || checksTypes || column == rowidColumn,
          let fault = fault(of: cell, in: column), case let change = group.changes[position],
          change.baseline?[column] != Value(cell),
          !table.followsUnsavedKey(column, in: change.current),
          !cell.isNull || !mayLackKey(change, in: column)
        else { return }
        violations.append(
          Violation(change.address, breaking: fault(try names([column], in: change))))
      }
    }
    return violations
  }

  private func fault(of cell: Cell, in index: Int) -> ((_ field: String) -> BrokenRule)? {
    let isRowid = index == table.rowidColumn
    if cell.isNull {
      let isRequired = isRowid || table.columns[index].isNotNull || table.primaryKey.contains(index)
      guard isRequired else { return nil }
      return BrokenRule.required
    }
    if isRowid, case .integer = cell { return nil }
    if isUTF16, case .text(let bytes) = cell, !Self.survivesUTF16(bytes) {
      return BrokenRule.notUnicode
    }
    guard isRowid || table.isStrict else { return nil }
    switch (cell, table.columns[index].affinity) {
    case (.integer, .integer), (.real, .real), (.text, .text), (.blob, .blob): return nil
    case (.unsavedKey, let affinity) where affinity != .blob: return nil
    case (_, .blob) where table.columns[index].declaredType.uppercased() == "ANY": return nil
    case (_, let affinity): return { .wrongType(field: $0, wanted: affinity) }
    }
  }

  /// SQLite lets a primary key be NULL, by an old mistake. stet only does where that is not the user's doing,
  /// or where a trigger fills it in.
  private func mayLackKey(_ change: RowChange, in column: Int) -> Bool {
    guard column != table.rowidColumn, !table.columns[column].isNotNull else { return false }
    let name = table.columns[column].name.folded
    let isFilledIn = table.triggers.contains { trigger in
      trigger.event == .insert
        && trigger.writes.contains { write in
          guard case .update(let names) = write.event else { return false }
          return write.table.folded == table.name.folded && names.contains { $0.folded == name }
        }
    }
    return change.origin.isCascade || change.origin.retraction != nil
      || (change.isInsert && isFilledIn)
  }

  /// SQLite would store U+FFFD for anything else.
  private static func survivesUTF16(_ bytes: UnsafeBufferPointer<UInt8>) -> Bool {
    String(validating: bytes, as: UTF8.self)?.unicodeScalars.allSatisfy { $0.value | 1 != 0xFFFF }
      ?? false
  }

  private func judge(checkAt position: Int, into violations: inout [Violation]) throws {
    let check = table.checks[position]
    let changes = group.writing(check.inputs)
    guard !changes.isEmpty, let statement = try statement(for: check, at: position) else { return }
    func blame(_ position: Int, because reason: String? = nil) throws {
      let change = changes[position]
      let inputs = check.inputs.ascending
      // A key that is yet to be assigned can only be judged by the save.
      guard !table.dependsOnUnsavedKey(check.inputs, in: change.current) else { return }
      let rule = BrokenRule.check(
        fields: inputs.isEmpty ? nil : try names(inputs, in: change), expression: check.expression,
        name: check.name, failure: reason)
      violations.append(Violation(change.address, breaking: rule))
    }
    var records = changes.compactMap(\.current)[...]
    while !records.isEmpty {
      do {
        try open.batch.run(statement, over: records) { try blame(Int($0.integer(0))) }
        break
      } catch let error as DatabaseError where error.isAboutSQL {
        try blame(open.batch.position, because: error.message)
        records = records[(open.batch.position + 1)...]
      }
    }
  }

  /// Nil for a rule that needs the application's own code. The save then names what is missing.
  private func statement(for check: CheckRule, at position: Int) throws -> Statement? {
    do {
      return try open.batch.statement(labelled: .check(position), isFromSchema: true) {
        open.batch.query(values: nil, where: "NOT (\(check.expression))")
      }
    } catch let error as DatabaseError where error.isAboutSQL {
      return nil
    }
  }

  private func names(_ columns: [Int], in change: RowChange) throws -> String {
    try catalog.table(showing: change.current, in: table).mention(columns: columns)
  }
}
