import StetSQL

/// The part that each token of some SQL plays in an expression, found in one pass with no grammar.
///
///     WHERE    a      +           f      (      b      )      IS NOT      c
///     keyword  value  arithmetic  value  value  value  value  comparison  value
///
/// The two parentheses are partners, so whoever walks along an operand can step over what they enclose.
struct TokenRoles {
  enum Role: Equatable {
    /// A name, a literal, a parenthesis, CASE or END.
    case value
    /// Any operator that binds before a comparison does, the dot of `t.a` and COLLATE included.
    case arithmetic
    /// What no operand reaches across: AND, WHERE, a comma, or the `=` of an assignment.
    case keyword
    /// The first token of an operator such as `<=` or `IS NOT`, which is `length` tokens long.
    case comparison(length: Int, Precedence)
    case restOfComparison(Precedence)
  }

  /// The later binds first: `a = b < c` is `a = (b < c)`.
  enum Precedence: Comparable {
    case equality, ordering
  }

  let tokens: SQLTokens
  private var roles: [Role]
  private var partners: [Int?]

  private static let keywords: Set<String> = [
    "and", "or", "not", "where", "on", "when", "then", "else", "select", "having", "by", "set",
    "distinct", "all", "from", "using", "limit", "values", "as", "returning", "escape", "with",
    "insert", "update", "delete",
  ]
  private static let comparisonWords: Set<String> = [
    "is", "in", "between", "like", "glob", "regexp", "match", "isnull", "notnull",
  ]
  /// Each stands before those that it starts with.
  private static let symbolicOperators: [String] = [
    "->>", "->", "<<", ">>", "<=", ">=", "<>", "!=", "==", "<", ">", "=",
  ]

  init(_ tokens: SQLTokens) {
    self.tokens = tokens
    roles = Array(repeating: .value, count: tokens.count)
    partners = Array(repeating: nil, count: tokens.count)

    var openers: [Int] = []
    var isInSetClause = false
    var index = 0
    while index < tokens.count {
      let word = word(at: index)
      var length = 1
      if word == "case" || tokens.has("(", at: index) {
        openers.append(index)
      } else if closes(openers.last, at: index) {
        if let opener = openers.popLast() {
          partners[opener] = index
          partners[index] = opener
        }
      } else if let word {
        // After a dot, even a keyword is a name.
        if !tokens.has(".", at: index - 1) { length = classify(word, at: index) }
        if openers.isEmpty, ["set", "from", "where"].contains(word) {
          isInSetClause = word == "set"
        }
      } else if tokens[index].kind == .symbol {
        length = classifySymbol(at: index)
        if isInSetClause, openers.isEmpty, isAssignment(at: index) { roles[index] = .keyword }
      }
      index += length
    }
  }

  /// Nil before the first token and after the last.
  subscript(index: Int) -> Role? { roles.indices.contains(index) ? roles[index] : nil }

  /// For a parenthesis, or a CASE or its END, the token at the other end.
  func partner(of index: Int) -> Int? { partners[index] }

  /// Nil unless the token is part of a comparison's operator.
  func precedence(at index: Int) -> Precedence? {
    switch self[index] {
    case .comparison(_, let precedence), .restOfComparison(let precedence): precedence
    default: nil
    }
  }

  /// Whether a token can be the last of a name, a literal, a call or a group.
  func endsTerm(_ index: Int) -> Bool {
    self[index] == .value && !tokens.has("(", at: index) && !tokens.has("case", at: index)
  }

  /// In lower case, or nil if the token is no bare word.
  func word(at index: Int) -> String? {
    guard index < tokens.count, tokens[index].kind == .word else { return nil }
    return tokens.text(index..<index + 1).lowercased()
  }

  // MARK: Classifying

  /// An `end` that stands where a value is due is a column's name.
  private func closes(_ opener: Int?, at index: Int) -> Bool {
    guard let opener, tokens.has("case", at: opener) else { return tokens.has(")", at: index) }
    return word(at: index) == "end" && endsTerm(index - 1)
  }

  /// Whether this is the `=` of `SET a =`, `, a =` or `, (a, b) =`.
  private func isAssignment(at index: Int) -> Bool {
    guard tokens.has("=", at: index), index > 0 else { return false }
    let target = partners[index - 1] ?? index - 1
    return tokens.has("set", at: target - 1) || tokens.has(",", at: target - 1)
  }

  /// Returns how many tokens it has dealt with.
  private mutating func classify(_ word: String, at index: Int) -> Int {
    let isNegation =
      word == "not" && self.word(at: index + 1).map(Self.comparisonWords.contains) == true
    // With no term before it, `like` or `match` is the name of a function or a column.
    let isOperator = Self.comparisonWords.contains(word) && endsTerm(index - 1)
    guard isNegation || isOperator else {
      if word == "collate" { roles[index] = .arithmetic }
      if Self.keywords.contains(word) { roles[index] = .keyword }
      return 1
    }
    var length = 1
    if isNegation || (word == "is" && tokens.has("not", at: index + 1)) { length += 1 }
    if word == "is" && tokens.has("distinct", at: index + length) { length += 2 }
    markComparison(at: index, length: length, .equality)
    return length
  }

  /// The same for symbols, of which each character is a token.
  private mutating func classifySymbol(at index: Int) -> Int {
    let rest = tokens.bytes[tokens[index].range.lowerBound...]
    let spelling = Self.symbolicOperators.first { rest.starts(with: $0.utf8) }
    let length = min(spelling?.count ?? 1, tokens.count - index)
    switch spelling {
    case "<=", ">=", "<", ">": markComparison(at: index, length: length, .ordering)
    case "<>", "!=", "==", "=": markComparison(at: index, length: length, .equality)
    default:
      let role: Role = tokens.has(",", at: index) ? .keyword : .arithmetic
      for part in index..<index + length { roles[part] = role }
    }
    return length
  }

  private mutating func markComparison(at index: Int, length: Int, _ precedence: Precedence) {
    roles[index] = .comparison(length: length, precedence)
    for part in index + 1..<min(index + length, tokens.count) {
      roles[part] = .restOfComparison(precedence)
    }
  }
}
