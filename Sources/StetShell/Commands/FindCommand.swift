import StetDrafts
import StetEngine
import StetExchange
import StetStore
import StetValues

extension Command {
  static let find: Command = Command(
    name: "find", group: .look,
    syntaxes: [
      Syntax(
        "find TEXT [in TABLE]",
        "Show every field, in every table or in one, that contains the text in any letter case.")
    ],
    example: ["find lewis", "find soup in recipe"]
  ) { session, arguments in
    let (typed, table) = try session.textAndTable(&arguments)
    let text = try Word(typed: session.resolving(typed)).text
    guard !text.isEmpty else { throw arguments.misfit("the text is missing") }
    let finder = Finder(text, in: session)
    if let table {
      try finder.search(table, withRelatives: true)
    } else {
      try finder.searchAllTables()
    }
    guard !session.printsJSON, finder.count == 0 || session.terminal?.width != nil else { return }
    try session.say(
      finder.count == 0 ? "no field holds that" : counted(finder.count, "field"), style: .faint)
  }
}

extension Session {
  fileprivate func textAndTable(_ arguments: inout Arguments) throws -> (text: [UInt8], Table?) {
    let whole = arguments.rest
    var last: (length: Int, name: Word)?
    while last == nil, (try? arguments.word()) != nil {
      var rest = arguments
      guard rest.take(keyword: "in"), let name = try? rest.word(), rest.isEmpty else { continue }
      last = (whole.count - arguments.rest.count, name)
    }
    guard let (length, name) = last else { return (whole, nil) }
    do {
      return (
        whole.prefix(length).withUnsafeBufferPointer { Array($0.withoutPadding) }, try table(name)
      )
    } catch let refusal as Refusal {
      throw Refusal(.textEndsInTable(cause: refusal))
    }
  }
}

/// The fields of one table that could hold a text.
private struct Scan {
  private let search: TextSearch
  private let fields: [(position: Int, isDate: Bool)]
  private let table: Table

  init(_ table: Table, for search: TextSearch) {
    (self.search, self.table) = (search, table)
    fields = table.fields.enumerated().filter { !search.passesOver($1, in: table) }.map {
      ($0, $1.form.date != nil)
    }
  }

  @inline(__always) func forEachMatch(in cells: Cells, _ body: (_ position: Int) throws -> Void)
    rethrows
  {
    for (position, isDate) in fields
    where search.isFound(in: cells[position], isDate: isDate, as: table.fields[position].form) {
      try body(position)
    }
  }
}

/// Reads tables through the sandboxes, and prints each field that holds a text as soon as it may.
private final class Finder {
  private(set) var count: Int = 0
  private let search: TextSearch
  private let session: Session
  private let age: Stopwatch = Stopwatch()

  /// A quick search is paged like any other output.
  private static let patience: Double = 0.3
  private static let tablesInOneTrip: Int = 100
  private static let rowsAskedAhead: Int = 200
  private static let rowsBetweenReports: Int = 1 << 14

  init(_ text: String, in session: Session) {
    (search, self.session) = (TextSearch(text), session)
  }

  /// A view or a partition only repeats its tables, and may cost any amount to read.
  func searchAllTables() throws {
    let store = session.store
    let names = try store.tableSummaries().filter {
      ["table", "virtual table", "entity"].contains($0.kind)
    }.map(\.name)
    let isRemote = store.dialect.capabilities.answersOverNetwork
    for start in stride(from: 0, to: names.count, by: Self.tablesInOneTrip) {
      let part = Array(names[start...].prefix(Self.tablesInOneTrip))
      let answers = isRemote ? try askAhead(about: part) : [:]
      for name in part {
        do {
          try store.answering(from: answers[name]) {
            try search(
              store.table(named: name), withRelatives: false,
              limit: answers[name].map { _ in Self.rowsAskedAhead })
          }
        } catch let refusal as Refusal where !(refusal.cause is FileProblem) {
          try session.warn("\(name) is not searched: \(refusal)")
        }
        // Resting lets a file's writers in. A server's are never kept out.
        if !isRemote { store.rest() }
      }
    }
  }

  /// Only the answers that are whole are kept.
  private func askAhead(about names: [String]) throws -> [String: any EarlyAnswers] {
    var crowded: Set<String> = []
    let answers = try session.store.askAhead(aboutTablesNamed: names) { [self] table in
      var rowCount = 0
      try session.store.list(table, query(limit: Self.rowsAskedAhead)) { _ in rowCount += 1 }
      if rowCount == Self.rowsAskedAhead { crowded.insert(table.name) }
    }
    return answers.filter { !crowded.contains($0.key) }
  }

  private func query(limit: Int?) -> RowQuery {
    var query = RowQuery(limit: limit)
    query.needsOrder = false
    query.soughtText = search.spellings
    return query
  }

  /// An entity's table also lists the rows of its subentities, which have more fields.
  func search(_ table: Table, withRelatives: Bool, limit: Int? = nil) throws {
    let scan = Scan(table, for: search)
    try session.warn(ofUnplaced: table.unplacedNames)
    guard !withRelatives, table.membership?.values.count ?? 0 > 1 else {
      var rowCount = 0
      return try session.store.list(table, query(limit: limit)) { row in
        if rowCount % Self.rowsBetweenReports == 0 { try report(rowCount, in: table) }
        rowCount += 1
        try scan.forEachMatch(in: row.cells) { try print(row.cells, at: $0, in: table) }
      }
    }
    try report(0, in: table)
    try session.store.forEachRow(in: table) { row in
      guard
        try session.store.table(
          showing: RowChange(RowAddress(table.id, row.id), from: nil, to: row.record)) === table
      else { return }
      try table.withCells(of: Record(row.record.values)) { cells in
        try scan.forEachMatch(in: cells) { try print(cells, at: $0, in: table) }
      }
    }
  }

  private func report(_ rowCount: Int, in table: Table) throws {
    try Interruption.check()
    session.terminal?.report(
      progress: "\(ValueText.escaped(table.name)), \(counted(rowCount, "row")), \(count) found")
    if age.seconds > Self.patience { try session.output.offerEarly() }
  }

  private func print(_ cells: Cells, at position: Int, in table: Table) throws {
    count += 1
    var values = [Value](repeating: .null, count: table.stored.columns.count)
    for (place, field) in table.fields.enumerated()
    where table.keyFields.contains(where: { $0.column == field.column }) {
      values[field.column] = Value(cells[place])
    }
    let key = table.keyFields.isEmpty ? nil : Spelling.key(of: Record(values), in: table)
    let (field, value) = (table.fields[position], Value(cells[position]))
    guard !session.printsJSON else {
      return try session.print(json: [
        ("table", JSON(table.name)), ("key", JSON(key)), ("field", JSON(field.name)),
        ("value", .value(value)),
      ])
    }
    let label =
      [Spelling.name(table.name), key, field.name].compactMap(\.self).joined(separator: " ") + ": "
    var text = ValueText.text(search.readable(value, as: field.form), as: field.form)
    if let width = session.terminal?.width {
      let offset = text.withUTF8 { search.firstOffset(in: $0) } ?? 0
      text = Excerpt.of(
        Array(text.utf8), around: offset, width: max(width - 1 - DisplayWidth.of(label), 30))
    }
    try session.say(label + text)
  }
}
