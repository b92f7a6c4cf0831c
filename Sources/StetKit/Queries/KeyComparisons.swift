internal import StetEngine
internal import StetStore

/// Refuses a condition that compares one table's key with a column that holds another's. Both are just
/// numbers to the database, and would match some record by chance.
struct KeyComparisons {
  private let sql: SQL
  private let subject: ModelTable
  private let workspace: Workspace

  private static let operators: Set<String> = [
    "=", "==", "<>", "!=", "<", ">", "<=", ">=", "is", "isnot", "in", "notin", "isdistinctfrom",
    "isnotdistinctfrom",
  ]

  init(in sql: SQL, over subject: ModelTable, in workspace: Workspace) {
    self.sql = sql
    self.subject = subject
    self.workspace = workspace
  }

  func requireMatching() throws {
    for (place, name) in sql.keyTables {
      let before = neighbour(among: sql.pieces[..<place].reversed(), isReversed: true)
      let after = neighbour(among: sql.pieces[(place + 1)...], isReversed: false)
      guard
        let (field, table) = try column(before) ?? column(after) ?? namedColumn(ending: before.text)
      else { continue }
      let keysTable = try workspace.store.table(named: name)
      if !keysTable.isPlain, field.form == .integer, isOwnIdentifier(sql.pieces[place]) {
        throw StetError(.identifierAsReference(table: keysTable.name))
      }
      guard try workspace.store.field(field, in: table, holdsOtherKeysThan: keysTable) else {
        continue
      }
      throw StetError(.keyOfOtherTable(key: keysTable.name, table: table.name, field: field.name))
    }
  }

  /// An entity's own `id` finds its record, but no column of numbers holds it.
  private func isOwnIdentifier(_ piece: SQL.Piece) -> Bool {
    let data: [Datum] =
      switch piece {
      case .value(let datum): [datum]
      case .collection(let items, _): items
      case .text, .column: []
      }
    return data.contains { RawKey([$0]).integer == nil && !RawKey([$0]).isUnsaved }
  }

  /// The text up to the next interpolation, and that.
  private func neighbour(among pieces: some Sequence<SQL.Piece>, isReversed: Bool) -> (
    text: String, piece: SQL.Piece?
  ) {
    var text = ""
    for piece in pieces {
      guard case .text(let literal) = piece else { return (text, piece) }
      text = isReversed ? literal + text : text + literal
    }
    return (text, nil)
  }

  /// A property that is a `Key` stands for its model's key, whether or not a foreign key says so.
  private func column(_ neighbour: (text: String, piece: SQL.Piece?)) throws -> (Field, Table)? {
    guard case .column(let model, let property?, _)? = neighbour.piece,
      Self.operators.contains(neighbour.text.lowercased().filter { !$0.isWhitespace && $0 != "(" })
    else { return nil }
    let type = StoredProperty.all(of: model).first { $0.name == property }?.wrappedType
    if let key = type as? any KeyType.Type {
      let target = try workspace.store.table(named: key.table)
      return target.keyFields.first.map { ($0, target) }
    }
    let table = try workspace.table(of: model)
    return try table.coders(forProperty: property)?.first.map { ($0.field, table.table) }
  }

  /// A bare name is sure to be the subject's column only where there is no subquery.
  private func namedColumn(ending text: String) -> (Field, Table)? {
    let hasSubquery = sql.pieces.contains { piece in
      if case .text(let literal) = piece { literal.lowercased().contains("select") } else { false }
    }
    var tail = Tail(text)
    _ = tail.drop("(")
    let isCompared = !tail.dropLast(while: "=<>!".contains).isEmpty || tail.drop(word: "in")
    let name = tail.dropLast { $0.isLetter || $0.isNumber || $0 == "_" }
    guard !hasSubquery, isCompared else { return nil }
    return subject.table.field(named: name).map { ($0, subject.table) }
  }
}
