import StetSQL

/// One side of a comparison, as far as its tokens tell.
struct Operand {
  enum Kind: Equatable {
    /// `a`, `t.a`, the `max` or `min` of one, or a subquery of just that. The span is the name itself.
    case name(Range<Int>)
    case text(String)
    case null, number
    /// `true` or `false`, unless a column is so named.
    case truth
    /// A date function of nothing but literals.
    case clock
    /// `+a`, a cast or a blob, by which users ask for SQL's own comparison.
    case exact
    case row, expression
  }

  let kind: Kind
  /// Without the parentheses and the collation around it.
  let span: Range<Int>

  var name: Range<Int>? {
    if case .name(let name) = kind { name } else { nil }
  }

  var text: String? {
    if case .text(let text) = kind { text } else { nil }
  }
}

extension ComparisonFinder {
  func operand(_ whole: Range<Int>) -> Operand {
    var span = whole
    while true {
      if span.count > 2 && tokens.has("collate", at: span.upperBound - 2) {
        span = span.dropLast(2)
      } else if let (name, arguments) = call(span), name == SQLTokens.repeater {
        span = arguments
      } else if let inner = inside(span.lowerBound), inner.upperBound + 1 == span.upperBound,
        !inner.isEmpty, !isQuery(inner)
      {
        guard tokens.items(in: inner).count == 1 else { return Operand(kind: .row, span: span) }
        span = inner
      } else {
        return Operand(kind: kind(of: span), span: span)
      }
    }
  }

  /// The function and the arguments, if the tokens are just one call.
  func call(_ span: Range<Int>) -> (name: String, arguments: Range<Int>)? {
    guard span.count > 2, let inner = inside(span.lowerBound + 1),
      inner.upperBound + 1 == span.upperBound,
      let name = tokens.name(at: span.lowerBound)?.lowercased()
    else { return nil }
    return (name, inner)
  }

  private func kind(of span: Range<Int>) -> Operand.Kind {
    let first = span.lowerBound
    if span.count == 1 {
      if tokens.parameter(at: first)?.kind == .truth { return .truth }
      switch tokens.parameter(at: first)?.value {
      case .null: return .null
      case .blob: return .exact
      default: break
      }
      if tokens[first].kind == .string { return .text(tokens.name(at: first) ?? "") }
      if tokens.has("null", at: first) { return .null }
      if tokens.has("true", at: first) || tokens.has("false", at: first) { return .truth }
      if tokens.has("current_date", at: first) || tokens.has("current_timestamp", at: first) {
        return .clock
      }
    }
    if isName(span) { return .name(span) }
    if let result = onlyResult(of: span), case .name(let name) = kind(of: result) {
      return .name(name)
    }
    if span.allSatisfy({ [.number, .symbol].contains(tokens[$0].kind) }) { return .number }
    let isBlob = span.count == 2 && tokens.has("x", at: first)
    if isBlob || (tokens.has("+", at: first) && isName(span.dropFirst())) { return .exact }
    guard let (name, arguments) = call(span) else { return .expression }
    switch name {
    case "cast" where tokens[arguments.lowerBound].kind == .string: return .exact
    case "cast" where tokens.has("x", at: arguments.lowerBound): return .exact
    case "min" where isName(arguments), "max" where isName(arguments): return .name(arguments)
    case "date", "datetime":
      return arguments.allSatisfy { ![.word, .quotedName].contains(tokens[$0].kind) }
        ? .clock : .expression
    default: return .expression
    }
  }

  /// What stands between SELECT and FROM, in a subquery that is not a compound of several.
  private func onlyResult(of span: Range<Int>) -> Range<Int>? {
    let query =
      inside(span.lowerBound).flatMap { $0.upperBound + 1 == span.upperBound ? $0 : nil } ?? span
    guard tokens.has("select", at: query.lowerBound) else { return nil }
    let own = query.filter { tokens[$0].depth == tokens[query.lowerBound].depth }
    let start = query.lowerBound + (tokens.has("distinct", at: query.lowerBound + 1) ? 2 : 1)
    guard let from = own.first(where: { tokens.has("from", at: $0) }), start < from,
      !own.contains(where: { tokens.has("union", at: $0) })
    else { return nil }
    return start..<from
  }

  private func isName(_ span: Range<Int>) -> Bool {
    span.count % 2 == 1
      && span.allSatisfy {
        ($0 - span.lowerBound) % 2 == 1
          ? tokens.has(".", at: $0) : [.word, .quotedName].contains(tokens[$0].kind)
      }
  }
}

/// Changes to some SQL that put text around spans of its tokens.
struct Wrappings {
  private var all: [(span: Range<Int>, before: String, after: String)] = []
  private var replacements: [Int: String] = [:]

  var isEmpty: Bool { all.isEmpty && replacements.isEmpty }

  mutating func wrap(_ span: Range<Int>, _ before: String, _ after: String) {
    all.append((span, before, after))
  }

  mutating func replace(_ index: Int, with text: String) {
    replacements[index] = text
  }

  func applied(to tokens: SQLTokens) -> String {
    var spellings = replacements
    func spelling(_ index: Int) -> String { spellings[index] ?? tokens.text(index..<index + 1) }
    for (span, before, after) in all.sorted(by: { $0.span.count < $1.span.count }) {
      // The space parts it from a keyword that a quote or a parenthesis stood against.
      spellings[span.lowerBound] = " " + before + spelling(span.lowerBound)
      spellings[span.upperBound - 1] = spelling(span.upperBound - 1) + after
    }
    return tokens.replacing(spellings)
  }
}
