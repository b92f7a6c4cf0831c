import StetDrafts
import StetEngine
import StetValues

/// The save's primitives on a server.
final class PostgresWriter: Writer {
  private let schema: PostgresSchema
  private let catalog: Catalog
  /// Whether an attempt has finished, and so has made all constraints immediate.
  private var hasFinishedAttempt: Bool = false
  private var receipt: Int64?
  /// What no rollback would take back, and so must wait until the save is sure to be made.
  private(set) var beforeCommit: [Request] = []
  private var server: Server { schema.server }

  init(in schema: PostgresSchema, of catalog: Catalog) {
    self.schema = schema
    self.catalog = catalog
  }

  /// The server gives the key as it inserts the row where the role may not draw one, or a trigger sets it.
  func keySource(of table: StoredTable) throws -> KeySource {
    let relation = try schema.relation(of: table)
    guard let column = table.rowidColumn, !relation.setOnInsert.contains(column),
      let expression = relation.nextKeyExpression
    else { return .insert }
    return .sequence { [server] count in
      let sql = "SELECT CAST(\(expression) AS int8) FROM generate_series(1, \(count))"
      let replies = try server.write(server.settings.switchingToOwn(for: [Request(sql)])).get()
      return replies[server.settings.toOwn.count].records.compactMap { $0[0].integer }
    }
  }

  func unusedValues(count: Int, in column: Int, of table: StoredTable, besides taken: [Value])
    throws -> [Value]?
  {
    let relation = try schema.relation(of: table)
    let type = relation.types[column]
    if type.isText {
      return (1...count).map { number in Value(String("~\(number)~".prefix(type.length ?? .max))) }
    }
    if type.id == TypeID.uuid {
      return (1...count).map { number in
        Value("ffffffff-ffff-ffff-ffff-" + String(0xF000_0000_0000 + number, radix: 16))
      }
    }
    guard type.range != nil || type.form == .native(.number) else { return nil }
    let sql =
      "SELECT ceil(CAST(max(\(relation.name(column))) AS numeric)) FROM \(relation.listed.sql)"
    let saved = try server.read(Request(sql)).lines.first.flatMap { Int64($0[0]) }
    let staged = taken.compactMap { value in
      value.integer ?? value.string.flatMap(Double.init).flatMap { Int64(exactly: $0.rounded(.up)) }
    }
    guard let highest = (staged + [saved].compactMap(\.self)).max(),
      highest <= (type.range?.upperBound ?? .max) - Int64(count)
    else { return nil }
    return (1...Int64(count)).map { type.affinity.converting(.integer(highest + $0)) }
  }

  /// The server looks for children after each parent whatever stet does, so there is no faster way.
  func findsChildrenSlowly(in workload: Workload) -> Bool { false }

  func attempt<Result>(_ workload: Workload, _ body: (any Attempt) throws -> Result) throws
    -> Result
  {
    let queue = RequestQueue(to: server)
    if hasFinishedAttempt { queue.open(with: Request("SET CONSTRAINTS ALL DEFERRED")) }
    if workload.isTentative { queue.open(with: Request("SAVEPOINT attempt")) }
    defer { queue.discard() }
    do {
      let result = try body(PostgresAttempt(of: workload, through: queue, in: schema, of: catalog))
      hasFinishedAttempt = true
      receipt = queue.receipt
      return result
    } catch let rejection as Rejection where workload.isTentative && queue.hasSent {
      _ = try server.write([Request("ROLLBACK TO attempt")]).get()
      throw rejection
    }
  }

  func conclude(_ written: inout WrittenChanges, of groups: [ChangeGroup]) throws {
    for move in try groups.flatMap({ try SequenceMove.all(for: $0, in: schema) }) {
      if move.isAllowed {
        beforeCommit.append(move.request)
      } else {
        written.risks.append(move.risk)
      }
    }
    let count = written.all.reduce(0) { $0 + $1.changes.count }
    if receipt == nil || count > Server.rowsOfSmallSave {
      let requests = [Commit.receiptRequest, server.lettingGo(ofRows: count)]
      receipt = Commit.receipt(in: try server.write(requests).get()[0])
    }
    written.receipt = receipt
  }
}

extension Relation {
  /// SQL that draws the key of a new row, if the role may do that.
  var nextKeyExpression: String? {
    guard let column = table.rowidColumn else { return nil }
    return table.columns[column].defaultExpression
      ?? sequences[column].map { "nextval(\(Value($0).sqlLiteral))" }
  }
}
