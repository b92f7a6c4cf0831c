import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// The WITH clause under which one statement sees pending rows. It needs no privilege and leaves nothing
/// on the server.
final class Shadows {
  /// One table's rows in a FROM list.
  struct Source {
    let sql: String
    /// Each column, and last the row's place among `pending`, which is NULL for a saved row.
    let items: [String]
    var pending: [Row] = []
  }

  let bindings: Bindings = Bindings()
  private let view: StackView
  private let schema: PostgresSchema
  private let standIns: StandIns
  private var definitions: [String] = []
  private var merged: [Int: (name: String, pending: [Row])] = [:]
  private var names: [Int: String?] = [:]
  private lazy var heldRows: [RowChange] = view.stack.heldRows

  private static let row: String = "\"stet row\""

  init(of view: StackView, in schema: PostgresSchema, standIns: StandIns) {
    (self.view, self.schema, self.standIns) = (view, schema, standIns)
  }

  var isEmpty: Bool { definitions.isEmpty }

  /// For a query that has no WITH of its own.
  func request(_ query: String) -> Request {
    Request(isEmpty ? query : "WITH \(definitions.commaSeparated)\n\(query)", bindings)
  }

  // MARK: A command's own table

  func source(_ relation: Relation, as alias: String) throws -> Source {
    try relation.requireReadable()
    guard holdsRows(of: relation) else {
      let items = relation.table.columns.indices.map {
        relation.table.columns[$0].isReadable ? "\(alias).\(relation.name($0))" : "NULL"
      }
      let name =
        relation.inheritors.isEmpty ? try shadow(relation, isOnly: true, isBare: false) : nil
      return Source(
        sql: "\(name ?? relation.listed.ownRowsSQL) AS \(alias)", items: items + ["NULL"])
    }
    let (name, pending) = merge(relation)
    return source(
      name, of: relation, columns: relation.readableColumns, pending: pending, as: alias)
  }

  /// Just some rows, with just some of their columns.
  func source(_ rows: [Row], of relation: Relation, columns: [Int], as alias: String) -> Source {
    let sql = RowSource(columns, of: relation, isNamed: false).sql(
      rows.lazy.map(\.record), bindings, standIn: standIns.value)
    return source("(\(sql))", of: relation, columns: columns, pending: rows, as: alias)
  }

  /// The place stays out of the alias, so that `to_jsonb(t)` does not show it.
  private func source(
    _ rows: String, of relation: Relation, columns: [Int], pending: [Row], as alias: String
  ) -> Source {
    let named = columns.map { "\(Self.row).\(RowSource.name($0)) AS \(relation.name($0))" }
    let items = relation.table.columns.indices.map {
      columns.contains($0) ? "\(Self.row).\(RowSource.name($0))" : "NULL"
    }
    return Source(
      sql: "\(rows) AS \(Self.row) CROSS JOIN LATERAL (SELECT \(named.commaSeparated)) AS \(alias)",
      items: items + ["\(Self.row).\(RowSource.place)"], pending: pending)
  }

  // MARK: The tables that SQL names

  /// Shadows those that need it, and returns the tokens that must change for that.
  func replacements(for mentions: [TableMention], in tokens: SQLTokens) throws -> [Int: String] {
    var replacements: [Int: String] = [:]
    for mention in mentions where !view.stack.tables.isEmpty {
      guard let listed = schema.listing[mention] else { continue }
      let relation = try schema.relation(listed)
      let isBare = mention.schema == nil && !(mention.isOnly && !relation.inheritors.isEmpty)
      guard let name = try shadow(relation, isOnly: mention.isOnly, isBare: isBare), !isBare else {
        continue
      }
      let needsAlias =
        !tokens.hasAlias(after: mention) && !tokens.has("table", at: mention.span.lowerBound - 1)
      for index in mention.span { replacements[index] = "" }
      replacements[mention.span.lowerBound] =
        name + (needsAlias ? " AS " + mention.name.asName : "")
      for index in tokens.indices
      where tokens.has(".", at: index + 1) && tokens.has(".", at: index + 3)
        && tokens.identifier(at: index) == listed.schema
        && tokens.identifier(at: index + 2) == listed.ownName
      {
        (replacements[index], replacements[index + 1]) = ("", "")
      }
    }
    return replacements
  }

  /// The name under which its rows stand with the pending ones, or nil if there are none. A bare name
  /// is the table's own, which the SQL's own WITH can then shadow in turn.
  private func shadow(_ relation: Relation, isOnly: Bool, isBare: Bool) throws -> String? {
    let key =
      relation.listed.id * 4 + (isOnly && !relation.inheritors.isEmpty ? 2 : 0) + (isBare ? 1 : 0)
    if let known = names[key] { return known }
    names[key] = .some(nil)
    guard let query = try query(showing: relation, isOnly: isOnly) else { return nil }
    let name = define(isBare ? relation.listed.ownName.asName : nil, as: query)
    names[key] = name
    return name
  }

  private func query(showing relation: Relation, isOnly: Bool) throws -> String? {
    try requireNoPendingRelatives(of: relation, isOnly: isOnly)
    if let tokens = relation.viewDefinition.map(SQLTokens.init), !view.stack.tables.isEmpty {
      let mentions = tokens.tableMentions
      let replacements = try replacements(for: mentions, in: tokens)
      let isAffected = mentions.compactMap { schema.listing[$0] }.contains { listed in
        names.contains { $0.key / 4 == listed.id && $0.value != nil }
      }
      return isAffected
        ? tokens.text(tokens.indices.prefix { !tokens.has(";", at: $0) }, replacing: replacements)
        : nil
    }
    guard holdsRows(of: relation) else { return nil }
    let columns = relation.readableColumns
    let own =
      "SELECT \(columns.map { "\(RowSource.name($0)) AS \(relation.name($0))" }.commaSeparated) FROM \(merge(relation).name)"
    guard !isOnly, !relation.inheritors.isEmpty else { return own }
    return
      "\(own) UNION ALL SELECT \(columns.map(relation.name).commaSeparated) FROM \(relation.listed.sql) WHERE tableoid <> \(relation.listed.id)"
  }

  /// A partition and its root have rows in common, and so have a table and those that inherit from it.
  private func requireNoPendingRelatives(of relation: Relation, isOnly: Bool) throws {
    for id in view.stack.tables where id != relation.table.id {
      let other = try schema.relation(of: view.catalog.stored(id))
      let (own, theirs) = (relation.listed, other.listed)
      let isRelated =
        own.root == theirs.id || (own.isPartitioned && theirs.root == own.root ?? own.id)
        || (!isOnly && relation.inheritors.contains(theirs.id))
      if isRelated { throw Refusal(.hidesPendingRows(name: own.name, table: theirs.name)) }
    }
  }

  private func holdsRows(of relation: Relation) -> Bool {
    view.stack.holdsRows(of: relation.table.id)
  }

  /// The saved rows that no draft holds, and the drafts' own. The filter stands outside the union, so that
  /// an index can still give the saved rows in order.
  private func merge(_ relation: Relation) -> (name: String, pending: [Row]) {
    if let known = merged[relation.listed.id] { return known }
    let (table, columns) = (relation.table, relation.readableColumns)
    let held = heldRows.filter { $0.address.table == table.id }
    let pending = held.compactMap { change in change.current.map { Row(change.address.id, $0) } }
    let keys = held.filter { !$0.address.id.isUnsaved }.map { TableReader.key(of: $0.address.id) }
    let saved = columns.map { column in
      let type = relation.types[column]
      return
        (type.isDomain
        ? "CAST(\(relation.name(column)) AS \(type.bareName))" : relation.name(column)) + " AS "
        + RowSource.name(column)
    }
    let matches = table.primaryKey.enumerated().map {
      "k.\(RowSource.name($0)) = u.\(RowSource.name($1))"
    }
    let name = define(
      nil,
      as: """
        SELECT * FROM (
          SELECT \(saved.commaSeparated), CAST(NULL AS integer) AS \(RowSource.place) FROM \(relation.listed.ownRowsSQL)
          UNION ALL \(RowSource(columns, of: relation, isNamed: false).sql(pending.lazy.map(\.record), bindings, standIn: standIns.value))
        ) u WHERE NOT EXISTS (
          SELECT FROM (\(RowSource(keysOf: table.primaryKey.map { relation.types[$0] }).sql(keys, bindings))) k
          WHERE u.\(RowSource.place) IS NULL AND \(matches.joined(separator: " AND ")))
        """)
    merged[relation.listed.id] = (name, pending)
    return (name, pending)
  }

  private func define(_ name: String?, as query: String) -> String {
    let name = name ?? "\"stet rows \(definitions.count)\""
    definitions.append("\(name) AS NOT MATERIALIZED (\(query))")
    return name
  }
}
