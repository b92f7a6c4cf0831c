internal import StetDrafts
internal import StetEngine

/// Decodes a table's rows as models, one after another. A model is `Sendable`, so it cannot keep the
/// decoder or a container, and those need hold nothing alive.
final class RowDecoder: Decoder {
  fileprivate let table: ModelTable
  fileprivate let row: RowCells
  fileprivate let columns: Set<Int>?
  /// One for each type of coding keys, which is mostly one.
  private var columnSets: [KeyedColumns] = []

  /// Whether a model has asked for a column that its rows were read without.
  fileprivate(set) var lacksColumns: Bool = false
  var codingPath: [any CodingKey] { [] }
  var userInfo: [CodingUserInfoKey: Any] { [:] }

  /// With `columns`, rows have only those.
  init(_ table: ModelTable, tree: UInt64, columns: Set<Int>? = nil) {
    (self.table, row, self.columns) = (table, RowCells(tree: tree), columns)
  }

  func decode<Subject: Model>(_ model: Subject.Type, from cells: Cells) throws -> Subject {
    row.cells.pointee = cells
    do { return try Subject(from: self) } catch { throw explained(error, decoding: model) }
  }

  func decode<Subject: Model>(_ model: Subject.Type, from record: Record) throws -> Subject {
    try table.table.withCells(of: record) { try decode(model, from: $0) }
  }

  func container<Keys: CodingKey>(keyedBy type: Keys.Type) -> KeyedDecodingContainer<Keys> {
    for columns in columnSets where columns.keys == type {
      return columns.container.assumingMemoryBound(to: KeyedDecodingContainer<Keys>.self).pointee
    }
    columnSets.append(KeyedColumns(type, in: self))
    return container(keyedBy: type)
  }

  func unkeyedContainer() throws -> any UnkeyedDecodingContainer { throw NotARecord() }
  func singleValueContainer() throws -> any SingleValueDecodingContainer { throw NotARecord() }

  private func explained(_ error: any Error, decoding model: Any.Type) -> any Error {
    if error is StetError || error is Refusal { return error }
    if error is NotARecord { return StetError(.notARecord(model: "\(model)")) }
    let cause = (error as? Unreadable)?.cause ?? error
    return StetError.unreadable(
      table: table.table.name, key: row.key(by: table.keyCoders).description,
      field: (error as? Unreadable)?.name.property ?? "",
      reason: (cause as? Misfit ?? .brokenValue(cause)).description)
  }
}

private struct NotARecord: Error {}

private struct Unreadable: Error {
  let name: CodedName
  let cause: any Error
}

/// The columns of one type of coding keys. A plain enum's are found by its byte, and not by its string.
private final class KeyedColumns {
  /// A column that has been asked for before.
  struct Shortcut {
    /// Nil for a composite key.
    let position: Int?
    unowned(unsafe) let decoder: CellDecoder
  }

  let keys: Any.Type
  /// The one `KeyedDecodingContainer` that serves every row.
  let container: UnsafeMutableRawPointer
  unowned let owner: RowDecoder
  private let shortcuts: UnsafeMutableBufferPointer<Shortcut?> = .allocate(capacity: 256)
  private var decoders: [String: CellDecoder] = [:]
  private let releaseContainer: () -> Void

  init<Keys: CodingKey>(_ keys: Keys.Type, in decoder: RowDecoder) {
    let container = UnsafeMutablePointer<KeyedDecodingContainer<Keys>>.allocate(capacity: 1)
    (self.keys, self.container) = (keys, UnsafeMutableRawPointer(container))
    owner = decoder
    releaseContainer = { container.deinitialize(count: 1).deallocate() }
    shortcuts.initialize(repeating: nil)
    let own = RowContainer<Keys>(
      columns: self, cells: decoder.row.cells,
      shortcuts: MemoryLayout<Keys>.size == 1 ? shortcuts.baseAddress : nil)
    container.initialize(to: KeyedDecodingContainer(own))
  }

  deinit {
    releaseContainer()
    shortcuts.deallocate()
  }

  func decoder<Keys: CodingKey>(for key: Keys) throws -> CellDecoder {
    if let known = decoders[key.stringValue] { return known }
    let coders = try owner.table.coders(for: CodedName(key))
    if owner.columns?.contains(coders[0].field.column) == false { owner.lacksColumns = true }
    let decoder = CellDecoder(coders[0], among: coders, in: owner.row)
    decoders[key.stringValue] = decoder
    if MemoryLayout<Keys>.size == 1 {
      shortcuts[Int(unsafeBitCast(key, to: UInt8.self))] = Shortcut(
        position: coders.count == 1 ? coders[0].position : nil, decoder: decoder)
    }
    return decoder
  }
}

/// It holds no references, since counting those for each property costs a fifth of a fetch.
private struct RowContainer<Keys: CodingKey>: KeyedDecodingContainerProtocol {
  unowned(unsafe) let columns: KeyedColumns
  let cells: UnsafePointer<Cells>
  let shortcuts: UnsafePointer<KeyedColumns.Shortcut?>?

  var codingPath: [any CodingKey] { [] }
  var allKeys: [Keys] { columns.owner.table.table.fields.compactMap { Keys(stringValue: $0.name) } }

  func contains(_ key: Keys) -> Bool { columns.owner.table.hasColumn(for: key.stringValue) }
  func decodeNil(forKey key: Keys) throws -> Bool { try columns.decoder(for: key).decodeNil() }

  /// Where the type is known, all but one branch compiles away.
  @inline(__always) func decode<Value: Decodable>(_ type: Value.Type, forKey key: Keys) throws
    -> Value
  {
    let shortcut = shortcut(for: key)
    switch shortcut?.position.map({ cells.pointee[$0] }) {
    case .integer(let number) where type == Int.self && Int(exactly: number) != nil:
      return unsafeBitCast(Int(number), to: type)
    case .real(let number) where type == Double.self: return unsafeBitCast(number, to: type)
    case .text(let bytes) where type == String.self && bytes.isPlainASCII:
      return unsafeBitCast(String(decoding: bytes, as: UTF8.self), to: type)
    default:
      let decoder = try shortcut?.decoder ?? columns.decoder(for: key)
      do { return try decoder.decode(type) } catch {
        throw Unreadable(name: CodedName(key), cause: error)
      }
    }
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

  @inline(__always) private func shortcut(for key: Keys) -> KeyedColumns.Shortcut? {
    shortcuts?[Int(withUnsafeBytes(of: key) { $0[0] })]
  }

  @inline(__always) private func optional<Value: Decodable>(_ key: Keys) throws -> Value? {
    switch shortcut(for: key)?.position.map({ cells.pointee[$0] }) {
    case .null: return nil
    case .unsavedKey, nil: if try isNil(key, as: Value.self) { return nil }
    default: break
    }
    return try decode(Value.self, forKey: key)
  }

  /// A plain `id: Int?` is nil until the save, as it was when its record was added.
  private func isNil(_ key: Keys, as type: Any.Type) throws -> Bool {
    let decoder = try columns.decoder(for: key)
    guard decoder.cell.isUnsavedKey else { return decoder.decodeNil() }
    return !(type is any KeyType.Type) && columns.owner.table.table.isRowid(decoder.coders[0].field)
  }
}
