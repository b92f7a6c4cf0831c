import StetDrafts
import StetStore

extension Command {
  static let source: Command = Command(
    name: "source", group: .keep,
    syntaxes: [
      Syntax(
        "source PATH",
        "Run a script, up to its first failure. Inside a sandbox, the script's saves fold into that sandbox."
      )
    ],
    example: ["edit", "source fix.stet", "diff", "done"]
  ) { session, arguments in
    guard let path = arguments.restAsText() else { throw arguments.misfit("the path is missing") }
    guard session.scriptDepth < Limits.nestedScripts else {
      throw Refusal(.tooManyScripts)
    }
    let lines = LineReader(try session.openForReading(path))
    try session.inScript {
      do {
        while !session.hasEnded, let line = try lines.next(beforeWaiting: session.settle) {
          try Interruption.check()
          try session.run(line: line)
        }
        guard !session.store.stack.drafts.dropFirst(session.floor).contains(where: \.hasChanges)
        else {
          throw Refusal(.unfinishedScript)
        }
      } catch {
        var failure = Failure(error, in: session)
        // A script that sources itself is named once.
        if failure.places.first.map({ $0 == (path, lines.number) }) != true {
          failure.places.insert((path, lines.number), at: 0)
        }
        throw failure
      }
    }
  }
}

extension Session {
  /// A script has its own top level, current table and names for unsaved rows.
  fileprivate func inScript(_ body: () throws -> Void) rethrows {
    let outer = (floor: floor, offset: store.unsavedNumberOffset, table: currentTableName)
    floor = store.depth
    store.unsavedNumberOffset = floor == 0 ? 0 : store.stack.lastUnsavedNumber
    scriptDepth += 1
    defer {
      if floor == 0 { store.releaseStoredDraft() }
      dropSandboxes(above: floor)
      if floor == 0 { baseTable = outer.table } else { store.use(outer.table) }
      (floor, store.unsavedNumberOffset, hasEnded) = (outer.floor, outer.offset, false)
      scriptDepth -= 1
    }
    try body()
  }
}
