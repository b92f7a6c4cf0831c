import StetDrafts
import StetStore
import StetValues

extension Command {
  static let forget: Command = Command(
    name: "forget", group: .keep,
    syntaxes: [
      Syntax(
        "forget N",
        "Remove a save's values from the history for good. It stays listed, and cannot be reverted."
      ),
      Syntax(
        "forget TABLE KEY",
        "The same for each save that touched a row. Abandoned drafts that hold their rows are dropped."
      ),
      Syntax(
        "forget before DATE",
        "The same for the saves and abandoned drafts from before a time, as log shows times."),
    ],
    example: ["erase person 2", "done", "forget person 2"]
  ) { session, arguments in
    arguments.usage = "forget N, forget TABLE KEY or forget before DATE"
    let memories = try session.memories(&arguments)
    guard !session.isSpoiled else { throw Refusal(.spoiled) }
    try session.parameters.requireAllDeclared(includingOuter: true)
    try session.settle()
    let (saves, drafts) = try session.store.forget(memories)
    let verb = session.store.options.isDryRun ? "would forget" : "forgot"
    let numbers = saves.prefix(20).map { "#\($0.number)" } + (saves.count > 20 ? ["…"] : [])
    try session.say(
      saves.isEmpty
        ? "no save holds such values"
        : "\(verb) the values of \(counted(saves.count, "save")): \(numbers.commaSeparated)",
      [("saves", .list(saves.map { JSON($0.number) }))])
    for draft in drafts {
      try session.say(
        "\(verb) draft \(draft.number) of \(session.shown(draft.time)): \(draft.summary)",
        [("draft", JSON(draft.number))])
    }
  }
}

extension Session {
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
