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

  init(_ file: InputFile, in session: Session) throws {
    (name, self.session) = (file.name, session)
    let contents = try file.contents(limit: Self.byteLimit)
    bytes = contents.starts(with: "\u{FEFF}".utf8) ? Array(contents.dropFirst(3)) : contents
  }

  var lines: LineReader { LineReader(bytes: bytes) }

  /// Whether each line is a whole command of stet's, as in a script that only has such a name.
  var isScript: Bool {
    get throws {
      let lines = lines
      var hasOnlyQueries = true
      while let line = try lines.next(beforeWaiting: {}) {
        guard let text = Session.command(in: line) else { continue }
        var words = Arguments(text)
        let isSQL =
          (words.take(keyword: "delete")
            && (words.isEmpty ? bytes.contains(UInt8(ascii: ";")) : words.take(keyword: "from")))
          || (words.take(keyword: "select")
            && store.dialect.isUnfinished(String(decoding: text, as: UTF8.self)))
        if isSQL || !Command.starts(text) { return false }
        hasOnlyQueries = hasOnlyQueries && Arguments(text).next?.isKeyword("select") == true
      }
      return !hasOnlyQueries || session.parameters.knownNames.isEmpty
    }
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
        try forEachStatement { text in
          let statement = try session.statement(text)
          guard let table = statement.target else { return try session.print(resultOf: statement) }
          writes = true
          let step = try store.stage(statement, in: table).warningOfMisfits(in: table.fields)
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

  private func forEachStatement(_ body: ([UInt8]) throws -> Void) throws {
    let buffer = StatementBuffer(store.dialect)
    let lines = lines
    var number: Int?
    func run(_ statement: StatementBuffer.Statement) throws {
      number = statement.line
      try Interruption.check()
      if !store.dialect.isImpliedBySandbox(String(decoding: statement.text, as: UTF8.self)) {
        try Session.namingInvisibleCause(in: statement.text) { try body(statement.text) }
      }
      store.restIfDue()
      number = nil
    }
    do {
      while let line = try lines.next(beforeWaiting: {}) {
        for statement in try buffer.add(line) where statement.line != nil { try run(statement) }
      }
      if buffer.rest.line != nil || buffer.isEnclosed { try run(buffer.rest) }
    } catch {
      throw Failure(error, in: session, at: (name, number ?? buffer.rest.line ?? lines.number))
    }
  }
}
