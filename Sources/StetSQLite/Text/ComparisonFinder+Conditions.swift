import StetSQL

/// The operands that are taken for true or false, though no operator stands beside them.
extension ComparisonFinder {
  private static let conditionLeads: [String] = [
    "where", "and", "or", "not", "on", "when", "having",
  ]

  /// In `WHERE (ok) AND n BETWEEN 1 AND top AND (a) = 2`, that is `ok` alone. `top` follows an AND too,
  /// but is a comparison's operand, and the parentheses around `a` are only the start of something longer.
  var conditions: [Range<Int>] {
    let operandStarts = Set(comparisons.flatMap(\.operands).map(\.lowerBound))
    return tokens.indices.compactMap { start in
      guard !tokens.has("(", at: start) else { return nil }
      var lead = start - 1
      while tokens.has("(", at: lead) { lead -= 1 }
      guard leadsCondition(lead), !(lead + 1...start).contains(where: operandStarts.contains),
        let operand = roles.operand(startingAt: start), standsAlone(operand, after: lead)
      else { return nil }
      return operand
    }
  }

  /// A filter is a condition from its first token, and so is the first argument of `iif`.
  private func leadsCondition(_ index: Int) -> Bool {
    if index < 0 || tokens.has("iif", at: index) { return true }
    return roles[index] == .keyword && Self.conditionLeads.contains { tokens.has($0, at: index) }
  }

  private func standsAlone(_ operand: Range<Int>, after lead: Int) -> Bool {
    guard roles.precedence(at: operand.upperBound) == nil else { return false }
    if tokens.has("iif", at: lead) { return true }
    // Before a comma it is a member of a row, as in `(a, b) IN …`.
    if tokens.has(",", at: operand.upperBound) { return false }
    let isInParentheses = lead + 1 < operand.lowerBound
    guard isInParentheses else { return true }
    var next = operand.upperBound
    while tokens.has(")", at: next) { next += 1 }
    return roles.precedence(at: next) == nil && roles[next] != .arithmetic
  }
}
