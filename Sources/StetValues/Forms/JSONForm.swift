import StetDrafts

/// How a column stores JSON.
package enum JSONForm: Equatable, Sendable, CustomStringConvertible {
  /// Its type or a declaration says so, and it takes nothing else.
  case text
  /// It holds objects and arrays, but may be meant for any text.
  case apparent
  /// JSON text, stored as a blob.
  case bytes
  /// SQLite's JSONB.
  case binary

  package var description: String {
    switch self {
    case .text, .apparent: "JSON"
    case .bytes: "JSON as blobs"
    case .binary: "JSONB"
    }
  }

  package var holdsBlobs: Bool { self == .bytes || self == .binary }

  /// What the column stores for some JSON. Throws a `JSONFault`.
  package func value(for text: UnsafeBufferPointer<UInt8>) throws -> Value {
    if self == .apparent && !JSONParser.opensContainer(text) { return .text(Array(text)) }
    let document = try JSONParser.parse(text)
    switch self {
    case .text, .apparent: return .text(Array(text))
    case .bytes: return .blob(Array(text))
    case .binary: return .blob(JSONB.encode(document, in: text))
    }
  }

  /// The JSON that a stored blob stands for.
  package func text(of blob: UnsafeBufferPointer<UInt8>) -> [UInt8]? {
    self == .binary
      ? JSONB.decode(blob) : self == .bytes && JSONParser.accepts(blob) ? Array(blob) : nil
  }
}

extension JSONDocument {
  /// Nil unless the value is an object or an array.
  package init?(in value: Value, as form: Form) {
    var text: [UInt8]?
    if case .text(let bytes) = value { text = bytes }
    if case (.blob(let bytes), .json(let json)) = (value, form) {
      text = bytes.withUnsafeBufferPointer(json.text)
    }
    guard let text, text.withUnsafeBufferPointer(JSONParser.opensContainer) else { return nil }
    self.init(text)
  }
}
