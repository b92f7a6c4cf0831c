import StetDrafts
import StetEngine

/// Runs stet's own statements on a server, for a history that is kept there.
package final class PlainSession {
  /// `$1` and so on stand for the arguments.
  package struct Statement {
    fileprivate let request: Request

    package init(_ sql: String, _ arguments: [Value] = []) {
      let bindings = Bindings()
      for argument in arguments {
        switch argument {
        case .integer(let number): _ = bindings.add(text: String(number).utf8, as: TypeID.int8)
        case .real(let number): _ = bindings.add(text: String(number).utf8, as: TypeID.float8)
        // As text it would end at a NUL, where this way the server refuses one.
        case .text(let bytes): _ = bindings.add(binary: bytes, as: TypeID.text)
        case .blob(let bytes): _ = bindings.add(binary: bytes, as: TypeID.bytea)
        case .null: _ = bindings.add(text: [UInt8]?.none)
        }
      }
      request = Request(sql, bindings)
    }
  }

  private let server: Server
  /// Whether it is on the edited database's own connection, and so writes in a save's transaction.
  package let isShared: Bool

  /// It takes the connection of the `edited` database if the URI leads to that, under the same role.
  package init(
    uri: String, beside edited: PostgresEngine?, timeout: Double, askPassword: (() -> String?)?
  ) throws {
    if let edited, edited.uri == uri {
      server = edited.server
      isShared = true
      return
    }
    let own = try Server(uri: uri, timeout: timeout, askPassword: askPassword)
    let same = edited.flatMap { $0.server.identity.isSameSession(as: own.identity) ? $0 : nil }
    server = same?.server ?? own
    isShared = same != nil
  }

  /// The same for one database however its URI is spelled.
  package var databaseKey: String { server.identity.key }
  package var place: String { server.identity.provenance.place }
  /// The server's `session_user`.
  package var role: String { server.identity.role }

  package func forEachRow(of statement: Statement, _ body: ([Value]) throws -> Void) throws {
    try server.stream(statement.request) { try body($0.cells.map(Value.init)) }
  }

  package func rows(of statement: Statement) throws -> [[Value]] {
    try server.read(statement.request).records.map(\.values)
  }

  /// Runs `body` in the save's transaction if there is one to share, and otherwise in one that is committed.
  package func writing<Result>(_ body: () throws -> Result) throws -> Result {
    guard !server.isWriting else { return try body() }
    try server.beginWriting([])
    defer { server.endTransaction() }
    let result = try body()
    let replies = try Interruption.deferring { try server.write([Request("COMMIT")]).get() }
    // After an error, COMMIT succeeds by rolling back, and only its tag says so.
    guard replies.last?.tag == "COMMIT" else { throw DatabaseError(.rolledBack) }
    return result
  }

  /// Only inside `writing`. They take one round trip, and the result is the last one's rows.
  @discardableResult
  package func run(_ statements: [Statement]) throws -> [[Value]] {
    try server.write(statements.map(\.request)).get().last?.records.map(\.values) ?? []
  }
}
