import StetDrafts
import StetEngine
import StetHistory

/// One of a proposal's tables, as the reviewer has it. It decides what a proposal may write there.
struct ProposalTarget {
  let table: Table
  private let names: [String]
  /// For each of the proposer's columns, the reviewer's. Nil unless a diff would show a change to it.
  private let columns: [Int?]
  private var stored: StoredTable { table.stored }

  init(_ proposed: ProposedTable, in catalog: Catalog) throws {
    guard let stored = try catalog.stored(named: proposed.storedName), stored.hasIdentity,
      let table = try Self.table(named: proposed.name, showing: stored, in: catalog)
    else { throw Refusal(.proposedTableGone(name: proposed.name)) }
    guard proposed.keyColumns.map(stored.column(named:)) == stored.keyColumns else {
      throw Refusal(.keyChanged(table: table.name))
    }
    let shown = Set(table.proposedColumns)
    self.table = table
    names = proposed.columns
    columns = names.map { stored.column(named: $0).flatMap { shown.contains($0) ? $0 : nil } }
    let known = columns.compactMap(\.self)
    guard Set(known).count == known.count else { throw Refusal(.damagedProposal) }
  }

  /// Under a mapping, never one of the tables in which the store keeps its own books.
  private static func table(named name: String, showing stored: StoredTable, in catalog: Catalog)
    throws -> Table?
  {
    guard let mapping = catalog.mapping else { return try catalog.table(showing: nil, in: stored) }
    if let entity = try catalog.table(named: name), entity.id == stored.id { return entity }
    return mapping.table(showing: nil, in: stored)
  }

  /// The column that an edit writes, unless no command could have made that edit.
  func column(writtenBy edit: ProposedRow.Edit, of row: ProposedRow) throws -> Int {
    guard let column = columns[edit.column] else {
      throw Refusal(.proposedFieldGone(name: names[edit.column], table: table.name))
    }
    guard let field = table.field(at: column) else {
      // It is a member's place in an ordered relationship.
      guard edit.new.isNull || edit.new.integer != nil else { throw Refusal(.damagedProposal) }
      return column
    }
    // `clone` and `copy` bring what `set` cannot give.
    let isBrought =
      row.kind == .insert
      && (stored.keyColumns.contains(column)
        ? row.copyMarks != nil && table.isPlain : row.copyMarks != nil || !table.isPlain)
    if !isBrought { try field.requireWritable() }
    return column
  }

  /// What others have done to a row since it was proposed. With `merges`, other fields than its own may change.
  func conflict(of row: ProposedRow, with now: Record, merges: Bool, in catalog: Catalog) throws
    -> Conflict?
  {
    let values = now.exactValues
    var original = now
    var clashes: [Int] = []
    for edit in row.edits {
      guard let column = columns[edit.column], values[column] != edit.old else { continue }
      original = original.setting(column, to: edit.old)
      clashes.append(column)
    }
    let changed = zip(columns, row.seen).compactMap { column, digest in
      column.flatMap { ProposedRow.digest(of: values[$0]) == digest ? nil : $0 }
    }
    let others = changed.filter { !clashes.contains($0) }
    let mayBeOtherRecord =
      try !stored.hasStableKey(row.id)
      || catalog.identifyingColumns(of: stored).intersects(ColumnSet(others))
    if !clashes.isEmpty && !mayBeOtherRecord {
      return Conflict(.fields(clashes), original: original)
    }
    guard !changed.isEmpty || !clashes.isEmpty else { return nil }
    if merges && row.kind == .update && !mayBeOtherRecord { return nil }
    return Conflict(.changedSinceProposed((clashes + others).sorted()), original: nil)
  }

  /// A record with only the key of a row that has gone, to name it by.
  func remains(of id: RowID) -> Record {
    var values = [Value](repeating: .null, count: stored.columns.count)
    if case .key(let key) = id {
      for (column, value) in zip(stored.primaryKey, key.values) { values[column] = value }
    } else if let column = stored.rowidColumn {
      values[column] = id.packed
    }
    return Record(values)
  }
}
