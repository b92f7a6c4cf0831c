import StetDrafts
import StetEngine

/// Gives unsaved rows their keys, and fills them in wherever a row holds one.
///
/// | The table's `KeySource` | A key is known |
/// |---|---|
/// | A sequence | Before the first write, or where triggers draw from it too, before the first that holds it. |
/// | The highest key | When its row is written, or sooner if another row needs it. |
/// | The insert | Once the engine has answered. Until then it is awaited. |
struct NewKeys {
  /// Keys that were drawn from sequences. They outlast an attempt, so that the next burns no more.
  final class Drawn {
    fileprivate var keys: [Int: Int64] = [:]
  }

  enum Purpose {
    /// Where triggers may insert rows in between, each key is had just before it is needed.
    /// The tables are those that they insert into, or nil if no trigger fires.
    case writing(Drawn, triggersInsertInto: Set<TableID>?)
    /// Nothing is drawn, and the keys of these tables are awaited too, since triggers may take some.
    case showing(leavingToEngine: Set<TableID>)
  }

  /// The unsaved rows whose keys the engine is yet to give.
  private(set) var awaited: Set<Int> = []
  private var keys: [Int: Int64] = [:]
  private var counters: [TableID: KeyCounter] = [:]
  /// The sequences from which keys are yet to be drawn, each with the rows that wait for it.
  private var lateDraws: [(draw: (Int) throws -> [Int64], waiting: ArraySlice<Int>)] = []
  /// New rowids for rows that are put back, and whose hidden rowid another row has taken meanwhile.
  private var movedRowids: [RowAddress: Int64] = [:]
  private let groups: [ChangeGroup]
  private lazy var inserts: [RowID: RowChange] = Dictionary(
    groups.lazy.flatMap(\.changes).filter(\.isInsert).map { ($0.address.id, $0) },
    uniquingKeysWith: { first, _ in first })
  private let saved: StackView
  private var catalog: Catalog { saved.catalog }

  /// `groups` are all that will be written, and the database is still as it was before them.
  init(for groups: [ChangeGroup], _ purpose: Purpose, from writer: any Writer, in saved: StackView)
    throws
  {
    self.groups = groups
    self.saved = saved
    for group in groups where group.hasInserts {
      guard let column = group.table.rowidColumn else { continue }
      let numbers = group.changes.compactMap { $0.numberAwaitingKey(in: column) }.sorted()
      guard !numbers.isEmpty || group.table.hasHiddenRowid else { continue }
      try provide(for: numbers, in: group, from: writer.keySource(of: group.table), purpose)
    }
  }

  private mutating func provide(
    for numbers: [Int], in group: ChangeGroup, from source: KeySource, _ purpose: Purpose
  ) throws {
    func counter(_ read: @escaping () throws -> Int64?, followsTriggers: Bool) throws -> KeyCounter
    {
      try KeyCounter(
        for: group, waiting: numbers,
        above: catalog.mapping?.highestKey(in: group.table, of: saved),
        followsTriggers: followsTriggers, readHighest: read)
    }
    switch (source, purpose) {
    case (.highestKey(let read), .writing(_, let tables)):
      counters[group.table.id] = try counter(read, followsTriggers: tables != nil)
    case (.highestKey(let read), .showing(let left)) where !left.contains(group.table.id):
      counters[group.table.id] = try counter(read, followsTriggers: false)
    case (.sequence(let draw), .writing(_, let tables?))
    where tables.contains(group.table.id):
      lateDraws.append((draw, numbers[...]))
    case (.sequence(let draw), .writing(let drawn, _)):
      let missing = numbers.filter { drawn.keys[$0] == nil }
      for (number, key) in zip(missing, missing.isEmpty ? [] : try draw(missing.count)) {
        drawn.keys[number] = key
      }
      for number in numbers { keys[number] = drawn.keys[number] }
    default:
      awaited.formUnion(numbers)
    }
  }

  /// Draws the keys that some rows are the first to hold. `prepare` must let earlier writes take effect.
  mutating func drawLateKeys(for changes: [RowChange], prepare: () throws -> Void) throws {
    guard !lateDraws.isEmpty else { return }
    let held = Set(changes.flatMap(\.unsavedKeyNumbers))
    for place in lateDraws.indices {
      guard let last = lateDraws[place].waiting.lastIndex(where: held.contains) else { continue }
      let numbers = lateDraws[place].waiting[...last]
      lateDraws[place].waiting.removeFirst(numbers.count)
      try prepare()
      for (number, key) in zip(numbers, try lateDraws[place].draw(numbers.count)) {
        keys[number] = key
      }
    }
  }

  // MARK: Counting

  /// Counts out all the keys at once, as writing these changes in their order would.
  mutating func countAll(inOrderOf changes: @autoclosure () throws -> [RowChange]) throws {
    guard !counters.isEmpty else { return }
    for change in try changes() { try count(change) }
  }

  /// Call just before a change is written, where the keys were not all counted at once.
  mutating func willWrite(_ change: RowChange) throws {
    guard try engineMayChooseKey(of: change),
      let number = counters[change.address.table]?.waiting.popFirst()
    else { return try count(change) }
    awaited.insert(number)
  }

  /// Gives a new row its key, or takes note of the one that a row has.
  private mutating func count(_ change: RowChange) throws {
    let id = change.address.table
    guard let table = counters[id]?.table, let column = table.rowidColumn else { return }
    if let number = change.numberAwaitingKey(in: column) {
      return try countKeys(upTo: number, in: id)
    }
    guard let rowid = change.current?[column].integer else { return }
    if table.hasHiddenRowid, change.isInsert, try isTaken(rowid, in: table) {
      movedRowids[change.address] = try counters[id]?.nextKey()
    }
    counters[id]?.note(rowid)
  }

  private func isTaken(_ rowid: Int64, in table: StoredTable) throws -> Bool {
    guard let pattern = table.rowidKey else { return false }
    return try !saved.savedRecords(withKeys: [Record([.integer(rowid)])], in: pattern)[0].isEmpty
  }

  private mutating func countKeys(upTo number: Int, in id: TableID) throws {
    while let next = counters[id]?.waiting.first, next <= number {
      counters[id]?.waiting.removeFirst()
      keys[next] = try counters[id]?.nextKey()
    }
  }

  /// An INSERT trigger can tell a key that was given from one that was left to the engine, so the engine
  /// chooses wherever it would choose the same.
  private func engineMayChooseKey(of change: RowChange) throws -> Bool {
    guard let counter = counters[change.address.table], counter.table.hasTriggers,
      let number = counter.table.rowidColumn.flatMap(change.numberAwaitingKey),
      counter.waiting.first == number
    else { return false }
    let needsKeysSooner = change.unsavedKeyNumbers.count { $0 >= number } > 1
    return try !needsKeysSooner && counter.agreesWithEngine()
  }

  // MARK: Keys that the engine gives

  /// Whether a row holds a key, other than a new row's own, that only the engine's answer can tell.
  func awaitsAnswer(for change: RowChange) -> Bool {
    guard !awaited.isEmpty else { return false }
    var numbers = change.unsavedKeyNumbers
    change.baseline?.forEachUnsavedKey { _, number in numbers.append(number) }
    return numbers.contains { number in
      awaited.contains(number) && !(change.isInsert && change.address.id == .unsaved(number))
    }
  }

  func isAwaited(_ id: RowID) -> Bool {
    if case .unsaved(let number) = id { awaited.contains(number) } else { false }
  }

  mutating func takeIn(_ given: [Int: Int64]) {
    for (number, key) in given where awaited.remove(number) != nil {
      keys[number] = key
      if !counters.isEmpty, let table = inserts[.unsaved(number)]?.address.table {
        counters[table]?.note(key)
      }
    }
  }

  // MARK: Filling in

  enum Awaited {
    /// A new row's own key becomes NULL, for the engine to give. Any other stops the save.
    case leftToEngine
    /// They stay unsaved keys.
    case kept
  }

  /// The same rows with their keys, and with the generated columns that follow from those.
  mutating func filled(_ group: ChangeGroup, awaited: Awaited = .leftToEngine) throws -> ChangeGroup
  {
    let changes = group.changes
    let needsKeys =
      (group.hasInserts && !movedRowids.isEmpty)
      || changes.indices.contains { changes[$0].current?.holdsUnsavedKey == true }
    guard needsKeys else { return group }
    let filled = try changes.map { try self.filled($0, awaited: awaited) }
    return try saved.generatingColumns(ChangeGroup(table: group.table, changes: filled))
  }

  /// A row's baseline holds unsaved keys only if an earlier write of this save put them there.
  mutating func filled(_ change: RowChange, awaited: Awaited = .leftToEngine) throws -> RowChange {
    var result = change
    result.baseline = try change.baseline.map { try filled($0, of: change, awaited: awaited) }
    result.current = try change.current.map { try filled($0, of: change, awaited: awaited) }
    return result
  }

  private mutating func filled(_ record: Record, of change: RowChange, awaited policy: Awaited)
    throws -> Record
  {
    guard record.holdsUnsavedKey || !movedRowids.isEmpty else { return record }
    let table = try catalog.stored(change.address.table)
    var result = record
    try record.forEachUnsavedKey { column, held in
      switch try resolve(held) {
      case .key(let key):
        let value = try saved.dialect.stored(.integer(key), as: table.columns[column].affinity)
        result = result.setting(column, to: value)
      case .awaited(let number) where policy == .kept:
        result = result.setting(column, to: Cell.unsavedKey(number))
      case .awaited(let number):
        guard column == table.rowidColumn, change.numberAwaitingKey(in: column) == number else {
          throw Refusal(.keyOutOfReach(number: number))
        }
        result = result.setting(column, to: Cell.null)
      case .gone:
        throw Refusal(.referenceToGoneRow(column: table.columns[column].name, number: held))
      }
    }
    if let key = movedRowids[change.address], let column = table.rowidColumn {
      result = result.setting(column, to: Cell.integer(key))
    }
    return result
  }

  private enum Resolution {
    case key(Int64)
    case awaited(Int)
    case gone
  }

  /// A row that is referred to before it is written gets its key early. A row that shares its parent's
  /// key, as a profile may its user's, leads on to that parent.
  private mutating func resolve(_ start: Int) throws -> Resolution {
    if let key = keys[start] { return .key(key) }
    var number = start
    var seen: Set<Int> = []
    while seen.insert(number).inserted {
      if awaited.contains(number) { return .awaited(number) }
      guard let insert = inserts[.unsaved(number)],
        let column = try catalog.stored(insert.address.table).rowidColumn,
        let value = insert.current?[column]
      else { return .gone }
      guard let source = value.unsavedNumber else { return value.integer.map { .key($0) } ?? .gone }
      if source == number { try countKeys(upTo: number, in: insert.address.table) }
      if let key = keys[source] { return .key(key) }
      number = source
    }
    return .gone
  }
}
