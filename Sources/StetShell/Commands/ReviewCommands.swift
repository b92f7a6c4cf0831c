import StetDrafts
import StetStore
import StetValues

extension Command {
  static let status: Command = Command(
    name: "status", group: .finish,
    syntaxes: [Syntax("status", "Show the open sandboxes, and what stands in the way of done.")],
    example: ["new person", "status"]
  ) { session, arguments in
    try arguments.end()
    let store = session.store
    if session.named != nil || store.dialect.capabilities.answersOverNetwork {
      let whereabouts = try session.whereabouts()
      try session.say(whereabouts.text, whereabouts.members)
    }
    guard store.depth > 0 else { return try session.say("no sandbox is open") }
    if let number = store.stack.drafts.first?.reviewedProposal?.number {
      try session.say("reviewing proposal \(number)", [("proposal", JSON(number))])
    }
    try store.reviewViolations()
    for level in 1...store.depth {
      let tally = Tally(store.stack.drafts[level].changes)
      let (label, style) = session.promptPiece(level: level)
      let indent = String(repeating: "  ", count: level - 1)
      try session.say(
        "\(indent)\(label): \(tally)", style: style, [("level", JSON(level))] + tally.members)
    }
    if store.stack.drafts.first?.batching != nil { try session.sayHowDoneSaves() }
    for line in session.describe(store.stack.top.violations, namingRows: true, limit: .max) {
      try session.say(line, style: .error)
    }
    for line in session.describe(store.conflicts, limit: .max) { try session.say(line) }
  }

  static let diff: Command = Command(
    name: "diff", group: .finish,
    syntaxes: [
      Syntax(
        "diff [all] [sql]",
        "Show this sandbox's changes, or those of all open sandboxes, field by field or as SQL.")
    ],
    example: ["edit 3", "set timestamp now", "diff", "diff sql"]
  ) { session, arguments in
    let isSQLFirst = arguments.take(keyword: "sql")
    let isAll = arguments.take(keyword: "all")
    let isSQL = isSQLFirst || arguments.take(keyword: "sql")
    try arguments.end()
    let store = session.store
    guard isSQL else {
      try session.printDiff(isAll ? store.stack.openChanges : store.draft?.changes ?? [])
      return try session.printClearedTables(ofWholeStack: isAll)
    }
    try store.statements(ofWholeStack: isAll, session.say(sql:))
  }

  static let check: Command = Command(
    name: "check", group: .finish,
    syntaxes: [
      Syntax(
        "check",
        "Try to save all open sandboxes, and roll that back. It shows what cascades and triggers would change, "
          + "and fails if done would.")
    ],
    example: ["edit 3", "set timestamp now", "check"]
  ) { session, arguments in
    try arguments.end()
    try session.settle()
    do {
      var report = try session.store.check()
      report.inserted = []
      try session.print(report, verb: "would save")
    } catch let stop as SaveStop {
      throw Failure(stop, in: session, isDraftKept: true, limit: .max)
    }
  }

  static let refresh: Command = Command(
    name: "refresh", group: .finish,
    syntaxes: [Syntax("refresh", "Take what others have saved into the open sandboxes.")],
    example: ["edit 3", "refresh"]
  ) { session, arguments in
    try arguments.end()
    guard session.store.depth > 0 else {
      return try session.say("no sandbox is open, so every command reads the file afresh")
    }
    let incoming = try session.store.refresh()
    try session.print(
      incoming: incoming, reworked: session.store.rework(),
      otherwise: "others have changed none of the draft's rows")
  }

  static let resolve: Command = Command(
    name: "resolve", group: .finish,
    syntaxes: [
      Syntax(
        "resolve mine|theirs [FIELD]",
        "Settle this sandbox's conflicts, or those in one field: keep this draft's side, or take the other."
      )
    ],
    example: [
      "edit 3", "set timestamp now", "done", "edit 3", "set timestamp today", "done", "revert 1",
      "resolve mine",
    ]
  ) { session, arguments in
    let isMine = arguments.take(keyword: "mine")
    guard isMine || arguments.take(keyword: "theirs") else {
      throw arguments.misfit("say mine or theirs")
    }
    let field = try arguments.word()?.text
    try arguments.end()
    try session.requireSandbox()
    let count = try session.store.resolve(isMine ? .mine : .theirs, field: field)
    let reworked = try session.store.rework()
    for line in session.describe(reworked: reworked) { try session.say(line) }
    try session.say(
      "\(counted(count, "conflict")) resolved; pending: \(Tally(session.store.stack.top.changes))")
  }
}

extension Session {
  /// What others changed, and the conflicts that the top draft now has.
  func print(incoming: [RowChange], reworked: [RowChange] = [], otherwise quiet: String? = nil)
    throws
  {
    let lines =
      describe(incoming: incoming) + describe(reworked: reworked) + describe(store.conflicts)
    for line in lines.isEmpty ? [quiet].compactMap(\.self) : lines { try say(line) }
    if !store.conflicts.isEmpty {
      try say("choose with resolve mine or resolve theirs", style: .warning)
    }
  }
}
