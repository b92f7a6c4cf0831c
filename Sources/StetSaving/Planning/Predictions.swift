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

  /// Adds a command's cascades. `mergers` tell which of its writes became one with an earlier write.
  mutating func add(
    _ cascades: [RowChange], of command: Int, at position: Int, after mergers: [RowMerger.Merger]
  ) {
    let own = staged.count
    staged.append(Entry(command: command, position: position, edits: cascades))
    indexesOfWrites += repeatElement(own, count: position - indexesOfWrites.count)
    guard !mergers.isEmpty else { return }

    staged[own].edits = []
    var destinations: [RowAddress: Int] = [:]
    var departures: [Int: Set<RowAddress>] = [:]
    for merger in mergers {
      let earlier = indexesOfWrites[merger.earlierPosition]
      if merger.hasMovedLater {
        departures[earlier, default: []].insert(merger.address)
      } else {
        destinations[merger.address] = earlier
      }
    }
    for (earlier, roots) in departures.sorted(by: { $0.key < $1.key }) {
      let moved = staged[earlier].edits.filter { roots.contains($0.root) }
      staged[earlier].edits.removeAll { roots.contains($0.root) }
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
