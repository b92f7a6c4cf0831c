import StetDrafts
import StetValues

/// A view of one table that shows that table's key. To edit it is to edit the table, in the rows that it shows.
///
/// The engine runs the view itself to say which those are, so its WHERE is never copied:
///
///     UPDATE active SET label = upper(label) WHERE id < 9
///     UPDATE users AS base SET name = (SELECT upper(label) FROM active WHERE id = base.id)
///       WHERE base.id IN (SELECT id FROM active WHERE id < 9)
package struct EditableView {
  package let view: Table
  package let base: Table
  /// The base table's fields that it shows, under its own names for them.
  package let fields: [Field]
  /// Those of the key, in its order.
  package let keyFields: [Field]
  private let dialect: any Dialect

  private static let alias: String = "stet base"

  /// Nil for any other view, and for a table.
  package init?(_ view: Table, in catalog: Catalog, dialect: any Dialect) throws {
    guard let outline = view.stored.plainViewQuery.flatMap(dialect.reader.outline(ofView:)),
      let base = try catalog.table(named: outline.tableName), base.isPlain, base.restriction == nil
    else { return nil }
    let stored = base.stored
    let sources = outline.items.flatMap { item -> [Int?] in
      switch item {
      case .all: stored.columns.indices.dropLast(stored.hasHiddenRowid ? 1 : 0).map(\.self)
      case .column(let name): [stored.column(calledInSQL: name)]
      case .computed: [nil]
      }
    }
    guard sources.count == view.stored.columns.count else { return nil }
    let fields = view.fields.compactMap { own in
      sources[own.column].flatMap(base.field(at:)).map { $0.renamed(own.name, at: $0.column) }
    }
    keyFields = stored.keyColumns.compactMap { column in fields.first { $0.column == column } }
    guard keyFields.count == stored.keyColumns.count, !keyFields.isEmpty else { return nil }
    self.view = view
    self.base = base
    self.fields = fields
    self.dialect = dialect
  }

  /// The base table's own field, for a name of the view's.
  package func field(named name: String) throws -> Field {
    let own = try view.requireField(named: name)
    guard
      let field = fields.first(where: { $0.name == own.name }).flatMap({ base.field(at: $0.column) }
      )
    else { throw Refusal(.computedInView(field: own.name, view: view.name, table: base.name)) }
    return field
  }

  /// An expression is worked out on the base table, where the view's own names mean nothing or something else.
  package func requireBaseNames(in expression: String) throws {
    for name in dialect.reader.names(in: expression, after: nil).sorted() {
      guard let own = view.field(named: name), case let source = try field(named: own.name),
        source.name != own.name
      else { continue }
      throw Refusal(.renamedInView(field: own.name, table: base.name, source: source.name))
    }
  }

  /// An EXPR on the base table for the rows that the view shows, and that meet a condition there.
  package func condition(forRowsWhere condition: String) -> String {
    let ownName = base.stored.ownName ?? base.name
    return isAmong(condition, of: ownName, as: view.stored.ownName ?? view.name)
  }

  /// The same statement, on the base table.
  package func statement(_ outline: StatementOutline) throws -> String {
    guard outline.conflictClauses.isEmpty else {
      throw Refusal(.upsertIntoView(view: view.name, table: base.name))
    }
    var result = outline
    result.target = spelling(of: base.stored)
    result.alias = Self.alias
    let sameRow = keyFields.map { field in
      "\(name(field.name, of: outline.alias)) = \(baseName(of: field, in: Self.alias))"
    }.joined(separator: " AND ")
    let ownRow = "FROM \(source(as: outline.alias)) WHERE \(sameRow)"
    switch outline.action {
    case .insert(let names, let source):
      let given = try (names ?? view.fields.map(\.name)).map { try field(named: $0).name }
      result.action = .insert(names: given, source: source)
      return result.composed(by: dialect)
    case .update(let assignments):
      result.action = .update(
        try assignments.map { assignment in
          // A constant stays outside, where the field gives it its type.
          let value =
            readsRow(assignment.value, as: outline.alias)
            ? "(SELECT \(assignment.value) \(ownRow))" : assignment.value
          return StatementOutline.Assignment(
            name: try field(named: assignment.name).name, value: value)
        })
    case .delete: break
    }
    let condition = outline.condition ?? "true"
    result.condition =
      outline.others == nil
      ? isAmong(condition, of: Self.alias, as: outline.alias)
      : "EXISTS (SELECT 1 \(ownRow) AND (\(condition)))"
    guard outline.tail == nil else { throw Refusal(.limitOnView(view: view.name)) }
    return result.composed(by: dialect)
  }

  private func readsRow(_ value: String, as alias: String) -> Bool {
    dialect.reader.names(in: value, after: nil).contains { name in
      name == alias.lowercased() || view.field(named: name) != nil
    }
  }

  private func isAmong(_ condition: String, of baseAlias: String, as alias: String) -> String {
    let own = keyFields.map { baseName(of: $0, in: baseAlias) }.commaSeparated
    let shown = keyFields.map { name($0.name, of: alias) }.commaSeparated
    return "(\(own)) IN (SELECT \(shown) FROM \(source(as: alias)) WHERE (\(condition)\n))"
  }

  private func source(as alias: String) -> String {
    "\(spelling(of: view.stored)) AS \(dialect.quoted(name: alias))"
  }

  private func spelling(of table: StoredTable) -> String {
    table.spelling ?? dialect.quoted(name: table.name)
  }

  private func name(_ field: String, of alias: String) -> String {
    "\(dialect.quoted(name: alias)).\(dialect.quoted(name: field))"
  }

  private func baseName(of field: Field, in alias: String) -> String {
    name(base.stored.columns[field.column].name, of: alias)
  }
}
