import StetDrafts
import StetValues

/// Why a file was not brought up to date. `number` counts the migrations from 1.
enum MigrationProblem: Cause {
  case newerFile(version: Int64, count: Int)
  case readOnly(pending: Int)
  case failed(number: Int, cause: String)
  case controlsTransaction(number: Int)
  case leavesOrphans(number: Int, table: String)

  var description: String {
    switch self {
    case .newerFile(let version, let count):
      "the file is at version \(version), and this program knows \(counted(count, "migration")); "
        + "open it with a newer program"
    case .readOnly(let pending):
      "the file lacks \(counted(pending, "migration")); open it once in a context that is not read-only"
    case .failed(let number, let cause):
      "migration \(number) failed, and changed nothing: \(cause); correct its SQL"
    case .controlsTransaction(let number):
      "migration \(number) has BEGIN, COMMIT, ROLLBACK, ATTACH or PRAGMA journal_mode, and changed nothing; "
        + "leave that out, since it runs in a transaction of its own"
    case .leavesOrphans(let number, let table):
      "migration \(number) would leave rows of \(table) without their parent, and changed nothing; "
        + "have it delete or update those too, since foreign keys do not act during a migration"
    }
  }
}
