/// Builds records one value at a time. Reusing a builder costs one allocation a record.
@usableFromInline package final class RecordBuilder {
  // Checked access costs a twentieth of an import.
  @usableFromInline @exclusivity(unchecked) var start: UnsafeMutablePointer<UInt8>
  @usableFromInline @exclusivity(unchecked) var capacity: Int = 128
  @usableFromInline @exclusivity(unchecked) var size: Int = 0

  package init() {
    start = .allocate(capacity: capacity)
  }

  deinit { start.deallocate() }

  @inlinable package var byteCount: Int { size }

  /// What has been built so far. It is valid until the next append, and while the builder lives.
  @inlinable package var cells: PackedCells {
    PackedCells(UnsafeBufferPointer(start: start, count: size))
  }

  @inlinable package func append(_ cell: Cell) {
    let needed = size + cell.packedSize
    if needed > capacity { grow(toHold: needed) }
    cell.pack(at: start + size)
    size = needed
  }

  @inlinable package func append(_ value: Value) {
    value.withCell { append($0) }
  }

  /// The record built so far. The builder starts again, empty.
  @inlinable package func finish() -> Record {
    defer { size = 0 }
    return Record(trusting: Array(UnsafeBufferPointer(start: start, count: size)))
  }

  @usableFromInline func grow(toHold needed: Int) {
    capacity = max(needed, capacity * 2)
    let larger = UnsafeMutablePointer<UInt8>.allocate(capacity: capacity)
    larger.initialize(from: start, count: size)
    start.deallocate()
    start = larger
  }
}
