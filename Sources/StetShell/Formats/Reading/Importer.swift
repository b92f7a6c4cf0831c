import StetDrafts
import StetStore

/// Stages a file's rows as one step. A row whose key exists is updated, and the others are inserted.
struct Importer {
  /// Where the fields that some rows give belong in the table.
  private final class Shape {
    let fields: [Field]
    let columns: [Int]
    /// The positions of the key's fields, or none unless all are given.
    let key: [Int]
    /// The positions of the other fields, and their columns.
    let rest: (positions: [Int], columns: [Int])
    /// The positions at which `new1` can only name an unsaved row.
    let references: [Int]

    init(_ fields: [Field], in table: Table, of store: Store) throws {
      let columns = fields.map(\.column)
      let given = table.keyFields.compactMap { columns.firstIndex(of: $0.column) }
      let key = given.count == table.keyFields.count ? given : []
      let others = fields.indices.filter { !key.contains($0) }
      (self.fields, self.columns, self.key) = (fields, columns, key)
      rest = (others, others.map { columns[$0] })
      references = try fields.indices.filter { try store.holdsAssignedKeys(fields[$0], in: table) }
    }
  }

  private let session: Session
  private let table: Table
  private let file: ImportedRows
  private let shapes: [Shape]
  private var keys: KeyLines = KeyLines()
  private var alternatives: ArraySlice<ImportedRows.Alternative>

  /// The fields that a file may give. A key that cannot be set still finds its row.
  static func fields(of table: Table) -> [Field] {
    table.fields.map { field in
      var field = field
      if table.keyFields.contains(where: { $0.column == field.column }) {
        field.restriction = nil
      }
      return field
    }
  }

  init(_ file: ImportedRows, into table: Table, in session: Session) throws {
    (self.session, self.table, self.file) = (session, table, file)
    shapes = try file.shapes.map { try Shape($0, in: table, of: session.store) }
    alternatives = file.alternatives[...]
  }

  mutating func stage() throws -> Step {
    let store = session.store
    var addresses: [RowAddress] = []
    var lines: [Int] = []
    func vet(_ violations: [Violation]) throws {
      // A reference may yet be mended by the next file, and a unique value by the next command.
      guard let broken = violations.first(where: { $0.scope == .row }) else { return }

      throw addresses.firstIndex(of: broken.address).map {
        Refusal(line: lines[$0], .invalidImport(violation: broken.message))
      }
        ?? Refusal(.invalidImport(violation: broken.message))
    }
    return try store.change(table, vet: vet) { builder in
      lines.reserveCapacity(file.rows.count)
      for batch in file.rows.batches { lines += try stage(batch, in: builder) }
      addresses = builder.changes.map(\.address)
    }
  }

  /// Returns the lines of the rows that are changes.
  private mutating func stage(_ batch: ArraySlice<ImportedRows.Row>, in builder: ChangeBuilder)
    throws -> [Int]
  {
    let store = session.store
    var (rows, keys): ([Record], [Record?]) = ([], [])
    var fault: Refusal?
    for row in batch where fault == nil {
      do {
        let values = try resolvingReferences(in: row.values, shapes[row.shape])
        rows.append(values)
        keys.append(key(in: values, shapes[row.shape]))
      } catch let refusal as Refusal {
        // It waits for its turn, so that the first line that has a fault is named.
        fault = Refusal(line: row.line, cause: refusal.cause)
      }
    }
    // Several rows can have a key with NULL in it, so that is looked for when its line is known.
    let found = try keys.map { $0?.holdsNull == false ? $0 : nil }.answering {
      try store.rows(in: table, keys: $0)
    }
    var lines: [Int] = []
    for (place, index) in zip(rows.indices, batch.indices) {
      do {
        var existing = found[place]
        if let key = keys[place], key.holdsNull {
          existing = try store.rows(in: table, keys: [key])[0]
        }
        if try stage(rowAt: index, rows[place], key: keys[place], over: existing, in: builder) {
          lines.append(batch[index].line)
        }
      } catch let refusal as Refusal {
        throw Refusal(line: batch[index].line, cause: refusal.cause)
      }
    }
    if let fault { throw fault }
    return lines
  }

  /// Returns whether the row is a change.
  private mutating func stage(
    rowAt index: Int, _ values: Record, key: Record?, over existing: Row?, in builder: ChangeBuilder
  ) throws -> Bool {
    let shape = shapes[file.rows[index].shape]
    var values = values
    if let key, existing != nil || !key.holdsNull {
      // A collation may let two spellings find one row.
      let known = existing?.record.projected(onto: table.keyFields.map(\.column)) ?? key
      if let earlier = keys.insert(known, line: file.rows[index].line) {
        let text = key.values.map { ValueText.text($0, as: .untyped) }.joined(separator: ",")
        throw Refusal(.repeatedKey(key: String(text.prefix(40)), line: earlier))
      }
    }
    // A spreadsheet drops some quotes and adds others, and that is no edit.
    while let cell = alternatives.first, cell.row == index {
      alternatives.removeFirst()
      if existing?.record[shape.columns[cell.position]] == cell.value {
        values = values.setting(cell.position, to: cell.value)
      }
    }
    if let existing {
      // An export spells out a copy of a key too, and bringing that back is no edit.
      existing.record.forEachUnsavedKey { column, number in
        guard let position = shape.columns.firstIndex(of: column),
          UnsavedName.number(spelledBy: values[position]) == number
        else { return }
        values = values.setting(position, to: Cell.unsavedKey(number))
      }
      return try builder.update(
        existing, with: values.projected(onto: shape.rest.positions), in: shape.rest.columns)
    }
    if table.assignsKeys, let position = shape.key.first {
      values = values.setting(position, to: Cell.null)
    }
    try builder.insert(values, into: shape.columns)
    return true
  }

  private func key(in values: Record, _ shape: Shape) -> Record? {
    guard let first = shape.key.first else { return nil }
    if table.isKeyedByRowid && values.withCell(at: first, \.isNull) { return nil }
    return values.projected(onto: shape.key)
  }

  /// An export from a sandbox may hold `new1`. As a row's own key it outlives that sandbox.
  private func resolvingReferences(in values: Record, _ shape: Shape) throws -> Record {
    var values = values
    for position in shape.references {
      guard case .text(let name) = values[position], UnsavedName.number(in: name) != nil
      else { continue }
      let key = { try session.reference(name, for: shape.fields[position], in: table) }
      func ownKey() throws -> Value {
        do { return try key() ?? .null } catch is Refusal { return .null }
      }
      let isOwn = table.isKeyedByRowid && shape.key == [position]
      values = values.setting(
        position, to: isOwn ? try ownKey() : try key() ?? .text(name))
    }
    return values
  }
}

/// The line on which each key was seen. Ascending numbers, the usual case, need no hashing.
private struct KeyLines {
  private var ascending: [(key: Int64, line: Int)] = []
  private var others: [Record: Int] = [:]
  private var isAscending: Bool = true

  /// Returns the earlier line if the key is a repeat.
  mutating func insert(_ key: Record, line: Int) -> Int? {
    if isAscending {
      if let number = key.onlyInteger, ascending.last.map({ $0.key < number }) ?? true {
        ascending.append((number, line))
        return nil
      }
      for (number, line) in ascending { others[Record([.integer(number)])] = line }
      (ascending, isAscending) = ([], false)
    }
    return others.updateValue(line, forKey: key)
  }
}

extension Record {
  fileprivate var holdsNull: Bool {
    var found = false
    forEachCell { found = found || $1.isNull }
    return found
  }

  fileprivate var onlyInteger: Int64? {
    var found: Int64?
    forEachCell { position, cell in
      if position == 0, case .integer(let number) = cell { found = number } else { found = nil }
    }
    return found
  }
}
