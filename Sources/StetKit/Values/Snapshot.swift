/// A model's properties as data, which can be compared although the model is not `Equatable`.
struct Snapshot {
  struct Entry {
    let name: CodedName
    let datum: Datum
    /// The value itself, unless it is of a built-in type.
    var custom: (any Encodable)?

    func isSame(as other: Entry) -> Bool {
      var isEqual: Bool {
        guard let custom, let theirs = other.custom else { return false }
        return areEqual(custom, theirs)
      }
      return switch (datum, other.datum) {
      case (.unencodable, _): isEqual
      case _ where datum.isSame(as: other.datum): true
      // Equal sets and dictionaries may be written in different orders.
      case (.json(let left), .json(let right)): isEqual && left.utf8.sorted() == right.utf8.sorted()
      default: false
      }
    }
  }

  let entries: [Entry]

  init(_ model: some Encodable) throws {
    let encoder = SnapshotEncoder()
    try model.encode(to: encoder)
    guard encoder.isRecord else { throw StetError(.notARecord(model: "\(type(of: model))")) }
    entries = encoder.entries
  }

  /// A property that was not encoded is nil.
  subscript(name: CodedName) -> Entry {
    entries.first { $0.name.key == name.key } ?? Entry(name: name, datum: .null)
  }

  func isSame(as other: Snapshot) -> Bool {
    entries.count == other.entries.count
      && zip(entries, other.entries).allSatisfy { $0.name.key == $1.name.key && $0.isSame(as: $1) }
  }

  func entries(differingFrom other: Snapshot) -> [Entry] {
    let dropped = other.entries.filter { old in !entries.contains { $0.name.key == old.name.key } }
    return (entries + dropped.map { self[$0.name] }).filter { !$0.isSame(as: other[$0.name]) }
  }
}

private final class SnapshotEncoder: Encoder {
  var entries: [Snapshot.Entry] = []
  private(set) var isRecord: Bool = true
  var codingPath: [any CodingKey] { [] }
  var userInfo: [CodingUserInfoKey: Any] { [:] }

  func container<Keys: CodingKey>(keyedBy type: Keys.Type) -> KeyedEncodingContainer<Keys> {
    KeyedEncodingContainer(SnapshotContainer(encoder: self))
  }

  func unkeyedContainer() -> any UnkeyedEncodingContainer { refusing() }
  func singleValueContainer() -> any SingleValueEncodingContainer { refusing() }

  func refusing() -> Discarder<NoKeys> {
    isRecord = false
    return Discarder()
  }
}

private struct SnapshotContainer<Keys: CodingKey>: KeyedEncodingContainerProtocol {
  let encoder: SnapshotEncoder
  var codingPath: [any CodingKey] { [] }

  func encodeNil(forKey key: Keys) {
    encoder.entries.append(Snapshot.Entry(name: CodedName(key), datum: .null))
  }

  func encode(_ value: some Encodable, forKey key: Keys) {
    let name = CodedName(key)
    encoder.entries.append(
      Datum(builtIn: value).map { Snapshot.Entry(name: name, datum: $0) }
        ?? Snapshot.Entry(name: name, datum: Datum(custom: value), custom: value))
  }

  /// A nil is a value, where a property that is left out leaves its column alone.
  private func put(_ value: (some Encodable)?, _ key: Keys) {
    if let value { encode(value, forKey: key) } else { encodeNil(forKey: key) }
  }

  // Each of these has a default that would skip a nil.
  func encodeIfPresent(_ value: Bool?, forKey key: Keys) { put(value, key) }
  func encodeIfPresent(_ value: String?, forKey key: Keys) { put(value, key) }
  func encodeIfPresent(_ value: Double?, forKey key: Keys) { put(value, key) }
  func encodeIfPresent(_ value: Float?, forKey key: Keys) { put(value, key) }
  func encodeIfPresent(_ value: Int?, forKey key: Keys) { put(value, key) }
  func encodeIfPresent(_ value: Int8?, forKey key: Keys) { put(value, key) }
  func encodeIfPresent(_ value: Int16?, forKey key: Keys) { put(value, key) }
  func encodeIfPresent(_ value: Int32?, forKey key: Keys) { put(value, key) }
  func encodeIfPresent(_ value: Int64?, forKey key: Keys) { put(value, key) }
  func encodeIfPresent(_ value: UInt?, forKey key: Keys) { put(value, key) }
  func encodeIfPresent(_ value: UInt8?, forKey key: Keys) { put(value, key) }
  func encodeIfPresent(_ value: UInt16?, forKey key: Keys) { put(value, key) }
  func encodeIfPresent(_ value: UInt32?, forKey key: Keys) { put(value, key) }
  func encodeIfPresent(_ value: UInt64?, forKey key: Keys) { put(value, key) }
  func encodeIfPresent(_ value: (some Encodable)?, forKey key: Keys) { put(value, key) }

  func nestedContainer<Nested: CodingKey>(keyedBy type: Nested.Type, forKey key: Keys)
    -> KeyedEncodingContainer<Nested>
  {
    encoder.refusing().container(keyedBy: type)
  }

  func nestedUnkeyedContainer(forKey key: Keys) -> any UnkeyedEncodingContainer {
    encoder.refusing()
  }

  func superEncoder() -> any Encoder { encoder.refusing() }
  func superEncoder(forKey key: Keys) -> any Encoder { encoder.refusing() }
}
