import StetEngine
import StetExchange
import StetShell

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

// Not top-level code, whose closures would bring in the concurrency runtime and slow every start.
@main enum Entry {
  static func main() {
    run()
  }

  private nonisolated static func run() {
    // A reader that goes away and a file that grows too large are errors to report, not deaths.
    signal(SIGPIPE, SIG_IGN)
    signal(SIGXFSZ, SIG_IGN)
    // Swift finds the arguments in /proc. Going on without them would skip the work and exit 0.
    guard CommandLine.argc > 0 else {
      let message = Array("error: the arguments cannot be read; mount /proc\n".utf8)
      message.withUnsafeBufferPointer { _ = writeAll($0, to: STDERR_FILENO) }
      exit(ExitCode.usage.rawValue)
    }
    Heap.takeOver()
    let arguments = (1..<Int(CommandLine.argc)).compactMap { index in
      CommandLine.unsafeArgv[index].map {
        Array(UnsafeRawBufferPointer(start: $0, count: strlen($0)))
      }
    }
    let code = Program.run(arguments, editor: UsersEditor.edit) { try InteractiveShell($0).run() }
    exit(code.rawValue)
  }
}
