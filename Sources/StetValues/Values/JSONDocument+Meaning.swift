extension JSONDocument {
  /// The same text for documents that differ only in layout, escapes, the spelling of numbers and the
  /// order of an object's members.
  package var normalText: [UInt8] {
    var normal: [UInt8] = []
    appendNormalText(of: 0, to: &normal)
    return normal
  }

  private func appendNormalText(of node: Int, to normal: inout [UInt8]) {
    switch nodes[node].kind {
    case .null, .truth, .falsehood: normal += self[node]
    case .integer, .real:
      normal += self[node].withUnsafeBufferPointer(Digits.init)?.normalText ?? Array(self[node])
    case .string: Self.append(string: content(of: node), to: &normal)
    case .array, .object:
      let named = members(of: node).map { member in
        (name: member.name.map(content) ?? [], value: member.value)
      }
      normal += self[node].prefix(1)
      // The sort is stable, so an array's members and those with one name stay in their order.
      for member in named.sorted(by: { $0.name.lexicographicallyPrecedes($1.name) }) {
        Self.append(string: member.name, to: &normal)
        appendNormalText(of: member.value, to: &normal)
        normal += ",".utf8
      }
      normal += self[node].suffix(1)
    }
  }

  /// Its length stands before it, so it needs no escapes.
  private static func append(string: [UInt8], to normal: inout [UInt8]) {
    normal += "\"\(string.count):".utf8 + string
  }
}
