import StetDrafts
import StetEngine
import StetExchange
import StetStore

/// A file of SQL statements, for `source`.
struct SQLFile {
  private let name: String
  private let bytes: [UInt8]
  private let session: Session
  private var store: Store { session.store }

  private static let byteLimit: Int = 256 << 20
  private static let statementsInOneTrip: Int = 1000
  private static let bytesInOneTrip: Int = 1 << 20

  /// Whether `source` reads a file of this name as SQL, and not as a script.
  static func isNamed(by path: String) -> Bool { path.lowercased().hasSuffix(".sql") }

  init(_ file: InputFile, in session: Session) throws {
    (name, self.session) = (file.name, session)
    let contents = try file.contents(limit: Self.byteLimit)
    bytes = contents.starts(with: "\u{FEFF}".utf8) ? Array(contents.dropFirst(3)) : contents
  }

  /// At top level the sandbox stays open, unless the file only holds queries.
  func stage() throws {
    guard bytes.withUnsafeBufferPointer({ $0.isValidUTF8 }), !bytes.contains(0) else {
      throw Refusal(.notUTF8File(name: name))
    }
    guard bytes.contains(10) || !bytes.holdsLineEndInside else { throw Refusal(.carriageReturns) }
    try declareMentionedParameters()
    var (warnings, writes): ([String], Bool) = ([], false)
    let wasAtTopLevel = session.isAtTopLevel
    var step = try session.staging {
      try store.asOneStep {
        try forEachStatement { statement in
          guard let table = statement.target else { return try session.print(resultOf: statement) }
          writes = true
          let (staged, returned) = try store.stage(statement, in: table)
          try returned.map(session.print)
          let step = staged.warningOfMisfits(in: table.fields)
          if warnings.count < Session.namedRows {
            warnings += step.warnings.filter { !warnings.contains($0) }
          }
        }
      }
    }
    guard writes else { return wasAtTopLevel ? session.dropSandboxes(above: session.floor) : () }
    step.warnings = warnings
    try session.printTally(of: step)
  }

  /// SQL has no `param`, so there a mention declares one.
  private func declareMentionedParameters() throws {
    let known = session.parameters.knownNames
    for part in known.isEmpty ? [] : bytes.split(separator: UInt8(ascii: ":")).dropFirst() {
      let word = part.prefix { Parameters.name([UInt8(ascii: "_"), $0]) != nil }
      if let name = Parameters.name(word), known.contains(name) {
        try session.declareParameter(name, default: nil)
      }
    }
    try session.parameters.requireAllDeclared(includingOuter: false)
  }

  private func forEachStatement(_ body: (TypedStatement) throws -> Void) throws {
    let buffer = StatementBuffer(store.dialect)
    let lines = LineReader(bytes: bytes)
    let isRemote = store.dialect.capabilities.answersOverNetwork
    var waiting: [StatementBuffer.Statement] = []
    var (waitingBytes, number): (Int, Int?) = (0, nil)
    func runWaiting() throws {
      let prepared = isRemote ? try askAhead(about: waiting) : [:]
      for (place, statement) in waiting.enumerated() {
        number = statement.line
        try Interruption.check()
        do {
          try Session.namingInvisibleCause(in: statement.text) {
            try body(prepared[place] ?? session.statement(statement.text))
          }
        } catch  where Self.looksLikeScript(statement.text) {
          throw Refusal(.scriptNamedAsSQL)
        }
        // Resting lets a file's writers in. A server's are never kept out.
        if !isRemote { store.restIfDue() }
      }
      (waiting, waitingBytes, number) = ([], 0, nil)
    }
    func add(_ statement: StatementBuffer.Statement) throws {
      let control = store.dialect.reader.control(
        in: String(decoding: statement.text, as: UTF8.self))
      guard control == nil || control == .rollback else { return }
      waiting.append(statement)
      waitingBytes += statement.text.count
      let isFull = waiting.count == Self.statementsInOneTrip || waitingBytes > Self.bytesInOneTrip
      if isFull || !isRemote { try runWaiting() }
    }
    do {
      while let line = try lines.next(beforeWaiting: {}) {
        for statement in try buffer.add(line) where statement.line != nil { try add(statement) }
      }
      if buffer.rest.line != nil || buffer.isEnclosed { try add(buffer.rest) }
      try runWaiting()
    } catch {
      throw Failure(error, in: session, at: (name, number ?? buffer.rest.line ?? lines.number))
    }
  }

  /// By their places. One that is refused here is left to fail in its turn, with its line.
  private func askAhead(about statements: [StatementBuffer.Statement]) throws -> [Int:
    TypedStatement]
  {
    var (places, prepared): ([Int], [TypedStatement]) = ([], [])
    for (place, statement) in statements.enumerated() {
      do { prepared.append(try session.statement(statement.text)) } catch is Refusal { continue }
      places.append(place)
    }
    try store.askAhead(about: &prepared)
    return Dictionary(uniqueKeysWithValues: zip(places, prepared))
  }

  /// Whether every line is a command of stet's, and at least one could not be SQL.
  private static func looksLikeScript(_ statement: [UInt8]) -> Bool {
    let lines = statement.split(separator: UInt8(ascii: "\n")).compactMap { line in
      TypedLine.command(in: Array(line))
    }
    return lines.allSatisfy(Command.starts) && !lines.allSatisfy(mayBeSQL)
  }

  /// SQL has `select`, `delete from`, `set` and `merge` too, but stet's own take no semicolon.
  private static func mayBeSQL(_ line: [UInt8]) -> Bool {
    var words = Arguments(line)
    if words.take(keyword: "sql") { return false }
    return line.last == UInt8(ascii: ";") || words.take(keyword: "select") || BareSQL.starts(line)
  }
}
