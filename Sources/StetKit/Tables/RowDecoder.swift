internal import StetDrafts
internal import StetStore

/// Decodes a table's rows as models, one after another.
final class RowDecoder: Decoder {
  /// A property, and the one that was asked for after it. Rows ask in the same order, so the next is
  /// rarely looked up.
  fileprivate final class Property {
    let name: CodedName
    let value: CellDecoder
    unowned(unsafe) var next: Property?

    init(_ name: CodedName, _ value: CellDecoder) {
      (self.name, self.value) = (name, value)
    }
  }

  fileprivate let table: ModelTable
  private let row: RowCells = RowCells()
  private var properties: [String: Property] = [:]
  private var current: Property?

  var codingPath: [any CodingKey] { [] }
  var userInfo: [CodingUserInfoKey: Any] { [:] }

  init(_ table: ModelTable, tree: UInt64) {
    self.table = table
    row.tree = tree
  }

  func decode<Subject: Model>(_ model: Subject.Type, from cells: Cells) throws -> Subject {
    row.cells = cells
    defer { row.cells = Cells(start: nil, count: 0) }
    do { return try Subject(from: self) } catch { throw explained(error, decoding: model) }
  }

  func decode<Subject: Model>(_ model: Subject.Type, from record: Record) throws -> Subject {
    try table.table.withCells(of: record) { try decode(model, from: $0) }
  }

  func container<Keys: CodingKey>(keyedBy type: Keys.Type) -> KeyedDecodingContainer<Keys> {
    KeyedDecodingContainer(RowContainer(decoder: self))
  }

  func unkeyedContainer() throws -> any UnkeyedDecodingContainer { throw NotARecord() }
  func singleValueContainer() throws -> any SingleValueDecodingContainer { throw NotARecord() }

  @inline(__always) fileprivate func value(for key: some CodingKey) throws -> CellDecoder {
    guard let next = current?.next, next.name.key == key.stringValue else {
      return try lookUp(CodedName(key))
    }
    current = next
    return next.value
  }

  private func lookUp(_ name: CodedName) throws -> CellDecoder {
    let coders = try table.coders(for: name)
    let property =
      properties[name.key] ?? Property(name, CellDecoder(coders[0], among: coders, in: row))
    properties[name.key] = property
    current?.next = property
    current = property
    return property.value
  }

  private func explained(_ error: any Error, decoding model: Any.Type) -> any Error {
    if error is StetError || error is Refusal { return error }
    if error is NotARecord { return StetError(.notARecord(model: "\(model)")) }
    return StetError.unreadable(
      table: table.table.name, key: row.key(by: table.keyCoders).description,
      field: current?.name.property ?? "",
      reason: (error as? Misfit ?? .brokenValue(error)).description)
  }
}

private struct NotARecord: Error {}

private struct RowContainer<Keys: CodingKey>: KeyedDecodingContainerProtocol {
  let decoder: RowDecoder
  var codingPath: [any CodingKey] { [] }
  var allKeys: [Keys] { decoder.table.table.fields.compactMap { Keys(stringValue: $0.name) } }

  func contains(_ key: Keys) -> Bool { decoder.table.hasColumn(for: key.stringValue) }
  func decodeNil(forKey key: Keys) throws -> Bool { try decoder.value(for: key).decodeNil() }

  @inline(__always) func decode<Value: Decodable>(_ type: Value.Type, forKey key: Keys) throws
    -> Value
  {
    try decoder.value(for: key).decode(type)
  }

  // Each of these has a default that would give nil for a property with no column.
  func decodeIfPresent(_: Bool.Type, forKey key: Keys) throws -> Bool? { try optional(key) }
  func decodeIfPresent(_: String.Type, forKey key: Keys) throws -> String? { try optional(key) }
  func decodeIfPresent(_: Double.Type, forKey key: Keys) throws -> Double? { try optional(key) }
  func decodeIfPresent(_: Float.Type, forKey key: Keys) throws -> Float? { try optional(key) }
  func decodeIfPresent(_: Int.Type, forKey key: Keys) throws -> Int? { try optional(key) }
  func decodeIfPresent(_: Int8.Type, forKey key: Keys) throws -> Int8? { try optional(key) }
  func decodeIfPresent(_: Int16.Type, forKey key: Keys) throws -> Int16? { try optional(key) }
  func decodeIfPresent(_: Int32.Type, forKey key: Keys) throws -> Int32? { try optional(key) }
  func decodeIfPresent(_: Int64.Type, forKey key: Keys) throws -> Int64? { try optional(key) }
  func decodeIfPresent(_: UInt.Type, forKey key: Keys) throws -> UInt? { try optional(key) }
  func decodeIfPresent(_: UInt8.Type, forKey key: Keys) throws -> UInt8? { try optional(key) }
  func decodeIfPresent(_: UInt16.Type, forKey key: Keys) throws -> UInt16? { try optional(key) }
  func decodeIfPresent(_: UInt32.Type, forKey key: Keys) throws -> UInt32? { try optional(key) }
  func decodeIfPresent(_: UInt64.Type, forKey key: Keys) throws -> UInt64? { try optional(key) }
  func decodeIfPresent<Value: Decodable>(_: Value.Type, forKey key: Keys) throws -> Value? {
    try optional(key)
  }

  @inline(__always) private func optional<Value: Decodable>(_ key: Keys) throws -> Value? {
    let value = try decoder.value(for: key)
    switch value.cell {
    case .null where value.coders.count == 1: return nil
    case .unsavedKey where !(Value.self is any KeyType.Type):
      // A plain `id: Int?` is nil until the save, as it was when the record was added.
      if decoder.table.table.isRowid(value.coders[0].field) { return nil }
    default: break
    }
    return try value.decode(Value.self)
  }

  func nestedContainer<Nested: CodingKey>(keyedBy type: Nested.Type, forKey key: Keys) throws
    -> KeyedDecodingContainer<Nested>
  {
    throw NotARecord()
  }

  func nestedUnkeyedContainer(forKey key: Keys) throws -> any UnkeyedDecodingContainer {
    throw NotARecord()
  }

  func superDecoder() throws -> any Decoder { throw NotARecord() }
  func superDecoder(forKey key: Keys) throws -> any Decoder { throw NotARecord() }
}
