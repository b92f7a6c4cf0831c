import StetDrafts
import StetEngine
import StetSQL

/// A key that is given outright does not move its sequence on, and the application's insert would clash
/// with it one day. So the save moves the sequence past it.
struct SequenceMove {
  /// Whether the role may do that.
  let isAllowed: Bool
  private let field: String
  /// As a literal.
  private let sequence: String
  private let key: Int64

  /// One for each numbered column in a unique key, if some row gets a number there that is yet to be handed out.
  static func all(for group: ChangeGroup, in schema: PostgresSchema) throws -> [SequenceMove] {
    let (table, relation) = (group.table, try schema.relation(of: group.table))
    return try table.columns.indices.filter { column in
      column == table.rowidColumn
        || (relation.drawsFromSequence(column)
          && table.uniqueKeys.contains { $0.inputs.contains(column) })
    }.compactMap { try SequenceMove(of: $0, for: group, in: schema) }
  }

  private init?(of column: Int, for group: ChangeGroup, in schema: PostgresSchema) throws {
    let table = group.table
    let given = group.writing(ColumnSet([column])).lazy.compactMap { $0.current?[column].integer }
    let tokens = SQLTokens(table.columns[column].defaultExpression ?? "")
    let named = tokens.has("nextval", at: 0) ? tokens.name(at: 2) : nil
    guard let highest = given.max(),
      let name = try schema.relation(of: table).sequences[column] ?? named
    else { return nil }
    field = "\(table.name).\(table.columns[column].name)"
    sequence = Value(name).sqlLiteral
    key = highest
    let sql = "SELECT has_sequence_privilege(seqrelid, 'UPDATE') \(Self.behind(key, in: sequence))"
    guard let line = try schema.server.read(Request(sql)).lines.first else { return nil }
    isAllowed = line.isTrue(0)
  }

  /// It looks again, so that a sequence which others have moved further never goes back.
  var request: Request {
    Request("SELECT setval(seqrelid, \(key)) \(Self.behind(key, in: sequence))")
  }

  var risk: Risk { .aheadOfSequence(field: field, statement: "SELECT setval(\(sequence), \(key))") }

  private static func behind(_ key: Int64, in sequence: String) -> String {
    """
    FROM pg_sequence WHERE seqrelid = \(sequence)::regclass AND seqincrement > 0 AND \(key) <= seqmax
    AND \(key) > CASE WHEN has_sequence_privilege(seqrelid, 'USAGE, SELECT')
      THEN coalesce(pg_sequence_last_value(seqrelid), seqstart - 1) END
    """
  }
}
