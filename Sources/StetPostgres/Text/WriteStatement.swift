import StetDrafts
import StetSQL
import StetValues

/// The parts of an INSERT, UPDATE or DELETE, as stretches of its tokens. What is in them is for the
/// server to judge.
struct WriteStatement {
  enum Action {
    case delete
    case update([Assignment])
    /// With no names, into the table's first columns.
    case insert(names: [String]?, Source)
  }

  /// `a = …`, or `(a, b) = (SELECT …)`.
  struct Assignment {
    let names: [String]
    let value: Range<Int>
  }

  enum Source {
    case values([[Range<Int>]])
    case query(Range<Int>)
  }

  /// Its own WITH clause, which may be empty.
  let preamble: Range<Int>
  let target: TableMention
  private(set) var alias: String
  private(set) var action: Action = .delete
  /// What follows FROM in an UPDATE, or USING in a DELETE.
  private(set) var others: Range<Int>?
  private(set) var condition: Range<Int>?
  private(set) var overridesIdentity: Bool = false

  private let tokens: SQLTokens
  private var next: Int

  private static let queryVerbs: [String] = ["select", "values", "table", "explain", "show"]
  private static let transactionVerbs: [String] = [
    "begin", "start", "commit", "end", "rollback", "abort", "savepoint", "release",
  ]

  /// Nil for a query.
  init?(_ tokens: SQLTokens) throws {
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
      throw Refusal(.notStageable(verb: String(verb.prefix(40))))
    }
    var place = start + (particle.isEmpty ? 1 : 2)
    if tokens.has("only", at: place) { place += 1 }
    guard particle.isEmpty || tokens.has(particle, at: start + 1),
      let target = TableMention(at: place, in: tokens)
    else {
      throw Refusal(
        .malformed(wanted: "\(verb) \(particle)".flattened.uppercased() + " and then a table"))
    }
    (self.tokens, preamble, self.target, alias, next) = (
      tokens, 0..<start, target, target.name, target.span.upperBound
    )
    guard find("returning") == nil else { throw Refusal(.returning) }

    let mayHaveBareAlias =
      verb != "insert" && !tokens.has("set", at: next) && tokens.hasAlias(after: target)
    if take("as") || mayHaveBareAlias, let name = tokens.identifier(at: next) {
      (alias, next) = (name, next + 1)
    }
    if verb == "insert" { try readInsert() } else { try readChoice(isUpdate: verb == "update") }
  }

  /// The parts that can read the row that changes.
  var rowExpressions: [Range<Int>] {
    guard case .update(let assignments) = action else { return [condition].compactMap(\.self) }
    return assignments.map(\.value) + [condition].compactMap(\.self)
  }

  private mutating func readChoice(isUpdate: Bool) throws {
    var end = tokens.count
    func cut(at start: Int?) -> Range<Int>? {
      guard let start, start < end else { return nil }
      defer { end = start }
      return start + 1..<end
    }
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
    let isUpsert = tokens.indices.contains {
      tokens[$0].depth == 0 && tokens.has("on", at: $0) && tokens.has("conflict", at: $0 + 1)
    }
    guard !isUpsert else { throw Refusal(.upsert) }
    var names: [String]?
    if tokens.has("(", at: next), !isQuery(at: next + 1), !tokens.has("(", at: next + 1) {
      let list = tokens.group(openingAt: next)
      (names, next) = (try self.names(in: list), list.upperBound + 1)
    }
    overridesIdentity = take("overriding")
    guard !overridesIdentity || (take("system") && take("value")) else {
      throw Refusal(.notStageable(verb: "overriding user value"))
    }
    guard next < tokens.count else { throw Refusal(.malformed(wanted: "VALUES or a query")) }
    if names == nil && next + 2 == tokens.count && tokens.has("default", at: next)
      && tokens.has("values", at: next + 1)
    {
      return action = .insert(names: [], .values([[]]))
    }
    let rows = tokens.has("values", at: next) ? try items(in: next + 1..<tokens.count) : []
    let isPlain = rows.allSatisfy {
      tokens.has("(", at: $0.lowerBound)
        && tokens.group(openingAt: $0.lowerBound).upperBound + 1 == $0.upperBound
    }
    action = .insert(
      names: names,
      isPlain && !rows.isEmpty
        ? .values(try rows.map { try items(in: $0.dropFirst().dropLast()) })
        : .query(next..<tokens.count))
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
    (next..<tokens.count).first {
      tokens[$0].depth == 0 && tokens.keyword(at: $0) == word && !tokens.isDistinctFrom(at: $0)
    }
  }

  private mutating func take(_ word: String) -> Bool {
    guard tokens.has(word, at: next) else { return false }
    next += 1
    return true
  }
}
