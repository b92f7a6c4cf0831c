import StetDrafts
import StetEngine
import StetValues

/// Finds a database's typed pairs, and the types that each holds, in a few queries for them all.
struct TypedPairFinder {
  let columns: [(table: String, columns: [String])]
  let names: TableNames
  private let view: StackView
  private let saved: StackView
  private var catalog: Catalog { view.catalog }
  private var dialect: any Dialect { view.dialect }

  static let contentTypes: String = "django_content_type"
  /// A field with more values than this names no classes.
  private static let mostKinds: Int = 5000
  private static let pairsInOneQuery: Int = 100

  init(in view: StackView) throws {
    self.view = view
    saved = view.branch()
    columns = try view.catalog.schema.columnNames()
    names = TableNames(columns.map(\.table))
  }

  /// Those of tables that are declared as logs are left out, since a log outlives its subjects.
  func pairs() throws -> [TypedPair] {
    let contentTypes = columns.first { $0.table.hasSuffix(Self.contentTypes) }?.table
    let candidates = columns.filter { !catalog.declarations.isLog($0.table) }.flatMap { entry in
      TypedPair.candidates(among: entry.columns).filter { !$0.isDjangos || contentTypes != nil }
        .map { (table: entry.table, fields: $0) }
    }
    guard !candidates.isEmpty else { return [] }
    try catalog.schema.readAhead(tablesNamed: candidates.map(\.table))
    var pairs = try candidates.compactMap { try pair($0.fields, in: $0.table) }
    let values = try typeValues(of: pairs)
    let models =
      try pairs.contains(where: \.usesContentTypes) ? contentTypes.map(models(in:)) : nil
    for place in pairs.indices {
      let pair = pairs[place]
      pairs[place].kinds = values[place].sorted().compactMap { value in
        pair.usesContentTypes
          ? models?[value].map { kind(of: $0, in: pair) } : kind(ofClass: value, in: pair)
      }
    }
    return pairs
  }

  private func pair(_ fields: (type: String, id: String, isDjangos: Bool), in name: String) throws
    -> TypedPair?
  {
    guard let table = try catalog.table(named: name), let type = table.field(named: fields.type),
      let id = table.field(named: fields.id)
    else { return nil }
    let references = table.stored.references
    guard !references.contains(where: { $0.columns.contains(id.column) }) else { return nil }
    let typeParent = references.first { $0.columns == [type.column] }?.parent
    let fits =
      fields.isDjangos
      ? typeParent?.hasSuffix(Self.contentTypes) ?? type.name.lowercased().holds("content")
      : type.affinity != .integer && ![Form.json(.text), .json(.binary)].contains(type.form)
    return fits
      ? TypedPair(table: table, typeField: type, idField: id, usesContentTypes: fields.isDjangos)
      : nil
  }

  // MARK: The types that are in use

  /// As text, of the saved rows and of the pending ones.
  private func typeValues(of pairs: [TypedPair]) throws -> [Set<String>] {
    var values = pairs.map { pair in
      Set(
        view.stack.allVersions(in: pair.table.id).compactMap { change in
          let value = change.current?[pair.typeField.column]
          return value?.string ?? value?.integer.map(String.init)
        })
    }
    for start in stride(from: 0, to: pairs.count, by: Self.pairsInOneQuery) {
      let parts = pairs.indices[start...].prefix(Self.pairsInOneQuery).map { place in
        "select \(place), cast(v as text) from (\(distinctTypesQuery(of: pairs[place])) limit \(Self.mostKinds)) s"
      }
      for row in try rows(of: parts.joined(separator: " union all ")) {
        if let place = row[0].integer, let value = row[1].string {
          values[Int(place)].insert(value)
        }
      }
    }
    return values
  }

  /// With an index it leaps from each type to the next, and so reads a few entries of a table of any size.
  private func distinctTypesQuery(of pair: TypedPair) -> String {
    let stored = pair.table.stored
    let (table, type) = (spelling(of: stored), "p." + dialect.quoted(name: pair.typeField.name))
    let column = pair.typeField.column
    guard stored.isIndexed(column, by: stored.columns[column].collation) else {
      return "select distinct \(type) as v from \(table) as p"
    }
    func next(where condition: String) -> String {
      "(select \(type) from \(table) as p where \(condition) order by 1 limit 1)"
    }
    return """
      with recursive "stet types"(v) as (select \(next(where: "\(type) is not null")) union all \
      select \(next(where: "\(type) > known.v")) from "stet types" as known where known.v is not null) \
      select v from "stet types"
      """
  }

  private func spelling(of table: StoredTable) -> String {
    table.spelling ?? dialect.spelling(ofName: table.name)
  }

  private func rows(of query: String) throws -> [[Value]] {
    var rows: [[Value]] = []
    try saved.transaction.query(query, through: saved, start: { _ in }) { cells in
      rows.append(cells.map(Value.init))
    }
    return rows
  }

  // MARK: What they stand for

  private func kind(ofClass name: String, in pair: TypedPair) -> TypedPair.Kind {
    let expression =
      "\(dialect.spelling(ofName: pair.typeField.name)) = \(dialect.literal(Value(name)))"
    return TypedPair.Kind(
      name: name, parents: names.tables(forClass: name, usedIn: pair.table.name),
      condition: .init(expression, fields: [pair.typeField.name], readsOtherRows: false))
  }

  private struct Model {
    let app: String
    let name: String
    /// SQL for the table that lists it.
    let source: String
  }

  /// By their ids.
  private func models(in name: String) throws -> [String: Model] {
    guard let table = try catalog.table(named: name),
      ["id", "app_label", "model"].allSatisfy({ table.field(named: $0) != nil })
    else { return [:] }
    let source = spelling(of: table.stored)
    var models: [String: Model] = [:]
    for row in try rows(of: "select cast(id as text), app_label, model from \(source)") {
      guard let id = row[0].string, let app = row[1].string, let name = row[2].string else {
        continue
      }
      models[id] = Model(app: app, name: name, source: source)
    }
    return models
  }

  /// It goes by the model's name, since its number differs from one database of a project to the next.
  private func kind(of model: Model, in pair: TypedPair) -> TypedPair.Kind {
    let (app, name) = (dialect.literal(Value(model.app)), dialect.literal(Value(model.name)))
    let expression =
      "\(dialect.spelling(ofName: pair.typeField.name)) = "
      + "(select id from \(model.source) where app_label = \(app) and model = \(name))"
    let fullName = "\(model.app).\(model.name)"
    return TypedPair.Kind(
      name: fullName, parents: names.tables(forClass: fullName, usedIn: pair.table.name),
      condition: .init(expression, fields: [pair.typeField.name], readsOtherRows: true))
  }
}
