import Foundation
internal import StetDrafts
internal import StetEngine

/// Decodes one property from the cells of a row.
final class CellDecoder: Decoder, SingleValueDecodingContainer {
  /// The type asked for more than one value, so it is stored as JSON.
  private struct NeedsJSON: Error {}

  /// How a type that is not built in is read.
  private enum Route {
    case key, rawValue, other
  }

  /// More than one only for a composite key.
  let coders: [FieldCoder]
  private let coder: FieldCoder
  private let row: RowCells
  /// Finding a type's route costs more than decoding a row.
  private var lastRoute: (type: Any.Type, route: Route) = (Never.self, .other)

  var codingPath: [any CodingKey] { [] }
  var userInfo: [CodingUserInfoKey: Any] { [:] }

  init(_ coder: FieldCoder, among coders: [FieldCoder], in row: RowCells) {
    (self.coder, self.coders, self.row) = (coder, coders, row)
  }

  @inline(__always) var cell: Cell { row[coder.position] }

  func container<Keys: CodingKey>(keyedBy type: Keys.Type) throws -> KeyedDecodingContainer<Keys> {
    throw NeedsJSON()
  }

  func unkeyedContainer() throws -> any UnkeyedDecodingContainer { throw NeedsJSON() }
  func singleValueContainer() -> any SingleValueDecodingContainer { self }
  func decodeNil() -> Bool { coders.count == 1 && cell.isNull }

  private func key() throws -> RawKey {
    if coders.count == 1 {
      if case .integer(let number) = cell { return .integer(number) }
      if cell.isNull { throw Misfit.null }
    }
    return row.key(by: coders)
  }

  /// Where the type is known, all but one branch compiles away.
  @inline(__always) func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
    if type == String.self { return try required(coder.text(cell)) }
    if type == Int.self { return try required(coder.integer(cell).flatMap(Int.init(exactly:))) }
    if type == Int64.self { return try required(coder.integer(cell)) }
    if type == Int32.self { return try required(coder.integer(cell).flatMap(Int32.init(exactly:))) }
    if type == Int16.self { return try required(coder.integer(cell).flatMap(Int16.init(exactly:))) }
    if type == Double.self { return try required(coder.real(cell)) }
    if type == Bool.self { return try required(coder.truth(cell)) }
    if type == Date.self { return try required(coder.date(cell)) }
    return try decode(rarer: type)
  }

  private func decode<Value: Decodable>(rarer type: Value.Type) throws -> Value {
    if lastRoute.type != type {
      if type == UUID.self { return try required(coder.uuid(cell)) }
      if type == Data.self { return try required(coder.data(cell)) }
      if type == Decimal.self { return try required(coder.decimal(cell)) }
      if type == Float.self { return try required(coder.float(cell)) }
      if type == URL.self { return try required(coder.text(cell).flatMap(URL.init(string:))) }
      if let integer = type as? any FixedWidthInteger.Type {
        let number =
          coder.integer(cell).map { integer.init(exactly: $0) }
          ?? coder.text(cell).flatMap { integer.init($0) }
        guard let number = number as? Value else { throw coder.misfit(cell, type) }
        return number
      }
      let isRaw = type is any RawRepresentable.Type
      lastRoute = (type, type is any KeyType.Type ? .key : isRaw ? .rawValue : .other)
    }
    let route = lastRoute.route
    // A `Key` is nothing but its `RawKey`, and asking its type to make one costs a tenth of a fetch.
    if route == .key { return unsafeBitCast(try key(), to: type) }
    if route == .other, !cell.isNull {
      if coder.holdsOnlyJSON { return try decode(json: type) }
      // A type that takes any JSON would take its text for a string.
      if opensContainer, let value = try? decode(json: type) { return value }
    }
    do { return try Value(from: self) } catch is NeedsJSON { return try decode(json: type) }
  }

  private var opensContainer: Bool {
    switch cell {
    case .text(let bytes), .blob(let bytes):
      [UInt8(ascii: "{"), UInt8(ascii: "[")].contains(bytes.withoutPadding.first)
    default: false
    }
  }

  private func decode<Value: Decodable>(json type: Value.Type) throws -> Value {
    guard let json = coder.json(cell) else { throw coder.misfit(cell, type) }
    return try row.json.decode(type, from: json)
  }

  /// `Value` is `Read`, as the caller has checked.
  @inline(__always) private func required<Read, Value>(_ read: Read?) throws -> Value {
    guard let read else { throw coder.misfit(cell, Value.self) }
    return unsafeBitCast(read, to: Value.self)
  }
}

/// The row that is being decoded.
final class RowCells {
  /// They are borrowed, and valid only while a model decodes itself.
  let cells: UnsafeMutablePointer<Cells> = .allocate(capacity: 1)
  lazy var json: JSONDecoder = JSONDecoder()
  /// The tree of sandboxes that its unsaved keys belong to.
  private let tree: UInt64

  init(tree: UInt64) {
    self.tree = tree
    cells.initialize(to: Cells(start: nil, count: 0))
  }

  deinit { cells.deallocate() }

  @inline(__always) subscript(position: Int) -> Cell { cells.pointee[position] }

  func key(by coders: [FieldCoder]) -> RawKey {
    RawKey(coders.map { $0.keyPart(self[$0.position], tree: tree) })
  }
}

extension FieldCoder {
  /// A type that codes itself in several ways, as one for any JSON does, may take its 1 for a truth.
  func require(_ stored: Value, toDecodeAs value: any Encodable, encoded datum: Datum) throws {
    switch datum {
    case .truth, .integer, .real, .text: break
    default: return
    }
    guard let type = type(of: value) as? any Codable.Type else { return }
    let (row, coder) = (RowCells(tree: 0), FieldCoder(field, at: 0))
    let decoded = try? stored.withCell { cell in
      try [cell].withUnsafeBufferPointer { cells in
        row.cells.pointee = cells
        let value: any Encodable = try CellDecoder(coder, among: [coder], in: row).decode(type)
        return Datum(value)
      }
    }
    guard decoded?.isSame(as: datum) == true else {
      throw Misfit.ambiguous(stored: Self.excerpt(stored))
    }
  }
}
