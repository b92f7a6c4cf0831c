import StetDrafts
import StetStore
import StetValues

/// Reads the values that a log lists for a statement: Rails's `[["name", "Bob"], ["id", 1]]`, or Prisma's
/// `["Bob",1]`. Strings have the escapes of Ruby or of JSON.
struct LoggedValues {
  /// `["a", 1]` inside the list is a name and a value to Rails, and an array to Prisma.
  enum Framework {
    case rails, prisma
  }

  private let framework: Framework
  private var rest: ArraySlice<UInt8>

  private static let escapes: [Unicode.Scalar: UInt8] = [
    "n": 10, "t": 9, "r": 13, "e": 27, "a": 7, "b": 8, "f": 12, "v": 11, "\"": 34, "\\": 92,
    "#": 35, "/": 47,
  ]

  /// Nil if the text is no such list. A value that the log has left out is refused.
  static func read(_ text: [UInt8], from framework: Framework) throws -> [Parameter]? {
    var reader = LoggedValues(framework: framework, rest: text[...])
    guard let values = reader.list(), reader.rest.isEmpty else { return nil }
    for text in values.compactMap(\.value.string) {
      let isPlaceholder =
        text.hasPrefix("<")
        && [" bytes of binary data>", " bytes blob>", " binary data>"].contains(
          where: text.hasSuffix)
      if isPlaceholder || text == "[FILTERED]" { throw Refusal(.valueHiddenInLog(text: text)) }
    }
    return values
  }

  private mutating func list() -> [Parameter]? {
    guard take("[") else { return nil }
    var values: [Parameter] = []
    var hasPairs: Bool?
    repeat {
      let isPair = framework == .rails && take("[")
      guard isPair == hasPairs ?? isPair else { return nil }
      hasPairs = isPair
      // Of a pair, the first is the field's name.
      if isPair, value() == nil || !take(",") { return nil }
      guard let value = value(), !isPair || take("]") else { return nil }
      values.append(value)
    } while take(",")
    return take("]") ? values : nil
  }

  private mutating func take(_ symbol: Unicode.Scalar) -> Bool {
    rest = rest.drop(while: TypedLine.isSpace)
    guard rest.first == UInt8(ascii: symbol) else { return false }
    rest.removeFirst()
    return true
  }

  private mutating func value() -> Parameter? {
    if take("\"") { return string().map { Parameter(.text($0)) } }
    if framework == .prisma, rest.first.map("[{".utf8.contains) == true { return json() }
    let word = Array(rest.prefix { !",] ".utf8.contains($0) })
    rest.removeFirst(word.count)
    let parameter = Parameters.parameter(word == Array("nil".utf8) ? Array("null".utf8) : word)
    return parameter.value.string == nil || parameter.kind == .numeral ? parameter : nil
  }

  /// An array or an object, as its own text.
  private mutating func json() -> Parameter? {
    let whole = rest
    var depth = 0
    while let byte = rest.popFirst() {
      if byte == UInt8(ascii: "\""), string() == nil { return nil }
      depth += "[{".utf8.contains(byte) ? 1 : "]}".utf8.contains(byte) ? -1 : 0
      if depth == 0 { return Parameter(.text(Array(whole[..<rest.startIndex]))) }
    }
    return nil
  }

  /// After its opening quote.
  private mutating func string() -> [UInt8]? {
    var bytes: [UInt8] = []
    while let byte = rest.popFirst() {
      if byte == UInt8(ascii: "\"") { return bytes }
      guard let piece = byte == UInt8(ascii: "\\") ? escaped() : [byte] else { return nil }
      bytes += piece
    }
    return nil
  }

  private mutating func escaped() -> [UInt8]? {
    guard let letter = rest.popFirst().map(Unicode.Scalar.init) else { return nil }
    if letter == "x" { return number(digits: 2).map { [UInt8($0)] } }
    guard letter == "u" else { return Self.escapes[letter].map { [$0] } }
    var code: UInt32?
    if rest.first == UInt8(ascii: "{") {
      rest.removeFirst()
      code = number(digits: min(rest.prefix { $0.hexValue != nil }.count, 6))
      guard rest.popFirst() == UInt8(ascii: "}") else { return nil }
    } else {
      code = number(digits: 4)
    }
    if let high = code, (0xD800..<0xDC00).contains(high), rest.starts(with: "\\u".utf8) {
      rest.removeFirst(2)
      code = number(digits: 4).flatMap { low in
        (0xDC00..<0xE000).contains(low) ? 0x10000 + (high - 0xD800) << 10 + (low - 0xDC00) : nil
      }
    }
    return code.flatMap(Unicode.Scalar.init).map { Array(String($0).utf8) }
  }

  private mutating func number(digits count: Int) -> UInt32? {
    let digits = rest.prefix(count).compactMap(\.hexValue)
    guard digits.count == count, count > 0 else { return nil }
    rest.removeFirst(count)
    return digits.reduce(0) { $0 << 4 | UInt32($1) }
  }
}
