import StetDrafts
import StetEngine

/// Mistakes that an engine would accept, and answer with all rows or none. Each is refused with the
/// right form.
extension SQLTokens {
  package func refuseSlips() throws {
    try indices.forEach(refuseBareDate)
    try indices.forEach(refuseParameter)
  }

  /// Nothing binds it, and SQLite would take it for NULL. In PostgreSQL most such marks are operators.
  private func refuseParameter(at index: Int) throws {
    guard mayMarkParameter(at: index), parameter(at: index) == nil
    else { return }
    if !parameters.isEmpty, has(":", at: index), let name = name(at: index + 1) {
      throw Refusal(.noSuchParameter(name: name))
    }
    throw Refusal(.parameter(text: text(index..<index + 1)))
  }

  private func mayMarkParameter(at index: Int) -> Bool {
    if lexicon.hasSeveralParameterMarks {
      return "?:@$".utf8.contains(bytes[self[index].range.lowerBound])
    }
    guard has(":", at: index) else {
      return self[index].kind == .word && bytes[self[index].range.lowerBound] == UInt8(ascii: "$")
    }
    let opener = (0..<index).last { self[$0].depth < self[index].depth }
    return !has("=", at: index + 1) && opener.map { has("[", at: $0) } != true
      && !partsJSONMember(at: index)
  }

  private func refuseBareDate(at index: Int) throws {
    guard index + 4 < count, self[index].range.count == 4,
      [0, 2, 4].allSatisfy({ self[index + $0].kind == .number }),
      has("-", at: index + 1), has("-", at: index + 3)
    else { return }
    let date = text(index..<index + 5)
    guard !date.contains(" ") else { return }
    let padded = date.split(separator: "-").map { $0.count == 1 ? "0" + $0 : String($0) }
    throw Refusal(.bareDate(text: date, padded: padded.joined(separator: "-")))
  }
}

extension Table {
  package func lookalike(_ typed: [UInt8], in lexicon: Lexicon) -> Lookalike? {
    guard typed.count < 1000, typed.contains(where: "(|+*=;".utf8.contains) else { return nil }
    let tokens = SQLTokens(bytes: typed, in: lexicon)
    let named = tokens.indices.filter {
      tokens[$0].kind == .word && tokens.name(at: $0).flatMap(field(named:)) != nil
    }
    let isClause = named.contains { index in
      tokens.has("where", at: index - 1)
        || (tokens.has(",", at: index - 1) && tokens.has("=", at: index + 1))
    }
    if isClause || typed.last == UInt8(ascii: ";") { return .statement }
    let isCall = tokens.has("(", at: 1) && tokens[0].range.upperBound == tokens[1].range.lowerBound
    let isExpression = named.contains { index in
      (isCall && tokens[index].depth > 0)
        || ["|", "+", "*"].contains {
          tokens.has($0, at: index - 1) || tokens.has($0, at: index + 1)
        }
    }
    return isExpression ? .expression : nil
  }
}
