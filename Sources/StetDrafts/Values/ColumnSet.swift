/// A set of column positions that needs no allocation for the first 64.
@usableFromInline package struct ColumnSet: Hashable, Sendable {
  @usableFromInline var low: UInt64 = 0
  @usableFromInline var high: Set<Int>?

  @inlinable package init() {}

  package init(_ columns: some Sequence<Int>) {
    for column in columns { insert(column) }
  }

  @usableFromInline init(inWhich record: Record, differsFrom other: Record) {
    record.forEachColumn(differingFrom: other) { insert($0) }
  }

  @inlinable package var isEmpty: Bool { low == 0 && high == nil }

  package var ascending: [Int] {
    (0..<64 - low.leadingZeroBitCount).filter(contains) + (high?.sorted() ?? [])
  }

  @inlinable package func contains(_ column: Int) -> Bool {
    column < 64 ? low & (1 &<< UInt64(column)) != 0 : high?.contains(column) ?? false
  }

  @inlinable package func intersects(_ other: ColumnSet) -> Bool {
    if low & other.low != 0 { return true }
    guard let high, let theirs = other.high else { return false }
    return !high.isDisjoint(with: theirs)
  }

  @inlinable package mutating func insert(_ column: Int) {
    if column < 64 {
      low |= 1 &<< UInt64(column)
    } else if high?.insert(column) == nil {
      high = [column]
    }
  }

  package func subtracting(_ other: ColumnSet) -> ColumnSet {
    ColumnSet(ascending.filter { !other.contains($0) })
  }

  package func intersection(_ other: ColumnSet) -> ColumnSet {
    var result = ColumnSet()
    result.low = low & other.low
    for column in high ?? [] where other.contains(column) { result.insert(column) }
    return result
  }

  package mutating func formUnion(_ other: ColumnSet) {
    low |= other.low
    if let theirs = other.high { high = theirs.union(high ?? []) }
  }
}
