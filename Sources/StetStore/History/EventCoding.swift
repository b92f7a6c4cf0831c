import StetDrafts

/// A stack's events as records, each starting with the event's name. This is part of the
/// history's format. A `table` record names the columns of the rows that follow it.
struct EventEncoder {
  private let catalog: Catalog
  private var layouts: [TableID: TableLayout] = [:]
  private var records: [Record] = []
  private let builder: RecordBuilder = RecordBuilder()
  private static let bytesInChunk: Int = 4 << 20

  init(_ catalog: Catalog) {
    self.catalog = catalog
  }

  mutating func encode(_ events: [StackEvent]) throws -> [Record] {
    defer { records = [] }
    for event in events { try encode(event) }
    return records
  }

  private mutating func encode(_ event: StackEvent) throws {
    switch event {
    case .push(nil, let table): add("group", [table.map(Value.init) ?? .null])
    case .push(let selection?, _):
      add(
        "select",
        [Value(selection.tableName), try number(of: selection.table)] + selection.ids.map(\.packed))
    case .use(let table): add("use", [table.map(Value.init) ?? .null])
    case .stage(let changes):
      try add("stage", items: changes) { encoder, change in
        let root = change.origin.isCascade ? try encoder.values(of: change.root) : [.null, .null]
        let current = change.isChange ? change.current.blob : .integer(0)
        return try encoder.values(of: change.address) + [
          change.baseline.blob, current, Value(change.origin.name),
        ] + root
      }
    case .finishStep(let isUndoable): add(isUndoable ? "step" : "fixed step")
    case .abandonStep: add("abandon")
    case .undo: add("undo")
    case .redo: add("redo")
    case .fold: add("fold")
    case .drop: add("drop")
    case .rebase(let updates):
      try add("rebase", items: updates) { encoder, update in
        try encoder.values(of: update.address) + [
          update.theirs.blob, .integer(update.rules.isInvisible ? 1 : 0),
        ]
      }
    case .mark(let address, let conflict):
      let details = conflict.map {
        [Value($0.kind.name), $0.original.blob] + $0.fields.map { .integer(Int64($0)) }
      }
      add("mark", try values(of: address) + (details ?? []))
    case .revert(let save): add("revert", [.integer(Int64(save))])
    }
  }

  private mutating func add(_ name: String, _ values: [Value] = []) {
    records.append(Record([Value(name)] + values))
  }

  private mutating func add<Item>(
    _ name: String, items: [Item], _ values: (inout Self, Item) throws -> [Value]
  ) throws {
    for item in items {
      let packed = try values(&self, item)
      if builder.byteCount == 0 { builder.append(Value(name)) }
      for value in packed { builder.append(value) }
      if builder.byteCount >= Self.bytesInChunk { records.append(builder.finish()) }
    }
    if builder.byteCount > 0 { records.append(builder.finish()) }
  }

  private mutating func values(of address: RowAddress) throws -> [Value] {
    [try number(of: address.table), address.id.packed]
  }

  private mutating func number(of id: TableID) throws -> Value {
    let number = Value.integer(Int64(id.index))
    if layouts[id] == nil {
      let layout = TableLayout(try catalog.stored(id))
      layouts[id] = layout
      add("table", [number, Value(layout.name), .blob(layout.packed.bytes)])
    }
    return number
  }
}

/// Reads stored events, with their rows carried over to the tables' present layouts.
struct EventDecoder {
  private let catalog: Catalog
  private var maps: [Int64: ColumnMap] = [:]
  private var rest: ArraySlice<Value> = []

  init(_ catalog: Catalog) {
    self.catalog = catalog
  }

  /// Nil for a record that only describes a table.
  mutating func decode(_ record: Record) throws -> StackEvent? {
    rest = record.values[...]
    switch try text() {
    case "table":
      let number = try integer()
      let layout = try TableLayout(name: text(), packed: next())
      guard let table = try catalog.stored(named: layout.name) else {
        throw Refusal(
          "the draft changes \(layout.name), which no longer exists; bring it back, or drop the draft"
        )
      }
      maps[number] = try ColumnMap(from: layout, to: table)
      return nil
    case "group": return .push(nil, currentTable: try next().string)
    case "select":
      let (name, table) = try (text(), map().table.id)
      return .push(
        Selection(tableName: name, table: table, ids: rest.compactMap(RowID.init)),
        currentTable: nil)
    case "use": return .use(try next().string)
    case "stage": return .stage(try items { try $0.change() })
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
      let (name, original) = try (text(), storedRecord())
      let kinds: [Conflict.Kind] = [
        .fields(rest.compactMap(\.integer).map(Int.init)), .gone, .changedWhileDeleting,
        .changedWithoutKey, .keyTaken, .cascadeGrew, .uncertain,
      ]
      guard let kind = kinds.first(where: { $0.name == name }) else { throw Refusal.damagedHistory }
      return .mark(
        address, Conflict(kind, original: original).converted(by: map.convert, column: map.column))
    case "revert": return .revert(save: Int(try integer()))
    default: throw Refusal.damagedHistory
    }
  }

  private mutating func items<Item>(_ read: (inout Self) throws -> Item) rethrows -> [Item] {
    var items: [Item] = []
    while !rest.isEmpty { items.append(try read(&self)) }
    return items
  }

  private mutating func change() throws -> RowChange {
    let (address, map) = try address()
    let baseline = try storedRecord()
    var current = baseline
    if rest.first == .integer(0) { rest.removeFirst() } else { current = try storedRecord() }
    let name = try text()
    var origin =
      [Origin.trigger, .bookkeeping, .orphan, .retraction].first { $0.name == name } ?? .direct
    if name == "cascade" {
      origin = .cascade(from: try self.address().address)
    } else {
      rest = rest.dropFirst(2)
    }
    try map.requireNothingLost(in: [RowChange(address, from: baseline, to: current)])
    return RowChange(
      address, from: baseline.map(map.convert), to: current.map(map.convert), origin: origin)
  }

  private mutating func rebase() throws -> Rebase {
    let (address, map) = try address()
    let theirs = try storedRecord().map(map.convert)
    var rules = map.table.mergeRules(for: address.id)
    rules.isInvisible = try integer() == 1
    return Rebase(address, theirs: theirs, rules: rules)
  }

  private mutating func address() throws -> (address: RowAddress, map: ColumnMap) {
    let map = try map()
    return (RowAddress(map.table.id, try required(RowID(packed: next()))), map)
  }

  private mutating func storedRecord() throws -> Record? {
    let value = try next()
    return value.isNull ? nil : try Record(stored: value)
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
  guard let part else { throw Refusal.damagedHistory }
  return part
}

extension Record? {
  fileprivate var blob: Value { map { .blob($0.bytes) } ?? .null }
}

extension Origin {
  fileprivate var name: String {
    switch self {
    case .direct: "direct"
    case .cascade: "cascade"
    case .trigger: "trigger"
    case .bookkeeping: "bookkeeping"
    case .orphan: "orphan"
    case .retraction: "retraction"
    }
  }
}

extension Conflict.Kind {
  fileprivate var name: String {
    switch self {
    case .fields: "fields"
    case .gone: "gone"
    case .changedWhileDeleting: "changed"
    case .changedWithoutKey: "keyless"
    case .keyTaken: "taken"
    case .cascadeGrew: "grew"
    case .uncertain: "uncertain"
    }
  }
}
