import StetDrafts
import StetValues

/// A JSON text with the place of each value, so that one can be changed and all else stay as it is.
struct JSONDocument {
  struct Member {
    /// The node of its name, in an object.
    let name: Int?
    let value: Int
  }

  let text: [UInt8]
  let nodes: [JSONNode]

  init?(_ text: [UInt8]) {
    guard let nodes = text.withUnsafeBufferPointer({ try? JSONParser.parse($0) }) else {
      return nil
    }
    (self.text, self.nodes) = (text, nodes)
  }

  /// Nil unless the value is an object or an array.
  init?(in value: Value, as form: Form) {
    var text: [UInt8]?
    if case .text(let bytes) = value { text = bytes }
    if case (.blob(let bytes), .json(let json)) = (value, form) {
      text = bytes.withUnsafeBufferPointer(json.text)
    }
    guard let text, text.withUnsafeBufferPointer(JSONParser.opensContainer) else { return nil }
    self.init(text)
  }

  subscript(node: Int) -> ArraySlice<UInt8> { text[nodes[node].range] }

  func isContainer(_ node: Int) -> Bool {
    nodes[node].kind == .object || nodes[node].kind == .array
  }

  func members(of node: Int) -> [Member] {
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
  func gap(before node: Int) -> [UInt8] {
    Array(text[..<nodes[node].range.lowerBound].reversed().prefix { $0 <= 32 }.reversed())
  }

  /// What a string spells, with its escapes read.
  func content(of node: Int) -> [UInt8] {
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
  func brief(_ node: Int) -> String {
    String(decoding: JSONLayout().text(of: node, in: self), as: UTF8.self)
  }
}

/// The white space between the parts of a JSON text.
struct JSONLayout: Equatable {
  private(set) var afterColon: [UInt8] = []
  private var afterComma: [UInt8] = []
  /// Both are empty on one line.
  private var lineEnd: [UInt8] = []
  private var indent: [UInt8] = []

  static let forPeople: JSONLayout = JSONLayout(afterColon: [32], lineEnd: [10], indent: [32, 32])

  var isOnOneLine: Bool { lineEnd.isEmpty }

  func text(of node: Int, in document: JSONDocument) -> [UInt8] {
    var text: [UInt8] = []
    var open: [(last: Int, isObject: Bool, count: Int)] = []
    func breakLine() { text += lineEnd + repeatElement(indent, count: open.count).joined() }
    for index in node...node + document.nodes[node].descendants {
      if let (_, isObject, count) = open.last {
        if isObject && count % 2 == 1 {
          text += ":".utf8 + afterColon
        } else {
          if count > 0 { text += ",".utf8 + afterComma }
          breakLine()
        }
        open[open.count - 1].count += 1
      }
      let own = document.nodes[index]
      guard own.descendants == 0 else {
        text += document[index].prefix(1)
        open.append((index + own.descendants, own.kind == .object, 0))
        continue
      }
      text +=
        document.isContainer(index)
        ? document[index].prefix(1) + document[index].suffix(1) : document[index]
      while let container = open.last, container.last == index {
        open.removeLast()
        breakLine()
        text += (container.isObject ? "}" : "]").utf8
      }
    }
    return text
  }
}

extension JSONLayout {
  /// As the first of each kind of gap has it.
  init(of document: JSONDocument) {
    self.init()
    var (colon, comma): ([UInt8]?, [UInt8]?)
    for node in document.nodes.indices
    where document.nodes[node].descendants > 0 && (colon == nil || comma == nil) {
      let members = document.members(of: node)
      let gap = document.gap(before:)
      if members[0].name != nil { colon = colon ?? gap(members[0].value) }
      if members.count > 1 { comma = comma ?? gap(members[1].name ?? members[1].value) }
      if node == 0, case let first = gap(1), let end = first.lastIndex(of: 10) {
        (lineEnd, indent, comma) = (Array(first[...end]), Array(first[(end + 1)...]), [])
      }
    }
    let oneLine = { (gap: [UInt8]?) in gap.map { $0.contains(10) ? [32] : $0 } }
    afterColon = oneLine(colon) ?? (isOnOneLine ? oneLine(comma) ?? [] : [32])
    afterComma = oneLine(comma) ?? afterColon
  }
}
