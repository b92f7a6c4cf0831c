import StetDrafts

/// How a column stores UUIDs.
package enum UUIDForm: Equatable, Sendable, CustomStringConvertible {
  /// Sixteen bytes, in the order in which they are written.
  case rfc
  /// The same with the first three groups reversed, as .NET has them.
  case guid
  /// Sixteen bytes that fit both orders, or neither.
  case undecided
  case text(UUIDLayout)

  package var description: String {
    switch self {
    case .rfc: "UUIDs as blobs"
    case .guid: "UUIDs as blobs in .NET's byte order"
    case .undecided: "blobs of 16 bytes"
    case .text: "UUIDs as text"
    }
  }

  package var holdsBlobs: Bool {
    if case .text = self { false } else { true }
  }

  /// What the column stores for the bytes of a UUID as it is written.
  package func value(for bytes: [UInt8]) -> Value? {
    switch self {
    case .rfc: .blob(bytes)
    case .guid: .blob(Self.swapped(bytes))
    case .undecided: nil
    case .text(let layout): .text(layout.text(of: bytes))
    }
  }

  /// The bytes, as they are written, of the UUID that a stored blob stands for.
  package func bytes(of blob: UnsafeBufferPointer<UInt8>) -> [UInt8]? {
    guard blob.count == 16 else { return nil }
    return self == .rfc ? Array(blob) : self == .guid ? Self.swapped(Array(blob)) : nil
  }

  /// The same UUID as this form has it. Nil for a value that is no UUID in text.
  package func respelling(_ value: Value) -> Value? {
    WrittenUUID(value).flatMap { self.value(for: $0.bytes) }
  }

  /// A UUID that is stored in this form, as text.
  package func text(of stored: Value, in layout: UUIDLayout) -> Value? {
    let bytes =
      if case .blob(let blob) = stored {
        blob.withUnsafeBufferPointer(bytes(of:))
      } else {
        WrittenUUID(stored)?.bytes
      }
    return bytes.map { .text(layout.text(of: $0)) }
  }

  private static func swapped(_ bytes: [UInt8]) -> [UInt8] {
    [3, 2, 1, 0, 5, 4, 7, 6].map { bytes[$0] } + bytes[8...]
  }
}

/// One of the ways to write a UUID as text.
package struct UUIDLayout: Hashable, Sendable {
  package var hasHyphens: Bool = true
  package var hasBraces: Bool = false
  package var isUppercase: Bool = false

  package static let lowercase: UUIDLayout = UUIDLayout()
  package static let shown: UUIDLayout = UUIDLayout(isUppercase: true)

  package func text(of bytes: [UInt8]) -> [UInt8] {
    var text: [UInt8] = hasBraces ? [UInt8(ascii: "{")] : []
    text.reserveCapacity(38)
    let letters: UInt8 = isUppercase ? 55 : 87
    for (index, byte) in bytes.enumerated() {
      if hasHyphens && (4...10).contains(index) && index.isMultiple(of: 2) {
        text.append(UInt8(ascii: "-"))
      }
      text.append(byte >> 4 + (byte >> 4 < 10 ? 48 : letters))
      text.append(byte & 15 + (byte & 15 < 10 ? 48 : letters))
    }
    return hasBraces ? text + [UInt8(ascii: "}")] : text
  }
}

/// A UUID as text: 32 hexadecimal digits, with or without hyphens and braces.
package struct WrittenUUID {
  package private(set) var bytes: [UInt8] = []
  package private(set) var layout: UUIDLayout = UUIDLayout(hasHyphens: false)

  package init?(_ value: Value) {
    guard case .text(let text) = value, let uuid = text.withUnsafeBufferPointer({ Self($0) }) else {
      return nil
    }
    self = uuid
  }

  package init?(_ text: UnsafeBufferPointer<UInt8>) {
    guard (32...38).contains(text.count) else { return nil }
    layout.hasBraces = text.first == UInt8(ascii: "{") && text.last == UInt8(ascii: "}")
    var high: UInt8?
    for character in layout.hasBraces ? text.dropFirst().dropLast() : text[...] {
      guard character != UInt8(ascii: "-") else {
        layout.hasHyphens = true
        continue
      }
      guard let digit = character.hexValue else { return nil }
      if character &- 65 < 6 { layout.isUppercase = true }
      if let high { bytes.append(high << 4 | digit) }
      high = high == nil ? digit : nil
    }
    guard bytes.count == 16, high == nil else { return nil }
  }
}
