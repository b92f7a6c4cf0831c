import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// A staged statement runs as a query that casts its values, and a cast takes more than an assignment does:
/// `CAST(5 AS boolean)` is true, where `SET flag = 5` is an error. So stet asks for the types of the values as
/// they are written, and where those leave a doubt, has the server parse the real statement. It does not always
/// do that, because parsing a write waits for anyone who has locked the table against writers.
struct Assignments {
  /// A query that gives no rows, and whose last columns are the values for `targets`.
  let typesRequest: Request
  private let targets: [ColumnType]
  private let fields: [Field?]
  private let statement: () throws -> Request

  private static let families: [Set<UInt32>] = [
    [TypeID.int2, TypeID.int4, TypeID.int8, TypeID.numeric, TypeID.float4, TypeID.float8],
    [TypeID.date, TypeID.timestamp, TypeID.timestamptz], [TypeID.json, TypeID.jsonb],
  ]

  init(
    to columns: [Int], of relation: Relation, in catalog: Catalog, typesFrom query: Request,
    in statement: @escaping () throws -> Request
  ) throws {
    targets = columns.map { relation.types[$0] }
    let table = try catalog.table(named: relation.listed.fullName)
    fields = columns.map { table?.field(at: $0) }
    self.statement = statement
    var request = query
    request.sql = "SELECT * FROM (\(query.sql)\n) s LIMIT 0"
    typesRequest = request
  }

  /// Whether a value may have a type that its column does not take. One in quotes has none of its own.
  static func mayRefuse(_ value: Range<Int>, of tokens: SQLTokens, for type: ColumnType) -> Bool {
    guard !type.isText else { return false }
    guard value.count == 1, let token = value.first else { return true }
    if tokens[token].kind == .number { return !families[0].contains(type.id) }
    return tokens[token].kind != .string && !tokens.has("null", at: token)
      && !tokens.has("default", at: token)
  }

  func requireAllowed(from types: [UInt32], on server: Server) throws {
    for case (TypeID.timestamptz, let field?) in zip(types.suffix(targets.count), fields)
    where field.isDeclaredInUTC {
      throw Refusal(.zonedTimeBesideUTC(field: field.name))
    }
    let isPlain = zip(types.suffix(targets.count), targets).allSatisfy { source, target in
      source == target.id || target.isText
        || Self.families.contains { $0.isSuperset(of: [source, target.id]) }
    }
    guard !isPlain else { return }
    var request = try statement()
    request.isOnlyParsed = true
    try server.read(server.settings.toOwn + [request])
  }
}
