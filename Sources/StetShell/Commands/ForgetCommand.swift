import StetDrafts
import StetEngine
import StetStore
import StetValues

extension Command {
  static let forget: Command = Command(
    name: "forget", group: .keep,
    syntaxes: [
      Syntax(
        "forget N",
        "Remove a save's values and its note from the history for good, and the typed lines that hold them. "
          + "It stays listed, and cannot be reverted."
      ),
      Syntax(
        "forget TABLE KEY",
        "The same for each save that touched a row, or a row that was erased with it. Proposals and "
          + "abandoned drafts that hold their rows are dropped."
      ),
      Syntax(
        "forget before DATE",
        "The same for the saves, proposals and abandoned drafts from before a time, as log shows times."
      ),
    ],
    example: ["erase person 2", "done", "forget person 2"]
  ) { session, arguments in
    arguments.usage = "forget N, forget TABLE KEY or forget before DATE"
    let memories = try session.memories(&arguments)
    guard !session.isSpoiled else { throw Refusal(.spoiled) }
    try session.parameters.requireAllDeclared(includingOuter: true)
    try session.settle()
    let forgotten = try session.store.forget(memories) { saves in
      try session.removeTypedLines(about: saves, memories)
    }
    let saves = forgotten.saves
    let verb = session.store.options.isDryRun ? "would forget" : "forgot"
    let numbers = saves.prefix(20).map { "#\($0.number)" } + (saves.count > 20 ? ["…"] : [])
    try session.say(
      saves.isEmpty
        ? "no save holds such values"
        : "\(verb) the values of \(counted(saves.count, "save")): \(numbers.commaSeparated)",
      [("saves", .list(saves.map { JSON($0.number) }))])
    for entry in forgotten.notes {
      try session.say("\(verb) the note of save #\(entry.number)", [("note", JSON(entry.number))])
    }
    for proposal in forgotten.proposals {
      try session.say(
        "\(verb) proposal \(proposal.number)" + (proposal.closure == nil ? ", which was open" : ""),
        [("proposal", JSON(proposal.number))])
    }
    for draft in forgotten.drafts {
      try session.say(
        "\(verb) draft \(draft.number) of \(session.shown(draft.time)): \(draft.summary)",
        [("draft", JSON(draft.number))])
    }
  }
}

extension Session {
  fileprivate func removeTypedLines(about saves: [LogEntry], _ memories: Memories) throws {
    guard let file = paths.stateFolder.map(TypedLines.init), case let lines = file.all(),
      !lines.isEmpty
    else { return }
    var traces = LineTraces(in: lines, sparing: try vocabulary())
    func note(_ record: Record, in table: Table) {
      traces.note(key: Word(typed: Array(Spelling.key(of: record, in: table).utf8)).text)
      for field in table.fields where !record[field.column].isNull {
        let value = record[field.column]
        if case .text(let bytes) = value { traces.note(bytes) }
        if field.form != .text { traces.note(Array(ValueText.text(value, as: field.form).utf8)) }
        if let number = value.integer, field.form != .integer {
          traces.note(Array(String(number).utf8))
        }
      }
    }
    if case .row(let table, let key) = memories {
      let parts = zip(key, table.keyFields).map { value, field in
        value.string ?? ValueText.text(value, as: field.form)
      }
      traces.note(key: parts.joined(separator: ","))
      for part in parts { traces.note(Array(part.utf8)) }
      if let row = try store.row(in: table, key: key) { note(row.record, in: table) }
    }
    for entry in saves {
      traces.note(Array((entry.note ?? "").utf8))
      for group in try store.changes(of: entry) {
        try Interruption.check()
        for case let record? in group.changes.flatMap({ [$0.baseline, $0.current] }) {
          note(record, in: group.table)
        }
      }
    }
    try file.remove(traces.traces)
    terminal?.reloadTypedLines()
  }

  private func vocabulary() throws -> [String] {
    let usages = Command.all.flatMap(\.syntaxes).flatMap { $0.usage.split { !$0.isLowercase } }
    return try usages.map(String.init) + [
      "null", "true", "false", "now", "today", "select", "from", "and",
    ]
      + store.tableNames()
  }

  fileprivate func memories(_ arguments: inout Arguments) throws -> Memories {
    var ahead = arguments
    if let number = try number(&ahead), ahead.isEmpty { return .save(number) }
    ahead = arguments
    if ahead.take(keyword: "before") {
      let typed = try Array(Word(typed: resolving(ahead.rest)).text.utf8)
      if typed.withUnsafeBufferPointer(DateReader.isTime) {
        let form = try Form.date(DateForm(.count(.unixMicroseconds))).inZone(store.shownZone())
        let field = Field(name: "DATE", column: 0, typeName: "", form: form, affinity: .integer)
        let time = try ValueReader.value(of: typed, for: field, now: store.now)
        return .before(Moment(unixMicroseconds: time.integer ?? 0))
      }
      guard try store.hasTable(named: "before") else {
        throw arguments.misfit("before takes a time such as 2026-03-01 or now-90d")
      }
    }
    let table = try table(arguments.require("what to forget"))
    let key = try values(ofKey: parameters.resolving(key: arguments.require("the key")), in: table)
    try arguments.end()
    return .row(table, key: key)
  }
}
