import StetShell

// Not top-level code, whose closures would bring in the concurrency runtime and slow every start.
@main enum Entry {
  static func main() {
    run()
  }

  private nonisolated static func run() {
    // A reader that goes away and a file that grows too large are errors to report, not deaths.
    signal(SIGPIPE, SIG_IGN)
    signal(SIGXFSZ, SIG_IGN)
    let arguments = (1..<Int(max(CommandLine.argc, 1))).compactMap { index in
      CommandLine.unsafeArgv[index].map {
        Array(UnsafeRawBufferPointer(start: $0, count: strlen($0)))
      }
    }
    let code = Program.run(arguments, editor: UsersEditor.edit) { try InteractiveShell($0).run() }
    exit(code.rawValue)
  }
}
