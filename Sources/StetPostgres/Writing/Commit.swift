import StetDrafts
import StetEngine

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Commits a save, and if the answer is lost, asks the server what became of it.
struct Commit {
  let written: WrittenChanges
  /// What goes just before the commit.
  let lastRequests: [Request]
  let schema: PostgresSchema
  private var server: Server { schema.server }

  static let receiptRequest: Request = Request("SELECT pg_current_xact_id()")

  static func receipt(in reply: Reply) -> Int64? { reply.lines.first.flatMap { Int64($0[0]) } }

  func run() throws -> [Warning] {
    guard !server.isLost else { throw DatabaseError(.lost) }
    let answer = Interruption.deferring { server.write(lastRequests + [Request("COMMIT")]) }
    let isLost = server.isLost
    server.endTransaction()
    // After an error, COMMIT succeeds by rolling back, and only its tag says so.
    if answer.replies.last?.tag == "COMMIT" { return [] }
    guard isLost, let receipt = written.receipt else {
      throw answer.failure ?? DatabaseError(.rolledBack)
    }

    let age = Stopwatch()
    while age.seconds < max(server.timeout, 5) && !Interruption.isDue {
      // The server may be starting again, so a failure to reach it is no answer yet.
      switch try? Self.fate(of: receipt, on: server) {
      case .aborted: throw DatabaseError(.rolledBack)
      case .committed where (try? hasLeftTrace()) == true: return [.committedUnanswered]
      default: usleep(100_000)
      }
    }
    throw DatabaseError(.unanswered(receipt: receipt), as: .unanswered)
  }

  static func fate(of receipt: Int64, on server: Server) throws -> SaveFate {
    do {
      let status = try server.read(Request("SELECT pg_xact_status('\(receipt)')")).lines.first?[0]
      return ["committed": .committed, "aborted": .aborted, "in progress": .underWay][status]
        ?? .unknown
    } catch let error as DatabaseError where error.isAboutSQL {
      // It lies in the future, as after a crash or on a standby.
      return .unknown
    }
  }

  /// A server that crashed may have given the same number to another transaction.
  private func hasLeftTrace() throws -> Bool {
    guard let group = written.all.first else { return true }
    let changes = group.changes.prefix(100)
    let ids = changes.compactMap { ($0.baseline ?? $0.current).map(group.table.id) }
    return try TableReader(relation: schema.relation(of: group.table), server: server).records(ids)
      != changes.map(\.baseline)
  }
}
