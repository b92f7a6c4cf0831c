import Foundation

/// A server of a test's own, for what the shared one cannot be: copied, stopped and started again.
package final class PostgresCluster {
  private let folder: String = "/tmp/stet-pg." + UUID().uuidString.prefix(8)

  private static let programs: String = (PostgresSession.program as NSString)
    .deletingLastPathComponent

  /// With an `original`, a physical copy of that, which has the same system identifier.
  package init(copying original: PostgresCluster? = nil) throws {
    try shell(#"mkdir "$1" && { [ "$(id -u)" != 0 ] || chown nobody "$1"; }"#, folder)
    if let original {
      try original.restart { try shell(#"cp -a "$1/data" "$2""#, original.folder, folder) }
    } else {
      try asServer("initdb", "-D", "data", "-U", "postgres", "-A", "trust", "--no-sync")
    }
    try start()
  }

  deinit {
    try? asServer("pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop")
    try? FileManager.default.removeItem(atPath: folder)
  }

  /// It has the folder `data` too.
  package var socketFolder: String { folder }
  package var uri: String { "postgres:///postgres?host=\(folder)&port=5432&user=postgres" }

  @discardableResult
  package func rows(_ sql: String) throws -> [String] { try PostgresSession(uri).rows(sql) }

  package func restart(meanwhile: () throws -> Void = {}) throws {
    try asServer("pg_ctl", "-D", "data", "-m", "fast", "-w", "stop")
    try meanwhile()
    try start()
  }

  private func start() throws {
    let options = "-k \(folder) -p 5432 -c listen_addresses= -c fsync=off"
    try asServer("pg_ctl", "-D", "data", "-l", "log", "-w", "start", "-o", options)
  }

  /// A server does not run as root.
  private func asServer(_ program: String, _ arguments: String...) throws {
    let script = """
      cd "$1" && shift
      [ "$(id -u)" != 0 ] || set -- setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@"
      LC_ALL=C "$@" >/dev/null </dev/null
      """
    try run(script, [folder, Self.programs + "/" + program] + arguments)
  }

  private func shell(_ script: String, _ arguments: String...) throws { try run(script, arguments) }

  private func run(_ script: String, _ arguments: [String]) throws {
    let result = try StetProcess.run(
      ["-c", script, "sh"] + arguments, input: "", program: "/bin/sh")
    guard result.status == 0 else { throw ProcessFailure(description: result.errors) }
  }
}
