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

/// Finds the values in a JSON text. It converts nothing, so no digit or escape is ever altered.
package enum JSONParser {
  /// Throws a `JSONFault`.
  static func parse(_ text: UnsafeBufferPointer<UInt8>, rules: JSONScanner.Rules = .init()) throws
    -> [JSONNode]
  {
    var scanner = JSONScanner(text, rules: rules)
    var nodes: [JSONNode] = []
    // The positions in `nodes` of the arrays and objects that are not yet closed.
    var open: [Int] = []
    try scanner.readValue { part, spelled in
      switch part.kind {
      case .opening(let container):
        open.append(nodes.count)
        nodes.append(JSONNode(kind: container == .object ? .object : .array, range: part.range))
      case .closing:
        guard let position = open.popLast() else { return }
        nodes[position].range = nodes[position].range.lowerBound..<part.range.upperBound
        nodes[position].descendants = nodes.count - position - 1
      case .name, .string:
        nodes.append(JSONNode(kind: .string, range: part.range))
      case .word:
        let container = open.last.map { position in nodes[position].kind }
        let kind = try kind(ofWord: spelled, at: part.range.lowerBound, in: container)
        nodes.append(JSONNode(kind: kind, range: part.range))
      case .comma: break
      }
    }
    guard try scanner.peek() == nil else { throw scanner.fault(.end) }
    return nodes
  }

  package static func accepts(_ text: UnsafeBufferPointer<UInt8>) -> Bool {
    (try? parse(text)) != nil
  }

  package static func opensContainer(_ text: UnsafeBufferPointer<UInt8>) -> Bool {
    var scanner = JSONScanner(text)
    return (try? scanner.opens(.object) || scanner.opens(.array)) == true
  }

  private static func kind(ofWord word: [UInt8], at start: Int, in container: JSONNode.Kind?) throws
    -> JSONNode.Kind
  {
    switch JSONWord(word) {
    case .whole(let kind): return kind
    case .broken(let offset, let wanted): throw JSONFault(offset: start + offset, wanted: wanted)
    case .overlong(let valueLength):
      guard let container else { throw JSONFault(offset: start + valueLength, wanted: .end) }
      throw JSONFault(
        offset: start + valueLength,
        wanted: .commaOrClosing(container == .object ? .object : .array))
    }
  }
}
