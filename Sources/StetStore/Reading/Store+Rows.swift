import StetDrafts

/// The row that a foreign key points to.
package struct ReferencedRow {
  /// The first of the key's columns in the child.
  package let column: Int
  package let table: Table
  /// Nil for an orphan.
  package let record: Record?
}

extension Store {
  /// The row with a key, as the open sandboxes see it.
  public func row(in table: Table, key: [Value]) throws -> Row? {
    try reading(table) {
      let stored = table.stored
      guard !table.keyFields.isEmpty, key.count == stored.keyColumns.count else { return nil }
      let values = try zip(stored.keyColumns, key).map {
        try stored.columns[$0].affinity.applied(to: $1)
      }
      var row = try view.row(in: stored, key: values)
      if row == nil,
        case let keys = try resolvingNames(in: values, for: stored.keyColumns, of: stored),
        keys != values
      {
        row = try view.row(in: stored, key: keys)
      }
      return row.flatMap { table.contains($0.record) ? $0 : nil }
    }
  }

  package func row(in table: Table, rowid: Int64) throws -> Row? {
    try reading(table) {
      let stored = table.stored
      if stored.isKeyedByRowid { return try row(in: table, key: [.integer(rowid)]) }
      guard let id = try stored.file.record(rowid: rowid).map(stored.id) else { return nil }
      return try view.record(id, in: stored).map { Row(id, $0) }
    }
  }

  /// The row that a typed name such as `new1` stands for, and its table.
  package func unsavedRow(named name: String) throws -> (table: Table, row: Row)? {
    guard view.stack.depth > 0, view.stack.lastUnsavedNumber > 0,
      let typed = UnsavedName.number(in: name.folded),
      typed <= view.stack.lastUnsavedNumber - unsavedNumberOffset
    else { return nil }
    let id = RowID.unsaved(typed + unsavedNumberOffset)
    for table in view.stack.tables {
      guard let change = view.stack.netChange(at: RowAddress(table, id)),
        let record = change.current
      else { continue }
      return (try self.table(showing: change), Row(id, record))
    }
    return nil
  }

  /// What a field must hold to refer to an unsaved row, or nil if `name` is not one's.
  package func reference(to name: String, from field: Field?, in table: Table?) throws -> Value? {
    guard let (parent, row) = try unsavedRow(named: name) else { return nil }
    var column = parent.stored.keyColumns.count == 1 ? parent.stored.keyColumns.first : nil
    if let field, let table {
      let keys = try reading(table) { try catalog.foreignKeys(from: table.stored) }
        .filter { $0.childColumns.contains(field.column) }
      if let key = keys.first(where: { $0.parent.id == parent.id }) {
        column = key.childColumns.firstIndex(of: field.column).map { key.parentColumns[$0] }
      } else if let key = keys.first {
        let wanted = try catalog.table(showing: nil, in: key.parent).name
        throw Refusal(
          "\(name) is in \(parent.name), but \(field.name) refers to \(wanted); check the number")
      }
    }
    guard let column else {
      throw Refusal("\(name) has a key of several fields; give their values")
    }
    guard !row.record[column].isNull else {
      throw Refusal("\(name) has no \(parent.mention(columns: [column])) yet; set that first")
    }
    return row.record[column]
  }

  /// Programs and files have only the text `new1` for an unsaved row's key. This makes it that key in
  /// the columns where it can mean nothing else.
  func resolvingNames(in values: [Value], for columns: [Int], of stored: StoredTable) throws
    -> [Value]
  {
    guard hasUnsavedKeys else { return values }
    return try zip(values, columns).map { value, column in
      guard UnsavedName.number(spelledBy: value) != nil, let name = value.string,
        let (source, row) = try unsavedRow(named: name), let rowid = source.stored.rowidColumn,
        try catalog.takesName(ofKeyIn: source.id, column: column, of: stored)
      else { return value }
      return row.record[rowid]
    }
  }

  /// Whether a field holds keys that saves assign, its own table's or another's.
  package func holdsAssignedKeys(_ field: Field, in table: Table) throws -> Bool {
    try field.takesUnsavedKey
      && reading(table) { try !catalog.keySources(of: field.column, in: table.stored).isEmpty }
  }

  package func references(of row: Row, in table: Table) throws -> [ReferencedRow] {
    try reading(table) {
      // A row that is listed among its relatives also points to itself as what it really is.
      let own = try catalog.table(showing: row.record, in: table.stored)
      let itself = (own.name == table.name ? [] : table.keyFields).map {
        ReferencedRow(column: $0.column, table: own, record: row.record)
      }
      return try itself
        + catalog.foreignKeys(from: table.stored).compactMap { key in
          guard let column = key.childColumns.min(),
            !key.childColumns.contains(where: { row.record[$0].isNull })
          else { return nil }
          let record = try view.parent(of: row.record, by: key)?.record
          let parent = try catalog.table(showing: record, in: key.parent)
          return ReferencedRow(column: column, table: parent, record: record)
        }
    }
  }

  package func collections(of row: Row, in table: Table) throws -> [RelatedRows] {
    try reading(table) { try catalog.mapping?.collections(of: row, in: table, in: view) ?? [] }
  }

  /// How many other rows refer to a row, by table.
  package func referrers(to row: Row, in table: Table) throws -> [(table: String, count: Int)] {
    try reading(table) {
      var found: [String: Set<RowID>] = [:]
      for key in try catalog.foreignKeys(to: table.stored) {
        for child in try view.children(of: [row.record], by: key).joined()
        where key.child.id != table.id || child.id != row.id {
          let name = try catalog.table(showing: child.record, in: key.child).name
          found[name, default: []].insert(child.id)
        }
      }
      return found.map { ($0.key, $0.value.count) }.sorted { $0.0 < $1.0 }
    }
  }

  /// A few saved rows from each end of a table. It never scans.
  package func sample(of table: Table) throws -> [Record] {
    guard table.stored.hasIdentity else { return [] }
    return try reading(table) { try table.stored.file.sample().filter(table.contains) }
  }
}

extension StackView {
  /// The row whose key columns hold these values, to which their affinities have been applied.
  func row(in stored: StoredTable, key values: [Value]) throws -> Row? {
    if stored.isKeyedByRowid, let column = stored.rowidColumn, let rowid = values[0].integer {
      let record = try record(.rowid(rowid), in: stored)
      if let record, record[column] == values[0] { return Row(.rowid(rowid), record) }
      if !stack.holdsRows(of: stored.id) { return nil }
    }
    guard let pattern = stored.uniqueKeys.first, let columns = pattern.columns else { return nil }
    let ordered = columns.compactMap(stored.keyColumns.firstIndex).map { values[$0] }
    if let key = try stored.file.key(from: ordered, in: pattern) {
      return try row(withKey: key, in: pattern, of: stored)
    }
    let rows = try stored.file.records(withNullKey: values).map(stored.id).compactMap { id in
      try record(id, in: stored).map { Row(id, $0) }
    }.filter { row in stored.keyColumns.map { row.record[$0] } == values }
    guard rows.count <= 1 else {
      throw Refusal("several rows of \(stored.name) have that key; name one as rowid=N")
    }
    return rows.first
  }
}
