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

  package var waitsForLocks: Bool {
    get { server.waitsForLocks }
    set { server.waitsForLocks = newValue }
  }

  package func begin(_ purpose: Purpose) throws -> any Transaction {
    let current = try open(for: purpose)
    (schema, transactionCount) = (current, transactionCount + 1)
    return PostgresTransaction(in: current, version: transactionCount)
  }

  /// Where it can, the question whether the schema has changed goes along with another.
  private func open(for purpose: Purpose) throws -> PostgresSchema {
    server.pendingCheck = nil
    let known = try schema ?? PostgresSchema(on: server)
    switch purpose {
    case .reading: return schema == nil ? known : try known.current()
    case .readingOnTrust:
      server.pendingCheck = known.check
      return known
    case .readingForDraft:
      // What needs only the draft works without the server.
      do { return try known.current() } catch  where server.isLost { return known }
    case .readingOneMoment:
      let current = try known.current()
      try server.beginSnapshot()
      return current
    case .writing:
      let check = known.check
      let replies = try server.beginWriting(known.settingsForWorkers, asking: check.requests)
      do { return check.holds(replies) ? known : try known.successor() } catch {
        server.endTransaction()
        throw error
      }
    }
  }

  package func idle() { server.dropCompanion() }

  package func ownsFile(at path: String) -> Bool { false }
}
