import StetDrafts
import StetExchange
import StetStore
import StetValues

/// A file of prompts, commands and output, which can be played again.
struct Transcript {
  /// As bytes, since `String` would equate spellings that a terminal tells apart.
  typealias Line = [UInt8]

  let lines: [Line]
  private let path: String
  private static let byteLimit: Int = 256 << 20
  private static let defaultTime: Moment? = Moment(iso: "2026-12-25T12:00:00Z")

  init(path: String) throws {
    self.path = path
    lines = Self.lines(
      of: Array(try InputFile(path: path, name: "it").text(limit: Self.byteLimit).utf8))
  }

  func rewrite(with lines: [Line]) throws {
    let file = try FileReplacement(path: path)
    try file.append(lines.flatMap { $0 + "\n".utf8 })
    try file.finish()
  }

  /// The lines that the same commands give today.
  func replay(now: Moment?, extensions: [String] = []) throws -> [Line] {
    var options = try options()
    guard options.store.extensions.isEmpty else { throw Refusal(.extensionInTranscript) }
    options.store.extensions = extensions
    options.store.fixedTime = options.store.fixedTime ?? now ?? Self.defaultTime
    options.store.user = "test"
    let sink = MemorySink()
    let session = try open(options, output: Output(to: sink))
    let runner = ScriptRunner(session, options, errors: nil)
    func takeOutput() throws -> [Line] {
      try session.settle()
      defer { sink.bytes = [] }
      return Self.lines(of: sink.bytes)
    }
    guard options.commands.isEmpty else {
      _ = runner.run(LineReader(bytes: Array(options.commands.joined(separator: "\n".utf8))))
      return try lines.prefix(1) + takeOutput()
    }
    let tables = try ["stet"] + session.store.tableNames().map(Session.label)
    var labels: [String] { tables + (session.isInStatement ? [Session.continuation] : []) }
    var (result, rest) = (Array(lines.prefix(1)), lines.dropFirst())
    while let next = rest.firstIndex(where: { Self.command(in: $0, labels: labels) != nil }),
      !session.hasEnded
    {
      result += Self.comments(ending: rest[..<next])
      let command = Self.command(in: rest[next], labels: labels, prompt: session.prompt) ?? []
      let later = rest[(next + 1)...]
      session.readUpcomingLine = {
        later.lazy.compactMap { Self.command(in: $0, labels: tables + [Session.continuation]) }
          .compactMap(Session.meaningful).first
      }
      try session.echo(command)
      _ = runner.run(command)
      let output = try takeOutput()
      result += output
      rest = rest[(next + 1)...]
      // Output that is as it was cannot be taken for a command, whatever it looks like.
      if rest.starts(with: output.dropFirst()) { rest = rest.dropFirst(output.count - 1) }
    }
    _ = runner.finish()
    return try result + takeOutput() + Self.comments(ending: rest)
  }

  private func options() throws -> Options {
    guard lines.first?.holdsLineEndInside != true else { throw Refusal(.carriageReturns) }
    var header = Arguments(lines.first ?? [])
    guard header.take(keyword: "$"), header.take(keyword: "stet") else {
      throw Refusal(.notTranscript)
    }
    var words: [[UInt8]] = []
    while let word = try header.word() { words.append(Array(word.text.utf8)) }
    let options = try Options(words)
    guard options.store.historyPath == nil, !options.paths.contains(where: Store.isServer) else {
      throw Refusal(.transcriptOutsideCopy)
    }
    guard options.paths.first?.hasPrefix("@") != true else {
      throw Refusal(NameProblem.inTranscript)
    }
    guard options.task == .run else {
      throw Refusal(.transcriptWithoutShell)
    }
    return options
  }

  private func open(_ options: Options, output: Output) throws -> Session {
    var paths = Paths()
    let folder = path.lastIndex(of: "/").map { String(path[...$0]) } ?? ""
    paths.confinement = (folder, try ScratchFolder())
    paths.stateFolder = nil
    let copy = options.paths.first.map(paths.forWriting)
    if let name = options.paths.first, let copy, !options.creates {
      do { try Store.copy(paths.forReading(name), to: copy) } catch {
        throw Refusal(.cannotOpen(name: name, cause: error))
      }
    }
    return try Session(options, file: copy, paths: paths, output: output)
  }

  /// What follows the prompt, if the line starts with one or with a bare `>`.
  private static func command(in line: Line, labels: [String], prompt: String? = nil) -> Line? {
    if let prompt, line.starts(with: prompt.utf8) {
      return Array(line.dropFirst(prompt.utf8.count))
    }
    let padded = line + " ".utf8
    for label in [""] + labels where line.starts(with: label.utf8) {
      let start = label.utf8.count
      let isNested = !label.isEmpty && padded[start] == UInt8(ascii: "[")
      let ending = (isNested ? "]> " : "> ").utf8
      let candidates = isNested ? start..<padded.count : start..<start + 1
      if let end = candidates.first(where: { padded[$0...].starts(with: ending) }) {
        return Array(line.dropFirst(end + ending.count))
      }
    }
    return nil
  }

  /// The comments and blank lines at the end of some lines. The others are earlier output.
  private static func comments(ending lines: ArraySlice<Line>) -> ArraySlice<Line> {
    let last = lines.lastIndex { !$0.isEmpty && !($0 + " ".utf8).starts(with: "# ".utf8) }
    return last.map { lines[($0 + 1)...] } ?? lines
  }

  private static func lines(of bytes: [UInt8]) -> [Line] {
    let lines = bytes.split(separator: UInt8(ascii: "\n"), omittingEmptySubsequences: false)
    return lines.dropLast(lines.last?.isEmpty == true ? 1 : 0).map {
      Array($0.last == UInt8(ascii: "\r") ? $0.dropLast() : $0)
    }
  }
}
