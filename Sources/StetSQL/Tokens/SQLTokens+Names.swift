import StetValues

extension SQLTokens {
  /// The name that a word or a quoted name stands for. A word is taken in lower case.
  package func identifier(at index: Int) -> String? {
    guard indices.contains(index) else { return nil }
    return switch self[index].kind {
    case .word: String(decoding: bytes[self[index].range].map(\.asciiLowercased), as: UTF8.self)
    case .quotedName: name(at: index)
    default: nil
    }
  }

  /// A word in lower case, which may be a keyword unless a dot stands before it.
  package func keyword(at index: Int) -> String? {
    indices.contains(index) && self[index].kind == .word && !has(".", at: index - 1)
      ? identifier(at: index) : nil
  }

  package var identifiers: Set<String> { Set(indices.compactMap(identifier)) }

  /// Whether the FROM here is that of IS DISTINCT FROM.
  package func isDistinctFrom(at index: Int) -> Bool {
    has("distinct", at: index - 1) && (has("is", at: index - 2) || has("not", at: index - 2))
  }

  /// The original text of some tokens, with some of them spelled otherwise.
  package func text(_ span: Range<Int>, replacing replacements: [Int: String]) -> String {
    var result: [UInt8] = []
    for index in span {
      if index > span.lowerBound {
        result += bytes[self[index - 1].range.upperBound..<self[index].range.lowerBound]
      }
      if let replacement = replacements[index] {
        result += replacement.utf8
      } else {
        result += bytes[self[index].range]
      }
    }
    return String(decoding: result, as: UTF8.self)
  }
}
