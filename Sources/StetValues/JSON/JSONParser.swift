/// One value of a JSON text. A document lists them in the order in which they start.
package struct JSONNode {
  package enum Kind {
    case null, truth, falsehood, integer, real, string, array, object
  }

  package let kind: Kind
  /// Where it stands in the text, with its quotes or brackets.
  package fileprivate(set) var range: Range<Int>
  /// How many of the nodes that follow lie inside it. An object's names count too.
  package fileprivate(set) var descendants: Int = 0
}

/// Where a text stops being JSON.
package struct JSONFault: Error, Sendable {
  package let offset: Int
  package let wanted: String
}

/// Reads JSON as RFC 8259 has it. It converts nothing, so no digit or escape is ever altered.
package struct JSONParser {
  /// As in SQLite.
  static let maximumDepth: Int = 1000

  private let text: UnsafeBufferPointer<UInt8>
  private var offset: Int = 0
  private var nodes: [JSONNode] = []
  /// The positions in `nodes` of the arrays and objects that are not yet closed.
  private var open: [Int] = []

  package static func parse(_ text: UnsafeBufferPointer<UInt8>) throws(JSONFault) -> [JSONNode] {
    var parser = JSONParser(text: text)
    repeat {
      if try parser.readValue() { try parser.finishValue() }
    } while !parser.open.isEmpty
    parser.skipSpace()
    guard parser.offset == text.count else { throw parser.fault("nothing more") }
    return parser.nodes
  }

  package static func accepts(_ text: UnsafeBufferPointer<UInt8>) -> Bool {
    do { _ = try parse(text) } catch { return false }
    return true
  }

  package static func opensContainer(_ text: UnsafeBufferPointer<UInt8>) -> Bool {
    text.first { !isSpace($0) }.map { $0 == UInt8(ascii: "{") || $0 == UInt8(ascii: "[") } ?? false
  }

  /// Returns false if it has only opened an array or an object, whose first member is next.
  private mutating func readValue() throws(JSONFault) -> Bool {
    skipSpace()
    let start = offset
    let isObject = take("{")
    guard isObject || take("[") else {
      nodes.append(JSONNode(kind: try readScalar(), range: start..<offset))
      return true
    }
    guard open.count < Self.maximumDepth else { throw fault("fewer levels of nesting") }
    open.append(nodes.count)
    nodes.append(JSONNode(kind: isObject ? .object : .array, range: start..<offset))
    if close() { return true }
    if isObject { try readName() }
    return false
  }

  /// Closes what ends here, and moves on to the next member.
  private mutating func finishValue() throws(JSONFault) {
    while close() {}
    guard let container = open.last else { return }
    let isObject = nodes[container].kind == .object
    guard take(",") else { throw fault(isObject ? "a comma or }" : "a comma or ]") }
    if isObject { try readName() }
  }

  private mutating func close() -> Bool {
    skipSpace()
    guard let container = open.last, take(nodes[container].kind == .object ? "}" : "]") else {
      return false
    }
    open.removeLast()
    nodes[container].range = nodes[container].range.lowerBound..<offset
    nodes[container].descendants = nodes.count - container - 1
    return true
  }

  private mutating func readName() throws(JSONFault) {
    skipSpace()
    let start = offset
    guard take("\"") else { throw fault("a name in double quotes") }
    try finishString()
    nodes.append(JSONNode(kind: .string, range: start..<offset))
    skipSpace()
    guard take(":") else { throw fault("a colon") }
  }

  private mutating func readScalar() throws(JSONFault) -> JSONNode.Kind {
    if take("\"") {
      try finishString()
      return .string
    }
    if take(word: "null") { return .null }
    if take(word: "true") { return .truth }
    if take(word: "false") { return .falsehood }
    let isNegative = take("-")
    guard take("0") || takeDigits() else { throw fault(isNegative ? "a digit" : "a value") }
    let end = offset
    if take(".") && !takeDigits() { throw fault("a digit") }
    if take("e") || take("E") {
      _ = take("+") || take("-")
      guard takeDigits() else { throw fault("a digit") }
    }
    return offset == end ? .integer : .real
  }

  private mutating func finishString() throws(JSONFault) {
    while !take("\"") {
      guard offset < text.count else { throw fault("a closing quote") }
      guard text[offset] >= 32 else { throw fault("an escape such as \\n") }
      if !take("\\") {
        offset += 1
      } else if take("u") {
        guard text[offset...].prefix(4).count(where: { $0.hexValue != nil }) == 4 else {
          throw fault("four hexadecimal digits")
        }
      } else {
        guard offset < text.count, "\"\\/bfnrt".utf8.contains(text[offset]) else {
          throw fault("an escape such as \\\\")
        }
        offset += 1
      }
    }
  }

  private mutating func take(_ mark: Unicode.Scalar) -> Bool {
    guard offset < text.count, text[offset] == UInt8(ascii: mark) else { return false }
    offset += 1
    return true
  }

  private mutating func take(word: String) -> Bool {
    guard text[offset...].starts(with: word.utf8) else { return false }
    offset += word.utf8.count
    return true
  }

  private mutating func takeDigits() -> Bool {
    let start = offset
    while offset < text.count, text[offset] &- 48 < 10 { offset += 1 }
    return offset > start
  }

  private mutating func skipSpace() {
    while offset < text.count, Self.isSpace(text[offset]) { offset += 1 }
  }

  private static func isSpace(_ byte: UInt8) -> Bool {
    byte == 32 || byte == 9 || byte == 10 || byte == 13
  }

  private func fault(_ wanted: String) -> JSONFault { JSONFault(offset: offset, wanted: wanted) }
}
