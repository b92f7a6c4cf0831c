/// A set of column positions that needs no allocation for the first 64.
package struct ColumnSet: Hashable, Sendable {
  private var low: UInt64 = 0
  private var high: Set<Int>?

  package init() {}

  package init(_ columns: some Sequence<Int>) {
    for column in columns { insert(column) }
  }

  package var isEmpty: Bool { low == 0 && high == nil }

  package var ascending: [Int] {
    (0..<64).filter(contains) + (high?.sorted() ?? [])
  }

  package func contains(_ column: Int) -> Bool {
    column < 64 ? low & (1 &<< UInt64(column)) != 0 : high?.contains(column) ?? false
  }

  package func intersects(_ other: ColumnSet) -> Bool {
    if low & other.low != 0 { return true }
    guard let high, let theirs = other.high else { return false }
    return !high.isDisjoint(with: theirs)
  }

  package mutating func insert(_ column: Int) {
    if column < 64 {
      low |= 1 &<< UInt64(column)
    } else if high?.insert(column) == nil {
      high = [column]
    }
  }

  package mutating func formUnion(_ other: ColumnSet) {
    low |= other.low
    if let theirs = other.high { high = theirs.union(high ?? []) }
  }
}
