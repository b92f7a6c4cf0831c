/// SQLite's binary JSON, which its library only knows from 3.45 on.
///
/// An element is a header and a payload. The first byte has the type in its low half, and in its high half
/// the payload's size, or from 12 up how many bytes of size follow.
enum JSONB {
  private enum Element: UInt8 {
    case null, truth, falsehood, integer, json5Integer, real, json5Real
    case text, escapedText, json5Text, rawText, array, object
  }

  /// The same bytes as SQLite's `jsonb()` gives.
  static func encode(_ nodes: [JSONNode], in text: UnsafeBufferPointer<UInt8>) -> [UInt8] {
    // Backwards, a container's size is known by the time that its header is due.
    var reversed: [UInt8] = []
    var sizeAfter = [Int](repeating: 0, count: nodes.count + 1)
    for (index, node) in nodes.enumerated().reversed() {
      let element: Element
      switch node.kind {
      case .null: element = .null
      case .truth: element = .truth
      case .falsehood: element = .falsehood
      case .array: element = .array
      case .object: element = .object
      case .integer, .real:
        element = node.kind == .integer ? .integer : .real
        reversed += text[node.range].reversed()
      case .string:
        let content = text[node.range].dropFirst().dropLast()
        element = content.contains(UInt8(ascii: "\\")) ? .escapedText : .text
        reversed += content.reversed()
      }
      let size = reversed.count - sizeAfter[index + node.descendants + 1]
      let width = size < 12 ? 0 : size < 1 << 8 ? 1 : size < 1 << 16 ? 2 : 4
      reversed += (0..<width).map { UInt8(truncatingIfNeeded: size >> (8 * $0)) }
      reversed.append(UInt8(width == 0 ? size : 12 + width / 2) << 4 | element.rawValue)
      sizeAfter[index] = reversed.count
    }
    return reversed.reversed()
  }

  /// Nil unless the whole blob is one element, and JSON has a spelling for it.
  static func decode(_ blob: UnsafeBufferPointer<UInt8>) -> [UInt8]? {
    var text: [UInt8] = []
    var open: [(end: Int, isObject: Bool, count: Int)] = []
    var offset = 0
    repeat {
      guard
        let (element, payload) = header(at: offset, before: open.last?.end ?? blob.count, in: blob),
        open.count < JSONScanner.maximumDepth
      else { return nil }
      if let (_, isObject, count) = open.last {
        if count > 0 { text.append(UInt8(ascii: isObject && count % 2 == 1 ? ":" : ",")) }
        open[open.count - 1].count += 1
      }
      if element == .array || element == .object {
        text.append(UInt8(ascii: element == .array ? "[" : "{"))
        open.append((payload.upperBound, element == .object, 0))
        offset = payload.lowerBound
      } else {
        guard append(element, blob[payload], to: &text) else { return nil }
        offset = payload.upperBound
      }
      while let container = open.last, container.end == offset {
        text.append(UInt8(ascii: container.isObject ? "}" : "]"))
        open.removeLast()
      }
    } while !open.isEmpty
    return offset == blob.count && text.withUnsafeBufferPointer(JSONParser.accepts) ? text : nil
  }

  private static func header(at offset: Int, before end: Int, in blob: UnsafeBufferPointer<UInt8>)
    -> (Element, payload: Range<Int>)?
  {
    guard offset < end, let element = Element(rawValue: blob[offset] & 15) else { return nil }
    let code = Int(blob[offset] >> 4)
    let start = offset + 1 + (code < 12 ? 0 : 1 << (code - 12))
    guard start <= end else { return nil }
    let size =
      code < 12 ? UInt64(code) : blob[offset + 1..<start].reduce(0) { $0 << 8 | UInt64($1) }
    return size <= end - start ? (element, start..<start + Int(size)) : nil
  }

  private static func append(
    _ element: Element, _ payload: Slice<UnsafeBufferPointer<UInt8>>, to text: inout [UInt8]
  ) -> Bool {
    let quote = [UInt8(ascii: "\"")]
    switch element {
    case .null, .truth, .falsehood:
      text += (element == .null ? "null" : element == .truth ? "true" : "false").utf8
      return payload.isEmpty
    case .integer, .real:
      text += payload
      return !payload.isEmpty && payload.allSatisfy("0123456789+-.eE".utf8.contains)
    case .escapedText, .json5Text:
      // JSON5 can put a string in single quotes, and then has its double quotes bare.
      text += quote
      var isEscaped = false
      for byte in payload {
        if isEscaped && byte == UInt8(ascii: "'") && element == .json5Text { text.removeLast() }
        if !isEscaped && byte == quote[0] { text.append(UInt8(ascii: "\\")) }
        text.append(byte)
        isEscaped = !isEscaped && byte == UInt8(ascii: "\\")
      }
      guard !isEscaped else { return false }
      text += quote
    case .text, .rawText:
      text += quote
      for byte in payload {
        if byte == quote[0] || byte == UInt8(ascii: "\\") { text.append(UInt8(ascii: "\\")) }
        if byte < 32 { text += ("\\u00" + [byte].hexDigits).utf8 } else { text.append(byte) }
      }
      text += quote
    case .json5Integer, .json5Real, .array, .object: return false
    }
    return true
  }
}
