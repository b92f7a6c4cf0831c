import StetEngine

extension Lexicon {
  /// Cuts a line at each semicolon that ends a statement. `leftOpen` carries a quote or a comment on to
  /// the next line.
  package func pieces(of line: [UInt8], leftOpen: inout [UInt8]) -> [StatementPiece] {
    let (tokens, skipped) = (SQLTokens(bytes: leftOpen + line, in: self), leftOpen.count)
    leftOpen = tokens.unclosed
    var (pieces, start, hasCode): ([StatementPiece], Int, Bool) = ([], skipped, false)
    for index in tokens.indices {
      guard tokens.has(";", at: index) else {
        hasCode = true
        continue
      }
      let end = tokens[index].range.upperBound
      pieces.append(StatementPiece(text: tokens.bytes[start..<end], hasCode: hasCode, isEnd: true))
      (start, hasCode) = (end, false)
    }
    return pieces + [StatementPiece(text: tokens.bytes[start...], hasCode: hasCode, isEnd: false)]
  }

  /// A word that is appended is a token of its own, unless a quote or a comment swallows it.
  package func endsInsideQuoteOrComment(_ sql: String) -> Bool {
    let tokens = SQLTokens(bytes: Array((sql + " x").utf8), in: self)
    return tokens.last?.range.lowerBound != tokens.bytes.count - 1
  }
}

extension SQLTokens {
  /// Whether it ends inside a quote, a comment or parentheses.
  package var isLeftOpen: Bool {
    !unclosed.isEmpty || indices.count { has("(", at: $0) } > indices.count { has(")", at: $0) }
  }

  /// Its tokens in lower case, without semicolons.
  package var lowercasedWords: [String] {
    indices.map { text($0..<$0 + 1).lowercased() }.filter { $0 != ";" }
  }
}
