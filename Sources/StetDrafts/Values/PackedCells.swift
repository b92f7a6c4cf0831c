/// Walks the encoding of a record: for each value a tag, then its little-endian payload.
@usableFromInline package struct PackedCells {
  @usableFromInline enum Tag {
    @inlinable static var null: UInt8 { 0 }
    @inlinable static var int32: UInt8 { 1 }
    @inlinable static var int64: UInt8 { 2 }
    @inlinable static var real: UInt8 { 3 }
    /// Text and blobs are a 32-bit length and that many bytes.
    @inlinable static var text: UInt8 { 4 }
    @inlinable static var blob: UInt8 { 5 }
    @inlinable static var unsavedKey: UInt8 { 6 }
  }

  @usableFromInline let buffer: UnsafeBufferPointer<UInt8>
  @usableFromInline var offset: Int = 0

  @inlinable package init(_ buffer: UnsafeBufferPointer<UInt8>) {
    self.buffer = buffer
  }

  @inlinable package var byteCountLeft: Int { rest.count }
  @inlinable package var isAtEnd: Bool { offset >= buffer.count }

  @inlinable package mutating func skip(_ count: Int) {
    var remaining = count
    while remaining > 0 && !isAtEnd {
      offset += encodedSize
      remaining -= 1
    }
  }

  @inlinable package mutating func next() -> Cell? {
    guard !isAtEnd else { return nil }
    let end = offset + encodedSize
    defer { offset = end }
    switch buffer[offset] {
    case Tag.null: return .null
    case Tag.int32: return .integer(Int64(payload(as: Int32.self)))
    case Tag.int64: return .integer(payload(as: Int64.self))
    case Tag.real: return .real(Double(bitPattern: payload(as: UInt64.self)))
    case Tag.text: return .text(UnsafeBufferPointer(rebasing: buffer[(offset + 5)..<end]))
    case Tag.unsavedKey: return .unsavedKey(Int(payload(as: UInt32.self)))
    default: return .blob(UnsafeBufferPointer(rebasing: buffer[(offset + 5)..<end]))
    }
  }

  @inlinable var rest: UnsafeBufferPointer<UInt8> {
    UnsafeBufferPointer(rebasing: buffer[offset...])
  }

  var isWellFormed: Bool {
    var cells = self
    while !cells.isAtEnd {
      let tag = buffer[cells.offset]
      guard tag <= Tag.unsavedKey, tag < Tag.text || cells.offset + 5 <= buffer.count else {
        return false
      }
      cells.skip(1)
    }
    return cells.offset == buffer.count
  }

  @inlinable var encodedSize: Int {
    switch buffer[offset] {
    case Tag.null: 1
    case Tag.int32, Tag.unsavedKey: 5
    case Tag.int64, Tag.real: 9
    default: 5 + Int(payload(as: UInt32.self))
    }
  }

  @inlinable func payload<Number: FixedWidthInteger & BitwiseCopyable>(as: Number.Type) -> Number {
    let raw = UnsafeRawBufferPointer(buffer)
    return Number(littleEndian: raw.loadUnaligned(fromByteOffset: offset + 1, as: Number.self))
  }
}

extension Cell {
  @inlinable var packedSize: Int {
    switch self {
    case .null: 1
    case .integer(let number): Int32(exactly: number) == nil ? 9 : 5
    case .real: 9
    case .unsavedKey: 5
    case .text(let bytes), .blob(let bytes): 5 + bytes.count
    }
  }

  /// Writes `packedSize` bytes and returns their end.
  @discardableResult
  @inlinable func pack(at target: UnsafeMutablePointer<UInt8>) -> UnsafeMutablePointer<UInt8> {
    typealias Tag = PackedCells.Tag
    func put<Number: FixedWidthInteger & BitwiseCopyable>(
      _ tag: UInt8, _ number: Number
    ) -> UnsafeMutablePointer<UInt8> {
      target.pointee = tag
      UnsafeMutableRawPointer(target + 1).storeBytes(of: number.littleEndian, as: Number.self)
      return target + 1 + MemoryLayout<Number>.size
    }
    switch self {
    case .null:
      target.pointee = Tag.null
      return target + 1
    case .integer(let number):
      return Int32(exactly: number).map { put(Tag.int32, $0) } ?? put(Tag.int64, number)
    case .real(let number): return put(Tag.real, number.bitPattern)
    case .unsavedKey(let number): return put(Tag.unsavedKey, UInt32(truncatingIfNeeded: number))
    case .text(let bytes): return bytes.copy(to: put(Tag.text, UInt32(bytes.count)))
    case .blob(let bytes): return bytes.copy(to: put(Tag.blob, UInt32(bytes.count)))
    }
  }
}

extension UnsafeBufferPointer<UInt8> {
  /// Returns the end of the copy.
  @discardableResult
  @inlinable func copy(to target: UnsafeMutablePointer<UInt8>) -> UnsafeMutablePointer<UInt8> {
    if let baseAddress { target.initialize(from: baseAddress, count: count) }
    return target + count
  }

  /// Compares eight bytes at a time; `elementsEqual` takes one.
  @inlinable func commonPrefixLength(with other: UnsafeBufferPointer<UInt8>) -> Int {
    let (left, right) = (UnsafeRawBufferPointer(self), UnsafeRawBufferPointer(other))
    let shorter = Swift.min(count, other.count)
    var offset = 0
    while offset &+ 8 <= shorter {
      let difference =
        left.loadUnaligned(fromByteOffset: offset, as: UInt64.self)
        ^ right.loadUnaligned(fromByteOffset: offset, as: UInt64.self)
      if difference != 0 { return offset &+ difference.littleEndian.trailingZeroBitCount / 8 }
      offset &+= 8
    }
    while offset < shorter && self[offset] == other[offset] { offset &+= 1 }
    return offset
  }
}
