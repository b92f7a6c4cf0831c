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
}

/// Valid only during the call that receives it, as attributes are.
struct XMLName {
  private let bytes: UnsafeBufferPointer<UInt8>

  @inline(__always) fileprivate init(_ qualified: UnsafePointer<UInt8>) {
    var start = 0
    var end = 0
    while qualified[end] != 0 {
      end &+= 1
      if qualified[end &- 1] == UInt8(ascii: ":") { start = end }
    }
    bytes = UnsafeBufferPointer(start: qualified + start, count: end &- start)
  }

  /// `word` is in lower case.
  @inline(__always) func `is`(_ word: StaticString) -> Bool { bytes.isWord(word) }
}

struct XMLAttributes {
  /// Names and values by turns, up to a nil.
  fileprivate let pairs: UnsafePointer<UnsafePointer<UInt8>?>

  @inline(__always) func forEach(_ body: (XMLName, UnsafeBufferPointer<UInt8>) throws -> Void)
    rethrows
  {
    var index = 0
    while let name = pairs[index], let value = pairs[index &+ 1] {
      var length = 0
      while value[length] != 0 { length &+= 1 }
      try body(XMLName(name), UnsafeBufferPointer(start: value, count: length))
      index &+= 2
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

/// Parses one part of a workbook with Expat, as it is unpacked.
final class XMLStream {
  private let expat: ExpatLibrary
  private let parser: OpaquePointer
  private let reader: any XMLReader
  private let damage: (String) -> Refusal
  private var failure: (any Error)?
  private var depth: Int = 0
  private var bytesSinceEvent: Int = 0

  private static let greatestDepth: Int = 100
  /// Expat goes over an unfinished tag again with each piece, so an endless one would take quadratic time.
  private static let longestTag: Int = 2 << 20

  static func read(_ member: String, of archive: ZipArchive, with reader: any XMLReader) throws {
    let stream = try XMLStream(reader) { cause in archive.damage("\(member): \(cause)") }
    try archive.read(member) { bytes in
      try stream.parse(bytes)
      return !reader.hasEnough
    }
    if !reader.hasEnough { try stream.parse(nil) }
  }

  init(_ reader: any XMLReader, damage: @escaping (String) -> Refusal) throws {
    expat = try ExpatLibrary.shared.get()
    guard let parser = expat.create(nil) else { throw Refusal(.tooMuchMemory) }
    self.parser = parser
    self.reader = reader
    self.damage = damage
    expat.setOwner(parser, Unmanaged.passUnretained(self).toOpaque())
    expat.setElementHandlers(
      parser,
      { owner, name, attributes in
        XMLStream.handle(for: owner) { stream in
          stream.depth += 1
          guard stream.depth <= XMLStream.greatestDepth else {
            throw stream.damage("it is nested too deeply")
          }
          try stream.reader.open(XMLName(name), XMLAttributes(pairs: attributes))
        }
      },
      { owner, name in
        XMLStream.handle(for: owner) { stream in
          stream.depth -= 1
          try stream.reader.close(XMLName(name))
        }
      })
    expat.setTextHandler(parser) { owner, text, count in
      XMLStream.handle(for: owner) { stream in
        try stream.reader.add(UnsafeBufferPointer(start: text, count: Int(count)))
      }
    }
    // A workbook has none, and its entities could expand without end.
    expat.setDoctypeHandler(parser) { owner, _, _, _, _ in
      XMLStream.handle(for: owner) { stream in throw stream.damage("it declares a document type") }
    }
  }

  deinit { expat.free(parser) }

  /// Nil is the end of the document.
  func parse(_ bytes: UnsafeRawBufferPointer?) throws {
    bytesSinceEvent += bytes?.count ?? 0
    let status = expat.parse(
      parser, bytes?.baseAddress, Int32(bytes?.count ?? 0), bytes == nil ? 1 : 0)
    if let failure { throw failure }
    guard status != 0 else {
      throw damage(String(cString: expat.errorText(expat.errorCode(parser))))
    }
    guard bytesSinceEvent <= Self.longestTag else { throw damage("a tag is too long") }
  }

  @inline(__always)
  private static func handle(
    for owner: UnsafeMutableRawPointer, _ event: (XMLStream) throws -> Void
  ) {
    Unmanaged<XMLStream>.fromOpaque(owner)._withUnsafeGuaranteedRef { stream in
      guard stream.failure == nil else { return }
      stream.bytesSinceEvent = 0
      do { try event(stream) } catch {
        stream.failure = error
        _ = stream.expat.stop(stream.parser, 0)
      }
    }
  }
}
