import StetDrafts
import StetEngine
import StetValues

/// Finds the references that a schema lacks: by the names of its columns, and then by their values.
package struct ReferenceSuggester {
  package enum Suggestion: CustomStringConvertible {
    case sure(DeclaredReference)
    case doubtful(DeclaredReference, found: Int, sampled: Int)
    case typeWithoutTable(String, field: String)

    /// A line of a rules file, where what is not sure is a comment.
    package var description: String {
      switch self {
      case .sure(let reference): Declaration.reference(reference).description
      case .doubtful(let reference, let found, let sampled):
        "# \(reference.table).\(reference.field) may refer to \(reference.parent), "
          + "but only \(found) of \(counted(sampled, "value")) \(found == 1 ? "is" : "are") there"
      case .typeWithoutTable(let name, let field):
        "# \(field) has the type \(name), for which no table is named"
      }
    }
  }

  private let view: StackView
  private let finder: TypedPairFinder
  private var catalog: Catalog { view.catalog }

  private static let sampledRows: Int = 1000
  /// Without a foreign key a few orphans are usual.
  private static let leastShareFound: Double = 0.9

  init(in view: StackView) throws {
    self.view = view
    finder = try TypedPairFinder(in: view)
  }

  func all() throws -> [Suggestion] {
    let pairs = try finder.pairs().filter { $0.kinds.contains { !$0.parents.isEmpty } }
    let candidates = finder.columns.sorted { $0.table < $1.table }.flatMap { table, columns in
      columns.flatMap { column in
        parents(of: column, in: table).map {
          DeclaredReference(table: table, field: column, parent: $0)
        }
      }
    }.filter { reference in
      !catalog.declarations.isLog(reference.table)
        && !pairs.contains {
          $0.table.name == reference.table && $0.idField.name == reference.field
        }
    }
    try catalog.schema.readAhead(tablesNamed: candidates.flatMap { [$0.table, $0.parent] })
    return try candidates.compactMap(suggestion) + pairs.flatMap(suggestions)
  }

  /// For `author_id`, `authorId`, or just `author`.
  private func parents(of column: String, in table: String) -> [String] {
    var words = TableNames.words(in: column)
    guard ["id", "uuid"].contains(words.last) else {
      return finder.names.tables(forClass: column, usedIn: table).filter { $0 != table }
    }
    words.removeLast()
    let found = words == ["parent"] ? [table] : finder.names.tables(forWords: words, usedIn: table)
    return found.count == 1 ? found : []
  }

  private func suggestion(for reference: DeclaredReference) throws -> Suggestion? {
    guard let table = try catalog.table(named: reference.table), table.stored.hasIdentity,
      let field = table.field(named: reference.field),
      try !catalog.foreignKeys(from: table.stored).contains(where: {
        $0.childColumns.contains(field.column)
      }),
      let key = try catalog.foreignKey(for: reference, from: table.stored),
      key.parent !== key.child || key.parentColumns != key.childColumns
    else { return nil }
    let (found, sampled) = try evidence(for: key, in: table)
    guard found > 0, 2 * found >= sampled else { return nil }
    return Double(found) >= Self.leastShareFound * Double(sampled)
      ? .sure(reference) : .doubtful(reference, found: found, sampled: sampled)
  }

  /// A type's name is strong evidence already, and deletes often leave such rows behind. So one parent will do.
  private func suggestions(for pair: TypedPair) throws -> [Suggestion] {
    guard pair.table.stored.hasIdentity else { return [] }
    let declared = try catalog.foreignKeys(from: pair.table.stored).filter {
      $0.childColumns == [pair.idField.column] && $0.condition != nil
    }
    return try pair.kinds.flatMap { kind -> [Suggestion] in
      let first = try sample(of: pair.table, where: kind.condition.expression, limit: 1)
      guard try !declared.contains(where: { try view.key(of: first.first, in: $0.childKey) != nil })
      else { return [] }
      guard !kind.parents.isEmpty else {
        return [.typeWithoutTable(kind.name, field: "\(pair.table.name).\(pair.typeField.name)")]
      }
      return try kind.parents.compactMap { parent in
        let reference = pair.reference(of: kind, to: parent)
        guard let key = try pair.foreignKey(for: reference, in: catalog) else { return nil }
        let (found, sampled) = try evidence(for: key, in: pair.table)
        return found > 0 ? .sure(reference) : .doubtful(reference, found: 0, sampled: sampled)
      }
    }
  }

  /// How many different values some rows have, and how many of those a parent has as its key.
  private func evidence(for key: ForeignKey, in table: Table) throws -> (found: Int, sampled: Int) {
    let column = key.childColumns[0]
    let conditions = [
      view.dialect.quoted(name: key.child.columns[column].name) + " is not null",
      key.condition?.declared.expression,
    ]
    var seen: Set<Value> = []
    let records = try sample(
      of: table, where: conditions.compactMap(\.self).joined(separator: " and "),
      limit: Self.sampledRows
    ).filter { seen.insert($0[column]).inserted }
    do {
      return (try view.parents(of: records, by: key).count { $0 != nil }, records.count)
    } catch let error as DatabaseError where error.isAboutSQL {
      // The parent's type does not take these values, or this role may not read it.
      return (0, records.count)
    }
  }

  private func sample(of table: Table, where condition: String, limit: Int) throws -> [Record] {
    var query = RowQuery(where: condition, limit: limit)
    query.needsOrder = false
    var records: [Record] = []
    _ = try view.transaction.rows(in: table, query, through: view) { records.append($0.record) }
    return records
  }
}
