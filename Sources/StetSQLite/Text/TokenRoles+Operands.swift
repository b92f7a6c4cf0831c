import StetSQL

/// Finds how far an operand reaches. An operand is a run of terms with arithmetic between them, and a
/// term is a name, a literal, a call, a group in parentheses or a CASE.
///
/// In `WHERE a + f(b) < 3`, the operand that ends at `)` is found from right to left. `)` leads to its
/// partner `(`, which is glued to `f`. Before that stands the arithmetic `+`, so the term `a` belongs to
/// it too. Before `a` stands a keyword, so the operand is `a + f(b)`.
extension TokenRoles {
  func operand(endingAt last: Int) -> Range<Int>? {
    guard endsTerm(last) else { return nil }
    var start = last + 1
    repeat {
      let termEnd = start - 1
      start = min(partner(of: termEnd) ?? termEnd, termEnd)
      if isGluedToNext(start - 1) { continue }
      guard self[start - 1] == .arithmetic else { break }
      while self[start - 1] == .arithmetic { start -= 1 }
    } while endsTerm(start - 1)
    return start..<last + 1
  }

  func operand(startingAt first: Int) -> Range<Int>? {
    var end = first
    repeat {
      while self[end] == .arithmetic { end += 1 }
      guard self[end] == .value else { return nil }
      let termEnd = partner(of: end) ?? end
      // A closing parenthesis starts no term.
      guard termEnd >= end else { return nil }
      end = termEnd + 1
    } while isGluedToNext(end - 1) || self[end] == .arithmetic
    return first..<end
  }

  /// Whether a term goes on with the next token, although no operator stands between the two.
  private func isGluedToNext(_ index: Int) -> Bool {
    guard endsTerm(index), index + 1 < tokens.count else { return false }
    guard tokens[index].kind == .word else {
      return tokens.has(")", at: index) && ["filter", "over"].contains(word(at: index + 1))
    }
    let isCall = tokens.has("(", at: index + 1) && partner(of: index) == nil
    let isBlob = tokens.has("x", at: index) && tokens[index + 1].kind == .string
    return isCall || isBlob || tokens.has("over", at: index)
  }
}
