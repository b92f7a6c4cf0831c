import StetDrafts
import StetValues

/// The parts of an INSERT, UPDATE or DELETE, as stretches of its tokens. What is in them is for the
/// engine to judge.
package struct WriteStatement {
  package enum Action {
    case delete
    case update([Assignment])
    /// With no names, into the table's first columns.
    case insert(names: [String]?, Source)
  }

  /// `a = …`, or `(a, b) = (SELECT …)`.
  package struct Assignment {
    package let names: [String]
    package let value: Range<Int>
  }

  package enum Source {
    case values([[Range<Int>]])
    case query(Range<Int>)
  }

  /// `ON CONFLICT …`, of which SQLite allows several.
  package struct ConflictClause {
    /// The columns or expressions of a unique index, and its WHERE.
    var terms: [Range<Int>] = []
    var predicate: Range<Int>?
    var constraint: String?
    /// None for DO NOTHING.
    var assignments: [Assignment] = []
    var condition: Range<Int>?
  }

  /// Its own WITH clause, which may be empty.
  package let preamble: Range<Int>
  package let target: TableMention
  package private(set) var alias: String
  package private(set) var action: Action = .delete
  /// What follows FROM in an UPDATE, or USING in a DELETE.
  package private(set) var others: Range<Int>?
  package private(set) var condition: Range<Int>?
  package private(set) var overridesIdentity: Bool = false
  package private(set) var conflictClauses: [ConflictClause] = []
  package private(set) var returning: Range<Int>?
  /// The two words of `OR IGNORE`.
  private(set) var ignoring: Range<Int>?
  /// What an INSERT has after its names.
  private(set) var insertSource: Range<Int> = 0..<0
  /// ON CONFLICT and RETURNING, with those words.
  private(set) var addenda: Range<Int>
  /// ORDER BY and LIMIT.
  private(set) var tail: Range<Int>

  let tokens: SQLTokens
  private var next: Int
  /// Of the part that is yet to be read.
  private var end: Int

  private static let queryVerbs: [String] = ["select", "values", "table", "explain", "show"]
  private static let transactionVerbs: [String] = [
    "begin", "start", "commit", "end", "rollback", "abort", "savepoint", "release",
  ]

  /// Nil for a query.
  package init?(_ tokens: SQLTokens) throws {
    guard !tokens.isEmpty else { throw Refusal(.emptySQL) }
    let verbs = Self.queryVerbs + ["insert", "update", "delete", "merge"]
    let start =
      tokens.has("with", at: 0)
      ? tokens.indices.first {
        tokens[$0].depth == 0 && verbs.contains(tokens.keyword(at: $0) ?? "") && $0 > 1
          && !tokens.has(",", at: $0 - 1)
      } : 0
    guard let start, let verb = tokens.keyword(at: start), !Self.queryVerbs.contains(verb) else {
      return nil
    }
    guard !Self.transactionVerbs.contains(verb) else { throw Refusal(.transactionControl) }
    guard let particle = ["insert": "into", "delete": "from", "update": ""][verb] else {
      throw Refusal(.otherStatement(verb: String(verb.prefix(40))))
    }
    var place = start + 1
    if tokens.lexicon.hasWriteModifiers, verb == "insert", tokens.has("or", at: place),
      tokens.has("ignore", at: place + 1)
    {
      ignoring = place..<place + 2
      place += 2
    }
    let hasParticle = particle.isEmpty || tokens.has(particle, at: place)
    if !particle.isEmpty { place += 1 }
    if tokens.has("only", at: place) { place += 1 }
    guard hasParticle, let target = TableMention(at: place, in: tokens)
    else {
      throw Refusal(
        .malformed(wanted: "\(verb) \(particle)".flattened.uppercased() + " and then a table"))
    }
    self.tokens = tokens
    self.target = target
    preamble = 0..<start
    alias = target.name
    next = target.span.upperBound
    end = tokens.count
    tail = end..<end
    addenda = tail
    if tokens.lexicon.hasWriteModifiers, verb != "insert",
      let first = find("order") ?? find("limit")
    {
      tail = first..<end
      end = first
    }
    returning = cut(at: find("returning"))
    guard returning?.isEmpty != true else {
      throw Refusal(.malformed(wanted: "fields after RETURNING"))
    }
    if verb == "insert" { try readConflictClauses() }
    addenda = end..<tail.lowerBound

    let mayHaveBareAlias =
      verb != "insert" && next < end
      && !["set", "where", "using"].contains(tokens.keyword(at: next))
    if take("as") || mayHaveBareAlias, let name = tokens.identifier(at: next) {
      (alias, next) = (name, next + 1)
    }
    if verb == "insert" { try readInsert() } else { try readChoice(isUpdate: verb == "update") }
  }

  /// The parts that can read the row that changes.
  package var rowExpressions: [Range<Int>] {
    guard case .update(let assignments) = action else { return [condition].compactMap(\.self) }
    return assignments.map(\.value) + [condition].compactMap(\.self)
  }

  /// Takes off all that follows a keyword.
  private mutating func cut(at start: Int?) -> Range<Int>? {
    guard let start, start < end else { return nil }
    defer { end = start }
    return start + 1..<end
  }

  private mutating func readConflictClauses() throws {
    let starts = (next..<end).filter { index in
      tokens[index].depth == 0 && tokens.has("on", at: index)
        && tokens.has("conflict", at: index + 1)
        && ["(", "do", "on"].contains { tokens.has($0, at: index + 2) }
    }
    for start in starts.reversed() {
      var reader = self
      reader.next = start + 2
      conflictClauses.insert(try reader.conflictClause(), at: 0)
      end = start
    }
  }

  private mutating func conflictClause() throws -> ConflictClause {
    var clause = ConflictClause()
    let misfit = Refusal(.malformed(wanted: "DO NOTHING or DO UPDATE SET after ON CONFLICT"))
    guard let action = find("do") else { throw misfit }
    if tokens.has("(", at: next) {
      let list = tokens.group(openingAt: next)
      clause.terms = try items(in: list)
      next = list.upperBound + 1
      if take("where"), next < action { (clause.predicate, next) = (next..<action, action) }
    } else if take("on") && take("constraint"), let name = tokens.identifier(at: next) {
      (clause.constraint, next) = (name, next + 1)
    }
    guard take("do") else { throw misfit }
    if take("nothing") && next == end { return clause }
    guard take("update"), take("set") else { throw misfit }
    clause.condition = cut(at: find("where"))
    guard next < end, clause.condition?.isEmpty != true else { throw misfit }
    clause.assignments = try items(in: next..<end).flatMap(assignments)
    return clause
  }

  private mutating func readChoice(isUpdate: Bool) throws {
    condition = cut(at: find("where"))
    others = cut(at: find(isUpdate ? "from" : "using"))
    guard isUpdate else {
      guard next == end else { throw Refusal(.malformed(wanted: "WHERE after the table")) }
      return
    }
    guard take("set"), next < end else { throw Refusal(.malformed(wanted: "SET FIELD = VALUE")) }
    action = .update(try items(in: next..<end).flatMap(assignments))
  }

  private func assignments(in span: Range<Int>) throws -> [Assignment] {
    let isRow = tokens.has("(", at: span.lowerBound)
    let list =
      isRow ? tokens.group(openingAt: span.lowerBound) : span.prefix { !tokens.has("=", at: $0) }
    let (names, sign) = (try names(in: list), list.upperBound + (isRow ? 1 : 0))
    guard tokens.has("=", at: sign), sign + 1 < span.upperBound else {
      throw Refusal(.malformed(wanted: "SET FIELD = VALUE"))
    }
    let opener = sign + (tokens.has("row", at: sign + 1) ? 2 : 1)
    guard isRow, !isQuery(at: opener + 1) else {
      return [Assignment(names: names, value: sign + 1..<span.upperBound)]
    }
    guard tokens.has("(", at: opener), case let row = tokens.group(openingAt: opener),
      row.upperBound + 1 == span.upperBound
    else { throw Refusal(.malformed(wanted: "its values in parentheses")) }
    let values = try items(in: row)
    guard values.count == names.count else {
      throw Refusal(.valueCount(given: values.count, wanted: names.count))
    }
    return zip(names, values).map { Assignment(names: [$0], value: $1) }
  }

  private mutating func readInsert() throws {
    var names: [String]?
    if tokens.has("(", at: next), !isQuery(at: next + 1), !tokens.has("(", at: next + 1) {
      let list = tokens.group(openingAt: next)
      (names, next) = (try self.names(in: list), list.upperBound + 1)
    }
    insertSource = min(next, end)..<end
    overridesIdentity = take("overriding")
    guard !overridesIdentity || (take("system") && take("value")) else {
      throw Refusal(.otherStatement(verb: "overriding user value"))
    }
    guard next < end else { throw Refusal(.malformed(wanted: "VALUES or a query")) }
    if names == nil && next + 2 == end && tokens.has("default", at: next)
      && tokens.has("values", at: next + 1)
    {
      return action = .insert(names: [], .values([[]]))
    }
    let rows = tokens.has("values", at: next) ? try items(in: next + 1..<end) : []
    let isPlain = rows.allSatisfy {
      tokens.has("(", at: $0.lowerBound)
        && tokens.group(openingAt: $0.lowerBound).upperBound + 1 == $0.upperBound
    }
    action = .insert(
      names: names,
      isPlain && !rows.isEmpty
        ? .values(try rows.map { try items(in: $0.dropFirst().dropLast()) })
        : .query(next..<end))
  }

  private func isQuery(at index: Int) -> Bool {
    ["select", "with", "table"].contains { tokens.has($0, at: index) }
      || (tokens.has("values", at: index) && tokens.has("(", at: index + 1))
  }

  private func names(in span: Range<Int>) throws -> [String] {
    try items(in: span).map { item in
      guard let name = tokens.identifier(at: item.lowerBound) else {
        throw Refusal(.malformed(wanted: "a field's name"))
      }
      guard item.count == 1 else {
        let isPart =
          tokens.has("[", at: item.lowerBound + 1) || tokens.has(".", at: item.lowerBound + 1)
        throw isPart
          ? Refusal(.partOfField(name: name))
          : Refusal(.malformed(wanted: "= or a comma after \(name)"))
      }
      return name
    }
  }

  /// None may be empty.
  private func items(in span: Range<Int>) throws -> [Range<Int>] {
    let items = tokens.items(in: span)
    guard items.reduce(-1, { $0 + $1.count + 1 }) == span.count else {
      throw Refusal(.malformed(wanted: "an item between each two commas"))
    }
    return items
  }

  private func find(_ word: String) -> Int? {
    (min(next, end)..<end).first {
      tokens[$0].depth == 0 && tokens.keyword(at: $0) == word && !tokens.isDistinctFrom(at: $0)
    }
  }

  private mutating func take(_ word: String) -> Bool {
    guard next < end, tokens.has(word, at: next) else { return false }
    next += 1
    return true
  }
}
