/// Reads the tokens of JSON, from a text in memory or from a stream. Whatever reads JSON in stet does so
/// through this. Numbers stay text, so that no digit is lost.
///
/// It throws a `JSONFault`, or what its source throws.
package struct JSONScanner {
  /// Gives the next bytes of a stream, which stay valid until it is called again, and none at the end.
  package typealias Source = () throws -> UnsafeBufferPointer<UInt8>

  /// The defaults are those of RFC 8259.
  package struct Rules: Sendable {
    /// Takes a comma after the last member, and a tab or the like inside a string, as people write them.
    package var forgivesSlips: Bool = false
    /// Refuses a string that is not UTF-8 or has half of a surrogate pair, which otherwise reads as U+FFFD.
    package var requiresUnicode: Bool = false
    /// The most bytes that a string or a word may have.
    package var tokenLimit: Int = .max

    package init() {}
  }

  private let rules: Rules
  private let source: Source?
  private var window: UnsafeBufferPointer<UInt8>
  private var position: Int = 0
  private var bytesBeforeWindow: Int = 0
  /// While `recording`: what earlier windows held of the text, and where it goes on in this one.
  private var record: (bytes: [UInt8], start: Int)?
  package private(set) var line: Int = 1

  package init(_ text: UnsafeBufferPointer<UInt8>, rules: Rules = Rules()) {
    self.rules = rules
    source = nil
    window = text
  }

  package init(streaming source: @escaping Source, rules: Rules) {
    self.rules = rules
    self.source = source
    window = UnsafeBufferPointer(start: nil, count: 0)
  }

  /// How many bytes it has passed.
  var offset: Int { bytesBeforeWindow + position }

  /// Some of what comes next, for a message about a fault. It is empty at the end.
  package var unread: UnsafeBufferPointer<UInt8> { window.part(position..<window.count) }

  func fault(_ wanted: JSONFault.Wanted) -> JSONFault { JSONFault(offset: offset, wanted: wanted) }

  /// Returns the text that `read` has passed, just as it is written.
  package mutating func recording(_ read: (inout JSONScanner) throws -> Void) rethrows -> [UInt8] {
    record = ([], position)
    defer { record = nil }
    try read(&self)
    return record.map { $0.bytes + window[$0.start..<position] } ?? []
  }

  // MARK: Punctuation

  package var isAtWhiteSpace: Bool {
    mutating get throws { try nextByte().map { $0 <= .space } ?? false }
  }

  /// The next byte that is not white space.
  package mutating func peek() throws -> UInt8? {
    var previous: UInt8 = 0
    while let byte = try nextByte() {
      guard byte == .space || byte == .tab || byte == .lineFeed || byte == .carriageReturn else {
        return byte
      }
      if byte == .carriageReturn || (byte == .lineFeed && previous != .carriageReturn) { line += 1 }
      previous = byte
      position += 1
    }
    return nil
  }

  /// Passes the opening bracket, if that is what comes next.
  package mutating func opens(_ container: JSONContainer) throws -> Bool {
    try take(container.opening)
  }

  /// Moves on to a container's next member. If there is none, it passes the closing bracket.
  package mutating func hasMember(in container: JSONContainer, isFirst: Bool) throws -> Bool {
    if try take(container.closing) { return false }
    if isFirst { return true }
    guard try take(",") else { throw fault(.commaOrClosing(container)) }
    return try !(rules.forgivesSlips && take(container.closing))
  }

  private mutating func take(_ mark: Unicode.Scalar) throws -> Bool {
    guard try peek() == UInt8(ascii: mark) else { return false }
    position += 1
    return true
  }

  // MARK: Tokens

  /// Reads a member's name and the colon after it. Returns where the name stands, with its quotes.
  @discardableResult
  package mutating func readName(into text: inout [UInt8]) throws -> Range<Int> {
    guard try peek() == .quote else { throw fault(.name) }
    let start = offset
    try readString(into: &text)
    let range = start..<offset
    guard try take(":") else { throw fault(.colon) }
    return range
  }

  /// Reads the string whose quote `peek` has found, and gives what it spells.
  package mutating func readString(into text: inout [UInt8]) throws {
    text.removeAll(keepingCapacity: true)
    position += 1
    while true {
      let stop = try copy(to: &text) { byte in byte == .quote || byte == .backslash || byte < 32 }
      guard let stop else { throw fault(.closingQuote) }
      if stop == .quote { break }
      if stop == .backslash {
        try readEscapes(into: &text)
      } else if rules.forgivesSlips && stop != .lineFeed {
        text.append(stop)
        position += 1
      } else {
        throw fault(.escapedControl)
      }
    }
    position += 1
    if rules.requiresUnicode, !text.withUnsafeBufferPointer({ $0.isValidUTF8 }) {
      throw fault(.utf8)
    }
  }

  /// Reads what may be a number, `true`, `false` or `null`. `JSONWord` tells whether it is.
  package mutating func readWord(into text: inout [UInt8]) throws {
    text.removeAll(keepingCapacity: true)
    _ = try copy(to: &text) { byte in !byte.mayBeInJSONWord }
    guard !text.isEmpty else { throw fault(.value) }
  }

  /// Reads a whole run of escapes, since a character may be spelled as two: `\ud83d\ude00`.
  private mutating func readEscapes(into text: inout [UInt8]) throws {
    var units: [UInt16] = []
    while try nextByte() == .backslash {
      guard text.count + units.count <= rules.tokenLimit else { throw fault(.shorterToken) }
      position += 1
      let unit = try readEscapedUnit()
      // Most escapes are `\n` and `\"`, which need no decoding.
      if units.isEmpty && unit < 0x80 { text.append(UInt8(unit)) } else { units.append(unit) }
    }
    guard !units.isEmpty else { return }
    let hasLoneHalf = transcode(
      units.makeIterator(), from: UTF16.self, to: UTF8.self, stoppingOnError: false
    ) { byte in text.append(byte) }
    if hasLoneHalf && rules.requiresUnicode { throw fault(.otherSurrogate) }
  }

  /// What follows a backslash, as a unit of UTF-16.
  private mutating func readEscapedUnit() throws -> UInt16 {
    let letter = try nextByte().map { byte in Unicode.Scalar(byte) }
    let meant: Unicode.Scalar
    switch letter {
    case "\"": meant = "\""
    case "\\": meant = "\\"
    case "/": meant = "/"
    case "b": meant = "\u{8}"
    case "f": meant = "\u{C}"
    case "n": meant = "\n"
    case "r": meant = "\r"
    case "t": meant = "\t"
    case "u":
      position += 1
      return try readHexUnit()
    default: throw fault(.knownEscape)
    }
    position += 1
    return UInt16(meant.value)
  }

  private mutating func readHexUnit() throws -> UInt16 {
    let malformed = fault(.hexDigits)
    var unit: UInt16 = 0
    for _ in 0..<4 {
      guard let digit = try nextByte()?.hexValue else { throw malformed }
      unit = unit << 4 | UInt16(digit)
      position += 1
    }
    return unit
  }

  // MARK: Bytes

  @inline(__always) private mutating func nextByte() throws -> UInt8? {
    if position == window.count { try refill() }
    return position < window.count ? window[position] : nil
  }

  /// Moves bytes to `text` up to the first for which `stops` holds, and returns that one without passing
  /// it. Returns nil at the end.
  @inline(__always)
  private mutating func copy(to text: inout [UInt8], until stops: (UInt8) -> Bool) throws -> UInt8?
  {
    while try nextByte() != nil {
      var end = position
      while end < window.count && !stops(window[end]) { end &+= 1 }
      text.append(contentsOf: window.part(position..<end))
      position = end
      guard text.count <= rules.tokenLimit else { throw fault(.shorterToken) }
      if end < window.count { return window[end] }
    }
    return nil
  }

  private mutating func refill() throws {
    guard let source else { return }
    if let start = record?.start {
      record?.bytes += window[start...]
      record?.start = 0
      guard record?.bytes.count ?? 0 <= rules.tokenLimit else { throw fault(.shorterToken) }
    }
    bytesBeforeWindow += window.count
    position = 0
    window = UnsafeBufferPointer(start: nil, count: 0)
    window = try source()
  }
}

extension UInt8 {
  fileprivate static var tab: UInt8 { 9 }
  fileprivate static var lineFeed: UInt8 { 10 }
  fileprivate static var carriageReturn: UInt8 { 13 }
  fileprivate static var space: UInt8 { 32 }
  fileprivate static var quote: UInt8 { UInt8(ascii: "\"") }
  fileprivate static var backslash: UInt8 { UInt8(ascii: "\\") }

  /// A letter, a digit, a sign or a point.
  fileprivate var mayBeInJSONWord: Bool {
    self &- UInt8(ascii: "0") < 10 || asciiLowercased &- UInt8(ascii: "a") < 26
      || self == UInt8(ascii: "+") || self == UInt8(ascii: "-") || self == UInt8(ascii: ".")
  }
}
