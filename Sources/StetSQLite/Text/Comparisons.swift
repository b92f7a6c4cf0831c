import StetSQL

/// Some operands that SQL compares, as spans of tokens.
struct Comparison {
  enum Kind {
    /// `=`, `IN (…)` and `CASE … WHEN`.
    case equality
    case identity, ordering, pattern
    /// `IN (SELECT …)`, whose second operand is the inside of the parenthesis.
    case membership
  }

  let kind: Kind
  /// The first is compared with each of the others.
  let operands: [Range<Int>]
  /// The operands that the first cannot lie below, and above, if the comparison holds.
  var floors: [Int] = []
  var ceilings: [Int] = []
  /// Whether it is spelled with `=`, `<` and their like, with which NULL gives NULL.
  var isSymbolic: Bool = false
  /// All its tokens, where they are an expression of their own.
  var span: Range<Int>?

  /// Whether SQLite might look either operand up by the other.
  var mayJoin: Bool { kind == .identity || (kind == .equality && !floors.isEmpty) }
}

/// Finds what stands on the two sides of each comparison, by counting parentheses and operators. What the
/// names mean is for SQLite to say.
struct ComparisonFinder {
  private enum Role: Equatable {
    case value, arithmetic, keyword
    /// `length` is 0 for the later tokens of an operator. A higher rank binds first.
    case comparison(length: Int, rank: Int)
  }

  let tokens: SQLTokens
  private var roles: [Role]
  /// For a parenthesis, or a CASE or its END, the token at the other end.
  private var partners: [Int?]

  private static let keywords: Set<String> = [
    "and", "or", "not", "where", "on", "when", "then", "else", "select", "having", "by", "set",
    "distinct", "all", "from", "using", "limit", "values", "as", "returning", "escape", "with",
    "insert", "update", "delete",
  ]
  private static let comparisonWords: Set<String> = [
    "is", "in", "between", "like", "glob", "regexp", "match", "isnull", "notnull",
  ]

  init(_ tokens: SQLTokens) {
    self.tokens = tokens
    roles = tokens.map { _ in .value }
    partners = tokens.map { _ in nil }
    var (open, index): ([Int], Int) = ([], 0)
    var isAssigning = false
    while index < tokens.count {
      let word = tokens[index].kind == .word ? tokens.text(index..<index + 1).lowercased() : ""
      let isCase = open.last.map { tokens.has("case", at: $0) } == true
      var length = 1
      if word == "case" || tokens.has("(", at: index) {
        open.append(index)
      } else if isCase ? word == "end" && endsTerm(index - 1) : tokens.has(")", at: index) {
        if let start = open.popLast() { (partners[start], partners[index]) = (index, start) }
      } else if !word.isEmpty {
        length = tokens.has(".", at: index - 1) ? 1 : classify(word, at: index)
        if open.isEmpty, ["set", "from", "where"].contains(word) { isAssigning = word == "set" }
      } else if tokens[index].kind == .symbol {
        length = classifySymbol(at: index)
        let target = (partners[max(index - 1, 0)] ?? index - 1) - 1
        if isAssigning, open.isEmpty, tokens.has("set", at: target) || tokens.has(",", at: target) {
          if tokens.has("=", at: index) { roles[index] = .keyword }
        }
      }
      index += length
    }
  }

  var comparisons: [Comparison] {
    guard !tokens.has("pragma", at: 0) else { return [] }
    return tokens.indices.compactMap { index in
      if tokens.has("case", at: index) { return choice(startingAt: index) }
      guard case .comparison(let length, let rank) = roles[index], length > 0 else { return nil }
      return comparison(at: index..<index + length, rank: rank)
    }
  }

  /// The operands that stand alone as a condition, as `ok` does in `WHERE ok AND …`.
  var conditions: [Range<Int>] {
    let leads = ["where", "and", "or", "not", "on", "when", "having"]
    let bounds = Set(comparisons.flatMap(\.operands).map(\.lowerBound))
    return tokens.indices.compactMap { index in
      var lead = index - 1
      while tokens.has("(", at: lead) { lead -= 1 }
      let isLed =
        lead < 0 || tokens.has("iif", at: lead)
        || (roles[lead] == .keyword && leads.contains { tokens.has($0, at: lead) })
      guard isLed, !tokens.has("(", at: index), let operand = operand(startingAt: index),
        !(lead + 1...index).contains(where: bounds.contains), rank(at: operand.upperBound) == nil,
        !tokens.has(",", at: operand.upperBound) || tokens.has("iif", at: lead)
      else { return nil }
      let rest = operand.upperBound..<tokens.count
      // Parentheses may only be the start of something longer.
      let next = rest.first { !tokens.has(")", at: $0) } ?? tokens.count
      let goesOn = rank(at: next) != nil || (next < tokens.count && roles[next] == .arithmetic)
      return goesOn && lead + 1 < index && !tokens.has("iif", at: lead) ? nil : operand
    }
  }

  /// The tokens between the parenthesis at `index` and its partner.
  func inside(_ index: Int) -> Range<Int>? {
    tokens.has("(", at: index) ? partners[index].map { index + 1..<$0 } : nil
  }

  func isQuery(_ span: Range<Int>) -> Bool {
    ["select", "with", "values"].contains { tokens.has($0, at: span.lowerBound) }
  }

  // MARK: Operators

  /// Each returns how many tokens it has dealt with.
  private mutating func classify(_ word: String, at index: Int) -> Int {
    let negates = word == "not" && Self.comparisonWords.contains(lowercased(index + 1))
    guard negates || (Self.comparisonWords.contains(word) && endsTerm(index - 1)) else {
      roles[index] =
        word == "collate" ? .arithmetic : Self.keywords.contains(word) ? .keyword : .value
      return 1
    }
    var length = negates || (word == "is" && tokens.has("not", at: index + 1)) ? 2 : 1
    if word == "is" && tokens.has("distinct", at: index + length) { length += 2 }
    return mark(comparisonAt: index, length: length, rank: 1)
  }

  private mutating func classifySymbol(at index: Int) -> Int {
    let rest = tokens.bytes[tokens[index].range.lowerBound...]
    let spelling = ["->>", "->", "<<", ">>", "<=", ">=", "<>", "!=", "==", "<", ">", "="].first {
      rest.starts(with: $0.utf8)
    }
    switch spelling {
    case "<=", ">=", "<", ">":
      return mark(comparisonAt: index, length: spelling?.count ?? 1, rank: 2)
    case "<>", "!=", "==", "=":
      return mark(comparisonAt: index, length: spelling?.count ?? 1, rank: 1)
    default:
      let end = min(index + (spelling?.count ?? 1), tokens.count)
      for part in index..<end { roles[part] = tokens.has(",", at: index) ? .keyword : .arithmetic }
      return end - index
    }
  }

  private mutating func mark(comparisonAt index: Int, length: Int, rank: Int) -> Int {
    for part in index..<min(index + length, tokens.count) {
      roles[part] = .comparison(length: part == index ? length : 0, rank: rank)
    }
    return length
  }

  private func rank(at index: Int) -> Int? {
    if roles.indices.contains(index), case .comparison(_, let rank) = roles[index] {
      rank
    } else {
      nil
    }
  }

  private func lowercased(_ index: Int) -> String {
    index < tokens.count && tokens[index].kind == .word
      ? tokens.text(index..<index + 1).lowercased() : ""
  }

  // MARK: Comparisons

  private func comparison(at sign: Range<Int>, rank: Int) -> Comparison? {
    // Beside an operator that binds first, the operand is that one's result.
    guard let left = operand(endingAt: sign.lowerBound - 1),
      self.rank(at: left.lowerBound - 1) ?? 0 < rank,
      let right = operand(startingAt: sign.upperBound)
    else { return nil }
    func has(_ spelling: String) -> Bool { sign.contains { tokens.has(spelling, at: $0) } }
    let isNegated = has("not") != has("distinct") || has("!") || (has("<") && has(">"))
    var found: Comparison
    if has("in") {
      guard let list = inside(right.lowerBound), !list.isEmpty else { return nil }
      guard !isQuery(list) else { return Comparison(kind: .membership, operands: [left, list]) }
      found = Comparison(kind: .equality, operands: [left] + tokens.items(in: list))
      found.span = left.lowerBound..<list.upperBound + 1
    } else if has("between") {
      guard tokens.has("and", at: right.upperBound),
        let last = operand(startingAt: right.upperBound + 1)
      else { return nil }
      found = Comparison(
        kind: .ordering, operands: [left, right, last], floors: [1], ceilings: [2])
      found.span = left.lowerBound..<last.upperBound
    } else {
      guard self.rank(at: right.upperBound) ?? 0 <= rank, !has("isnull"), !has("notnull") else {
        return nil
      }
      let isSymbolic = tokens[sign.lowerBound].kind == .symbol
      let kind: Comparison.Kind =
        rank == 2 ? .ordering : isSymbolic ? .equality : has("is") ? .identity : .pattern
      found = Comparison(kind: kind, operands: [left, right], isSymbolic: isSymbolic)
      if rank == 2 { (found.floors, found.ceilings) = has(">") ? ([1], []) : ([], [1]) }
      if kind != .pattern && kind != .identity { found.span = left.lowerBound..<right.upperBound }
    }
    if found.kind == .equality { found.floors = Array(found.operands.indices.dropFirst()) }
    if found.kind == .equality { found.ceilings = found.floors }
    if isNegated { (found.floors, found.ceilings, found.span) = ([], [], nil) }
    return found
  }

  /// `CASE x WHEN a … WHEN b …`.
  private func choice(startingAt start: Int) -> Comparison? {
    guard let end = partners[start], let subject = operand(startingAt: start + 1),
      tokens.has("when", at: subject.upperBound)
    else { return nil }
    var (operands, index) = ([subject], subject.upperBound)
    while index < end {
      if tokens.has("when", at: index), let operand = operand(startingAt: index + 1) {
        operands.append(operand)
      }
      index = max(partners[index] ?? index, index) + 1
    }
    return Comparison(kind: .equality, operands: operands)
  }

  // MARK: Operands

  private func endsTerm(_ index: Int) -> Bool {
    roles.indices.contains(index) && roles[index] == .value && !tokens.has("(", at: index)
      && !tokens.has("case", at: index)
  }

  /// Whether a term goes on with the next token: a call's name with its arguments, or `x` with `'C0'`.
  private func isGlued(_ index: Int) -> Bool {
    guard endsTerm(index), index + 1 < tokens.count else { return false }
    guard tokens[index].kind == .word else {
      return tokens.has(")", at: index) && ["filter", "over"].contains(lowercased(index + 1))
    }
    return (tokens.has("(", at: index + 1) && partners[index] == nil)
      || tokens.has("over", at: index)
      || (tokens.has("x", at: index) && tokens[index + 1].kind == .string)
  }

  private func operand(endingAt last: Int) -> Range<Int>? {
    guard endsTerm(last) else { return nil }
    var start = last + 1
    repeat {
      start = min(partners[start - 1] ?? start - 1, start - 1)
      if isGlued(start - 1) { continue }
      let term = start
      while start > 0 && roles[start - 1] == .arithmetic { start -= 1 }
      if start == term { break }
    } while endsTerm(start - 1)
    return start..<last + 1
  }

  private func operand(startingAt first: Int) -> Range<Int>? {
    var end = first
    repeat {
      while end < tokens.count && roles[end] == .arithmetic { end += 1 }
      guard end < tokens.count, roles[end] == .value, partners[end] ?? end >= end else {
        return nil
      }
      end = (partners[end] ?? end) + 1
    } while isGlued(end - 1) || (end < tokens.count && roles[end] == .arithmetic)
    return first..<end
  }
}
