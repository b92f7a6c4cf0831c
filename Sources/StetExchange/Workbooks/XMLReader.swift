import StetDrafts
import StetEngine
import StetValues

/// Receives the parts of an XML document in their order. Names come without their prefixes.
protocol XMLReader: AnyObject {
  /// Set once the rest of the document is of no interest.
  var hasEnough: Bool { get }
  func open(_ name: XMLName, _ attributes: XMLAttributes) throws
  func close(_ name: XMLName) throws
  /// A text may come in several pieces.
  func add(_ text: UnsafeBufferPointer<UInt8>) throws
}

extension XMLReader {
  var hasEnough: Bool { false }
  func close(_ name: XMLName) {}
  func add(_ text: UnsafeBufferPointer<UInt8>) {}

  /// Reads one part of a workbook. Parsing takes longer than all else in an import, so unpacking and reading
  /// go on beside it.
  func read(_ member: String, of archive: ZipArchive) throws {
    let name = archive.name
    let parser = try XMLParser { cause in
      Refusal(.damaged(path: name, cause: "\(member): \(cause)"))
    }
    try Conveyor<XMLEvents>.run { send in
      var isWanted = true
      try Conveyor<[UInt8]>.run { send in
        try archive.read(member, send)
      } taking: { bytes in
        isWanted = try send(parser.parse(bytes))
        return isWanted
      }
      if isWanted { _ = try send(parser.parse(nil)) }
    } taking: { events in
      try events.play(to: self)
      return !hasEnough
    }
  }
}

/// Valid only during the call that receives it, as attributes are.
struct XMLName {
  private let bytes: UnsafeBufferPointer<UInt8>

  /// `word` is in lower case.
  @inline(__always) func `is`(_ word: StaticString) -> Bool { bytes.isWord(word) }
}

struct XMLAttributes {
  /// Names and values by turns, each ended by a NUL.
  fileprivate let pairs: UnsafeBufferPointer<UInt8>

  @inline(__always) func forEach(_ body: (XMLName, UnsafeBufferPointer<UInt8>) throws -> Void)
    rethrows
  {
    var offset = 0
    while offset < pairs.count {
      let name = XMLName(pairs.string(at: &offset))
      try body(name, pairs.string(at: &offset))
    }
  }

  subscript(word: StaticString) -> String? {
    var found: String?
    forEach { name, value in
      if name.is(word) { found = String(decoding: value, as: UTF8.self) }
    }
    return found
  }
}

/// What a stretch of a document holds, packed to pass from one thread to another.
///
/// Each event is a byte for its kind and then its texts, each ended by a NUL, which XML cannot hold. The
/// attributes of an opening tag end with an empty name.
struct XMLEvents {
  enum Kind: UInt8 {
    case open = 1, close, text
  }

  var bytes: [UInt8] = []

  func play(to reader: some XMLReader) throws {
    try bytes.withUnsafeBufferPointer { bytes in
      var offset = 0
      while offset < bytes.count {
        let kind = Kind(rawValue: bytes[offset])
        offset &+= 1
        let text = bytes.string(at: &offset)
        switch kind {
        case .open:
          let start = offset
          while bytes[offset] != 0 {
            _ = bytes.string(at: &offset)
            _ = bytes.string(at: &offset)
          }
          try reader.open(XMLName(text), XMLAttributes(pairs: bytes.part(start..<offset)))
          offset &+= 1
        case .close: try reader.close(XMLName(text))
        case .text, nil: try reader.add(text)
        }
      }
    }
  }
}

extension XMLName {
  @inline(__always) fileprivate init(_ qualified: UnsafeBufferPointer<UInt8>) {
    let start = qualified.lastIndex(of: UInt8(ascii: ":")).map { $0 &+ 1 } ?? 0
    bytes = qualified.part(start..<qualified.count)
  }
}

extension UnsafeBufferPointer<UInt8> {
  /// The bytes up to the next NUL, past which it moves the offset.
  @inline(__always) fileprivate func string(at offset: inout Int) -> UnsafeBufferPointer<UInt8> {
    let start = offset
    while self[offset] != 0 { offset &+= 1 }
    offset &+= 1
    return part(start..<offset &- 1)
  }
}
