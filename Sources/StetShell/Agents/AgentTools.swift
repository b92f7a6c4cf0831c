import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Does what an agent's calls ask, in one session whose sandboxes last between them.
final class AgentTools {
  private let session: Session
  private let sink: CuttingSink = CuttingSink()

  /// With the error and the notice of a cut.
  private static let mostBytes: Int = 64_000
  private static let mostBytesOfError: Int = 8000
  private static let noticeOfCut: String =
    "\n… the output is cut at 64 KB; ask for less, as with where, limit or count\n"

  init(_ session: Session) {
    self.session = session
    session.output.sink = sink
  }

  func call(_ tool: AgentTool, with argument: String?) -> (text: String, isError: Bool) {
    sink.reset()
    var failure: Failure?
    do {
      guard let argument, !argument.allSatisfy(\.isWhitespace) else {
        throw Refusal(.toolNeedsArgument(tool: tool.rawValue, name: tool.argument.name))
      }
      switch tool {
      case .run: try run(argument)
      case .propose:
        try session.propose(
          note: argument.split(whereSeparator: \.isWhitespace).joined(separator: " "))
      }
    } catch {
      failure = Failure(error, in: session)
    }
    session.store.idle()
    flush()
    let errorLines = failure.map { $0.details + ["error: " + $0.message] } ?? []
    let error = errorLines.map { line in
      Self.start(
        of: ValueText.escaped(line).utf8, within: Self.mostBytesOfError / errorLines.count - 1)
        + "\n"
    }.joined()
    return (output(within: Self.mostBytes - error.utf8.count) + error, failure != nil)
  }

  private func run(_ commands: String) throws {
    let lines = commands.utf8.split(separator: UInt8(ascii: "\n"), omittingEmptySubsequences: false)
      .map(Array.init)
    defer { session.openStatement = nil }
    for (index, line) in lines.enumerated() {
      // Looking ahead from each of many blank lines or comments would be quadratic.
      if TypedLine.command(in: line)?.starts(with: "--".utf8) == false {
        session.expect(lines[(index + 1)...])
      }
      do {
        try Interruption.check()
        try session.run(line: line)
      } catch is CuttingSink.Full {
        // Only a listing is this long, and a change is whole before its report begins.
        session.output.discard()
      } catch {
        var failure = Failure(error, in: session)
        let isLast = lines[(index + 1)...].allSatisfy { TypedLine.command(in: $0) == nil }
        if index > 0 || !isLast {
          failure.cause = Refusal(
            .onLineOfCall(number: index + 1, cause: failure.cause, isLast: isLast))
        }
        throw failure
      }
      flush()
    }
    try session.requireNoOpenStatement()
  }

  private func flush() {
    sink.take(session.output.bytes)
    session.output.discard()
  }

  private func output(within limit: Int) -> String {
    guard sink.bytes.count > limit else { return String(decoding: sink.bytes, as: UTF8.self) }
    return Self.start(of: sink.bytes, within: limit - Self.noticeOfCut.utf8.count)
      + Self.noticeOfCut
  }

  /// It never ends inside a character.
  private static func start(of text: some Collection<UInt8>, within limit: Int) -> String {
    var bytes = Array(text.prefix(max(limit, 0) + 1))
    if bytes.count > limit {
      while let last = bytes.popLast(), UTF8.isContinuation(last) {}
    }
    return String(decoding: bytes, as: UTF8.self)
  }
}

/// Keeps the start of one call's output, and stops a command that alone gives more than can be kept.
private final class CuttingSink: OutputSink {
  struct Full: Error {}

  private(set) var bytes: [UInt8] = []
  private var countOfCommand: Int = 0
  private static let capacity: Int = 64 << 10

  func reset() {
    bytes = []
    countOfCommand = 0
  }

  /// The last of a command's output.
  func take(_ more: some Collection<UInt8>) {
    bytes += more.prefix(Self.capacity - bytes.count)
    countOfCommand = 0
  }

  func offer(_ more: UnsafeBufferPointer<UInt8>) throws -> Int {
    try write(more)
    return more.count
  }

  func write(_ more: UnsafeBufferPointer<UInt8>) throws {
    bytes += more.prefix(Self.capacity - bytes.count)
    countOfCommand += more.count
    if countOfCommand > Self.capacity { throw Full() }
  }
}
