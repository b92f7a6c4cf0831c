import StetDrafts
import StetEngine

/// The writes of a plan so far, and for each table the last position at which something touched it.
/// With that, whether a change can move past all later writes takes a few look-ups, however many they are.
struct Timeline {
  /// A write that was moved leaves an empty change behind, so that positions stay as they are.
  private(set) var writes: [Write] = []
  private let finder: ReachFinder
  private var latestPositions: [RowAddress: Int] = [:]
  /// By the number of an unsaved row.
  private var insertPositions: [Int: Int] = [:]
  private var updatePositions: [Int: [Int]] = [:]
  private var lastWritten: [TableID: Int] = [:]
  private var lastKeyWritten: [TableID: Int] = [:]
  private var lastTriggered: [TableID: Int] = [:]
  private var lastActedOn: [TableID: Int] = [:]

  init(finder: ReachFinder) {
    self.finder = finder
  }

  // MARK: Changing it

  mutating func append(_ write: Write) throws {
    if case .unsaved(let number) = write.change.address.id, !write.change.isInsert {
      updatePositions[number, default: []].append(writes.count)
    }
    writes.append(write)
    try note(at: writes.count - 1)
  }

  mutating func replace(at position: Int, with write: Write) throws {
    writes[position] = write
    try note(at: position)
  }

  mutating func remove(at position: Int) {
    writes[position].change.current = writes[position].change.baseline
  }

  mutating func markObserved(at position: Int) {
    writes[position].isObserved = true
  }

  private mutating func note(at position: Int) throws {
    func raise(_ last: inout Int) { last = max(last, position) }
    let change = writes[position].change
    raise(&latestPositions[change.address, default: -1])
    guard change.isChange else { return }
    raise(&lastWritten[change.address.table, default: -1])
    raise(&lastWritten[.any, default: -1])
    if try finder.catalog.touchesUniqueKey(change) {
      raise(&lastKeyWritten[change.address.table, default: -1])
    }
    if change.isInsert, case .unsaved(let number) = change.address.id {
      insertPositions[number] = position
    }
    let reach = try finder.reach(of: change)
    for table in reach.triggerTables { raise(&lastTriggered[table, default: -1]) }
    for table in reach.actionTables { raise(&lastActedOn[table, default: -1]) }
  }

  // MARK: Asking it

  func latestPosition(of address: RowAddress) -> Int? {
    latestPositions[address]
  }

  func insertPosition(of address: RowAddress) -> Int? {
    guard case .unsaved(let number) = address.id else { return nil }
    return insertPositions[number]
  }

  func updatePositions(ofNewRow address: RowAddress) -> [Int] {
    guard case .unsaved(let number) = address.id else { return [] }
    return updatePositions[number] ?? []
  }

  func isLast(_ position: Int) -> Bool { position == writes.count - 1 }

  func isWritten(_ table: TableID, after position: Int) -> Bool {
    lastWritten[table, default: -1] > position
  }

  func hasUniqueKeyWritten(_ table: TableID, after position: Int) -> Bool {
    lastKeyWritten[table, default: -1] > position
  }

  func isTouchedByTrigger(_ table: TableID, after position: Int) -> Bool {
    max(lastTriggered[table, default: -1], lastTriggered[.any, default: -1]) > position
  }

  /// By a trigger or by a foreign-key action.
  func isReached(_ table: TableID, after position: Int) -> Bool {
    isTouchedByTrigger(table, after: position) || lastActedOn[table, default: -1] > position
  }

  /// Whether a change refers to a new row whose insert is at a position for which `isLate` holds.
  func refersToNewRow(_ change: RowChange, insertedWhere isLate: (Int) -> Bool) -> Bool {
    change.unsavedKeyNumbers.contains { number in insertPositions[number].map(isLate) == true }
  }
}

extension Catalog {
  /// Whether a change could clash with another row of its table, or make room for one.
  package func touchesUniqueKey(_ change: RowChange) throws -> Bool {
    let columns = change.changedColumns
    let table = try stored(change.address.table)
    return columns.isEmpty || table.uniqueKeys.contains { $0.inputs.intersects(columns) }
      || table.exclusions.contains { $0.inputs.intersects(columns) }
  }
}
