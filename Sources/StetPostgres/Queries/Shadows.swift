import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// The WITH clause under which one statement sees pending rows. It needs no privilege and leaves nothing
/// on the server.
///
/// A WITH query hides the table that has its name. So if `item` has pending rows, and the view `cheap`
/// reads `item`, then `SELECT * FROM cheap` runs under this clause:
///
///     WITH "stet rows 0" AS (the saved rows that no draft holds, and the pending ones),
///          "item" AS (SELECT "stet 0" AS "id", "stet 1" AS "price" FROM "stet rows 0"),
///          "cheap" AS (the view's own definition, which finds the "item" above)
final class Shadows {
  /// One way in which SQL can name a table or a view. Each has a WITH query of its own.
  struct Naming: Hashable {
    let relationID: Int
    /// Whether ONLY leaves out the rows of tables that inherit from it.
    let omitsInheritors: Bool
    /// Whether a WITH query of the table's own name will do. That of `public.item` needs another name.
    let keepsName: Bool
  }

  enum Verdict: Equatable {
    /// No pending row shows in it, so the statement reads the real one.
    case unshadowed
    case shadowed(name: String)
  }

  /// A table's saved and pending rows as one WITH query, whose columns are numbered.
  struct Merged {
    let name: String
    /// The query's last column gives each row's place in this list, and is NULL for a saved row.
    let pending: [Row]
  }

  let bindings: Bindings = Bindings()
  let view: StackView
  let schema: PostgresSchema
  let standIns: StandIns
  var verdicts: [Naming: Verdict] = [:]
  /// Set for a second try at SQL that groups by a shadowed table's key.
  var groupsByWholeRows: Bool = false
  private var definitions: [String] = []
  private var mergedByNaming: [Naming: Merged] = [:]
  private lazy var heldRows: [RowChange] = view.stack.heldRows

  init(of view: StackView, in schema: PostgresSchema, standIns: StandIns) {
    self.view = view
    self.schema = schema
    self.standIns = standIns
  }

  var isEmpty: Bool { definitions.isEmpty }

  /// For a query that has no WITH of its own.
  func request(_ query: String) -> Request {
    Request(isEmpty ? query : "WITH \(definitions.commaSeparated)\n\(query)", bindings)
  }

  func holdsRows(of relation: Relation) -> Bool {
    view.stack.holdsRows(of: relation.table.id)
  }

  /// Adds a WITH query, and returns its name. With none given, it gets one that no user's SQL will mean.
  func define(_ name: String?, as query: String) -> String {
    let name = name ?? "\"stet rows \(definitions.count)\""
    definitions.append("\(name) AS NOT MATERIALIZED (\(query))")
    return name
  }

  /// Some pending rows as a subquery, with numbered columns and stand-ins for their unsaved keys.
  func subquery(of rows: [Row], in relation: Relation, columns: [Int]) -> String {
    RowSource(columns, of: relation, isNamed: false)
      .sql(rows.lazy.map(\.record), bindings, standIn: standIns.value)
  }

  /// The saved rows that no draft holds, and the drafts' own.
  ///
  /// Say that rows 1, 2 and 3 are saved, and that a draft changes 2, deletes 3 and adds `new1`. The union
  /// has 1, 2 and 3 with no place, and the draft's 2 and `new1` at places 0 and 1. The filter then drops
  /// the rows with no place whose keys are 2 or 3. It stands outside the union, so that an index can
  /// still give the saved rows in order.
  func merged(_ relation: Relation, isOnly: Bool) -> Merged {
    let omitsInheritors = isOnly && !relation.inheritors.isEmpty
    let naming = Naming(
      relationID: relation.listed.id, omitsInheritors: omitsInheritors, keepsName: false)
    if let known = mergedByNaming[naming] { return known }
    let held = heldRows.filter { $0.address.table == relation.table.id }
    let pending = held.compactMap { change in change.current.map { Row(change.address.id, $0) } }
    let query = """
      SELECT * FROM (
        \(savedRows(of: relation, isOnly: omitsInheritors))
        UNION ALL \(subquery(of: pending, in: relation, columns: relation.readableColumns))
      ) u WHERE NOT EXISTS (\(keys(of: held, hidingSavedRowsOf: relation)))\(omitsInheritors ? " AND " + isOwnRow(of: relation) : "")
      """
    let merged = Merged(name: define(nil, as: query), pending: pending)
    mergedByNaming[naming] = merged
    return merged
  }

  /// A condition that is false if the row `u` is a pending one that an inheritor stores.
  private func isOwnRow(of relation: Relation) -> String {
    let matches = relation.table.primaryKey.map {
      "c.\(relation.name($0)) = u.\(RowSource.name($0))"
    }
    let conditions =
      ["u.\(RowSource.place) IS NOT NULL", "c.tableoid <> \(relation.listed.id)"] + matches
    return
      "NOT EXISTS (SELECT FROM \(relation.listed.sql) c WHERE \(conditions.joined(separator: " AND ")))"
  }

  private func savedRows(of relation: Relation, isOnly: Bool) -> String {
    let items = relation.readableColumns.map { column in
      let type = relation.types[column]
      // A pending value may break its domain's rules, so both halves have the type that lies under it.
      let value =
        type.isDomain && type.holder == nil
        ? "CAST(\(relation.name(column)) AS \(type.bareName))" : relation.name(column)
      return "\(value) AS \(RowSource.name(column))"
    }
    let place = "CAST(NULL AS integer) AS \(RowSource.place)"
    return
      "SELECT \(items.commaSeparated), \(place) FROM \(isOnly ? relation.listed.ownRowsSQL : relation.listed.sql)"
  }

  /// A query that finds a row if the row `u` is a saved one that a draft holds.
  private func keys(of held: [RowChange], hidingSavedRowsOf relation: Relation) -> String {
    let ids = held.map(\.address.id).filter { !$0.isUnsaved }
    let types = relation.table.uniqueKeys.first.map(relation.types(ofTermsIn:)) ?? []
    let keys = RowSource(keysOf: types).sql(ids.map(TableReader.key), bindings)
    let matches = zip(relation.table.primaryKey, types).enumerated().map { position, term in
      let (column, type) = term
      return type.equating("k." + RowSource.name(position), "u." + RowSource.name(column))
    }
    let conditions = ["u.\(RowSource.place) IS NULL"] + matches
    return "SELECT FROM (\(keys)) k WHERE \(conditions.joined(separator: " AND "))"
  }
}
