import StetDrafts
import StetEngine
import StetSQL

/// The keys of unsaved rows. They are drawn before the first write, so that any row can hold them. Where
/// the role may not draw one, or a trigger sets it, the server gives it as it inserts the row.
struct NewKeys {
  private var keys: [Int: Int64] = [:]
  /// Those that the server is yet to give.
  private(set) var awaited: Set<Int> = []

  init(for groups: [ChangeGroup], in schema: PostgresSchema) throws {
    for group in groups where group.hasInserts {
      guard let column = group.table.rowidColumn else { continue }
      let numbers = Set(group.changes.compactMap { $0.numberAwaitingKey(in: column) }).sorted()
      let relation = try schema.relation(of: group.table)
      let sequence = relation.sequences[column].map { "nextval(\(Value($0).sqlLiteral))" }
      guard !numbers.isEmpty, !relation.setOnInsert.contains(column),
        let expression = group.table.columns[column].defaultExpression ?? sequence
      else {
        awaited.formUnion(numbers)
        continue
      }
      let request = Request(
        "SELECT CAST(\(expression) AS int8) FROM generate_series(1, \(numbers.count))")
      for (number, record) in zip(numbers, try schema.server.write([request]).get()[0].records) {
        keys[number] = record[0].integer
      }
    }
  }

  mutating func note(_ key: Value, of id: RowID) {
    guard case .unsaved(let number) = id, awaited.remove(number) != nil else { return }
    keys[number] = key.integer
  }

  /// Whether a change holds a key that only an earlier statement's answer can tell.
  func awaitsAnswer(_ change: RowChange, in table: StoredTable) -> Bool {
    var awaits = false
    for record in awaited.isEmpty ? [] : [change.baseline, change.current] {
      record?.forEachUnsavedKey { column, number in
        let isOwn =
          change.isInsert && column == table.rowidColumn && change.address.id == .unsaved(number)
        awaits = awaits || (!isOwn && awaited.contains(number))
      }
    }
    return awaits
  }

  /// The same change with no unsaved key left in it. A new row's own is NULL while it is awaited.
  func filled(_ change: RowChange, in table: StoredTable) throws -> RowChange {
    func filled(_ record: Record) throws -> Record {
      var result = record
      try record.forEachUnsavedKey { column, number in
        guard
          keys[number] != nil
            || (column == table.rowidColumn && change.numberAwaitingKey(in: column) == number)
        else {
          throw awaited.contains(number)
            ? Refusal(.keyOutOfReach(number: number))
            : Refusal(.referenceToGoneRow(column: table.columns[column].name, number: number))
        }
        result = result.setting(
          column,
          to: keys[number].map { table.columns[column].affinity.converting(.integer($0)) } ?? .null)
      }
      return result
    }
    var result = change
    // A row's baseline holds unsaved keys only if an earlier write of this save put them there.
    (result.baseline, result.current) = (
      try change.baseline.map(filled), try change.current.map(filled)
    )
    return result
  }

  func filled(_ group: ChangeGroup) throws -> ChangeGroup {
    guard
      group.changes.indices.contains(where: { group.changes[$0].current?.holdsUnsavedKey == true })
    else { return group }
    return ChangeGroup(
      table: group.table, changes: try group.changes.map { try filled($0, in: group.table) })
  }

  /// A key that is given outright does not move its sequence on.
  static func warnings(about groups: [ChangeGroup], in schema: PostgresSchema) throws -> [Warning] {
    try groups.compactMap { group in
      guard let column = group.table.rowidColumn,
        case let relation = try schema.relation(of: group.table),
        let highest = group.writing(ColumnSet([column])).lazy.compactMap({
          $0.current?[column].integer
        }).max()
      else { return nil }
      let tokens = SQLTokens(group.table.columns[column].defaultExpression ?? "")
      guard
        let sequence = relation.sequences[column]
          ?? (tokens.has("nextval", at: 0) ? tokens.name(at: 2) : nil)
      else { return nil }
      let sql = """
        SELECT FROM pg_sequence WHERE seqrelid = \(Value(sequence).sqlLiteral)::regclass AND seqincrement > 0
        AND \(highest) > CASE WHEN has_sequence_privilege(seqrelid, 'USAGE') THEN coalesce(pg_sequence_last_value(seqrelid), seqstart - 1) END
        """
      return try schema.server.read(Request(sql)).rows.isEmpty
        ? nil
        : .aheadOfSequence(
          field: "\(group.table.name).\(group.table.columns[column].name)", key: highest)
    }
  }
}
