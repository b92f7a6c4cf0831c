import StetDrafts
import StetValues

/// References that hold only in the rows that meet a condition. The condition is users' SQL, so an engine
/// needs to know nothing of them. Its subqueries see the saved rows.
extension StackView {
  private static let parentsInOneQuery: Int = 10_000

  func meets(_ condition: RowCondition, _ record: Record, in table: TableID) throws -> Bool {
    try judge([record], by: condition, in: table)
    return condition.verdicts[record.projected(onto: condition.columns)] == true
  }

  /// Asks the engine, in one call, about the records that have no verdict yet.
  func judge(_ records: [Record?], by condition: RowCondition, in id: TableID) throws {
    forgetStaleVerdicts(of: condition)
    var seen: Set<Record> = []
    let open = records.compactMap(\.self).filter { record in
      let values = record.projected(onto: condition.columns)
      return condition.verdicts[values] == nil && seen.insert(values).inserted
    }
    guard !open.isEmpty else { return }
    let table = try catalog.table(showing: nil, in: catalog.stored(id))
    try transaction.evaluate(
      "CASE WHEN (\(condition.declared.expression)\n) THEN 1 ELSE 0 END", for: .verdict,
      over: open.map { Row(table.stored.id(of: $0), $0) }, in: table, through: branch(),
      start: { _ in }
    ) { row, cell in
      condition.verdicts[row.record.projected(onto: condition.columns)] = Value(cell) == .integer(1)
    }
  }

  private func forgetStaleVerdicts(of condition: RowCondition) {
    guard condition.declared.readsOtherRows, condition.version != transaction.version else {
      return
    }
    condition.verdicts = [:]
    condition.version = transaction.version
  }

  /// The engine gets the condition too, since applications index the type and the id together.
  func savedRecords(
    referringTo parents: [Record], by key: ForeignKey, where condition: RowCondition
  )
    throws -> [Record]
  {
    forgetStaleVerdicts(of: condition)
    let table = try catalog.table(showing: nil, in: key.child)
    let spellings = try childSpellings(of: parents, by: key)
    let saved = branch()
    var records: [Record] = []
    for start in stride(from: 0, to: spellings.count, by: Self.parentsInOneQuery) {
      let part = Array(spellings[start...].prefix(Self.parentsInOneQuery))
      let match = dialect.condition(referringTo: part, by: key, in: table)
      var query = RowQuery(where: "(\(condition.declared.expression)\n) and \(match)")
      query.needsOrder = false
      _ = try transaction.rows(in: table, query, through: saved) { row in
        guard records.count < Limits.pendingRows else { throw Refusal(.tooManyRows) }
        try Memory.hold(row.record)
        condition.verdicts[row.record.projected(onto: condition.columns)] = true
        records.append(row.record)
      }
    }
    guard spellings.count > Self.parentsInOneQuery, key.child.hasIdentity else { return records }
    var seen: Set<RowID> = []
    return records.filter { seen.insert(key.child.id(of: $0)).inserted }
  }

  /// The parents, once for each value that a child could hold for their key.
  private func childSpellings(of parents: [Record], by key: ForeignKey) throws -> [Record] {
    let source = key.parentColumns[0]
    let affinity = key.child.columns[key.childColumns[0]].affinity
    var seen: Set<Value> = []
    return try parents.filter { !$0[source].isNull && $0[source].unsavedNumber == nil }.flatMap {
      parent in
      let value = parent[source]
      var values = [try dialect.stored(value, as: affinity)]
      if affinity == .blob, let number = value.integer { values.append(Value(String(number))) }
      if affinity == .integer && dialect.capabilities.convertsValuesAsItStores {
        values.removeAll { $0.integer == nil }
      } else if let form = key.childKey.terms[0].uuidForm {
        values += [UUIDLayout.lowercase, .shown].compactMap { form.text(of: value, in: $0) }
      }
      return values.filter { seen.insert($0).inserted }.map { parent.setting(source, to: $0) }
    }
  }
}

extension Field {
  /// Takes the result of a rule or a condition, where an expression needs a field.
  package static var verdict: Field {
    Field(name: "the check", column: 0, typeName: "", form: .integer, affinity: .blob)
  }
}
