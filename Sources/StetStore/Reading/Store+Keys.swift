import StetDrafts

extension Store {
  /// `row(in:key:)` for many keys in one read transaction. A key past the table's last costs nothing.
  package func finder(in table: Table) throws -> (_ key: Record) throws -> Row? {
    let stored = table.stored
    let isOrdered = stored.isKeyedByRowid && !view.stack.holdsRows(of: table.id)
    let last = isOrdered ? try reading(table) { try stored.file.highestRowid() ?? .min } : .max
    return { [self] key in
      if let rowid = key[0].integer, rowid > last { return nil }
      return try row(in: table, key: key.exactValues)
    }
  }
}

extension Table {
  /// Whether only a save may choose a new row's key, as it does Core Data's `Z_PK`.
  package var assignsKeys: Bool { !isPlain && keyFields.contains { $0.readOnlyReason != nil } }
  /// Whether a new row whose key is NULL gets the next number.
  package var isKeyedByRowid: Bool { stored.isKeyedByRowid }
}
