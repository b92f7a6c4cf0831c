import StetDrafts
import StetEngine

/// Reads stored events, with their rows carried over to the tables' present layouts.
package struct EventDecoder {
  private let view: StackView
  private var catalog: Catalog { view.catalog }
  private var maps: [Int64: ColumnMap] = [:]
  private var recipes: [Int64: Recipe] = [:]
  private var rest: ArraySlice<Value> = []
  private var lastOrigin: Origin = .direct
  private var formatOne: FormatOneChanges
  package private(set) var events: [StackEvent] = []
  /// Where format 1's `resolve theirs` staged the opposite of the changes that it gave up.
  package private(set) var withdrawals: Set<Int> = []
  private var lastFormatOneStage: Int?

  init(_ view: StackView) {
    self.view = view
    formatOne = FormatOneChanges(view.catalog)
  }

  init(ofDraft token: Int64, in history: HistoryFile, for view: StackView) throws {
    self.init(view)
    let sql = "SELECT event FROM draft_event WHERE draft = ? ORDER BY position"
    try history.forEachRow(sql, [.integer(token)]) { try read(Record(stored: $0[0])) }
  }

  mutating func read(_ record: Record) throws {
    rest = record.exactValues[...]
    let name = try text()
    guard let event = try decode(name) else { return }
    // Format 1 did not tell the parts of one command from two, and never had two in a step.
    if case .stage(let more) = event, name != "changes", case .stage(var changes)? = events.last {
      events.removeLast()
      changes += more
      events.append(.stage(changes))
    } else {
      events.append(event)
    }
    if name == "stage", case .stage(let changes) = event, let origin = changes.first?.origin,
      !origin.isCascade, origin.retraction == nil
    {
      lastFormatOneStage = events.count - 1
    } else if name == "mark", lastFormatOneStage == events.count - 3 {
      withdrawals.insert(events.count - 3)
    }
  }

  /// Nil for a record that only describes a table or a recipe.
  private mutating func decode(_ kind: String) throws -> StackEvent? {
    switch kind {
    case "table":
      let number = try integer()
      let layout = try Layout(name: text(), packed: next())
      guard let table = try catalog.stored(named: layout.name), table.hasIdentity else {
        throw Refusal(.resumedTableGone(name: layout.name))
      }
      guard layout.isNumbered(as: catalog) else { throw Refusal(.renumbered) }
      maps[number] = try ColumnMap(from: layout, to: table, in: view)
      return nil
    case "recipe":
      let number = try integer()
      recipes[number] = try Recipe.unpacking(Array(rest))
      return nil
    case "read": return .read(try recipe())
    case "insist":
      let (address, map) = try address()
      return .insist(
        address, ColumnSet(rest.compactMap(\.integer).map(Int.init).compactMap(map.column)))
    case "group": return .push(nil, currentTable: try next().string)
    case "select", "match", "reselect":
      var inputs: Inputs?
      if kind == "match", case .computed(let read) = try origin(in: next()) { inputs = read }
      let (name, table) = try (text(), map().table)
      guard try catalog.table(named: name)?.id == table.id else { throw Refusal(.damagedHistory) }
      let ids = try items { try $0.id(in: table) }
      let selection = Selection(tableName: name, table: table.id, ids: ids, inputs: inputs)
      return kind == "reselect" ? .select(selection) : .push(selection, currentTable: nil)
    case "use": return .use(try next().string)
    case "changes", "more": return .stage(try items { try $0.change() })
    case "stage": return .stage(try items { try $0.changeOfFormatOne() })
    case "rewind": return .rewind
    case "step": return .finishStep(isUndoable: true)
    case "fixed step": return .finishStep(isUndoable: false)
    case "abandon": return .abandonStep
    case "undo": return .undo
    case "redo": return .redo
    case "fold": return .fold
    case "drop": return .drop
    case "rebase": return .rebase(try items { try $0.rebase() })
    case "mark":
      let (address, map) = try address()
      guard !rest.isEmpty else { return .mark(address, nil) }
      let (name, original) = try (text(), storedRecord(in: map))
      let columns = rest.compactMap(\.number)
      let kinds: [Conflict.Kind] = [
        .fields(columns), .changedSinceProposed(columns), .gone, .changedWhileDeleting,
        .changedWithoutKey, .otherRecord, .staleInputs, .keyTaken, .cascadeGrew, .uncertain,
        .unanswered,
      ]
      guard let kind = kinds.first(where: { $0.name == name }) else {
        throw Refusal(.damagedHistory)
      }
      return .mark(
        address, Conflict(kind, original: original).converted(by: map.convert, column: map.column))
    case "patch": return .patch(rest.first?.string ?? "")
    case "batch":
      let pause = rest.dropFirst().first?.number
      return .batch(rest.first?.number.flatMap { Batching(size: $0, pauseMilliseconds: pause) })
    case "review":
      return .review(
        ReviewedProposal(number: Int(try integer()), edits: Set(rest.compactMap(\.integer))))
    case "revert":
      return .revert(
        RevertedSave(number: Int(try integer()), clearedTables: rest.compactMap(\.string)))
    default: throw Refusal(.damagedHistory)
    }
  }

  private mutating func items<Item>(_ read: (inout Self) throws -> Item) rethrows -> [Item] {
    var items: [Item] = []
    while !rest.isEmpty { items.append(try read(&self)) }
    return items
  }

  private mutating func change() throws -> RowChange {
    var change = try rows()
    if case let stored = try next(), !stored.isNull { lastOrigin = try origin(in: stored) }
    change.origin = lastOrigin
    return change
  }

  private mutating func changeOfFormatOne() throws -> RowChange {
    var change = try rows()
    let name = try text()
    if name == "cascade" {
      change.origin = .cascade(from: try address().address)
    } else {
      rest = rest.dropFirst(2)
    }
    return try formatOne.upgrade(change, origin: name)
  }

  private mutating func rows() throws -> RowChange {
    let (address, map) = try address()
    let baseline = try storedRecord(in: map)
    var current = baseline
    if rest.first == .integer(0) { rest.removeFirst() } else { current = try storedRecord(in: map) }
    try map.requireNothingLost(in: [RowChange(address, from: baseline, to: current)])
    return RowChange(address, from: baseline.map(map.convert), to: current.map(map.convert))
  }

  private mutating func origin(in stored: Value) throws -> Origin {
    let outer = rest
    defer { rest = outer }
    rest = try Record(stored: stored).exactValues[...]
    switch try text() {
    case "direct": return .direct
    case "completion": return .completion
    case "cascade": return .cascade(from: try address().address)
    case "retraction":
      return .retraction(Retraction(rawValue: try required(UInt8(exactly: integer()))))
    case "series":
      let isFirstPart = try integer() == 1
      return .series(isFirstPart: isFirstPart, rest.isEmpty ? nil : try partOfSeries(in: next()))
    case "computed": return .computed(try inputs())
    case "copy":
      let (original, map) = try address()
      let record = try storedRecord(in: map).map(map.convert)
      var inputs = try inputs()
      inputs.original = original
      inputs.originalRecord = record
      return .computed(inputs)
    default: throw Refusal(.damagedHistory)
    }
  }

  private mutating func partOfSeries(in stored: Value) throws -> Inputs {
    rest = try Record(stored: stored).exactValues[...]
    _ = try text()
    return try inputs()
  }

  private mutating func inputs() throws -> Inputs {
    var followed: [Recipe] = []
    while rest.first?.integer != nil { followed.append(try recipe()) }
    var inputs = try Inputs(packedColumns: Array(rest))
    inputs.recipes = followed
    return inputs
  }

  private mutating func recipe() throws -> Recipe {
    let number = try integer()
    return try required(recipes[number])
  }

  private mutating func rebase() throws -> Rebase {
    let (address, map) = try address()
    let theirs = try storedRecord(in: map).map(map.convert)
    var rules = map.table.mergeRules(for: address.id)
    let flags = try integer()
    rules.isInvisible = flags & 1 != 0
    rules.mayBeOtherRecord = flags & 2 != 0
    return Rebase(address, theirs: theirs, rules: rules)
  }

  private mutating func address() throws -> (address: RowAddress, map: ColumnMap) {
    let map = try map()
    return (RowAddress(map.table.id, try id(in: map.table)), map)
  }

  private mutating func id(in table: StoredTable) throws -> RowID {
    let value = try next()
    // Format 1 spelled an unsaved row out. No other row's identity is text.
    let id = try required(
      UnsavedName.number(spelledBy: value).map(RowID.unsaved) ?? RowID(packed: value))
    let fits =
      switch id {
      case .unsaved(let number): (1..<Limits.unsavedNumber).contains(number)
      case .rowid, .key: table.fits(saved: id)
      }
    return try required(fits ? id : nil)
  }

  private mutating func storedRecord(in map: ColumnMap) throws -> Record? {
    let value = try next()
    guard !value.isNull else { return nil }
    let record = try Record(stored: value)
    guard map.fits(record) else { throw Refusal(.damagedHistory) }
    try map.prepare(for: [record])
    return record
  }

  private mutating func map() throws -> ColumnMap {
    let number = try integer()
    return try required(maps[number])
  }

  private mutating func text() throws -> String { try required(next().string) }
  private mutating func integer() throws -> Int64 { try required(next().integer) }
  private mutating func next() throws -> Value { try required(rest.popFirst()) }
}

private func required<Part>(_ part: Part?) throws -> Part {
  guard let part else { throw Refusal(.damagedHistory) }
  return part
}
