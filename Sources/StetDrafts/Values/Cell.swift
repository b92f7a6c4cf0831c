/// A value whose bytes are borrowed, so that rows can be copied, bound and printed without an
/// allocation for each field. It is valid only inside the closure that receives it.
@usableFromInline package enum Cell {
  case null
  case integer(Int64)
  case real(Double)
  case text(UnsafeBufferPointer<UInt8>)
  case blob(UnsafeBufferPointer<UInt8>)
  /// The key that a save will give to the unsaved row with this number.
  case unsavedKey(Int)

  @inlinable package var isNull: Bool {
    if case .null = self { true } else { false }
  }

  /// Whether the two are stored alike, as `==` has it for values.
  @inlinable package func isIdentical(to other: Cell) -> Bool {
    switch (self, other) {
    case (.null, .null): true
    case (.integer(let left), .integer(let right)): left == right
    case (.real(let left), .real(let right)): left.bitPattern == right.bitPattern
    case (.text(let left), .text(let right)), (.blob(let left), .blob(let right)):
      left.count == right.count && left.commonPrefixLength(with: right) == left.count
    default: false
    }
  }
}

extension Value {
  @inlinable package init(_ cell: Cell) {
    switch cell {
    case .null: self = .null
    case .integer(let number): self = .integer(number)
    case .real(let number): self = .real(number)
    case .text(let bytes): self = .text(Array(bytes))
    case .blob(let bytes): self = .blob(Array(bytes))
    case .unsavedKey(let number): self = .unsavedKey(number)
    }
  }

  @inlinable package func withCell<Result>(_ body: (Cell) throws -> Result) rethrows -> Result {
    switch self {
    case .null: try body(.null)
    case .integer(let number): try body(.integer(number))
    case .real(let number): try body(unsavedNumber.map(Cell.unsavedKey) ?? .real(number))
    case .text(let bytes): try bytes.withUnsafeBufferPointer { try body(.text($0)) }
    case .blob(let bytes): try bytes.withUnsafeBufferPointer { try body(.blob($0)) }
    }
  }
}
