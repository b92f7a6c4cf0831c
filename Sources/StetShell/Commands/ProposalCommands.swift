import StetDrafts
import StetEngine
import StetStore
import StetValues

extension Command {
  static let propose: Command = Command(
    name: "propose", group: .team,
    syntaxes: [
      Syntax(
        "propose NOTE",
        "Store the outermost sandbox's changes in the history for someone else to review, and close it. "
          + "Nothing is saved. The note says why.")
    ],
    example: ["edit 3", "set timestamp now", "propose the clock was wrong"]
  ) { session, arguments in
    guard let note = try session.note(in: arguments), !note.allSatisfy(\.isWhitespace) else {
      throw arguments.misfit("the note, which tells the reviewer why, is missing")
    }
    try session.propose(note: note)
  }

  static let review: Command = Command(
    name: "review", group: .team,
    syntaxes: [
      Syntax("review", "List the open proposals."),
      Syntax(
        "review N",
        "Open a proposal as a sandbox, and show its diff. Rows that have changed since are conflicts. done "
          + "saves it, and cancel leaves it open."),
    ],
    example: ["edit 3", "set timestamp now", "propose the clock was wrong", "review 1", "done"]
  ) { session, arguments in
    guard !arguments.isEmpty else { return try session.printOpenProposals() }
    let number = try session.proposalNumber(&arguments, usage: "review N")
    try arguments.end()
    try session.print(session.opening { try session.store.review(number) })
  }

  static let reject: Command = Command(
    name: "reject", group: .team,
    syntaxes: [
      Syntax(
        "reject N [NOTE]", "Close a proposal without saving it. Its proposer can read the note.")
    ],
    example: [
      "edit 3", "set timestamp now", "propose the clock was wrong", "reject 1 it was right",
    ]
  ) { session, arguments in
    let store = session.store
    let number = try session.proposalNumber(&arguments, usage: arguments.usage)
    guard !session.isSpoiled else { throw Refusal(.spoiled) }
    try session.parameters.requireAllDeclared(includingOuter: true)
    let isOpen = store.stack.drafts.first?.reviewedProposal?.number == number
    guard store.depth == 0 || (isOpen && session.floor == 0) else { throw Refusal(.sandboxOpen) }
    try session.settle()
    try store.reject(number, note: session.note(in: arguments))
    session.dropSandboxes()
    try session.say(
      "\(store.options.isDryRun ? "would reject" : "rejected") proposal \(number)",
      [("proposal", JSON(number))])
  }
}

extension Session {
  func propose(note: String) throws {
    try requireSandbox()
    guard !isSpoiled else { throw Refusal(.notProposed(cause: Refusal(.spoiled))) }
    try parameters.requireAllDeclared(includingOuter: true)
    try settle()
    let report: ProposalReport
    do { report = try store.propose(note: note, typedLines: typedCommands.lines) } catch {
      var failure = Failure(error, in: self)
      failure.cause = Refusal(.notProposed(cause: failure.cause))
      throw failure
    }
    if report.number != nil { noteSave() }
    for line in describe(incoming: report.merged, as: "merged") { try say(line) }
    guard !printsJSON else { return try print(json: [("proposal", JSON(report.number))]) }
    guard let number = report.number else { return try say("would propose: \(report.tally)") }
    let replaced = report.replaced.map { ", in place of proposal \($0)" } ?? ""
    try say(
      "proposal \(number): \(report.tally)\(replaced); to save it, a reviewer types review \(number) and then done"
    )
  }

  fileprivate func proposalNumber(_ arguments: inout Arguments, usage: String) throws -> Int {
    arguments.usage = usage
    guard let number = try number(&arguments) else {
      throw arguments.misfit("give the number of a proposal, as review lists it")
    }
    return number
  }

  fileprivate func printOpenProposals() throws {
    let proposals = try store.openProposals()
    guard !printsJSON else {
      for proposal in proposals {
        try print(json: members(of: proposal) + [("changes", JSON(proposal.tally?.description))])
      }
      return
    }
    guard !proposals.isEmpty else { return try say("no open proposals") }
    let rows = try proposals.map { proposal -> [Value] in
      let texts = [
        try proposal.time.map(shown), proposal.proposer.description, proposal.tally?.description,
        proposal.note,
      ]
      return [.integer(Int64(proposal.number))] + texts.map { $0.map(Value.init) ?? .null }
    }
    try printTable(["proposal", "time", "by", "changes", "note"], rows)
  }

  private func members(of proposal: Proposal) throws -> JSON.Members {
    [
      ("proposal", JSON(proposal.number)), ("by", JSON(proposal.proposer.name)),
      ("note", JSON(proposal.note)), ("agent", .flag(proposal.proposer.isAgent)),
      ("time", JSON(try proposal.time.map(shown))),
    ]
  }

  /// The diff comes last, so that nothing which the proposer wrote can push it off the screen.
  fileprivate func print(_ review: Review) throws {
    let proposal = review.proposal
    let age = proposal.time.map { ", \(Self.age(of: $0, at: store.now))" } ?? ""
    let members = try members(of: proposal)
    try say(
      "proposal \(proposal.number) by \(proposal.proposer)\(age)\(review.elsewhere.mark): \(proposal.note ?? "")",
      style: .heading, members)
    for line in review.typedLines.prefix(TypedCommands.mostLines + 1) {
      try say(
        "typed: " + DisplayWidth.shortened(line, to: 300), style: .faint, [("typed", JSON(line))])
    }
    for number in review.revertedSaves {
      try printHeading(of: store.logEntry(number), prefix: "reverting ")
    }
    if review.holdsCopy {
      try say(
        "it is a copy from another database, so the save will undo what triggers would count or add for its rows",
        style: .warning)
    }
    try printDiff(store.stack.top.changes)
    try printClearedTables(ofWholeStack: false)
    for line in describe(store.stack.top.violations, namingRows: true) {
      try say(line, style: .error)
    }
    try print(incoming: [])
  }

  /// Such as "3 hours ago".
  private static func age(of time: Moment, at now: Moment) -> String {
    let seconds = Int((now.unixMicroseconds - time.unixMicroseconds) / 1_000_000)
    let units: KeyValuePairs<String, Int> = ["day": 86_400, "hour": 3600, "minute": 60]
    guard let (name, length) = units.first(where: { abs(seconds) >= $0.value }) else {
      return "less than a minute ago"
    }
    return counted(abs(seconds) / length, name) + (seconds > 0 ? " ago" : " from now")
  }
}
