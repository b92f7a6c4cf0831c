import StetDrafts
import StetStore
import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// The whole of `stet`, apart from the keyboard.
package enum Program {
  /// `interact` takes over the session when its lines are to come from a terminal.
  package static func run(
    _ arguments: [[UInt8]], editor: @escaping (_ path: String) throws -> Void,
    interact: (TerminalRunner) throws -> ExitCode
  )
    -> ExitCode
  {
    let output = Output(to: DescriptorSink(STDOUT_FILENO))
    let secrets = arguments.map { String(decoding: $0, as: UTF8.self) }.filter {
      $0.utf8.count > 8 && $0.utf8.contains { $0 == 64 || $0 == 61 } && $0.mayHoldPassword
    }
    let errors = ErrorStream(printsJSON: arguments.contains(Array("--json".utf8)), secrets: secrets)
    do {
      let options = try Options(arguments)
      switch options.task {
      case .help: return try print(help, to: output)
      case .version: return try print(["stet \(About.version)"], to: output)
      case .names: return try print(Paths().namedDatabases().map { "@" + $0.name }, to: output)
      case .generate(let manual): return try print(manual.lines, to: output)
      case .verify, .record: return try replay(options, output: output, errors: errors)
      case .run:
        let session = try Session(options, file: options.paths.first, output: output)
        if options.store.isForAgent {
          try AgentServer(session).serve()
          return .success
        }
        if options.commands.isEmpty && isatty(STDIN_FILENO) == 1 {
          return try interact(TerminalRunner(session, options, errors: errors))
        }
        session.runEditor = editor
        let commands = Array(options.commands.joined(separator: "\n".utf8))
        let lines =
          options.commands.isEmpty ? LineReader(.standardInput) : LineReader(bytes: commands)
        return ScriptRunner(session, options, errors: errors).run(lines)
      }
    } catch {
      let failure = error as? Failure ?? Failure(error)
      errors.report(failure, line: nil)
      return failure.isContention ? .contention : failure.isFatal ? .failure : .usage
    }
  }

  private static func replay(_ options: Options, output: Output, errors: ErrorStream) throws
    -> ExitCode
  {
    var code = ExitCode.success
    for path in options.paths {
      do {
        let transcript = try Transcript(path: path)
        let lines = try transcript.replay(
          now: options.store.fixedTime, extensions: options.store.extensions)
        if options.task == .record {
          if lines != transcript.lines { try transcript.rewrite(with: lines) }
          try print(["recorded \(path)"], to: output)
        } else if lines != transcript.lines {
          let advice = "\(path) differs; if that is right, run stet --record \(path)"
          try print(
            unifiedDiff(from: transcript.lines, to: lines, name: path) + [advice], to: output)
          if code == .success { code = .failure }
        }
      } catch  where !(error is OutputClosed) {
        errors.report(
          Failure(Refusal(.inTranscript(path: path, cause: (error as? Failure)?.cause ?? error))),
          line: nil)
        code = .usage
      }
    }
    return code
  }

  @discardableResult
  private static func print(_ lines: [String], to output: Output) throws -> ExitCode {
    for line in lines {
      output.bytes += ValueText.escaped(line).utf8
      try output.endLine()
    }
    try output.flush()
    return .success
  }

  private static var help: [String] {
    let indent = 21
    let flags = Flag.all.flatMap { flag in
      let label = "  " + flag.usage
      return wrapped(flag.summary, to: 79 - indent).enumerated().map { index, line in
        let start = index == 0 ? label : ""
        return start + String(repeating: " ", count: max(indent - start.count, 1)) + line
      }
    }
    return zip(["usage: ", "       "], About.usages).map(+) + [""] + wrapped(About.purpose, to: 79)
      + ["With no FILE it opens a sample store in memory. Inside, help lists the commands.", ""]
      + flags
  }
}
