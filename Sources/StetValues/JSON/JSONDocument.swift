/// A JSON text with the place of each value, so that one can be changed and all else stay as it is.
package struct JSONDocument {
  package struct Member {
    /// The node of its name, in an object.
    package let name: Int?
    package let value: Int
  }

  package let text: [UInt8]
  package let nodes: [JSONNode]
  private let rules: JSONScanner.Rules

  package init?(_ text: [UInt8], rules: JSONScanner.Rules = .init()) {
    guard let nodes = text.withUnsafeBufferPointer({ try? JSONParser.parse($0, rules: rules) })
    else { return nil }
    self.text = text
    self.nodes = nodes
    self.rules = rules
  }

  package subscript(node: Int) -> ArraySlice<UInt8> { text[nodes[node].range] }

  package func isContainer(_ node: Int) -> Bool {
    nodes[node].kind == .object || nodes[node].kind == .array
  }

  package func members(of node: Int) -> [Member] {
    let isObject = nodes[node].kind == .object
    let end = node + nodes[node].descendants
    var members: [Member] = []
    var next = node + 1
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
    guard nodes[node].kind == .string else { return [] }
    return self[node].withUnsafeBufferPointer { string in
      var scanner = JSONScanner(string, rules: rules)
      var content: [UInt8] = []
      // The same scanner has read it once already, so this cannot fail.
      try? scanner.readString(into: &content)
      return content
    }
  }

  /// One value on one line, for a message.
  package func brief(_ node: Int) -> String {
    String(decoding: JSONLayout().text(of: node, in: self), as: UTF8.self)
  }
}
