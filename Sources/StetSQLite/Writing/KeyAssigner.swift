import StetDrafts
import StetEngine

/// Gives unsaved rows their keys as SQLite would, and fills them in wherever a row holds one.
struct KeyAssigner {
  /// The new rows of one table that are to get keys.
  private struct Queue {
    var numbers: ArraySlice<Int> = []
    /// No key at or below this is given, so that none is reused.
    var highest: Int64?
    /// Keys that the draft gives outright.
    var spokenFor: Set<Int64> = []
  }

  private let target: WriteTarget
  private var catalog: Catalog { target.catalog }
  private let changes: [RowChange]
  /// Whether triggers may insert rows in between, so that each key is looked for afresh.
  private let followsFile: Bool
  private var queues: [TableID: Queue] = [:]
  private var keys: [Int: Int64] = [:]
  private var movedRowids: [RowAddress: Int64] = [:]
  private lazy var inserts: [RowID: RowChange] = Dictionary(
    changes.lazy.filter(\.isInsert).map { ($0.address.id, $0) }
  ) { first, _ in first }

  /// `changes` are all that will be written, and the file is still as it was before them.
  init(_ changes: [RowChange], in target: WriteTarget, followsFile: Bool = false) throws {
    (self.target, self.changes, self.followsFile) = (target, changes, followsFile)
    for group in try catalog.groups(of: changes) where group.hasInserts {
      let table = group.table
      guard let column = table.rowidColumn else { continue }
      let numbers = group.changes.compactMap { $0.numberAwaitingKey(in: column) }
      guard !numbers.isEmpty || table.hasHiddenRowid else { continue }
      let all = group.changes.lazy.compactMap { $0.current?[column].integer }
      let highest = [
        try target.reader(table).highestRowid(),
        try catalog.mapping?.highestKey(in: table, of: target.saved),
      ]
      queues[table.id] = Queue(
        numbers: numbers.sorted()[...], highest: highest.compactMap(\.self).max(),
        spokenFor: Set(all))
    }
  }

  /// Hands out all the keys at once, as writing the changes in their order would.
  mutating func assignAll() throws {
    guard !queues.isEmpty else { return }
    for change in changes { try willWrite(change) }
  }

  /// Gives a new row its key, or takes note of the one that it has.
  mutating func willWrite(_ change: RowChange) throws {
    let id = change.address.table
    guard queues[id] != nil, let column = try catalog.stored(id).rowidColumn else { return }
    if let number = change.numberAwaitingKey(in: column) {
      try assignKeys(upTo: number, in: id)
    } else if let rowid = change.current?[column].integer {
      let table = try catalog.stored(id)
      // A row that is put back keeps its hidden rowid only if that is still free.
      if table.hasHiddenRowid, change.isInsert, movedRowids[change.address] == nil,
        try target.reader(table).record(rowid: rowid) != nil
      {
        movedRowids[change.address] = try nextKey(in: table)
      }
      raiseHighest(in: id, to: rowid)
    }
  }

  /// Whether SQLite would pick this new row's key just as well, which its triggers could tell.
  func mayLeaveKeyToEngine(_ change: RowChange) throws -> Bool {
    let table = try catalog.stored(change.address.table)
    guard table.hasTriggers, let column = table.rowidColumn, let queue = queues[table.id],
      let number = change.numberAwaitingKey(in: column), queue.numbers.first == number
    else { return false }
    var copies = 0
    change.current?.forEachUnsavedKey { if $1 >= number { copies += 1 } }
    let highest = try target.reader(table).highestRowid() ?? 0
    return copies == 1 && highest >= queue.highest ?? .min && highest < .max
      && !queue.spokenFor.contains(highest + 1)
  }

  mutating func note(_ key: Int64, givenByEngineTo address: RowAddress) {
    guard let number = queues[address.table]?.numbers.popFirst() else { return }
    keys[number] = key
    raiseHighest(in: address.table, to: key)
  }

  /// The same change, with no unsaved key left in it.
  mutating func filled(_ change: RowChange) throws -> RowChange {
    var result = change
    let table = try catalog.stored(change.address.table)
    result.baseline = try change.baseline.map { try filled($0, of: change.address.id, in: table) }
    result.current = try change.current.map { try filled($0, of: change.address.id, in: table) }
    return result
  }

  private mutating func filled(_ record: Record, of id: RowID, in table: StoredTable) throws
    -> Record
  {
    var result = record
    try record.forEachUnsavedKey { column, number in
      guard let key = try key(of: number) else {
        throw Refusal(.referenceToGoneRow(column: table.columns[column].name, number: number))
      }
      result = result.setting(
        column, to: try table.columns[column].affinity.applied(to: .integer(key)))
    }
    if !movedRowids.isEmpty, let key = movedRowids[RowAddress(table.id, id)],
      let column = table.rowidColumn
    {
      result = result.setting(column, to: Cell.integer(key))
    }
    return result
  }

  /// A row that is referred to before it is written gets its key early.
  private mutating func key(of number: Int) throws -> Int64? {
    var (number, seen): (Int, Set<Int>) = (number, [])
    while keys[number] == nil {
      guard seen.insert(number).inserted, let insert = inserts[.unsaved(number)],
        let column = try catalog.stored(insert.address.table).rowidColumn,
        let value = insert.current?[column]
      else { return nil }
      guard let source = value.unsavedNumber else { return value.integer }
      if source == number { try assignKeys(upTo: number, in: insert.address.table) }
      number = source
    }
    return keys[number]
  }

  private mutating func assignKeys(upTo number: Int, in id: TableID) throws {
    while let next = queues[id]?.numbers.first, next <= number {
      queues[id]?.numbers.removeFirst()
      keys[next] = try nextKey(in: catalog.stored(id))
    }
  }

  private mutating func nextKey(in table: StoredTable) throws -> Int64 {
    if followsFile, let highest = try target.reader(table).highestRowid() {
      raiseHighest(in: table.id, to: highest)
    }
    var key = queues[table.id]?.highest ?? 0
    repeat {
      guard key < .max else {
        throw Refusal(.keysExhausted(table: table.name))
      }
      key += 1
    } while queues[table.id]?.spokenFor.contains(key) == true
    raiseHighest(in: table.id, to: key)
    return key
  }

  private mutating func raiseHighest(in id: TableID, to key: Int64) {
    if queues[id]?.highest ?? .min <= key { queues[id]?.highest = key }
  }
}
