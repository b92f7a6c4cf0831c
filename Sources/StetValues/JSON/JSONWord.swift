/// What RFC 8259 makes of a word that `JSONScanner` has read.
package enum JSONWord {
  case whole(JSONNode.Kind)
  /// It starts with a value of this length, as `01` and `nullx` do.
  case overlong(valueLength: Int)
  case broken(offset: Int, wanted: JSONFault.Wanted)

  package init(_ word: [UInt8]) {
    var cursor = Cursor(word: word)
    if let kind = cursor.takeLiteral() ?? cursor.takeNumber() {
      self = cursor.offset == word.count ? .whole(kind) : .overlong(valueLength: cursor.offset)
    } else {
      self = .broken(offset: cursor.offset, wanted: cursor.offset == 0 ? .value : .digit)
    }
  }

  private struct Cursor {
    let word: [UInt8]
    var offset: Int = 0

    mutating func takeLiteral() -> JSONNode.Kind? {
      take(literal: "null")
        ? .null : take(literal: "true") ? .truth : take(literal: "false") ? .falsehood : nil
    }

    /// Nil if a digit is missing at `offset`.
    mutating func takeNumber() -> JSONNode.Kind? {
      _ = take("-")
      guard take("0") || takeDigits() else { return nil }
      let endOfWholePart = offset
      if take(".") && !takeDigits() { return nil }
      if take("e") || take("E") {
        _ = take("+") || take("-")
        guard takeDigits() else { return nil }
      }
      return offset == endOfWholePart ? .integer : .real
    }

    private mutating func take(_ mark: Unicode.Scalar) -> Bool {
      guard offset < word.count, word[offset] == UInt8(ascii: mark) else { return false }
      offset += 1
      return true
    }

    private mutating func take(literal: String) -> Bool {
      guard word.starts(with: literal.utf8) else { return false }
      offset = literal.utf8.count
      return true
    }

    private mutating func takeDigits() -> Bool {
      let start = offset
      while offset < word.count, word[offset] &- UInt8(ascii: "0") < 10 { offset += 1 }
      return offset > start
    }
  }
}
