import Foundation
internal import StetDrafts
internal import StetValues

/// A property's value, before any column has had a say in its form.
enum Datum: Hashable, Sendable {
  case null
  case truth(Bool)
  case integer(Int64)
  case real(Double)
  case float(Float)
  case decimal(Decimal)
  case text(String)
  case data(Data)
  case date(Date)
  case uuid(UUID)
  case json(String)
  case key(RawKey)
  /// What a save will assign to the row of this number, in one tree of sandboxes.
  case unsaved(number: Int, tree: UInt64)
  /// Encoding failed. That is told once the value is needed.
  case unencodable(reason: String)

  init(_ value: some Encodable) {
    self = Datum(builtIn: value) ?? Datum(custom: value)
  }

  init?(builtIn value: some Encodable) {
    switch value {
    case let text as String: self = .text(text)
    case let number as Int: self = .integer(Int64(number))
    case let truth as Bool: self = .truth(truth)
    case let number as Double: self = .real(number)
    case let key as any KeyType: self = .key(key.raw)
    case let date as Date: self = .date(date)
    case let uuid as UUID: self = .uuid(uuid)
    case let data as Data: self = .data(data)
    case let number as Float: self = .float(number)
    case let number as Decimal: self = .decimal(number)
    case let url as URL: self = .text(url.absoluteString)
    case let number as any BinaryInteger:
      self = Int64(exactly: number).map(Datum.integer) ?? .text(number.description)
    default: return nil
    }
  }

  /// What codes itself as one value is that value, and all else is JSON.
  init(custom value: some Encodable) {
    let encoder = ScalarEncoder()
    // JSON's encoder meets the same error, and reports it.
    let scalar = (try? value.encode(to: encoder)).flatMap { encoder.datum }
    self = scalar ?? Datum(json: value)
  }

  init(json value: some Encodable) {
    let encoder = JSONEncoder()
    encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
    do {
      self = .json(String(decoding: try encoder.encode(value), as: UTF8.self))
    } catch {
      self = .unencodable(reason: "\(error is StetError ? error : Misfit.brokenValue(error))")
    }
  }

  /// Stricter than `==` for text, which may be spelled in two ways, and more lenient for NaN.
  func isSame(as other: Datum) -> Bool {
    switch (self, other) {
    case (.text(let left), .text(let right)), (.json(let left), .json(let right)):
      left.utf8.elementsEqual(right.utf8)
    case (.real(let left), .real(let right)): left == right || (left.isNaN && right.isNaN)
    case (.float(let left), .float(let right)): left == right || (left.isNaN && right.isNaN)
    default: self == other
    }
  }
}

/// Notes the one value that a type codes itself as, if it does.
private final class ScalarEncoder: Encoder, SingleValueEncodingContainer {
  private(set) var datum: Datum?
  var codingPath: [any CodingKey] { [] }
  var userInfo: [CodingUserInfoKey: Any] { [:] }

  func container<Keys: CodingKey>(keyedBy type: Keys.Type) -> KeyedEncodingContainer<Keys> {
    KeyedEncodingContainer(Discarder<Keys>())
  }

  func unkeyedContainer() -> any UnkeyedEncodingContainer { Discarder<NoKeys>() }
  func singleValueContainer() -> any SingleValueEncodingContainer { self }
  func encodeNil() { datum = .null }
  func encode(_ value: some Encodable) { datum = Datum(value) }
}

extension UUID {
  init(bytes: [UInt8]) {
    self.init(uuid: bytes.withUnsafeBytes { $0.loadUnaligned(as: uuid_t.self) })
  }

  /// In any of the layouts that a column may have.
  init?(spelled text: String) {
    var text = text
    guard let written = text.withUTF8(WrittenUUID.init) else { return nil }
    self.init(bytes: written.bytes)
  }

  var bytes: [UInt8] { withUnsafeBytes(of: uuid) { Array($0) } }
}
