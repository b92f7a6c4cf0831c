import StetDrafts
import StetValues

/// Works out what an INSERT with ON CONFLICT or OR IGNORE does, the same way for every engine.
///
/// The proposed rows are taken in order. Each is inserted, skipped, or updates the row that has its key,
/// which may be one that the statement itself has written. For `('a', 1), ('b', 1), ('b', 2)` with
/// `DO UPDATE SET n = n + excluded.n`, where `a` is there with 5:
///
///     a    clashes     its update waits, so that many can be worked out in one call
///     b    is new
///     b    clashes     SQLite updates the new row, to 3. PostgreSQL refuses to write a row twice.
struct Upsert {
  /// A row that the statement has come to.
  private struct Slot {
    /// Nil for one that it inserts.
    let original: Row?
    var row: Row
    /// What the insert gave, and then each update.
    var columns: [Int] = []
    var values: [Value] = []
    var isWritten: Bool
    var isWaiting: Bool = false
  }

  /// A unique key, the clause that deals with it, and for each proposed row its key and who has that.
  private struct Arbiter {
    let pattern: KeyPattern
    let clause: Int
    let keys: [Record?]
    let holders: [Row?]
    /// The rows that the statement has written, by the keys that they have now.
    var slots: [Record: Int] = [:]
    var keysOfSlots: [Int: Record] = [:]

    mutating func list(_ slot: Int, under key: Record?) {
      if let old = keysOfSlots[slot] { slots[old] = nil }
      keysOfSlots[slot] = key
      if let key { slots[key] = slot }
    }
  }

  private let outline: StatementOutline
  private let table: Table
  private let view: StackView
  private let proposed: ProposedRows
  private var arbiters: [Arbiter] = []
  private var slots: [Slot] = []
  private var slotsByID: [RowID: Int] = [:]
  private var waiting: [(proposal: Int, slot: Int, clause: Int)] = []
  private var inputs: Inputs
  private var reader: any StatementReader { view.dialect.reader }
  private var writesRowByRow: Bool { view.dialect.capabilities.writesRowByRow }

  init(_ outline: StatementOutline, of edits: [RowEdit], in table: Table, through view: StackView)
    throws
  {
    self.outline = outline
    self.table = table
    self.view = view
    proposed = try ProposedRows(edits, in: table, through: view)
    inputs = edits.first?.inputs ?? Inputs()
    inputs.row = []
    for (place, clause) in outline.conflictClauses.enumerated() {
      for assignment in clause.assignments {
        try table.requireField(named: assignment.name).requireWritable()
      }
      for pattern in try Arbiters(table: table, reader: reader).keys(of: clause)
      where !arbiters.contains(where: { $0.pattern === pattern }) {
        try table.stored.requireNoTriggerBeforeInsert(setting: pattern.inputs, orWriting: false)
        let keys = try view.keys(of: proposed.inserts.map(\.current), in: pattern)
        let holders = try view.rows(withKeys: keys, in: pattern)
        arbiters.append(Arbiter(pattern: pattern, clause: place, keys: keys, holders: holders))
      }
    }
  }

  /// One for each row that is written, in the order in which the statement comes to them.
  var edits: [RowEdit] {
    slots.filter(\.isWritten).map { slot in
      RowEdit(
        row: slot.original, values: Record(slot.values), columns: slot.columns, inputs: inputs)
    }
  }

  mutating func run() throws {
    let skipped =
      outline.skipsBrokenRows
      ? Set(try brokenRules(at: Array(proposed.edits.indices)).map(\.address)) : []
    var clashing: [Int] = []
    for place in proposed.edits.indices where !skipped.contains(proposed.inserts[place].address) {
      try Interruption.check()
      guard let (slot, arbiter) = try clash(of: place) else {
        insert(place)
        continue
      }
      clashing.append(place)
      try meet(slot, with: place, by: arbiters[arbiter].pattern, under: arbiters[arbiter].clause)
    }
    try workOutUpdates()
    guard !clashing.isEmpty || !skipped.isEmpty else { return }
    try table.stored.requireNoTriggerBeforeInsert(setting: ColumnSet(), orWriting: true)
    // Both engines judge a proposed row before they look for a conflict.
    if !outline.skipsBrokenRows, let broken = try brokenRules(at: clashing).first {
      throw Refusal(.proposedRowInvalid(rule: broken.message))
    }
  }

  private func brokenRules(at places: [Int]) throws -> [Violation] {
    let group = ChangeGroup(table: table.stored, changes: places.map { proposed.inserts[$0] })
    return try view.brokenRowRules(in: group)
  }

  // MARK: Finding the row in the way

  private mutating func clash(of place: Int) throws -> (slot: Int, arbiter: Int)? {
    var found: [(slot: Int, arbiter: Int)] = []
    for index in arbiters.indices {
      guard let key = arbiters[index].keys[place] else { continue }
      if let slot = arbiters[index].slots[key] {
        found.append((slot, index))
      } else if let row = arbiters[index].holders[place] {
        let known = slotsByID[row.id]
        // It would have been found above if it still had that key.
        if let known, slots[known].isWritten { continue }
        found.append((known ?? addSlot(for: row), index))
      }
    }
    guard let first = found.first else { return nil }
    let clause = arbiters[first.arbiter].clause
    if !outline.conflictClauses[clause].assignments.isEmpty,
      found.contains(where: { arbiters[$0.arbiter].clause == clause && $0.slot != first.slot })
    {
      throw Refusal(.twoConflicts(table: table.name))
    }
    return first
  }

  private mutating func addSlot(for row: Row) -> Int {
    slotsByID[row.id] = slots.count
    slots.append(Slot(original: row, row: row, isWritten: false))
    return slots.count - 1
  }

  private mutating func insert(_ place: Int) {
    guard let record = proposed.inserts[place].current else { return }
    let edit = proposed.edits[place]
    for index in arbiters.indices {
      arbiters[index].list(slots.count, under: arbiters[index].keys[place])
    }
    slots.append(
      Slot(
        original: nil, row: Row(proposed.inserts[place].address.id, record), columns: edit.columns,
        values: edit.values?.exactValues ?? [], isWritten: true))
  }

  // MARK: Updating it

  private mutating func meet(_ slot: Int, with place: Int, by key: KeyPattern, under number: Int)
    throws
  {
    let clause = outline.conflictClauses[number]
    guard !clause.assignments.isEmpty else { return }
    if slots[slot].isWaiting { try workOutUpdates() }
    // Triggers and RETURNING would see each write, and a draft has just one for a row.
    let mayWriteAgain = writesRowByRow && !table.stored.hasTriggers && outline.returning == nil
    guard !slots[slot].isWritten || mayWriteAgain else {
      throw Refusal(.upsertedTwice(key: table.mention(key)))
    }
    slots[slot].isWaiting = true
    waiting.append((place, slot, number))
    if mayChangeKeys(clause, under: key) { try workOutUpdates() }
  }

  /// `SET id = excluded.id` leaves the key that has clashed as it is.
  private func mayChangeKeys(_ clause: StatementOutline.ConflictClause, under own: KeyPattern)
    -> Bool
  {
    clause.assignments.contains { assignment in
      guard let field = table.field(named: assignment.name) else { return false }
      return arbiters.contains { arbiter in
        table.stored.withSources(of: arbiter.pattern.inputs).contains(field.column)
          && !(arbiter.pattern === own && own.columns != nil
            && copiesProposed(assignment.value, into: field))
      }
    }
  }

  private func copiesProposed(_ value: String, into field: Field) -> Bool {
    let spellings = [field.name] + view.dialect.quotedSpellings(ofName: field.name)
    let parts = value.split(separator: ".", maxSplits: 1)
    return parts.count == 2 && ["excluded", "\"excluded\""].contains(parts[0].lowercased())
      && spellings.contains(String(parts[1]))
  }

  private mutating func workOutUpdates() throws {
    let all = waiting
    waiting = []
    for item in all { slots[item.slot].isWaiting = false }
    for (number, items) in Dictionary(grouping: all, by: \.clause).sorted(by: { $0.key < $1.key }) {
      let clause = outline.conflictClauses[number]
      var items = items.map { (proposal: $0.proposal, slot: $0.slot) }
      if let condition = clause.condition {
        let verdicts = try values(
          of: "CASE WHEN (\(condition)\n) THEN 1 ELSE 0 END", for: .verdict, in: items)
        items = zip(items, verdicts).filter { $1 == .integer(1) }.map(\.0)
      }
      guard !items.isEmpty else { continue }
      let fields = try clause.assignments.map { try table.requireField(named: $0.name) }
      let results = try zip(clause.assignments, fields).map {
        try values(of: $0.value, for: $1, in: items)
      }
      for (position, item) in items.enumerated() {
        try set(fields, to: results.map { $0[position] }, at: item.slot)
      }
      try followKeys(of: items.map(\.slot))
    }
  }

  private mutating func values(
    of expression: String, for field: Field, in items: [(proposal: Int, slot: Int)]
  ) throws -> [Value] {
    let records = items.compactMap { proposed.inserts[$0.proposal].current }
    try requireKnown(in: expression, for: field, in: items)
    if copiesProposed(expression, into: field) { return records.map { $0[field.column] } }
    if expression.lowercased() == "default" {
      return try view.transaction.defaults(of: [field.column], in: table.stored, count: items.count)
        .map { $0[0] }
    }
    var scope = RowScope(items.map { slots[$0.slot].row }, of: table, as: outline.alias)
    scope.excluded = records
    var values = [Value](repeating: .null, count: items.count)
    var read = Inputs()
    try view.transaction.evaluate(expression, for: field, in: scope, through: view) {
      read = $0
    } _: {
      values[$0] = Value($1)
    }
    // Each of its subqueries would see the rows that the statement has written so far.
    if writesRowByRow, proposed.edits.count > 1, read.tables[table.stored.name] != nil {
      throw Refusal(.upsertReadsOwnTable(table: table.name))
    }
    inputs.formUnion(read)
    return values
  }

  /// Refuses SQL that reads a value which only the save gives.
  private func requireKnown(
    in expression: String, for field: Field, in items: [(proposal: Int, slot: Int)]
  )
    throws
  {
    let excluded = reader.names(in: expression, after: "excluded").compactMap(table.field(named:))
    let isReplacedAnyway = table.stored.triggers.contains { trigger in
      trigger.event == .update([]) && field.name != Field.verdict.name
        && trigger.assignedColumns.contains(field.column)
    }
    if !isReplacedAnyway {
      try table.stored.requireNoTriggerBeforeInsert(
        setting: ColumnSet(excluded.map(\.column)), orWriting: false)
    }
    let named = reader.names(in: expression, after: nil).compactMap(table.field(named:))
    for item in items {
      let row = slots[item.slot].row
      let own =
        slots[item.slot].original != nil
        ? nil : named.first { row.record[$0.column].unsavedNumber.map(RowID.unsaved) == row.id }
      if let awaited = proposed.awaitedField(among: excluded, at: item.proposal) ?? own {
        throw Refusal(.upsertReadsAwaitedValue(field: awaited.name))
      }
    }
  }

  private mutating func set(_ fields: [Field], to values: [Value], at slot: Int) throws {
    var record = slots[slot].row.record
    for (field, value) in zip(fields, values) {
      if let position = slots[slot].columns.firstIndex(of: field.column) {
        slots[slot].values[position] = value
      } else {
        slots[slot].columns.append(field.column)
        slots[slot].values.append(value)
      }
      guard record[field.column] != value else { continue }
      record = record.setting(
        field.column, to: try view.storing(value, in: field.column, of: table))
    }
    slots[slot].row = Row(slots[slot].row.id, record)
    slots[slot].isWritten = true
  }

  /// Brings the generated columns of some updated rows up to date, and lists them under their keys.
  private mutating func followKeys(of updated: [Int]) throws {
    let changes = updated.map { slot in
      RowChange(RowAddress(table.id, slots[slot].row.id), from: nil, to: slots[slot].row.record)
    }
    let records = try view.generatingColumns(ChangeGroup(table: table.stored, changes: changes))
      .changes.map(\.current)
    for case (let slot, let record?) in zip(updated, records) {
      slots[slot].row = Row(slots[slot].row.id, record)
    }
    for index in arbiters.indices {
      let keys = try view.keys(of: records, in: arbiters[index].pattern)
      for (slot, key) in zip(updated, keys) { arbiters[index].list(slot, under: key) }
    }
  }
}
