import StetDrafts

/// A JSON text with the place of each value, so that one can be changed and all else stay as it is.
package struct JSONDocument {
  package struct Member {
    /// The node of its name, in an object.
    package let name: Int?
    package let value: Int
  }

  package let text: [UInt8]
  package let nodes: [JSONNode]

  package init?(_ text: [UInt8]) {
    guard let nodes = text.withUnsafeBufferPointer({ try? JSONParser.parse($0) }) else {
      return nil
    }
    (self.text, self.nodes) = (text, nodes)
  }

  /// Nil unless the value is an object or an array.
  package init?(in value: Value, as form: Form) {
    var text: [UInt8]?
    if case .text(let bytes) = value { text = bytes }
    if case (.blob(let bytes), .json(let json)) = (value, form) {
      text = bytes.withUnsafeBufferPointer(json.text)
    }
    guard let text, text.withUnsafeBufferPointer(JSONParser.opensContainer) else { return nil }
    self.init(text)
  }

  package subscript(node: Int) -> ArraySlice<UInt8> { text[nodes[node].range] }

  package func isContainer(_ node: Int) -> Bool {
    nodes[node].kind == .object || nodes[node].kind == .array
  }

  package func members(of node: Int) -> [Member] {
    let (isObject, end) = (nodes[node].kind == .object, node + nodes[node].descendants)
    var (members, next): ([Member], Int) = ([], node + 1)
    while next <= end {
      let value = isObject ? next + 1 : next
      members.append(Member(name: isObject ? next : nil, value: value))
      next = value + nodes[value].descendants + 1
    }
    return members
  }

  /// The white space that stands before a node.
  package func gap(before node: Int) -> [UInt8] {
    Array(text[..<nodes[node].range.lowerBound].reversed().prefix { $0 <= 32 }.reversed())
  }

  /// What a string spells, with its escapes read.
  package func content(of node: Int) -> [UInt8] {
    var (content, units): ([UInt8], [UInt16]) = ([], [])
    var rest = self[node].dropFirst().dropLast()
    while let byte = rest.popFirst() {
      let escape = byte == UInt8(ascii: "\\") ? rest.popFirst() : nil
      if escape == UInt8(ascii: "u") {
        units.append(rest.prefix(4).reduce(0) { $0 << 4 | UInt16($1.hexValue ?? 0) })
        rest = rest.dropFirst(4)
        continue
      }
      if !units.isEmpty { content += String(decoding: units, as: UTF16.self).utf8 }
      units = []
      let control = zip("bfnrt".utf8, [UInt8(8), 12, 10, 13, 9]).first { $0.0 == escape }?.1
      content.append(control ?? escape ?? byte)
    }
    return content + String(decoding: units, as: UTF16.self).utf8
  }

  /// One value on one line, for a message.
  package func brief(_ node: Int) -> String {
    String(decoding: JSONLayout().text(of: node, in: self), as: UTF8.self)
  }
}
