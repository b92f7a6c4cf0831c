internal import StetDrafts
internal import StetEngine
internal import StetStore

/// A store as one context or sandbox sees it, for the length of a call.
struct Workspace {
  let store: Store
  let tables: ModelTables
  /// Whether a save goes on where others changed only other fields.
  let merges: Bool
  /// Tells its unsaved keys from those of other outermost sandboxes. A context has none, and 0 here.
  let tree: UInt64

  func table(of model: (some Model).Type) throws -> ModelTable {
    try tables.table(of: model, in: store)
  }

  func decode<Subject: Model>(_ model: Subject.Type, from record: Record) throws -> Subject {
    try RowDecoder(table(of: model), tree: tree).decode(model, from: record)
  }

  // MARK: Keys

  func key(of record: Record, in table: Table) -> RawKey {
    RawKey(
      table.keyFields.map { field in
        record.withCell(at: field.column) { FieldCoder(field, at: 0).keyPart($0, tree: tree) }
      })
  }

  /// For a sheet's key, the one that its row has now.
  func current(_ key: RawKey) throws -> RawKey {
    guard case .following(_, let row, tree) = key else { return key }
    return try self.key(ofRow: row) ?? key
  }

  /// Nil unless the sandboxes hold the row.
  func key(ofRow row: RowAddress) throws -> RawKey? {
    guard let change = store.stack.netChange(at: row), let record = change.current else {
      return nil
    }
    return key(of: record, in: try store.table(showing: change))
  }

  func row(_ key: RawKey, in table: ModelTable) throws -> Row? {
    // While its key is being typed, another row may have the same.
    if case .following(_, let row, tree) = key, row.table == table.table.id {
      return try store.row(in: table.table, id: row.id)
    }
    guard !table.table.keyFields.isEmpty else { throw StetError(.keyless(table: table.table.name)) }
    if let coder = table.ownIdentifier, key.integer == nil, !key.isUnsaved, key.parts.count == 1 {
      return try row(identifiedBy: key, as: coder, in: table.table)
    }
    guard let (exact, respelled) = try values(of: key, in: table) else { return nil }
    return try store.row(in: table.table, key: exact)
      ?? (respelled == exact ? nil : store.row(in: table.table, key: respelled))
  }

  /// Nil for an unsaved key whose row is not pending here.
  func values(of key: RawKey, in table: ModelTable) throws -> (exact: [Value], respelled: [Value])?
  {
    var (exact, respelled): ([Value], [Value]) = ([], [])
    do {
      for (coder, part) in try pairs(of: table.keyCoders, key) {
        switch part {
        case .integer(let number): exact.append(.integer(number))
        case .text(let text): exact.append(Value(text))
        case .unsaved:
          guard let value = unsavedKey(part) else { return nil }
          exact.append(value)
        default: exact.append(try coder.value(of: part))
        }
        // As in the shell, a key is found by its very spelling, or else by what that means.
        let text = coder.field.form == .integer ? nil : exact.last?.string
        respelled.append(text.flatMap { try? coder.value(typing: $0) } ?? exact[exact.count - 1])
      }
    } catch let misfit as Misfit {
      throw StetError(.unusableValue(misfit))
    }
    return (exact, respelled)
  }

  private func row(identifiedBy key: RawKey, as coder: FieldCoder, in table: Table) throws -> Row? {
    do {
      let rows = try store.rows(
        in: table, having: [Record([coder.value(of: key.parts[0])])], in: [coder.field])[0]
      guard rows.count < 2 else {
        throw StetError(.ambiguousIdentifier(table: table.name, id: key.description))
      }
      return rows.first
    } catch let misfit as Misfit {
      throw StetError(.unusableValue(misfit))
    }
  }

  func requireRow(_ key: RawKey, in table: ModelTable) throws -> Row {
    guard let row = try row(key, in: table) else {
      throw key.isUnsaved
        ? StetError.unknownUnsavedKey(key: key.description)
        : .notFound(table: table.table.name, key: key.description)
    }
    return row
  }

  func placedRow(_ key: RawKey, of model: (some Model).Type) throws -> PlacedRow {
    let table = try table(of: model)
    return PlacedRow(try requireRow(key, in: table), in: table.table)
  }

  func placedRow<Subject: Model>(_ key: Key<Subject>) throws -> PlacedRow {
    try placedRow(key.raw, of: Subject.self)
  }

  func editor<Subject: Model>(on row: Row) throws -> Editor<Subject> {
    let table = try table(of: Subject.self).table
    let source = SourceRow(
      row: row, key: key(of: row.record, in: table), definition: table.stored.definition, tree: tree
    )
    return Editor(try decode(Subject.self, from: row.record), source: source)
  }

  /// Nil unless it is the key of a row that is pending here.
  func unsavedKey(_ datum: Datum) -> Value? {
    guard case .unsaved(let number, tree) = datum else { return nil }
    let isPending = store.stack.tables.contains {
      store.stack.netChange(at: RowAddress($0, .unsaved(number))) != nil
    }
    return isPending ? .unsavedKey(number) : nil
  }

  func requireUnsavedKey(_ datum: Datum) throws -> Value {
    guard let value = unsavedKey(datum) else {
      throw StetError.unknownUnsavedKey(key: RawKey([datum]).description)
    }
    return value
  }

  // MARK: Values

  /// What a property's columns would store, by column.
  func values(of entry: Snapshot.Entry, in table: ModelTable) throws -> [(column: Int, Value)] {
    let coders = try table.coders(for: entry.name)
    return try blaming(entry, in: table) {
      var datum = entry.datum
      if case .key(let key) = datum { datum = .key(try current(key)) }
      if datum == .null { return coders.map { ($0.field.column, .null) } }
      if let custom = entry.custom, !(custom is any RawRepresentable), coders[0].holdsOnlyJSON {
        datum = Datum(json: custom)
      }
      return try pairs(of: coders, RawKey([datum])).map { coder, part in
        if case .unsaved = part { return (coder.field.column, try requireUnsavedKey(part)) }
        let value = try coder.value(of: part)
        if let custom = entry.custom {
          try coder.require(value, toDecodeAs: custom, encoded: datum)
        }
        return (coder.field.column, value)
      }
    }
  }

  func blaming<Result>(_ entry: Snapshot.Entry, in table: ModelTable, _ body: () throws -> Result)
    throws -> Result
  {
    do { return try body() } catch let misfit as Misfit {
      throw StetError.unwritable(
        table: table.table.name, field: entry.name.property, reason: misfit.description)
    }
  }

  private func pairs(of coders: [FieldCoder], _ key: RawKey) throws -> [(FieldCoder, Datum)] {
    let parts = key.parts
    guard parts.count == coders.count else {
      throw Misfit.keyParts(given: parts.count, wanted: coders.count)
    }
    return Array(zip(coders, parts))
  }
}
