import Foundation
import Synchronization

/// Something that a test needed from a process did not happen.
package struct ProcessFailure: Error, CustomStringConvertible {
  package let description: String
}

/// A running program, killed if the test lets go of it before it ends.
///
/// Every wait happens on the caller's thread and needs no other, so parallel tests cannot starve
/// each other of threads.
final class ChildProcess {
  /// Descriptors for a new child's standard input, output and errors.
  typealias Streams = (input: Int32, output: Int32, errors: Int32)

  /// Only a bound on a hung test; no test depends on speed.
  static let patience: Duration = .seconds(120)

  /// Held from making descriptors until they are safe from other tests' children.
  private static let spawning: Mutex<Void> = Mutex(())

  let id: pid_t
  private var exitStatus: Int32?

  /// `makeStreams` gives the child's descriptors, which are closed here once the child has them.
  init(
    _ command: [String], environment: [String: String], directory: String?,
    makeStreams: () throws -> Streams
  ) throws {
    signal(SIGPIPE, SIG_IGN)
    let inherited = ProcessInfo.processInfo.environment.filter {
      ["PATH", "LD_LIBRARY_PATH", "TMPDIR", "LLVM_PROFILE_FILE"].contains($0.key)
    }
    let variables =
      inherited
      .merging(["SWIFT_BACKTRACE": "enable=no", "LANG": "C.UTF-8", "TZ": "UTC"]) { $1 }
      .merging(environment) { $1 }
      .map { "\($0.key)=\($0.value)" }
    let command = directory.map { ["env", "-C", $0] + command } ?? command
    id = try Self.spawning.withLock { _ in
      let streams = try makeStreams()
      defer { for end in Set([streams.input, streams.output, streams.errors]) { close(end) } }
      return try Self.spawn(command, variables: variables, streams: streams)
    }
  }

  deinit {
    guard status == nil else { return }
    kill(id, SIGKILL)
    waitpid(id, nil, 0)
  }

  /// The exit code, or 128 plus the signal that ended it. Nil while it runs.
  var status: Int32? {
    var raw: Int32 = 0
    if exitStatus == nil, waitpid(id, &raw, WNOHANG) == id {
      exitStatus = raw & 0x7F == 0 ? (raw >> 8) & 0xFF : 128 + (raw & 0x7F)
    }
    return exitStatus
  }

  func send(signal: Int32) {
    if status == nil { kill(id, signal) }
  }

  private static func spawn(_ command: [String], variables: [String], streams: Streams) throws
    -> pid_t
  {
    var actions = posix_spawn_file_actions_t()
    posix_spawn_file_actions_init(&actions)
    defer { posix_spawn_file_actions_destroy(&actions) }
    posix_spawn_file_actions_adddup2(&actions, streams.input, 0)
    posix_spawn_file_actions_adddup2(&actions, streams.output, 1)
    posix_spawn_file_actions_adddup2(&actions, streams.errors, 2)
    for end in Set([streams.input, streams.output, streams.errors]) {
      posix_spawn_file_actions_addclose(&actions, end)
    }

    // The test runner's threads block signals, and a child would inherit that.
    var attributes = posix_spawnattr_t()
    posix_spawnattr_init(&attributes)
    defer { posix_spawnattr_destroy(&attributes) }
    var signals = sigset_t()
    sigemptyset(&signals)
    posix_spawnattr_setsigmask(&attributes, &signals)
    sigfillset(&signals)
    posix_spawnattr_setsigdefault(&attributes, &signals)
    posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF))

    let arguments = command.map { strdup($0) } + [nil]
    let environment = variables.map { strdup($0) } + [nil]
    defer { for text in arguments + environment { free(text) } }
    var id: pid_t = 0
    let code = posix_spawnp(&id, command[0], &actions, &attributes, arguments, environment)
    guard code == 0 else {
      throw ProcessFailure(
        description: "cannot run \(command[0]): \(String(cString: strerror(code)))")
    }
    return id
  }
}
