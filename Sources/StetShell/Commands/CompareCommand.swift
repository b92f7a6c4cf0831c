import StetDrafts
import StetEngine
import StetExchange
import StetStore
import StetValues

extension Command {
  static let compare: Command = Command(
    name: "compare", group: .look,
    syntaxes: [
      Syntax(
        "compare with SOURCE",
        "Count, table by table, the rows that differ in a second database. SOURCE is @name, a path or a URI, "
          + "and is only read."),
      Syntax(
        "compare with SOURCE TABLE [where EXPR]",
        "Show those rows, field by field. The condition is evaluated on each side."),
    ],
    example: ["compare with backup.db", "compare with backup.db person"]
  ) { session, arguments in
    guard arguments.take(keyword: "with") else { throw arguments.misfit("with is missing") }
    let name = try arguments.source()
    guard !arguments.isEmpty else {
      return try Comparer(in: session, with: session.source(named: name).store).compareAllTables()
    }
    arguments.usage = Command.compare.syntaxes[1].usage
    let table = try session.table(arguments.startsClause ? nil : arguments.word())
    let condition = try arguments.condition()
    try arguments.end()
    try Comparer(in: session, with: session.source(named: name).store)
      .compareRows(of: table, where: condition)
  }
}

/// Prints how a second database differs.
private struct Comparer {
  let session: Session
  let source: Store
  private let age: Stopwatch = Stopwatch()
  private var store: Store { session.store }

  /// A quick comparison is paged like any other output.
  private static let patience: Double = 0.3

  init(in session: Session, with source: Store) {
    self.session = session
    self.source = source
  }

  // MARK: All tables

  /// A table that cannot be read does not keep the others from being compared, but it fails the command.
  func compareAllTables() throws {
    var isSame = true
    var failure: Refusal?
    for match in try store.tableMatches(with: source) {
      do {
        if try !isAlike(match) { isSame = false }
      } catch  where Self.concernsOneTable(error) {
        try printNotCompared(match.name, because: (error as? Refusal)?.gist ?? "\(error)")
        failure = failure ?? Refusal(.notCompared(table: match.name, cause: error))
      }
      store.rest()
    }
    if let failure { throw failure }
    if isSame { try session.say("no differences") }
  }

  private func isAlike(_ match: TableMatch) throws -> Bool {
    let name = JSON(match.name)
    if let side = match.onlySide {
      try session.say(
        "table \(match.name): only \(side)", style: side.style,
        [("table", name), ("only", JSON(side.rawValue))])
      return false
    }
    guard !match.isVirtual else {
      try printNotCompared(match.name, because: "it is a virtual table")
      return false
    }
    let pair = try pair(
      store.table(named: match.name), source.counterpart(ofTable: match.nameThere))
    let hasOwnFields = try printOwnFields(of: pair)
    guard pair.hasSharedKey else {
      try printNotCompared(match.name, because: "it has no primary key that both sides share")
      return false
    }
    let counts = try comparison(of: pair).run(in: store, against: source, where: nil)
    guard !counts.isEmpty else { return !hasOwnFields }
    try session.say(
      "\(match.name): \(counts)",
      [
        ("table", name), ("only_here", JSON(counts.onlyHere)),
        ("only_there", JSON(counts.onlyThere)),
        ("different", JSON(counts.different)),
      ])
    return false
  }

  private static func concernsOneTable(_ error: any Error) -> Bool {
    guard let refusal = error as? Refusal else {
      return (error as? DatabaseError)?.isAboutSQL == true
    }
    guard case SourceProblem.inSource(let cause) = refusal.cause else {
      return !(refusal.cause is FileProblem)
    }
    return concernsOneTable(cause)
  }

  private func printNotCompared(_ table: String, field: String? = nil, because cause: String) throws
  {
    try session.say(
      "\(field.map { "field \(table).\($0)" } ?? table): not compared, since \(cause)",
      style: .warning,
      [("table", JSON(table)), ("field", JSON(field)), ("not_compared", JSON(cause))])
  }

  /// Returns whether there are any.
  private func printOwnFields(of pair: TablePair) throws -> Bool {
    for side in [Side.here, .there] {
      for field in pair.fields(onlyOn: side) {
        guard !pair.isUnreadable(field, on: side.other) else {
          try printNotCompared(
            pair.here.name, field: field.name, because: "it cannot be read \(side.other)")
          continue
        }
        try session.say(
          "field \(pair.here.name).\(field.name): only \(side)", style: side.style,
          [
            ("table", JSON(pair.here.name)), ("field", JSON(field.name)),
            ("only", JSON(side.rawValue)),
          ])
      }
    }
    return !pair.onlyHere.isEmpty || !pair.onlyThere.isEmpty
  }

  // MARK: One table

  func compareRows(of table: Table, where condition: String?) throws {
    let pair = try pair(table, source.counterpart(ofTable: table.name))
    let comparison = try comparison(of: pair)
    if !session.printsJSON { _ = try printOwnFields(of: pair) }
    comparison.onDifference = { try print($0, in: table) }
    let counts = try comparison.run(in: store, against: source, where: condition)
    guard !session.printsJSON else { return }
    try session.say("\(table.name): \(counts)", style: .heading)
  }

  private func print(_ difference: RowDifference, in table: Table) throws {
    let key = Spelling.key(difference.key)
    guard !session.printsJSON else {
      return try session.print(json: [
        ("table", JSON(table.name)), ("key", JSON(key)),
        ("only", JSON(difference.onlySide?.rawValue)),
        ("here", JSON(difference.here)), ("there", JSON(difference.there)),
      ])
    }
    let row = "\(Spelling.name(table.name)) \(key)"
    guard let side = difference.onlySide else {
      try session.say("\(row): different", style: .changed)
      for (here, there) in zip(difference.here ?? [], difference.there ?? []) {
        let texts = session.shortened(
          [here, there].map { ValueText.text($0.value, as: $0.field.form) })
        try session.say("  \(here.field.name): here \(texts[0]), there \(texts[1])")
      }
      return
    }
    try session.say("\(row): only \(side)", style: side.style)
    for (field, value) in difference.here ?? difference.there ?? [] where !value.isNull {
      try session.say("  \(field.name): \(session.text(of: value, in: field))")
    }
  }

  // MARK: Both

  private func pair(_ here: Table, _ there: Table) throws -> TablePair {
    let pair = TablePair(here: here, there: there, isInOneEngine: store.hasSameEngine(as: source))
    try pair.requireReadableKey()
    for side in [Side.here, .there] where pair[side].stored.mayHideRows {
      try session.warn("\(here.name) is compared as row security lets this role see it \(side)")
    }
    return pair
  }

  private func comparison(of pair: TablePair) throws -> TableComparison {
    let comparison = try TableComparison(of: pair)
    comparison.onProgress = { rowCount in
      session.terminal?.report(
        progress: "\(ValueText.escaped(pair.here.name)), \(counted(rowCount, "row"))")
      if age.seconds > Self.patience { try session.output.offerEarly() }
    }
    return comparison
  }
}

extension Side {
  fileprivate var style: Style { self == .here ? .added : .removed }
}

extension JSON {
  fileprivate init(_ values: RowDifference.Values?) {
    self = values.map { .object($0.map { ($0.field.name, .value($0.value)) }) } ?? .value(.null)
  }
}
