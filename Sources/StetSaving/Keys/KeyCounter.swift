import StetDrafts
import StetEngine

/// Hands out one table's new keys, on an engine that gives a new row the number after the highest.
///
/// With 7 as the highest saved key, and a draft that gives 9 outright to some later row, three new
/// rows get 8, 10 and 11. The key of a row that the save has deleted is never given again.
struct KeyCounter {
  let table: StoredTable
  /// The unsaved rows that are still to get a key, in the order in which they were added.
  var waiting: ArraySlice<Int>
  private let readHighest: () throws -> Int64?
  /// Whether triggers may insert rows in between, so that the highest key is read again each time.
  private let followsTriggers: Bool
  /// No key at or below this is given.
  private var highest: Int64?
  /// The keys that the draft gives outright.
  private let spokenFor: Set<Int64>

  init(
    for group: ChangeGroup, waiting: [Int], above floor: Int64?, followsTriggers: Bool,
    readHighest: @escaping () throws -> Int64?
  ) throws {
    table = group.table
    self.waiting = waiting[...]
    self.followsTriggers = followsTriggers
    self.readHighest = readHighest
    let column = group.table.rowidColumn ?? 0
    spokenFor = Set(group.changes.lazy.compactMap { $0.current?[column].integer })
    highest = [try readHighest(), floor].compactMap(\.self).max()
  }

  mutating func note(_ key: Int64) {
    highest = max(highest ?? key, key)
  }

  mutating func nextKey() throws -> Int64 {
    if followsTriggers, let key = try readHighest() { note(key) }
    var key = highest ?? 0
    repeat {
      guard key < .max else { throw Refusal(.keysExhausted(table: table.name)) }
      key += 1
    } while spokenFor.contains(key)
    note(key)
    return key
  }

  /// Whether the engine, left to itself, would now give the same key as `nextKey`.
  func agreesWithEngine() throws -> Bool {
    let engines = try readHighest() ?? 0
    return engines >= highest ?? .min && engines < .max && !spokenFor.contains(engines + 1)
  }
}
