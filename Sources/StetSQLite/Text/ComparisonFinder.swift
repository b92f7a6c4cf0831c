import StetSQL

/// Finds what stands on the two sides of each comparison. What the names mean is for SQLite to say.
///
/// From each operator it takes the operand on the left and the one on the right. In `a = b < c`, `<`
/// gives the comparison of `b` with `c`. `=` gives none: `b` belongs to an operator that binds first,
/// so `a` is compared with that one's result, which has no form.
struct ComparisonFinder {
  /// The tokens of one operator, such as `NOT BETWEEN` or `<=`.
  private struct Operator {
    let span: Range<Int>
    let precedence: TokenRoles.Precedence
    let tokens: SQLTokens

    func has(_ spelling: String) -> Bool { span.contains { tokens.has(spelling, at: $0) } }

    var isSymbolic: Bool { tokens[span.lowerBound].kind == .symbol }

    /// In `IS NOT DISTINCT FROM`, the two negations cancel out.
    var isNegated: Bool { has("not") != has("distinct") || has("!") || (has("<") && has(">")) }
  }

  let roles: TokenRoles
  var tokens: SQLTokens { roles.tokens }

  init(_ tokens: SQLTokens) {
    roles = TokenRoles(tokens)
  }

  var comparisons: [Comparison] {
    guard !tokens.has("pragma", at: 0) else { return [] }
    return tokens.indices.compactMap { index in
      if tokens.has("case", at: index) { return choice(startingAt: index) }
      guard case .comparison(let length, let precedence) = roles[index] else { return nil }
      let span = index..<index + length
      return comparison(by: Operator(span: span, precedence: precedence, tokens: tokens))
    }
  }

  /// The tokens between the parenthesis at `index` and its partner.
  func inside(_ index: Int) -> Range<Int>? {
    guard tokens.has("(", at: index), let end = roles.partner(of: index) else { return nil }
    return index + 1..<end
  }

  func isQuery(_ span: Range<Int>) -> Bool {
    ["select", "with", "values"].contains { tokens.has($0, at: span.lowerBound) }
  }

  private func comparison(by sign: Operator) -> Comparison? {
    guard let left = roles.operand(endingAt: sign.span.lowerBound - 1),
      let right = roles.operand(startingAt: sign.span.upperBound)
    else { return nil }
    // Of two operators that rank alike, the one on the left binds first.
    if let rival = roles.precedence(at: left.lowerBound - 1), rival >= sign.precedence {
      return nil
    }

    let found =
      if sign.has("in") {
        comparison(of: left, withListAt: right.lowerBound)
      } else if sign.has("between") {
        comparison(of: left, withRangeFrom: right)
      } else {
        comparison(of: left, with: right, by: sign)
      }
    return sign.isNegated ? found?.negated : found
  }

  /// `a IN (b, c)` or `a IN (SELECT …)`.
  private func comparison(of subject: Range<Int>, withListAt opener: Int) -> Comparison? {
    guard let list = inside(opener), !list.isEmpty else { return nil }
    guard !isQuery(list) else { return Comparison(kind: .membership, operands: [subject, list]) }
    let operands = [subject] + tokens.items(in: list)
    let items = Array(operands.indices.dropFirst())
    return Comparison(
      kind: .equality, operands: operands, floors: items, ceilings: items,
      span: subject.lowerBound..<list.upperBound + 1)
  }

  /// `a BETWEEN b AND c`.
  private func comparison(of subject: Range<Int>, withRangeFrom low: Range<Int>) -> Comparison? {
    guard tokens.has("and", at: low.upperBound),
      let high = roles.operand(startingAt: low.upperBound + 1)
    else { return nil }
    return Comparison(
      kind: .ordering, operands: [subject, low, high], floors: [1], ceilings: [2],
      span: subject.lowerBound..<high.upperBound)
  }

  /// `a = b`, `a < b`, `a IS b` or `a LIKE b`.
  private func comparison(of left: Range<Int>, with right: Range<Int>, by sign: Operator)
    -> Comparison?
  {
    if let rival = roles.precedence(at: right.upperBound), rival > sign.precedence { return nil }
    // These take one operand, whatever follows them.
    guard !sign.has("isnull"), !sign.has("notnull") else { return nil }
    guard sign.isSymbolic else {
      return Comparison(kind: sign.has("is") ? .identity : .pattern, operands: [left, right])
    }
    let isEquality = sign.precedence == .equality
    return Comparison(
      kind: isEquality ? .equality : .ordering, operands: [left, right],
      floors: isEquality || sign.has(">") ? [1] : [],
      ceilings: isEquality || !sign.has(">") ? [1] : [],
      isSymbolic: true, span: left.lowerBound..<right.upperBound)
  }

  /// `CASE x WHEN a … WHEN b …`.
  private func choice(startingAt start: Int) -> Comparison? {
    guard let end = roles.partner(of: start), let subject = roles.operand(startingAt: start + 1),
      tokens.has("when", at: subject.upperBound)
    else { return nil }
    var operands = [subject]
    var index = subject.upperBound
    while index < end {
      if tokens.has("when", at: index), let operand = roles.operand(startingAt: index + 1) {
        operands.append(operand)
      }
      // The WHENs of a CASE inside it are stepped over with that.
      index = max(roles.partner(of: index) ?? index, index) + 1
    }
    return Comparison(kind: .equality, operands: operands)
  }
}
