import Foundation

/// What identifies a record of a model: its primary key, or its rowid if the table has none.
///
/// A record that a sandbox has added may have to wait for the save to assign its key. Its `Key` is then
/// *unsaved*. It can be fetched and referred to in that sandbox, and ``Save/key(for:)`` gives the real one.
public struct Key<Subject: Model>: Hashable, Sendable, CustomStringConvertible {
  let raw: RawKey

  /// The key with this value, such as an integer, a `String` or a `UUID`. A composite key has several,
  /// in the order of its columns, and any of them may be another `Key`.
  public init(_ value: any Encodable, _ others: any Encodable...) {
    raw = RawKey(([value] + others).map { Datum($0) })
  }

  init(raw: RawKey) {
    self.raw = raw
  }

  /// Whether a save has yet to assign it, or a part of it.
  public var isUnsaved: Bool { raw.isUnsaved }

  /// Its value, if that is one integer.
  public var integer: Int64? {
    raw.integer
  }

  /// Its value, if that is one text.
  public var string: String? {
    if raw.parts.count == 1, case .text(let text) = raw.parts[0] { text } else { nil }
  }

  /// Its value, if that is one UUID, however it is stored.
  public var uuid: UUID? {
    if raw.parts.count == 1, case .uuid(let uuid) = raw.parts[0] { return uuid }
    return string.flatMap(UUID.init(spelled:))
  }

  /// As the shell shows it: `3`, `3,en`, or `new1` while it is unsaved.
  public var description: String { raw.description }
}

extension Key: ExpressibleByIntegerLiteral {
  /// The key that is this number.
  public init(integerLiteral number: Int64) { raw = .integer(number) }
}

extension Key: KeyType {
  static var table: String { Subject.table }
}

extension Key: Codable {
  /// Outside a database, a key is its value, or an array of its values.
  public init(from decoder: any Decoder) throws {
    let container = try decoder.singleValueContainer()
    let parts = try (try? container.decode([CodedPart].self)) ?? [container.decode(CodedPart.self)]
    raw = RawKey(parts.map(\.datum))
  }

  /// Throws for an unsaved key, which means nothing outside its sandbox.
  public func encode(to encoder: any Encoder) throws {
    let parts = raw.parts.map(CodedPart.init)
    var container = encoder.singleValueContainer()
    if parts.count == 1 { try container.encode(parts[0]) } else { try container.encode(parts) }
  }
}

/// Only what decodes as the same key again is encoded.
private struct CodedPart: Codable {
  let datum: Datum

  init(_ datum: Datum) {
    self.datum = datum
  }

  init(from decoder: any Decoder) throws {
    let container = try decoder.singleValueContainer()
    datum =
      try (try? container.decode(Int64.self)).map(Datum.integer)
      ?? .text(container.decode(String.self))
  }

  func encode(to encoder: any Encoder) throws {
    var container = encoder.singleValueContainer()
    switch datum {
    case .integer(let number): try container.encode(number)
    case .text(let text): try container.encode(text)
    case .uuid(let uuid): try container.encode(uuid.uuidString)
    case .unsaved: throw StetError(.unsavedKeyEncoded)
    default: throw StetError(.keyNotEncodable)
    }
  }
}
