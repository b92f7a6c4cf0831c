/// The values of one row, packed into a single allocation so that a draft can hold millions.
///
/// Each value has exactly one encoding, so records are equal when their bytes are. History stores
/// these bytes: the encoding is part of its format.
public struct Record: Sendable {
  @usableFromInline package let bytes: [UInt8]

  @inlinable init(trusting bytes: [UInt8]) {
    self.bytes = bytes
  }

  public init(_ values: [Value]) {
    let builder = RecordBuilder()
    for value in values { builder.append(value) }
    self = builder.finish()
  }

  /// Nil unless `bytes` are a whole number of well-formed values.
  package init?(packed bytes: [UInt8]) {
    guard bytes.withUnsafeBufferPointer({ PackedCells($0).isWellFormed }) else { return nil }
    self.bytes = bytes
  }

  /// Every value. A key that the save will assign reads as text, such as `new1`.
  public var values: [Value] { exactValues.map(\.spelled) }

  package var exactValues: [Value] {
    var values: [Value] = []
    forEachCell { _, cell in values.append(Value(cell)) }
    return values
  }

  /// The value in a column. Columns past the end are NULL, and a key that the save will assign
  /// reads as text, such as `new1`.
  public subscript(column: some BinaryInteger) -> Value {
    withCell(at: Int(clamping: column)) { Value($0) }.spelled
  }

  /// Inside the package this overload wins, so that an unsaved key never decays into text.
  @inlinable package subscript(column: Int) -> Value {
    withCell(at: column) { Value($0) }
  }

  package var count: Int {
    var count = 0
    forEachCell { _, _ in count += 1 }
    return count
  }

  /// Calls `body` with all the cells at once.
  package func withCells<Result>(_ body: ([Cell]) throws -> Result) rethrows -> Result {
    try bytes.withUnsafeBufferPointer { buffer in
      var cells = PackedCells(buffer)
      return try body(Array(AnyIterator { cells.next() }))
    }
  }

  /// A copy that holds `value` in `column`.
  public func setting(_ column: Int, to value: Value) -> Record {
    value.withCell { setting(column, to: $0) }
  }

  /// The columns in which two records of one table differ, in ascending order.
  public func columns(differingFrom other: Record) -> [Int] {
    var columns: [Int] = []
    forEachColumn(differingFrom: other) { columns.append($0) }
    return columns
  }

  @inlinable package func withCell<Result>(
    at column: Int, _ body: (Cell) throws -> Result
  ) rethrows -> Result {
    try bytes.withUnsafeBufferPointer { buffer in
      var cells = PackedCells(buffer)
      cells.skip(column)
      return try body(cells.next() ?? .null)
    }
  }

  @inlinable package func forEachCell(_ body: (Int, Cell) throws -> Void) rethrows {
    try bytes.withUnsafeBufferPointer { buffer in
      var cells = PackedCells(buffer)
      var column = 0
      while let cell = cells.next() {
        try body(column, cell)
        column += 1
      }
    }
  }

  /// Equal stretches are passed over as bytes, since most changes touch few columns.
  @inlinable package func forEachColumn(differingFrom other: Record, _ body: (Int) -> Void) {
    bytes.withUnsafeBufferPointer { mine in
      other.bytes.withUnsafeBufferPointer { theirs in
        var (left, right, column) = (PackedCells(mine), PackedCells(theirs), 0)
        while true {
          var same = left.rest.commonPrefixLength(with: right.rest)
          guard same < min(left.rest.count, right.rest.count) else { return }
          while case let size = left.encodedSize, size <= same {
            (left.offset, right.offset) = (left.offset &+ size, right.offset &+ size)
            (same, column) = (same &- size, column &+ 1)
          }
          body(column)
          left.offset &+= left.encodedSize
          right.offset &+= right.encodedSize
          column &+= 1
        }
      }
    }
  }

  package func setting(_ column: Int, to cell: Cell) -> Record {
    bytes.withUnsafeBufferPointer { buffer in
      var cells = PackedCells(buffer)
      cells.skip(column)
      guard !cells.isAtEnd else { return self }
      let head = UnsafeBufferPointer(rebasing: buffer[..<cells.offset])
      cells.skip(1)
      let tail = UnsafeBufferPointer(rebasing: buffer[cells.offset...])
      let size = head.count + cell.packedSize + tail.count
      let packed = [UInt8](unsafeUninitializedCapacity: size) { target, count in
        guard let start = target.baseAddress else { return }
        tail.copy(to: cell.pack(at: head.copy(to: start)))
        count = size
      }
      return Record(trusting: packed)
    }
  }

  /// A copy that has `other`'s values in some columns.
  package func taking(_ columns: ColumnSet, from other: Record) -> Record {
    let builder = RecordBuilder()
    other.bytes.withUnsafeBufferPointer { buffer in
      var theirs = PackedCells(buffer)
      forEachCell { column, mine in
        let other = theirs.next() ?? .null
        builder.append(columns.contains(column) ? other : mine)
      }
    }
    return builder.finish()
  }

  /// The values of some columns, as a record of their own.
  package func projected(onto columns: [Int], with builder: RecordBuilder = RecordBuilder())
    -> Record
  {
    for column in columns { withCell(at: column, builder.append) }
    return builder.finish()
  }
}

extension Record: Hashable {
  @inlinable public static func == (left: Record, right: Record) -> Bool {
    left.bytes.withUnsafeBufferPointer { mine in
      right.bytes.withUnsafeBufferPointer {
        mine.count == $0.count
          && (mine.baseAddress == $0.baseAddress || mine.commonPrefixLength(with: $0) == mine.count)
      }
    }
  }

  public func hash(into hasher: inout Hasher) {
    bytes.withUnsafeBytes { hasher.combine(bytes: $0) }
  }
}
