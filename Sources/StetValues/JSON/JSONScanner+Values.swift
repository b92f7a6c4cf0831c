/// One piece of a JSON value.
package struct JSONPart {
  package enum Kind {
    case opening(JSONContainer)
    case closing(JSONContainer)
    case comma, name, string, word
  }

  package let kind: Kind
  /// Where it stands in the text. It is empty for a comma.
  package let range: Range<Int>
  /// How many containers of the value lie around it.
  package let depth: Int
  package let line: Int
}

extension JSONScanner {
  /// As in SQLite.
  static let maximumDepth: Int = 1000

  /// Reads the next value, however nested, and hands `visit` each part in turn. For a name, a string or a
  /// word, `text` is what it spells.
  ///
  /// `{"a": [1, "b"]}` gives: opening, name `a`, opening, word `1`, comma, string `b`, closing, closing.
  package mutating func readValue(_ visit: (JSONPart, _ text: [UInt8]) throws -> Void) throws {
    var open: [JSONContainer] = []
    var text: [UInt8] = []
    func report(_ kind: JSONPart.Kind, at range: Range<Int>) throws {
      try visit(JSONPart(kind: kind, range: range, depth: open.count, line: line), text)
    }
    repeat {
      // A value starts here.
      let first = try peek()
      let start = offset
      let opened: JSONContainer? = try opens(.object) ? .object : opens(.array) ? .array : nil
      if let opened {
        guard open.count < Self.maximumDepth else { throw fault(.lessNesting) }
        try report(.opening(opened), at: start..<offset)
        open.append(opened)
      } else if first == UInt8(ascii: "\"") {
        try readString(into: &text)
        try report(.string, at: start..<offset)
      } else {
        try readWord(into: &text)
        try report(.word, at: start..<offset)
      }

      // Close all that ends here, and move on to where the next value starts.
      var isFirstMember = opened != nil
      while let container = open.last, try !hasMember(in: container, isFirst: isFirstMember) {
        open.removeLast()
        try report(.closing(container), at: offset - 1..<offset)
        isFirstMember = false
      }
      if !open.isEmpty && !isFirstMember { try report(.comma, at: offset..<offset) }
      if open.last == .object {
        let range = try readName(into: &text)
        try report(.name, at: range)
      }
    } while !open.isEmpty
  }
}
