/// Row changes in the order in which they were first touched, found by address.
///
/// Bulk commands touch rows in key order. As long as that holds, the entries are their own index
/// and nothing is hashed.
struct RowMap: Sendable {
  var entries: [RowChange] = []
  private var sortedCount: Int = 0
  private var laterSlots: [RowAddress: Int] = [:]

  func slot(of address: RowAddress) -> Int? {
    var (low, high) = (0, sortedCount)
    if high > 0 && entries[high - 1].address.precedes(address) { low = high }
    while low < high {
      let middle = (low + high) / 2
      if entries[middle].address.precedes(address) { low = middle + 1 } else { high = middle }
    }
    if low < sortedCount && entries[low].address == address { return low }
    return laterSlots.isEmpty ? nil : laterSlots[address]
  }

  /// As `slot(of:)`, in constant time for a caller that walks the rows in their order.
  func slot(of address: RowAddress, after previous: inout Int) -> Int? {
    let next = previous + 1
    let found = next < entries.count && entries[next].address == address ? next : slot(of: address)
    previous = found ?? previous
    return found
  }

  /// Adds a row that is not there yet, and returns its slot.
  @inline(__always) mutating func append(_ change: RowChange) -> Int {
    let slot = entries.count
    if sortedCount == slot && (slot == 0 || entries[slot - 1].address.precedes(change.address)) {
      sortedCount += 1
    } else {
      laterSlots[change.address] = slot
    }
    entries.append(change)
    return slot
  }
}
