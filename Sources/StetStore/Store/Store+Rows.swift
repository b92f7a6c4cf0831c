import StetDrafts
import StetEngine
import StetValues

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
    guard !table.keyFields.isEmpty, key.count == table.stored.keyColumns.count else { return nil }
    return try reading(table) { table in
      // Most keys are a rowid, and for one row a batch costs three times as much.
      if table.isKeyedByRowid, let rowid = key[0].integer,
        let record = try view.record(.rowid(rowid), in: table.stored),
        record[table.keyFields[0].column] == key[0]
      {
        return table.contains(record) ? Row(.rowid(rowid), record) : nil
      }
      return try storedKey(key, in: table).flatMap { try rows(in: table, keys: [Record($0)])[0] }
    }
  }

  /// What some fields would store for the values in each record. Throws an `UnfitValue`.
  package func stored(_ records: [Record], in fields: [Field], of table: Table) throws -> [Record] {
    guard dialect.capabilities.convertsValuesAsItStores else { return records }
    return try reading(table) {
      try view.stored(records, in: fields.map(\.column), of: $0.stored)
    }
  }

  /// What a field stores for some JSON arrays or objects. Throws an `UnfitValue`.
  package func values(ofJSON texts: [Value], for field: Field, of table: Table) throws -> [Value] {
    try reading(table) {
      try view.transaction.values(ofJSON: texts, in: field.column, of: $0.stored)
    }
  }

  /// Nil for a key that no row could have.
  func storedKey(_ key: [Value], in table: Table) throws -> [Value]? {
    guard dialect.capabilities.convertsValuesAsItStores else { return key }
    let named = try view.resolvingNames(in: key, for: table.stored.keyColumns, of: table.stored)
    do {
      return try stored([Record(named)], in: table.keyFields, of: table)[0].exactValues
    } catch let refusal as Refusal where refusal.cause is UnfitValue {
      return nil
    }
  }

  package func rows(in table: Table, keys: [Record]) throws -> [Row?] {
    try reading(table) { table in
      let (stored, columns) = (table.stored, table.stored.keyColumns)
      let affinities = columns.map { stored.columns[$0].affinity }
      let keys = try keys.map { key in
        var result = key
        try key.forEachCell { place, cell in
          guard !affinities[place].keeps(cell) else { return }
          result = result.setting(
            place, to: try dialect.converting(Value(cell), to: affinities[place]))
        }
        return result
      }
      var rows = try view.rows(in: stored, keys: keys)
      // A real key that reads like `new1` comes first.
      for place in view.hasUnsavedKeys ? rows.indices : 0..<0 where rows[place] == nil {
        let values = keys[place].exactValues
        let resolved = try view.resolvingNames(in: values, for: columns, of: stored)
        if resolved != values { rows[place] = try view.row(in: stored, key: resolved) }
      }
      return table.membership == nil
        ? rows : rows.map { $0.flatMap { table.contains($0.record) ? $0 : nil } }
    }
  }

  /// The row that was saved with a key, while it shares its new one with another row. Messages name it so.
  package func clashingRow(in table: Table, formerKey key: @autoclosure () throws -> [Value]) throws
    -> Row?
  {
    guard view.stack.holdsRows(of: table.id), let key = try? key() else { return nil }
    return try reading(table) { table in
      guard let saved = try view.branch().row(in: table.stored, key: key),
        let record = try view.record(saved.id, in: table.stored),
        table.contains(record), try view.sharesKey(Row(saved.id, record), in: table.stored)
      else { return nil }
      return Row(saved.id, record)
    }
  }

  /// For each record, every row that has its values in some fields. None of them is NULL.
  package func rows(in table: Table, having values: [Record], in fields: [Field]) throws -> [[Row]]
  {
    try reading(table) { table in
      let stored = table.stored
      let terms = fields.map { field in
        KeyPattern.Term(
          column: field.column, collation: stored.columns[field.column].collation,
          affinity: field.affinity)
      }
      let pattern = KeyPattern(terms: terms, in: table.id)
      let keys = try view.keys(from: values.map(\.exactValues), in: pattern)
      var found = Dictionary(keys.compactMap { $0.map { ($0, [Row]()) } }) { first, _ in first }
      // The engine may have to be asked for the rows' keys, so they are taken in batches.
      var batch: [Row] = []
      func endBatch() throws {
        for case (let row, let key?) in zip(
          batch, try view.keys(of: batch.map(\.record), in: pattern))
        {
          found[key]?.append(row)
        }
        batch.removeAll(keepingCapacity: true)
      }
      func note(_ row: Row) throws {
        if table.contains(row.record) { batch.append(row) }
        if batch.count == 4096 { try endBatch() }
      }
      let isIndexed = terms.contains { term in
        term.column.map { stored.isIndexed($0, by: term.collation) } == true
      }
      if isIndexed && !view.stack.holdsRows(of: table.id) {
        for record in try view.savedRecords(withKeys: Array(found.keys), in: pattern).joined() {
          try note(Row(stored.id(of: record), record))
        }
      } else {
        try forEachRow(in: table, note)
      }
      try endBatch()
      return keys.map { $0.flatMap { found[$0] } ?? [] }
    }
  }

  package func forEachRow(in table: Table, _ body: (Row) throws -> Void) throws {
    try reading(table) { _ = try view.transaction.rows(in: $0, RowQuery(), through: view, body) }
  }

  package func row(in table: Table, rowid: Int64) throws -> Row? {
    try reading(table) { table in
      let stored = table.stored
      guard !stored.isKeyedByRowid else { return try row(in: table, key: [.integer(rowid)]) }
      guard let pattern = stored.rowidKey,
        let id = try view.savedRecords(withKeys: [Record([.integer(rowid)])], in: pattern)[0].first
          .map(stored.id)
      else { return nil }
      return try view.record(id, in: stored).map { Row(id, $0) }
    }
  }

  /// The row that a typed name such as `new1` stands for, and its table.
  package func unsavedRow(named name: String) throws -> (table: Table, row: Row)? {
    try view.unsavedRow(named: name)
  }

  /// What a field must hold to refer to an unsaved row, or nil if `name` is not one's.
  package func reference(to name: String, from field: Field, in table: Table) throws -> Value? {
    view.hasUnsavedKeys
      ? try reading(table) { try view.reference(to: name, from: field, in: $0) } : nil
  }

  /// The key that a typed `new1` stands for in a field that can refer to a row.
  package func unsavedKey(typedAs typed: [UInt8], for field: Field, in table: Table) throws
    -> Value?
  {
    guard typed.first?.asciiLowercased == UInt8(ascii: "n"),
      field.takesUnsavedKey || field.form == .integer,
      UnsavedName.number(in: typed.map(\.asciiLowercased)) != nil
    else { return nil }
    let name = String(decoding: typed, as: UTF8.self)
    if let key = try reference(to: name, from: field, in: table) { return key }
    guard field.affinity == .integer else { return nil }
    throw Refusal(.noSuchUnsavedRow(name: name))
  }

  /// Whether a field holds keys that saves assign, its own table's or another's.
  package func holdsAssignedKeys(_ field: Field, in table: Table) throws -> Bool {
    try field.takesUnsavedKey
      && reading(table) { table in
        try !catalog.keySources(of: field.column, in: table.stored).isEmpty
      }
  }

  /// For each row, those that it refers to.
  package func references(of rows: [Row], in table: Table) throws -> [[ReferencedRow]] {
    try reading(table) { table in
      // A row that is listed among its relatives also points to itself as what it really is.
      var found = try rows.map { row in
        let own = try catalog.table(showing: row.record, in: table.stored)
        return (own.name == table.name ? [] : table.keyFields).map {
          ReferencedRow(column: $0.column, table: own, record: row.record)
        }
      }
      for key in try catalog.foreignKeys(from: table.stored) {
        let references = try view.keys(of: rows.map(\.record), in: key.childKey)
        let places = rows.indices.filter { references[$0] != nil }
        guard let column = key.childColumns.min(), !places.isEmpty else { continue }
        for (place, parent) in zip(
          places, try view.parents(of: places.map { rows[$0].record }, by: key))
        {
          let shown = try catalog.table(showing: parent?.record, in: key.parent)
          found[place].append(ReferencedRow(column: column, table: shown, record: parent?.record))
        }
      }
      return found
    }
  }

  /// With each one-to-one filled in that only the other side records. Such rows are not for changing.
  package func shown(_ rows: [Row], in table: Table) throws -> [Row] {
    table.oneToOnes.isEmpty ? rows : try reading(table) { try view.shown(rows, in: $0) }
  }

  /// How many other rows refer to a row, by table.
  package func referrers(to row: Row, in table: Table) throws -> [(table: String, count: Int)] {
    try reading(table) { table in
      var found: [String: Set<RowID>] = [:]
      for key in try catalog.foreignKeys(to: table.stored) {
        for child in try view.referrers(of: [row.record], by: key).joined()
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
    return try reading(table) { table in
      try catalog.schema.sample(of: table.stored).filter(table.contains)
    }
  }
}

extension StackView {
  /// Whether a condition on its key could match another row too.
  package func sharesKey(_ row: Row, in table: StoredTable) throws -> Bool {
    guard let pattern = table.uniqueKeys.first,
      let key = try self.key(of: row.record, in: pattern)
    else { return true }
    return try rows(withKeys: [key], in: pattern, excluding: [row.id])[0] != nil
  }
}
