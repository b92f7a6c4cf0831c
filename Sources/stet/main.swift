import StetShell

// A reader that goes away and a file that grows too large are errors to report, not deaths.
signal(SIGPIPE, SIG_IGN)
signal(SIGXFSZ, SIG_IGN)

let arguments: [[UInt8]] = (1..<Int(max(CommandLine.argc, 1))).compactMap { index in
  CommandLine.unsafeArgv[index].map { Array(UnsafeRawBufferPointer(start: $0, count: strlen($0))) }
}
let code: ExitCode = Program.run(arguments, editor: UsersEditor.edit) {
  try InteractiveShell($0).run()
}
exit(code.rawValue)
