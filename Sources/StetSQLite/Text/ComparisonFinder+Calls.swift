/// The calls whose arguments are compared, though no operator stands beside them.
import StetSQL

extension ComparisonFinder {
  /// The arguments that SQLite's date functions take for a time, unless a modifier says how to read it.
  var timeArguments: [Range<Int>] {
    let functions = ["date", "time", "datetime", "julianday", "unixepoch", "strftime"]
    return tokens.indices.compactMap { index in
      guard let inner = inside(index + 1), functions.contains(where: { tokens.has($0, at: index) }),
        !tokens.has("into", at: index - 1),
        !inner.contains(where: { tokens.has("'unixepoch'", at: $0) || tokens.has("'auto'", at: $0) }
        )
      else { return nil }
      return tokens.items(in: inner).dropFirst(tokens.has("strftime", at: index) ? 1 : 0).first
    }
  }

  /// The arguments of each call that picks one of them by comparing them.
  var comparingCalls: [[Range<Int>]] {
    tokens.indices.compactMap { index in
      guard let inner = inside(index + 1),
        ["nullif", "min", "max"].contains(where: { tokens.has($0, at: index) })
      else { return nil }
      let arguments = tokens.items(in: inner)
      return arguments.count > 1 ? arguments : nil
    }
  }

  /// `substr(at, 1, 7) = '2026-03'` looks at the text of `at`, just as `at LIKE '2026-03%'` does.
  func patterns(within comparison: Comparison) -> [Comparison] {
    guard let literal = comparison.operands.first(where: { operand($0).text != nil }) else {
      return []
    }
    return comparison.operands.compactMap { whole in
      let outermost = operand(whole).span
      var span = outermost
      while let text = textArgument(of: span) { span = operand(text).span }
      return span != outermost && operand(span).name != nil
        ? Comparison(kind: .pattern, operands: [span, literal]) : nil
    }
  }

  private func textArgument(of span: Range<Int>) -> Range<Int>? {
    guard let (name, arguments) = call(span) else { return nil }
    if name == "cast" {
      return arguments.count > 2 && tokens.has("text", at: arguments.upperBound - 1)
        ? arguments.dropLast(2) : nil
    }
    let functions = ["substr", "substring", "lower", "upper", "trim", "ltrim", "rtrim", "replace"]
    return functions.contains(name) ? tokens.items(in: arguments).first : nil
  }
}
