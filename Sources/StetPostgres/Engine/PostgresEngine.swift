import StetDrafts
import StetEngine

/// A PostgreSQL database, in which stet makes nothing of its own.
package final class PostgresEngine: Engine {
  package let dialect: any Dialect = PostgresDialect()
  let server: Server
  /// It may hold a password.
  let uri: String
  private var schema: PostgresSchema?
  private var transactionCount: Int = 0

  package static func opens(_ name: String) -> Bool { Address.isOne(name) }

  /// `askPassword` is called if the server wants one and libpq has found none.
  package init(uri: String, timeout: Double, askPassword: (() -> String?)? = nil) throws {
    self.uri = uri
    server = try Server(uri: uri, timeout: timeout, askPassword: askPassword)
  }

  /// The same for one database however its URI is spelled, and fit for a file's name.
  package var identity: String? { server.identity.name }

  /// The same, or for a role that may not read that, the database's number and name.
  package var databaseKey: String { server.identity.key }

  /// From now on users' SQL may name neither the server's files nor a shared history.
  package func confineUsersSQL() {
    server.confinesUsersSQL = true
  }

  package var isInMemory: Bool { false }
  package var isReplaced: Bool { server.isReplaced }

  package func begin(_ purpose: Purpose) throws -> any Transaction {
    let current: PostgresSchema
    do { current = try schema?.current() ?? PostgresSchema(on: server) } catch
      where purpose == .readingForDraft && server.isLost
    {
      // What needs only the draft works without the server.
      guard let schema else { throw error }
      current = schema
    }
    if purpose == .writing { try server.beginWriting(current.settingsForWorkers) }
    if purpose == .readingOneMoment { try server.beginSnapshot() }
    (schema, transactionCount) = (current, transactionCount + 1)
    return PostgresTransaction(in: current, version: transactionCount)
  }

  package func idle() { server.dropCompanion() }

  package func ownsFile(at path: String) -> Bool { false }
}
