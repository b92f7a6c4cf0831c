import StetDrafts
import StetEngine
import StetStore

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

extension Command {
  static let source: Command = Command(
    name: "source", group: .script,
    syntaxes: [
      Syntax(
        "source PATH [with NAME=VALUE …]",
        "Run a script, up to its first failure. Inside a sandbox, the script's saves fold into that sandbox. "
          + "with gives values to its parameters. A PATH that ends in .sql is staged whole, as one step."
      )
    ],
    example: ["edit", "source fix.stet", "diff", "done"]
  ) { session, arguments in
    arguments.usage = "source PATH"
    let (path, given) = try session.scriptAndValues(&arguments)
    guard session.scriptDepth < Limits.nestedScripts else { throw Refusal(.tooManyScripts) }
    let file = try session.openForReading(path)
    let outer = session.parameters
    session.parameters = Parameters(given: given, within: outer)
    defer { session.parameters = outer }
    if SQLFile.isNamed(by: path) {
      try SQLFile(file, in: session).stage()
    } else {
      try session.run(script: LineReader(file), at: path)
    }
  }

  static let param: Command = Command(
    name: "param", group: .script,
    syntaxes: [
      Syntax(
        "param NAME [DEFAULT]",
        "From here on :NAME stands for its value: as a KEY, as a whole VALUE, and in an EXPR or a statement, "
          + "where it is bound. --set NAME=VALUE or source PATH with NAME=VALUE gives the value.")
    ],
    example: ["param who 2", "show person :who", "list recipe where author = :who"]
  ) { session, arguments in
    guard let word = try arguments.fieldName() else {
      throw arguments.misfit("the name is missing")
    }
    let typed = word.typed.dropFirst(word.typed.first == UInt8(ascii: ":") ? 1 : 0)
    _ = arguments.take(symbol: "=")
    let (name, value) = try Parameters.checked(Array(typed), session.resolving(arguments.rest))
    try session.declareParameter(name, default: arguments.isEmpty ? nil : value)
  }
}

extension Session {
  /// A path may have spaces, and even the word `with`, if such a file exists.
  fileprivate func scriptAndValues(_ arguments: inout Arguments) throws -> (
    path: String, given: [String: [UInt8]]
  ) {
    var rest = arguments
    guard let whole = arguments.restAsText() else { throw arguments.misfit("the path is missing") }
    guard access(paths.forReading(whole), F_OK) != 0 else { return (whole, [:]) }
    let typed = rest.rest
    while (try? rest.word()) != nil {
      let path = typed.dropLast(rest.rest.count).withUnsafeBufferPointer {
        Word(typed: Array($0.withoutPadding)).text
      }
      guard rest.take(keyword: "with") else { continue }
      guard rest.rest.contains(UInt8(ascii: "=")) || access(paths.forReading(path), F_OK) == 0
      else { break }
      rest.usage = Command.source.syntaxes[0].usage
      var given: [String: [UInt8]] = [:]
      repeat {
        guard let name = try rest.fieldName(), rest.take(symbol: "=") else {
          throw rest.misfit("each name needs =VALUE, and a value with spaces needs quotes")
        }
        try Parameters.give(name.typed, resolving(rest.adjacentValue().typed), to: &given)
      } while !rest.isEmpty
      return (path, given)
    }
    return (whole, [:])
  }

  /// A script has its own top level, current table and names for unsaved rows.
  fileprivate func run(script lines: LineReader, at path: String) throws {
    let outer = (floor: floor, offset: store.unsavedNumberOffset, table: currentTableName)
    floor = store.depth
    store.unsavedNumberOffset = floor == 0 ? 0 : store.stack.lastUnsavedNumber
    (scriptDepth, upcomingLine) = (scriptDepth + 1, nil)
    let outerLines = readUpcomingLine
    expect(linesOf: lines)
    defer {
      readUpcomingLine = outerLines
      if floor == 0 { store.releaseStoredDraft() }
      dropSandboxes(above: floor)
      if floor == 0 { baseTable = outer.table } else { store.use(outer.table) }
      (floor, store.unsavedNumberOffset, hasEnded) = (outer.floor, outer.offset, false)
      (scriptDepth, openStatement) = (scriptDepth - 1, nil)
      patch = nil
    }
    var number = 0
    do {
      while !hasEnded {
        if !isInStatement { number = lines.number + 1 }
        guard let line = try lines.next(beforeWaiting: settle) else { break }
        try Interruption.check()
        try lookAhead(from: line, in: lines)
        try run(line: line)
      }
      try requireNoOpenStatement()
      number = lines.number
      guard !store.stack.drafts.dropFirst(floor).contains(where: \.hasChanges) else {
        throw Refusal(.unfinishedScript)
      }
      try parameters.requireAllDeclared(includingOuter: false)
    } catch {
      throw Failure(error, in: self, at: (path, number))
    }
  }
}
