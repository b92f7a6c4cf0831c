import StetDrafts
import StetValues

extension StackView {
  package func outline(of statement: String) -> StatementOutline? {
    dialect.reader.outline(of: statement, parameters: parameters)
  }

  /// Hands `body` what an INSERT, UPDATE or DELETE would do to each row of its table.
  package func edits(
    by statement: String, outline known: StatementOutline? = nil, in table: Table,
    _ body: @escaping (RowEdit) throws -> Void
  ) throws {
    guard let outline = known ?? outline(of: statement) else {
      return try transaction.edits(by: statement, in: table, through: self, body)
    }
    guard !outline.conflictClauses.isEmpty else {
      return try plainEdits(by: outline, in: table, body)
    }
    var proposals: [RowEdit] = []
    try plainEdits(by: outline, in: table) { edit in
      guard proposals.count < Limits.pendingRows else { throw Refusal(.tooManyRows) }
      proposals.append(edit)
    }
    var upsert = try Upsert(outline, of: proposals, in: table, through: self)
    try upsert.run()
    try upsert.edits.forEach(body)
  }

  /// A server is sent a table's pending rows with each statement, which makes a file of many quadratic.
  /// So a statement that can only reach a few of those is run through a view that has no others.
  private func plainEdits(
    by outline: StatementOutline, in table: Table, _ body: @escaping (RowEdit) throws -> Void
  ) throws {
    guard dialect.capabilities.answersOverNetwork, !stack.isClean,
      let held = try heldRows(withinReachOf: outline, in: table)
    else { return try transaction.edits(by: outline.plain, in: table, through: self, body) }
    let narrow = branch()
    narrow.parameters = parameters
    narrow.readFile = readFile
    narrow.apply(.push(nil, currentTable: nil))
    narrow.apply(.stage(held))
    var edits: [RowEdit] = []
    try transaction.edits(by: outline.plain, in: table, through: narrow) { edits.append($0) }
    // A function among its values has turned out to read tables.
    guard edits.first?.inputs.tables.isEmpty != false else {
      return try transaction.edits(by: outline.plain, in: table, through: self, body)
    }
    let reached = Set(held.map(\.address))
    for edit in edits {
      let address = edit.row.map { RowAddress(table.id, $0.id) }
      // The draft has deleted this saved row, or has moved it out of the statement's reach.
      if let address, !reached.contains(address), stack.netChange(at: address) != nil { continue }
      try body(edit)
    }
  }

  /// Nil if there is no telling.
  private func heldRows(withinReachOf outline: StatementOutline, in table: Table) throws
    -> [RowChange]?
  {
    guard outline.readsOnlyItsRows, table.stored.hasIdentity, !mayNameUnsavedKey(outline.plain),
      !stack.tables.contains(where: { $0 != table.id && sharesRows($0, with: table.stored) })
    else { return nil }
    if case .insert = outline.action { return [] }
    guard let (pattern, values) = catalog.lookup(by: outline.equalities, in: table) else {
      return nil
    }
    var seen: Set<RowID> = []
    let held = try keys(from: values.map { [$0] }, in: pattern).compactMap(\.self)
      .flatMap { try heldRows(withKey: $0, in: pattern) }.filter { seen.insert($0.id).inserted }
    guard !held.contains(where: { $0.id.isUnsaved || $0.record.holdsUnsavedKey }) else {
      return nil
    }
    return held.compactMap { stack.netChange(at: RowAddress(table.id, $0.id)) }
  }

  private func sharesRows(_ id: TableID, with table: StoredTable) -> Bool {
    table.sharesRowsWithOthers || (try? catalog.stored(id))?.sharesRowsWithOthers != false
  }

  private func mayNameUnsavedKey(_ sql: String) -> Bool {
    hasUnsavedKeys
      && (parameters.values.contains { $0.value.unsavedNumber != nil }
        || dialect.reader.names(in: sql, after: nil).contains {
          UnsavedName.number(in: $0.utf8) != nil
        })
  }
}

extension Catalog {
  /// One of these, for which stet can tell by itself which values are equal. A key's column comes first.
  package func lookup(by equalities: [StatementOutline.Equality], in table: Table)
    -> (pattern: KeyPattern, values: [Value])?
  {
    let usable = equalities.compactMap { equality -> (column: Int, values: [Value])? in
      guard let field = table.fields.first(where: { $0.name == equality.name }),
        field.declaredForm == nil, table.stored.columns[field.column].collation == .binary
      else { return nil }
      let values = equality.values.compactMap(field.exactValue(ofLiteral:))
      return values.count == equality.values.count ? (field.column, values) : nil
    }
    let keys = table.stored.uniqueKeys.compactMap { $0.columns?.last }
    guard let (column, values) = usable.first(where: { keys.contains($0.column) }) ?? usable.first
    else { return nil }
    let pattern =
      columnPatterns[[table.id.index, column]] ?? KeyPattern(columns: [column], in: table.stored)
    columnPatterns[[table.id.index, column]] = pattern
    return (pattern, values)
  }
}

extension Field {
  fileprivate func exactValue(ofLiteral value: Value) -> Value? {
    switch form {
    case .integer: (value.integer ?? value.string.flatMap { Int64($0) }).map(Value.integer)
    case .text: value.string == nil ? nil : value
    case .uuid(let form): form.respelling(value)
    default: nil
    }
  }
}
