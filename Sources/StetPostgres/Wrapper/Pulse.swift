import StetDrafts
import StetEngine

/// Tells a long query from a network that has gone silent, by asking the server on a new connection.
struct Pulse {
  enum Verdict {
    case atWork
    /// The server has nothing to do for the connection, so the request or its answer is lost.
    case idle
    case outOfReach
  }

  let address: Address
  let library: Library
  let patience: Double

  /// Behind a pooler the backend is not known, and any of this role and application may be the one.
  func verdict(onBackend id: Int32) -> Verdict {
    let sql = """
      SELECT 1 FROM pg_stat_activity
      WHERE pid <> pg_backend_pid() AND usename = session_user AND datname = current_database()
        AND state IN ('active', 'disabled') AND wait_event_type IS DISTINCT FROM 'Client'
        AND (pid = \(id) OR application_name = current_setting('application_name') AND pg_backend_pid() <> $1)
      """
    do {
      let connection = try Connection(to: address, with: library, within: patience)
      connection.patience = patience
      let bindings = Bindings()
      _ = bindings.add(text: String(connection.backendID).utf8, as: TypeID.int4)
      let replies = try connection.exchange([Settings.beginReading, Request(sql, bindings)]).get()
      return replies[1].rows.isEmpty ? .idle : .atWork
    } catch let refusal as Refusal where refusal.description.holds("FATAL") {
      // A server that turns a connection away, as for their number, is still there.
      return .atWork
    } catch {
      return .outOfReach
    }
  }
}
