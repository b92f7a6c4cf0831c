import StetDrafts
import StetEngine

/// Which database a connection leads to, and on which server.
///
/// A standby and a restored physical backup have their original's system identifier. What tells them from
/// it is the moment at which each server started, and across a restart only the address.
struct ServerIdentity {
  /// The cluster's identifier and the database's number. Nil if the role may not read those.
  let name: String?
  /// The same for as long as one server runs, however it is reached.
  let start: String
  /// The connection's `extra_float_digits`, which the server does not report by itself.
  let floatDigits: Int
  let role: String
  /// The same as `name`, or where there is none, the database's number and name.
  let key: String
  let provenance: Provenance
  /// Those of `provenance`, which every entry of a log is compared with.
  private let marks: [Value]

  private static let loopbackNames: Set<String> = ["localhost", "127.0.0.1", "::1"]

  init(on connection: Connection) throws {
    let own = """
      SELECT extract(epoch FROM pg_postmaster_start_time()), datname, oid, session_user,
        concat(inet_server_addr(), ' ', current_setting('port')), current_setting('extra_float_digits')
      FROM pg_database WHERE datname = current_database()
      """
    // A standby refuses the level SERIALIZABLE, which may be the default.
    var answer = connection.exchange(
      [
        Settings.beginReading, Request(own),
        Request("SELECT system_identifier FROM pg_control_system()"),
      ],
      then: [Request("ROLLBACK")])
    answer.replies = Array(answer.replies.dropFirst())
    let error = answer.failure as? DatabaseError
    let isOnlyNameless =
      answer.replies.count == 1 && (error?.isAboutPrivileges == true || error?.isAboutSQL == true)
    guard let line = try (isOnlyNameless ? answer.replies : answer.get()).first?.lines.first else {
      throw DatabaseError(.lost)
    }
    name = answer.replies.dropFirst().first?.lines.first.map { "\($0[0])-\(line[2])" }
    start = line[0]
    role = line[3]
    floatDigits = line.number(5)
    let (database, databaseID) = (line[1], line[2])
    key = name ?? "\(databaseID)-\(database)"
    let (host, port) = (connection.host, connection.port)
    // The server's own address tells apart two that are reached through one tunnel by turns.
    let address = "\(Self.loopbackNames.contains(host) ? "localhost" : host) \(port) \(line[4])"
    marks = [databaseID, name ?? "", start, address].map(Value.init)
    provenance = Provenance(
      place: "\(database) at \(host):\(port)", role: role, marks: Record(marks))
  }

  /// Whether either connection could stand in for the other.
  func isSameSession(as other: ServerIdentity) -> Bool {
    key == other.key && start == other.start && role == other.role
  }

  func recognizes(_ other: Provenance) -> Bool {
    let own = self.marks
    let marks = other.marks.values
    guard marks.count == own.count, marks[0] == own[0] else { return false }
    let isOtherCluster = name != nil && marks[1] != Value("") && marks[1] != own[1]
    return !isOtherCluster && (marks[2] == own[2] || marks[3] == own[3])
  }
}
