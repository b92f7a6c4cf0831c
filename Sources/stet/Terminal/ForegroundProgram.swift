import StetDrafts

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// A pager or editor, which has the keyboard until `wait` returns.
struct ForegroundProgram {
  private let id: pid_t
  private let restoreSignals: () -> Void

  /// Starts a `sh` script. `arguments` are its `"$@"`, and so are never read as shell syntax.
  init(script: String, arguments: [String] = [], input: Int32 = STDIN_FILENO) throws {
    var actions = Platform.blankSpawnActions
    posix_spawn_file_actions_init(&actions)
    defer { posix_spawn_file_actions_destroy(&actions) }
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO)
    posix_spawn_file_actions_adddup2(&actions, Screen.descriptor, STDOUT_FILENO)

    var attributes = Platform.blankSpawnAttributes
    posix_spawnattr_init(&attributes)
    defer { posix_spawnattr_destroy(&attributes) }
    var signals = sigset_t()
    sigfillset(&signals)
    posix_spawnattr_setsigdefault(&attributes, &signals)
    posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGDEF))

    // The trap keeps `sh` waiting for a program that has its own use for Ctrl-C.
    let words = (["sh", "-c", "trap : INT QUIT\n" + script, "stet"] + arguments).map { strdup($0) }
    defer { for word in words { free(word) } }
    TerminalMode.remember()
    restoreSignals = Signals.replace([
      SIGINT: SIG_IGN, SIGQUIT: SIG_IGN, SIGPIPE: SIG_IGN, SIGTSTP: SIG_DFL,
    ])
    var id: pid_t = 0
    let code = posix_spawn(&id, "/bin/sh", &actions, &attributes, words + [nil], environ)
    guard code == 0 else {
      restoreSignals()
      throw Refusal(.noShell(error: String(cString: strerror(code))))
    }
    self.id = id
  }

  /// Returns the exit code, or 128 plus the signal that ended the program.
  @discardableResult
  func wait() -> Int32 {
    var status: Int32 = 0
    while waitpid(id, &status, 0) < 0 && errno == EINTR {}
    restoreSignals()
    TerminalMode.restore()
    return status & 0x7F == 0 ? (status >> 8) & 0xFF : 128 + (status & 0x7F)
  }
}
