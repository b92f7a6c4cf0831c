import StetDrafts
import StetEngine

/// Parses a document with Expat, piece by piece.
final class XMLParser {
  /// What Expat's handlers work on. They run for every tag, so it is plain memory.
  private struct State {
    var events: XMLEvents = XMLEvents()
    var depth: Int = 0
    var isTooDeep: Bool = false
    var hasDocumentType: Bool = false
    let stop: () -> Void

    @inline(__always) mutating func append(_ text: UnsafePointer<UInt8>) {
      var index = 0
      repeat {
        events.bytes.append(text[index])
        index &+= 1
      } while text[index &- 1] != 0
    }
  }

  private let expat: ExpatLibrary
  private let parser: OpaquePointer
  private let state: UnsafeMutablePointer<State> = .allocate(capacity: 1)
  private let damage: (String) -> Refusal
  private var bytesSinceEvent: Int = 0

  private static var greatestDepth: Int { 100 }
  /// Expat goes over an unfinished tag again with each piece, so an endless one would take quadratic time.
  private static let longestTag: Int = 2 << 20

  init(damage: @escaping (String) -> Refusal) throws {
    let expat = try ExpatLibrary.shared.get()
    guard let parser = expat.create(nil) else { throw Refusal(.tooMuchMemory) }
    self.expat = expat
    self.parser = parser
    self.damage = damage
    state.initialize(to: State { _ = expat.stop(parser, 0) })
    expat.setOwner(parser, state)
    expat.setElementHandlers(
      parser,
      { owner, name, attributes in
        let state = owner.assumingMemoryBound(to: State.self)
        state.pointee.depth &+= 1
        if state.pointee.depth > XMLParser.greatestDepth {
          state.pointee.isTooDeep = true
          state.pointee.stop()
        }
        state.pointee.events.bytes.append(XMLEvents.Kind.open.rawValue)
        state.pointee.append(name)
        var index = 0
        while let text = attributes[index] {
          state.pointee.append(text)
          index &+= 1
        }
        state.pointee.events.bytes.append(0)
      },
      { owner, name in
        let state = owner.assumingMemoryBound(to: State.self)
        state.pointee.depth &-= 1
        state.pointee.events.bytes.append(XMLEvents.Kind.close.rawValue)
        state.pointee.append(name)
      })
    expat.setTextHandler(parser) { owner, text, count in
      let state = owner.assumingMemoryBound(to: State.self)
      state.pointee.events.bytes.append(XMLEvents.Kind.text.rawValue)
      state.pointee.events.bytes += UnsafeBufferPointer(start: text, count: Int(count))
      state.pointee.events.bytes.append(0)
    }
    // A workbook has none, and its entities could expand without end.
    expat.setDoctypeHandler(parser) { owner, _, _, _, _ in
      let state = owner.assumingMemoryBound(to: State.self)
      state.pointee.hasDocumentType = true
      state.pointee.stop()
    }
  }

  deinit {
    expat.free(parser)
    state.deinitialize(count: 1)
    state.deallocate()
  }

  /// Nil is the end of the document.
  func parse(_ bytes: [UInt8]?) throws -> XMLEvents {
    let count = bytes?.count ?? 0
    state.pointee.events = XMLEvents()
    state.pointee.events.bytes.reserveCapacity(count + 64)
    let status = expat.parse(parser, bytes, Int32(count), bytes == nil ? 1 : 0)
    guard !state.pointee.hasDocumentType else { throw damage("it declares a document type") }
    guard !state.pointee.isTooDeep else { throw damage("it is nested too deeply") }
    guard status != 0 else {
      throw damage(String(cString: expat.errorText(expat.errorCode(parser))))
    }
    bytesSinceEvent = state.pointee.events.bytes.isEmpty ? bytesSinceEvent + count : 0
    guard bytesSinceEvent <= Self.longestTag else { throw damage("a tag is too long") }
    return state.pointee.events
  }
}
