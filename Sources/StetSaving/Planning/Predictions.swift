import StetDrafts

/// The edits that the engine's actions are expected to make, each after the writes that set them off.
///
/// Where two changes to a parent become one write, their cascades become one too, and stand with it:
///
///     set p 1 id = 2    (c 7: p = 2)     becomes    set p 1 id = 3    (c 7: p = 3)
///     set p 2 id = 3    (c 7: p = 3)
struct Predictions {
  struct Entry {
    let command: Int
    /// How many writes the timeline had when these edits were staged.
    let position: Int
    var edits: [RowChange]
  }

  /// One for each command, or for each part of one that was staged in parts.
  private var staged: [Entry] = []
  /// For each position of the timeline, the entry that follows the write there.
  private var indexesOfWrites: [Int] = []
  /// The entries that have taken in another's edits, and so may have several for a row.
  private var mixedIndexes: Set<Int> = []

  /// In the order of their positions.
  var entries: [Entry] {
    var entries = staged
    for index in mixedIndexes {
      entries[index].edits = entries[index].edits.netted.filter(\.isChange)
    }
    return entries.filter { !$0.edits.isEmpty }
  }

  /// Adds a command's cascades. `merged` are those of its writes that became one with an earlier write.
  mutating func add(
    _ cascades: [RowChange], of command: Int, at position: Int,
    after merged: [RowMerger.MergedWrite]
  ) {
    let own = staged.count
    staged.append(Entry(command: command, position: position, edits: cascades))
    indexesOfWrites += repeatElement(own, count: position - indexesOfWrites.count)
    guard !merged.isEmpty else { return }

    staged[own].edits = []
    var destinations: [RowAddress: Int] = [:]
    for write in merged {
      let earlier = indexesOfWrites[write.earlierPosition]
      guard write.hasMovedLater else {
        destinations[write.address] = earlier
        continue
      }
      // Few writes move so: the first one's actions stand in the way of its table's other rows.
      let moved = staged[earlier].edits.filter { $0.root == write.address }
      staged[earlier].edits.removeAll { $0.root == write.address }
      staged[own].edits += moved
      if !moved.isEmpty { mixedIndexes.insert(own) }
    }
    for edit in cascades {
      let index = destinations[edit.root] ?? own
      staged[index].edits.append(edit)
      if index != own { mixedIndexes.insert(index) }
    }
  }
}
