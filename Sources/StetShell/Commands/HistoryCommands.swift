import StetDrafts
import StetEngine
import StetStore

extension Command {
  static let log: Command = Command(
    name: "log", group: .keep,
    syntaxes: [
      Syntax("log", "List the saves."), Syntax("log N", "Show what one save changed."),
      Syntax("log TABLE", "List the saves that touched a table."),
      Syntax("log TABLE KEY", "Show one row's history."),
    ],
    example: ["edit 3", "set timestamp now", "done", "log", "log 1", "log item 3"]
  ) { session, arguments in
    let store = session.store
    guard !arguments.isEmpty else {
      return try session.print(log: store.log(), otherwise: "no saves yet")
    }
    var ahead = arguments
    if let number = try session.number(&ahead), ahead.isEmpty {
      let entry = try store.logEntry(number)
      try session.printHeading(of: entry)
      guard !entry.isForgotten else { return }
      return try session.printDiff(
        store.changes(of: entry).flatMap { group in group.changes.map { (group.table, $0) } })
    }
    arguments.usage = "log, log N or log TABLE KEY"
    let table = try session.table(arguments.word())
    guard let word = try arguments.word() else {
      return try session.print(
        log: store.log(of: table), otherwise: "no save has changed that table")
    }
    let key = try session.values(ofKey: session.parameters.resolving(key: word), in: table)
    try arguments.end()
    let saves = try store.log(of: table, key: key)
    if saves.isEmpty { try session.say("no save has changed that row") }
    for (entry, groups) in saves {
      try session.printHeading(of: entry)
      for group in groups {
        for change in group.changes { try session.print(change, in: group.table) }
      }
    }
  }

  static let revert: Command = Command(
    name: "revert", group: .bulk,
    syntaxes: [
      Syntax(
        "revert [N]",
        "Stage the inverse of save N, or of your last save. Later work is kept, and is a conflict where it "
          + "touched the same field. Outside a sandbox this opens one. For work that is not saved yet, use undo or cancel."
      )
    ],
    example: ["delete item 5", "revert", "done"]
  ) { session, arguments in
    let store = session.store
    let number = try session.number(&arguments)
    try arguments.end()
    let entry = try number.map(store.logEntry) ?? store.lastRevertibleSave()
    let step = try session.staging { try store.revert(entry) }
    try session.printHeading(of: entry, prefix: "reverting ")
    try session.printTally(of: step)
    try session.printClearedTables(ofWholeStack: false)
    if entry.batch != nil && store.stack.top.batching != nil { try session.sayHowDoneSaves() }
    try session.print(incoming: [])
  }

  static let drafts: Command = Command(
    name: "drafts", group: .keep,
    syntaxes: [
      Syntax("drafts", "List the work left by terminals that died."),
      Syntax("drafts drop N", "Discard one for good."),
    ],
    example: ["drafts"]
  ) { session, arguments in
    if arguments.take(keyword: "drop") {
      arguments.usage = "drafts drop N"
      guard let number = arguments.number() else { throw arguments.misfit("the number is missing") }
      try arguments.end()
      guard !session.store.options.isReadOnly && !session.store.options.isDryRun else {
        throw Refusal(.runChangesNothing)
      }
      try session.abandonedDraft(number).discard()
      return try session.say("draft \(number) dropped")
    }
    try arguments.end()
    let rows = try session.store.abandonedDrafts().map { draft in
      [.integer(Int64(draft.number))]
        + [try session.shown(draft.time), draft.user, draft.summary + draft.elsewhere.mark].map(
          Value.init)
    }
    try rows.isEmpty
      ? session.say("no drafts") : session.printTable(["draft", "time", "user", "pending"], rows)
  }

  static let resume: Command = Command(
    name: "resume", group: .keep,
    syntaxes: [
      Syntax("resume [N]", "Bring back a dead terminal's sandboxes, checked against today's file.")
    ],
    example: ["resume"]
  ) { session, arguments in
    let number = arguments.number()
    try arguments.end()
    let draft = try session.abandonedDraft(number)
    let incoming = try session.store.resume(draft)
    try session.say(
      "resumed draft \(draft.number) of \(session.shown(draft.time)): \(Tally(session.store.stack.openChanges))"
        + draft.elsewhere.mark)
    try session.print(incoming: incoming)
  }
}

extension Session {
  fileprivate func abandonedDraft(_ number: Int?) throws -> AbandonedDraft {
    let drafts = try store.abandonedDrafts().filter { number == nil || $0.number == number }
    guard let draft = drafts.last(where: { $0.elsewhere == nil }) ?? drafts.last else {
      throw Refusal(.noSuchDraft(number: number))
    }
    return draft
  }

  fileprivate func print(log entries: [LogEntry], otherwise none: String) throws {
    let hasRoles = entries.contains { $0.role != nil }
    let rows = try entries.map { entry -> [Value] in
      let texts =
        [try shown(entry.time), entry.user] + (hasRoles ? [entry.role] : []) + [
          entry.summary, entry.note,
        ]
      return [.integer(Int64(entry.number))] + texts.map { $0.map(Value.init) ?? .null }
    }
    guard !rows.isEmpty || printsJSON else { return try say(none) }
    try printTable(
      ["save", "time", "user"] + (hasRoles ? ["role"] : []) + ["changes", "note"], rows)
  }

  func printHeading(of entry: LogEntry, prefix: String = "") throws {
    try say(
      "\(prefix)save #\(entry.number) by \(entry.author), \(shown(entry.time)), \(entry.summary)\(entry.note.map { ": \($0)" } ?? "")",
      style: .heading,
      [("save", JSON(entry.number)), ("user", JSON(entry.user)), ("note", JSON(entry.note))]
        + (entry.role.map { [("role", JSON($0))] } ?? []) + entry.membersOfProposal)
  }
}

extension LogEntry {
  fileprivate var role: String? { provenance?.role }

  /// On a shared history the user is a role too, and mostly the same one.
  fileprivate var author: String { role.map { $0 == user ? user : "\(user) as \($0)" } ?? user }

  fileprivate var membersOfProposal: JSON.Members {
    guard let proposal else { return [] }
    return [
      ("proposal", JSON(proposal.number)), ("by", JSON(proposal.proposer.name)),
      ("amended", .flag(proposal.isAmended)),
    ]
  }

  private var origin: String {
    proposal.map { " (proposal \($0.number) by \($0.proposer)\($0.isAmended ? ", amended" : ""))" }
      ?? ""
  }

  fileprivate var summary: String {
    "\(tally)" + origin + (reverts.map { " (reverts #\($0))" } ?? "")
      + (batch == nil ? "" : " (in batches)") + (isUncertain ? " (uncertain)" : "")
      + (isForgotten ? " (forgotten)" : "") + elsewhere.mark + acceptance
  }

  private var acceptance: String {
    guard let accepted else { return "" }
    return accepted.isEmpty
      ? " (done!)" : " (done!, although \(accepted.joined(separator: ", and ")))"
  }
}

extension Elsewhere? {
  var mark: String { map { " (made elsewhere, on \($0))" } ?? "" }
}
