import StetDrafts
import StetEngine
import StetValues

extension StatementOutline {
  init(_ statement: WriteStatement) {
    self.init()
    let tokens = statement.tokens
    func text(without spans: [Range<Int>?]) -> String {
      let omitted = spans.compactMap(\.self).joined().map { ($0, "") }
      return tokens.replacing(Dictionary(omitted) { first, _ in first })
    }
    plain = text(without: [statement.ignoring, statement.addenda])
    withoutReturning = text(without: [statement.returning.map { $0.lowerBound - 1..<$0.upperBound }]
    )
    tableName = statement.target.fullName
    preamble = tokens.text(statement.preamble)
    target = (statement.target.isOnly ? "ONLY " : "") + tokens.text(statement.target.span)
    alias = statement.alias
    switch statement.action {
    case .delete: action = .delete
    case .update(let list): action = .update(list.flatMap { statement.singles(of: $0) })
    case .insert(let names, _):
      action = .insert(names: names, source: tokens.text(statement.insertSource))
    }
    others = statement.others.map(tokens.text)
    condition = statement.condition.map(tokens.text)
    tail = statement.tail.isEmpty ? nil : tokens.text(statement.tail)
    conflictClauses = statement.conflictClauses.map(statement.outline)
    skipsBrokenRows = statement.ignoring != nil
    if skipsBrokenRows { conflictClauses.append(ConflictClause()) }
    returning = statement.returning.map(tokens.text)
    readsOnlyItsRows = statement.readsOnlyItsRows
    equalities = statement.condition.map { tokens.equalities(in: $0) } ?? []
  }
}

extension WriteStatement {
  /// `(a, b) = (SELECT …)` becomes one assignment for each name.
  fileprivate func singles(
    of assignment: Assignment, spelledBy text: ((Range<Int>) -> String)? = nil
  )
    -> [StatementOutline.Assignment]
  {
    let value = (text ?? tokens.text)(assignment.value)
    guard assignment.names.count > 1 else {
      return assignment.names.map { StatementOutline.Assignment(name: $0, value: value) }
    }
    let slots = assignment.names.indices.map { "c\($0)" }
    return zip(assignment.names, slots).map { name, slot in
      let query = "WITH \"stet values\"(\(slots.commaSeparated)) AS \(value)"
      return StatementOutline.Assignment(
        name: name, value: "(\(query) SELECT \(slot) FROM \"stet values\")")
    }
  }

  fileprivate func outline(of clause: ConflictClause) -> StatementOutline.ConflictClause {
    // These are worked out apart from the statement, and so need its WITH again.
    func whole(_ span: Range<Int>) -> String {
      preamble.isEmpty || !hasQuery(in: span)
        ? tokens.text(span) : "(\(tokens.text(preamble)) SELECT \(tokens.text(span)))"
    }
    var outline = StatementOutline.ConflictClause()
    outline.terms = clause.terms.map(tokens.text)
    outline.predicate = clause.predicate.map(tokens.text)
    outline.constraint = clause.constraint
    outline.assignments = clause.assignments.flatMap { singles(of: $0, spelledBy: whole) }
    outline.condition = clause.condition.map(whole)
    return outline
  }

  private func hasQuery(in span: Range<Int>) -> Bool {
    span.contains { tokens.has("select", at: $0) || tokens.has("table", at: $0) }
  }

  fileprivate var readsOnlyItsRows: Bool {
    let operators: [String?] = ["in", "and", "or", "not", "where"]
    let callsFunction = (condition ?? 0..<0).contains { index in
      tokens.has("(", at: index) && tokens.identifier(at: index - 1) != nil
        && !operators.contains(tokens.keyword(at: index - 1))
    }
    return preamble.isEmpty && others == nil && tail.isEmpty && !callsFunction
      && !hasQuery(in: tokens.indices)
  }
}

extension SQLTokens {
  private static let deepestConjunction: Int = 8

  /// Those of the form `t.id = 3` or `id IN (3, 4)`, which AND joins to the rest of a condition.
  fileprivate func equalities(in span: Range<Int>, level: Int = 0) -> [StatementOutline.Equality] {
    guard let first = span.first, level < Self.deepestConjunction else { return [] }
    let own = span.filter { self[$0].depth == self[first].depth }
    guard !own.contains(where: { ["or", "between", "case"].contains(keyword(at: $0)) }) else {
      return []
    }
    let ands = Set(own.filter { has("and", at: $0) })
    return span.split(whereSeparator: ands.contains).flatMap { term in
      guard has("(", at: term.lowerBound), case let inner = group(openingAt: term.lowerBound),
        inner.upperBound + 1 == term.upperBound
      else { return [equality(in: term)].compactMap(\.self) }
      return equalities(in: inner, level: level + 1)
    }
  }

  private func equality(in term: Range<Int>) -> StatementOutline.Equality? {
    guard let column = TableMention(at: term.lowerBound, in: self) else { return nil }
    let sign = column.span.upperBound
    let spans: [Range<Int>]
    if has("=", at: sign), sign + 2 == term.upperBound {
      spans = [sign + 1..<sign + 2]
    } else if has("in", at: sign), has("(", at: sign + 1),
      case let list = group(openingAt: sign + 1), list.upperBound + 1 == term.upperBound
    {
      spans = list.isEmpty ? [] : items(in: list)
    } else {
      return nil
    }
    let values = spans.compactMap { $0.count == 1 ? literal(at: $0.lowerBound) : nil }
    return values.count == spans.count ? .init(name: column.name, values: values) : nil
  }

  private func literal(at index: Int) -> Value? {
    if let parameter = parameter(at: index) {
      return parameter.kind == .truth ? nil : parameter.value
    }
    if bytes[self[index].range.lowerBound] == UInt8(ascii: "'") {
      return name(at: index).map(Value.init)
    }
    return self[index].kind == .number ? Int64(text(index..<index + 1)).map(Value.integer) : nil
  }
}

extension ViewOutline {
  /// Each of these makes a row of the view depend on other rows, or stand for several.
  private static let mixingWords: Set<String> = [
    "distinct", "group", "having", "window", "over", "limit", "offset", "fetch", "union",
    "intersect", "except",
  ]

  init?(_ tokens: SQLTokens) {
    let own = tokens.indices.filter { tokens[$0].depth == 0 && !tokens.isDistinctFrom(at: $0) }
    let isMixed = own.contains { index in
      Self.mixingWords.contains(tokens.keyword(at: index) ?? "")
        && !tokens.isDistinctFrom(at: index + 1)
    }
    guard tokens.has("select", at: 0), !isMixed,
      let from = own.first(where: { tokens.keyword(at: $0) == "from" }), from > 1,
      let table = TableMention(at: from + 1, in: tokens), !tokens.has("only", at: from + 1)
    else { return nil }
    let end = own.first { $0 > from && ["where", "order"].contains(tokens.keyword(at: $0)) }
    let alias = (table.span.upperBound..<max(end ?? tokens.count, table.span.upperBound)).drop {
      tokens.has("as", at: $0)
    }
    guard alias.count <= 1 else { return nil }
    let name = table.schema == tokens.lexicon.onlySchema ? table.name : table.fullName
    self.init(tableName: name, items: tokens.items(in: 1..<from).map { Item($0, of: tokens) })
  }
}

extension ViewOutline.Item {
  fileprivate init(_ span: Range<Int>, of tokens: SQLTokens) {
    if tokens.has("*", at: span.upperBound - 1) {
      self = .all
    } else if let column = TableMention(at: span.lowerBound, in: tokens),
      case let rest = (column.span.upperBound..<span.upperBound).drop(while: {
        tokens.has("as", at: $0)
      }),
      rest.count <= 1, !["isnull", "notnull"].contains(rest.first.flatMap(tokens.keyword))
    {
      self = .column(column.name)
    } else {
      self = .computed
    }
  }
}
