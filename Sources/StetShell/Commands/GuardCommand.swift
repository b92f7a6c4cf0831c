import StetDrafts
import StetEngine
import StetExchange
import StetStore
import StetValues

extension Command {
  static let `guard`: Command = Command(
    name: "guard", group: .script,
    syntaxes: [
      Syntax(
        "guard patch SALT by NAME on PLACE MARKS",
        "Only patch writes this command. This form says who made the patch, and on which database."),
      Syntax("guard once", "Fail if the history shows that the patch has been applied."),
      Syntax(
        "guard once with N rows in TABLE where EXPR",
        "Fail if more rows than that are like one that the patch adds."),
      Syntax("guard fields of TABLE (FIELD, …)", "List the fields that a table's digests cover."),
      Syntax(
        "guard copy [defaulted] [counted]", "Have this sandbox's rows saved as those of copy are."),
      Syntax(
        "guard row|others DIGEST",
        "Fail if the selected row's fields have changed. With others, --merge goes on all the same."
      ),
    ],
    example: ["edit 3", "set timestamp now", "patch fix.stet", "cancel", "source fix.stet"]
  ) { session, arguments in
    guard session.patch != nil else { throw Refusal(.guardOutsidePatch) }
    if arguments.take(keyword: "patch") { return try session.readOrigin(&arguments) }
    guard let salt = session.patch?.salt else { throw Refusal(.damagedPatch) }
    if arguments.take(keyword: "once") {
      return try session.requireUnapplied(patch: salt, &arguments)
    } else if arguments.take(keyword: "copy") {
      try session.requireSandbox()
      var marks = Retraction.copied
      if arguments.take(keyword: "defaulted") { marks.insert(.takesDefaults) }
      if arguments.take(keyword: "counted") { marks.insert(.countedAlready) }
      try session.store.restage(asCopyWith: marks)
    } else if arguments.take(keyword: "fields"), arguments.take(keyword: "of") {
      guard let (name, names) = try session.nameAndFields(&arguments) else {
        throw Refusal(.damagedPatch)
      }
      let table = try session.table(name)
      session.patch?.seals[table.name] = try RowSeal(
        of: table, fields: session.fields(named: names, in: table), salt: salt, in: session.store)
    } else {
      let mayMerge = arguments.take(keyword: "others")
      guard mayMerge || arguments.take(keyword: "row"), let sealed = try arguments.word() else {
        throw Refusal(.damagedPatch)
      }
      try session.checkSelectedRow(sealedAs: sealed.text, mayMerge: mayMerge, arguments)
    }
    guard arguments.isEmpty else { throw Refusal(.damagedPatch) }
  }
}

extension Session {
  fileprivate func readOrigin(_ arguments: inout Arguments) throws {
    guard let salt = try arguments.word()?.text, salt.allSatisfy(\.isHexDigit), salt.count >= 16,
      arguments.take(keyword: "by"), let author = try arguments.word()?.text,
      arguments.take(keyword: "on"), let place = try arguments.word()?.text,
      let literal = try arguments.word()?.typed,
      let packed = literal.withUnsafeBufferPointer({
        HexText.digits(ofLiteral: $0).flatMap(HexText.bytes)
      }),
      let marks = Record(packed: packed), arguments.isEmpty
    else { throw Refusal(.damagedPatch) }
    patch?.salt = salt
    let origin = Provenance(place: place, role: nil, marks: marks)
    let here = try store.withView { view in
      try view.transaction.recognizes(origin, hasHistoryMoved: false)
        ? nil : view.transaction.provenance(ofWorkOn: []).place
    }
    guard let here else { return }
    try warn(
      "\(author) made this patch on another database\(here == place ? " at" : ",") \(place); "
        + "it applies here if its checks hold")
  }

  fileprivate func requireUnapplied(patch id: String, _ arguments: inout Arguments) throws {
    try requireSandbox()
    guard arguments.take(keyword: "with") else {
      guard arguments.isEmpty else { throw Refusal(.damagedPatch) }
      try store.requireUnapplied(patch: id)
      return store.notePatch(id)
    }
    guard let count = arguments.number(),
      arguments.take(keyword: "rows") || arguments.take(keyword: "row"),
      arguments.take(keyword: "in"), let (table, condition) = try filter(&arguments)
    else { throw Refusal(.damagedPatch) }
    guard try store.count(table, where: condition) > count else { return }
    throw Refusal(.patchSeemsApplied(table: table.name))
  }

  fileprivate func checkSelectedRow(sealedAs sealed: String, mayMerge: Bool, _ arguments: Arguments)
    throws
  {
    let (table, row) = try onlySelectedRow(for: arguments)
    guard let seal = patch?.seals[table.name] else { throw Refusal(.damagedPatch) }
    // The table's columns may have moved since its fields were listed.
    guard seal.table.hasSameLayout(as: table) else {
      throw Refusal(.redefinedTable(name: table.name))
    }
    let verdict = seal.verdict(on: row, sealedAs: sealed)
    guard verdict != .same else { return }
    let name = "\(table.name) \(key(row.id, row.record, in: table))"
    guard mayMerge else { throw Refusal(.sealedRowChanged(row: name)) }
    guard verdict == .changed else {
      throw Failure(contention: PatchProblem.mayBeOtherRecord(row: name))
    }
    guard store.options.merges else {
      throw Failure(contention: PatchProblem.otherFieldsChanged(row: name))
    }
    try say("merged \(name), whose other fields have changed since the patch was made")
  }
}
