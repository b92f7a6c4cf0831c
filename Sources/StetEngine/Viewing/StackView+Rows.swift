import StetDrafts

/// Look-ups through the drafts. Each asks the database once, however many rows it is given.
extension StackView {
  /// The rows as they are saved, whatever the drafts say.
  package func savedRecords(_ ids: [RowID], in table: StoredTable) throws -> [Record?] {
    guard ids.isEmpty || ids.contains(where: \.isUnsaved) else { return try fetch(ids, in: table) }
    return try ids.map { $0.isUnsaved ? nil : $0 }.answering { try fetch($0, in: table) }
  }

  private func fetch(_ ids: [RowID], in table: StoredTable) throws -> [Record?] {
    try memo?.records[table.id, default: [:]].answers(to: ids) {
      try transaction.records($0.map { ids[$0] }, in: table)
    }
      ?? transaction.records(ids, in: table)
  }

  package func records(_ ids: [RowID], in table: StoredTable) throws -> [Record?] {
    guard stack.holdsRows(of: table.id) else { return try savedRecords(ids, in: table) }
    let held = ids.map { stack.netChange(at: RowAddress(table.id, $0)) }
    let saved = try zip(ids, held).map { $1 != nil || $0.isUnsaved ? nil : $0 }.answering {
      try fetch($0, in: table)
    }
    return zip(held, saved).map { $0?.current ?? $1 }
  }

  package func record(_ id: RowID, in table: StoredTable) throws -> Record? {
    if let held = stack.netChange(at: RowAddress(table.id, id)) { return held.current }
    return id.isUnsaved ? nil : try fetch([id], in: table)[0]
  }

  /// For each key, the saved rows that have it.
  package func savedRecords(withKeys keys: [Record?], in pattern: KeyPattern) throws -> [[Record]] {
    try keys.map { $0?.holdsUnsavedKey == false ? $0 : nil }.answering { keys in
      let table = try catalog.stored(pattern.table)
      return try memo?.matches[ObjectIdentifier(pattern), default: [:]].answers(to: keys) {
        try transaction.records(withKeys: $0.map { keys[$0] }, in: pattern, of: table)
      } ?? transaction.records(withKeys: keys, in: pattern, of: table)
    }.map { $0 ?? [] }
  }

  /// For each key, a row that has it, other than the one that is `excluded` in the same place. Where a
  /// draft has two with one key, the row that was saved with it wins.
  package func rows(
    withKeys keys: [Record?], in pattern: KeyPattern, excluding excluded: [RowID] = []
  )
    throws -> [Row?]
  {
    let table = try catalog.stored(pattern.table)
    let index = stack.holdsRows(of: table.id) ? index(by: pattern) : nil
    let saved = try savedRecords(withKeys: keys, in: pattern)
    if let index, pattern.hasAskedCollation { try index.catchUp() }
    return try keys.indices.map { place in
      try Interruption.check()
      guard let key = keys[place] else { return nil }
      let other = excluded.isEmpty ? nil : excluded[place]
      for record in saved[place] {
        let id = table.id(of: record)
        guard id != other else { continue }
        guard let index, let held = stack.netChange(at: RowAddress(table.id, id)) else {
          return Row(id, record)
        }
        if let record = held.current, try index.key(of: record) == key { return Row(id, record) }
      }
      return try index?.rows(withKey: key, limit: 2).first { $0.id != other }
    }
  }

  /// The rows that drafts hold with a key, the latest first.
  package func heldRows(withKey key: Record, in pattern: KeyPattern) throws -> [Row] {
    stack.holdsRows(of: pattern.table) ? try index(by: pattern).rows(withKey: key) : []
  }

  /// The rows whose key columns hold these values, to which their affinities have been applied.
  package func rows(in table: StoredTable, keys: [Record]) throws -> [Row?] {
    var rows = [Row?](repeating: nil, count: keys.count)
    var open = Array(keys.indices)
    if table.isKeyedByRowid, let column = table.rowidColumn {
      let ids = keys.map { $0[0].integer.map(RowID.rowid) }
      let records = try ids.answering { try self.records($0, in: table) }
      for case (let place, (let id?, let record?)) in zip(ids, records).enumerated()
      where record[column] == keys[place][0] {
        rows[place] = Row(id, record)
      }
      let isHeld = stack.holdsRows(of: table.id)
      open.removeAll { rows[$0] != nil || (ids[$0] != nil && !isHeld) }
    }
    guard !open.isEmpty, let pattern = table.uniqueKeys.first, let columns = pattern.columns else {
      return rows
    }
    let order = columns.compactMap(table.keyColumns.firstIndex)
    let given = open.map { place in order.map { keys[place][$0] } }
    let wanted = try self.keys(from: given, in: pattern)
    for (place, (key, row)) in zip(open, zip(wanted, try self.rows(withKeys: wanted, in: pattern)))
    {
      rows[place] = key == nil ? try self.row(withNullIn: keys[place], order, pattern, table) : row
    }
    return rows
  }

  package func row(in table: StoredTable, key: [Value]) throws -> Row? {
    try rows(in: table, keys: [Record(key)])[0]
  }

  /// SQLite lets a primary key hold NULL, which identifies a row only as long as no other has it.
  private func row(
    withNullIn key: Record, _ order: [Int], _ pattern: KeyPattern, _ table: StoredTable
  )
    throws -> Row?
  {
    let ids = try savedRecords(withKeys: [key.projected(onto: order)], in: pattern)[0].map(table.id)
    let rows = try zip(ids, records(ids, in: table)).compactMap { id, record in
      record.flatMap { $0.projected(onto: table.keyColumns) == key ? Row(id, $0) : nil }
    }
    guard rows.count <= 1 else { throw Refusal(.ambiguousKey(table: table.name)) }
    return rows.first
  }

  // MARK: References

  /// For each of `children`, the row that it refers to.
  package func parents(of children: [Record], by key: ForeignKey) throws -> [Row?] {
    try rows(withKeys: keys(of: children, in: key.childKey), in: key.parentKey)
  }

  /// Those of `references` that no row has as its key.
  package func missingParents(among references: [Record?], by key: ForeignKey) throws -> Set<Record>
  {
    // In their own order, neighbouring references find their parents on one page.
    var seen: Set<Record> = []
    let distinct = references.compactMap(\.self).filter { seen.insert($0).inserted }
    let found = try rows(withKeys: distinct, in: key.parentKey)
    return Set(zip(distinct, found).compactMap { $1 == nil ? $0 : nil })
  }

  /// For each of `parents`, the rows that refer to its key.
  package func children(of parents: [Record], by key: ForeignKey) throws -> [[Row]] {
    let saved = try untouchedChildren(of: parents, by: key)
    let families = try keys(of: parents, in: key.searchKeys.parent).map { reference -> [Row] in
      guard let reference else { return [] }
      return try (saved[reference] ?? [])
        + heldRows(withKey: reference, in: key.searchKeys.child).reversed()
    }
    guard key.searchKeys.parent !== key.parentKey else { return families }
    // A looser search finds one row for several parents, and the first of them takes it.
    var taken: Set<RowID> = []
    return families.map { rows in rows.filter { taken.insert($0.id).inserted } }
  }

  /// The saved rows that refer to some parents and that no draft holds, by the key that they refer to.
  private func untouchedChildren(of parents: [Record], by key: ForeignKey) throws -> [Record: [Row]]
  {
    let pattern = key.searchKeys.child
    let records = try savedRecords(referringTo: parents, by: key)
    try askAhead(aboutKeysOf: records, in: pattern)
    var children: [Record: [Row]] = [:]
    // Rows come in runs that refer to one parent, and each run's key is worked out once.
    var run: [Row] = []
    var values: [Value] = []
    func endRun() throws {
      if let reference = try self.key(of: run.first?.record, in: pattern) {
        children[reference, default: []] += run
      }
      run.removeAll(keepingCapacity: true)
    }
    let isHeld = stack.holdsRows(of: key.child.id)
    for record in records {
      let id = key.child.id(of: record)
      guard !isHeld || stack.netChange(at: RowAddress(key.child.id, id)) == nil else { continue }
      if run.isEmpty || zip(key.childColumns, values).contains(where: { record[$0] != $1 }) {
        try endRun()
        values = key.childColumns.map { record[$0] }
      }
      run.append(Row(id, record))
    }
    try endRun()
    return children
  }

  private func savedRecords(referringTo parents: [Record], by key: ForeignKey) throws -> [Record] {
    func fetch(_ parents: [Record]) throws -> [Record] {
      try key.condition.map { try savedRecords(referringTo: parents, by: key, where: $0) }
        ?? transaction.records(referringTo: parents, by: key)
    }
    guard let memo else { return try fetch(parents) }
    var seen: Set<Record> = []
    let wanted = zip(try keys(of: parents, in: key.searchKeys.parent), parents).compactMap {
      reference, parent in
      reference.flatMap { seen.insert($0).inserted ? (reference: $0, parent: parent) : nil }
    }
    let families = try memo.matches[ObjectIdentifier(key), default: [:]].answers(
      to: wanted.map(\.reference)
    ) { places in
      let records = try fetch(places.map { wanted[$0].parent })
      try askAhead(aboutKeysOf: records, in: key.searchKeys.child)
      let byParent = try Dictionary(grouping: records) { record in
        try self.key(of: record, in: key.searchKeys.child)
      }
      return places.map { byParent[wanted[$0].reference] ?? [] }
    }
    return Array(families.joined())
  }

  /// The keys that rows of a group had, that others may refer to, and that they have no longer. A key
  /// that is only spelled otherwise counts if the foreign key's action takes that for a change.
  package func keysVacated(by group: ChangeGroup, of reference: ForeignKey) throws -> [VacatedKey] {
    let pattern = reference.parentKey
    let changes = group.vacating(pattern.inputs)
    try askAhead(aboutKeysOf: changes.flatMap { [$0.baseline, $0.current] }, in: pattern)
    return try changes.compactMap { change in
      guard let old = change.baseline, let key = try key(of: old, in: pattern) else { return nil }
      if let new = change.current, try self.key(of: new, in: pattern) == key,
        !reference.actsOnRespelling(from: old, to: new)
      {
        return nil
      }
      return VacatedKey(change: change, old: old, key: key)
    }
  }
}

package struct VacatedKey {
  package let change: RowChange
  package let old: Record
  package let key: Record
}
