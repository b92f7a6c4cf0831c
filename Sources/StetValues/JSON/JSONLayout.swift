/// The white space between the parts of a JSON text.
package struct JSONLayout: Equatable, Sendable {
  package private(set) var afterColon: [UInt8] = []
  private var afterComma: [UInt8] = []
  /// Both are empty on one line.
  private var lineEnd: [UInt8] = []
  private var indent: [UInt8] = []

  package static let forPeople: JSONLayout = JSONLayout(
    afterColon: [32], lineEnd: [10], indent: [32, 32])

  package var isOnOneLine: Bool { lineEnd.isEmpty }

  package func text(of node: Int, in document: JSONDocument) -> [UInt8] {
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
  package init(of document: JSONDocument) {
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
