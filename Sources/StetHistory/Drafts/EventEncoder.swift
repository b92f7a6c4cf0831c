import StetDrafts
import StetEngine

/// A stack's events as records, each starting with the event's name. This is part of the
/// history's format. A `table` record names the columns of the rows that follow it, and a `recipe`
/// record comes before the first that refers to it.
struct EventEncoder {
  private let view: StackView
  private var described: [TableID: StoredTable] = [:]
  /// Each with its number. Holding them keeps their identities from passing to others.
  private var recipes: [ObjectIdentifier: (recipe: Recipe, number: Int64)] = [:]
  private var records: [Record] = []
  private let builder: RecordBuilder = RecordBuilder()
  private static let bytesInChunk: Int = 4 << 20

  init(_ view: StackView) {
    self.view = view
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
      let choice = try selection.inputs.map { [try Optional(record(of: .computed($0))).blob] }
      add(
        choice == nil ? "select" : "match",
        (choice ?? []) + [Value(selection.tableName), try number(of: selection.table)]
          + selection.ids.map(\.packed))
    case .select(let selection):
      add(
        "reselect",
        [Value(selection.tableName), try number(of: selection.table)] + selection.ids.map(\.packed))
    case .use(let table): add("use", [table.map(Value.init) ?? .null])
    case .stage(let changes):
      var previous: Origin?
      try add("changes", then: "more", items: changes) { encoder, change in
        defer { previous = change.origin }
        let current = change.isChange ? change.current.blob : .integer(0)
        let origin = change.origin == previous ? nil : try encoder.record(of: change.origin)
        return try encoder.values(of: change.address) + [
          change.baseline.blob, current, origin.blob,
        ]
      }
    case .rewind: add("rewind")
    case .finishStep(let isUndoable): add(isUndoable ? "step" : "fixed step")
    case .abandonStep: add("abandon")
    case .undo: add("undo")
    case .redo: add("redo")
    case .fold: add("fold")
    case .drop: add("drop")
    case .rebase(let updates):
      try add("rebase", then: "rebase", items: updates) { encoder, update in
        try encoder.values(of: update.address) + [
          update.theirs.blob,
          .integer((update.rules.isInvisible ? 1 : 0) | (update.rules.mayBeOtherRecord ? 2 : 0)),
        ]
      }
    case .mark(let address, let conflict):
      let details = conflict.map {
        [Value($0.kind.name), $0.original.blob] + $0.namedColumns.map { .integer(Int64($0)) }
      }
      add("mark", try values(of: address) + (details ?? []))
    case .insist(let address, let columns):
      add("insist", try values(of: address) + columns.ascending.map { .integer(Int64($0)) })
    case .revert(let save):
      add("revert", [.integer(Int64(save.number))] + save.clearedTables.map(Value.init))
    case .patch(let id): add("patch", [Value(id)])
    case .review(let proposal):
      add("review", [Value(number: proposal.number)] + proposal.edits.sorted().map(Value.integer))
    case .read(let recipe): add("read", [number(of: recipe)])
    case .batch(let batching):
      add("batch", [batching?.size, batching?.pauseMilliseconds].map(Value.init(number:)))
    }
  }

  private mutating func add(_ name: String, _ values: [Value] = []) {
    records.append(Record([Value(name)] + values))
  }

  /// Many items take several records, of which all but the first are named `sequel`.
  private mutating func add<Item>(
    _ name: String, then sequel: String, items: [Item],
    _ values: (inout Self, Item) throws -> [Value]
  ) throws {
    for (index, item) in items.enumerated() {
      let packed = try values(&self, item)
      if builder.byteCount == 0 { builder.append(Value(index == 0 ? name : sequel)) }
      for value in packed { builder.append(value) }
      if builder.byteCount >= Self.bytesInChunk { records.append(builder.finish()) }
    }
    if builder.byteCount > 0 { records.append(builder.finish()) }
  }

  private mutating func record(of origin: Origin) throws -> Record {
    switch origin {
    case .direct, .trigger, .bookkeeping: return Record([Value("direct")])
    case .completion: return Record([Value("completion")])
    case .series(let isFirstPart, let inputs):
      let details = try inputs.map { [Value.blob(try record(of: .computed($0)).bytes)] } ?? []
      return Record([Value("series"), .integer(isFirstPart ? 1 : 0)] + details)
    case .cascade(let root): return Record([Value("cascade")] + (try values(of: root)))
    case .retraction(let flags):
      return Record([Value("retraction"), .integer(Int64(flags.rawValue))])
    case .computed(let inputs):
      let kind = try inputs.original.map {
        try [Value("copy")] + values(of: $0) + [inputs.originalRecord.blob]
      }
      return Record(
        (kind ?? [Value("computed")]) + inputs.recipes.map { number(of: $0) } + inputs.packedColumns
      )
    }
  }

  private mutating func number(of recipe: Recipe) -> Value {
    if let known = recipes[ObjectIdentifier(recipe)] { return .integer(known.number) }
    let number = Int64(recipes.count)
    recipes[ObjectIdentifier(recipe)] = (recipe, number)
    add("recipe", [.integer(number)] + recipe.packed)
    return .integer(number)
  }

  private mutating func values(of address: RowAddress) throws -> [Value] {
    [try number(of: address.table), address.id.packed]
  }

  private mutating func number(of id: TableID) throws -> Value {
    let number = Value.integer(Int64(id.index))
    let table = try view.catalog.stored(id)
    if described.updateValue(table, forKey: id) !== table {
      let layout = try Layout(table, in: view.catalog)
      add("table", [number, Value(layout.name), .blob(layout.packed.bytes)])
    }
    return number
  }
}

extension Record? {
  fileprivate var blob: Value { map { .blob($0.bytes) } ?? .null }
}

extension Conflict.Kind {
  var name: String {
    switch self {
    case .fields: "fields"
    case .gone: "gone"
    case .changedWhileDeleting: "changed"
    case .changedWithoutKey: "keyless"
    case .otherRecord: "other"
    case .changedSinceProposed: "proposed"
    case .staleInputs: "stale"
    case .keyTaken: "taken"
    case .cascadeGrew: "grew"
    case .uncertain: "uncertain"
    case .unanswered: "unanswered"
    }
  }
}
