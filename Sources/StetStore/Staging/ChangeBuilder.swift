import StetDrafts
import StetEngine
import StetValues

/// Collects the changes that one command makes to a table, with affinities and defaults applied.
package final class ChangeBuilder {
  package private(set) var changes: [RowChange] = []
  /// Fill in one-to-one columns that only the other side recorded, so that `changes` can alter them.
  private(set) var completions: [RowChange] = []
  private(set) var conflicts: [(RowAddress, Conflict)] = []
  /// Set where the engine itself has given the values, or has already said what it stores for them.
  package var holdsStoredValues: Bool = false
  /// Set where SQL has worked the values out, so that they may not be in their fields' forms yet.
  var fitsForms: Bool = false
  /// Set where its changes may be deletes that a declared `on delete` is to follow.
  var runsDeclaredActions: Bool = false
  /// What the draft is to remember having read, whether or not a change comes of it.
  var readings: [Recipe] = []
  private var origin: Origin = .direct
  private var choice: Inputs = Inputs()

  let table: Table
  let stored: StoredTable
  private let view: StackView
  private var lastUnsavedNumber: Int
  private lazy var builder: RecordBuilder = RecordBuilder()
  private lazy var hasForm: [Bool] = stored.columns.indices.map {
    table.field(at: $0).map(FormFitter.concerns) == true
  }
  /// The latest, and all by their columns.
  private var insertion: Insertion?
  private var insertions: [[Int]: Insertion] = [:]

  /// What the rows that give the same columns have in common.
  private final class Insertion {
    let columns: [Int]
    /// Where each stored column stands among `columns`.
    let positions: [Int?]
    /// The columns that get their defaults, and those for the next few rows.
    let defaulted: [Int]
    var defaults: [Record] = []
    var count: Int = 0

    init(columns: [Int], positions: [Int?], defaulted: [Int]) {
      (self.columns, self.positions, self.defaulted) = (columns, positions, defaulted)
    }
  }

  /// `earlierInserts` are those of the same command in other tables, which are not staged yet.
  package init(_ table: Table, in view: StackView, after earlierInserts: Int = 0) {
    (self.table, stored, self.view) = (table, table.stored, view)
    lastUnsavedNumber = view.stack.lastUnsavedNumber + earlierInserts
  }

  /// Spares a bulk edit the copying of its changes each time that they outgrow their array.
  package func expectChanges(count: Int) {
    changes.reserveCapacity(changes.count + count)
  }

  /// Says what was read to choose all the rows.
  func choose(by inputs: Inputs?) {
    if let inputs { (choice, origin) = (inputs, .computed(inputs)) }
  }

  /// Says what the changes that follow were worked out from.
  package func workOut(from inputs: Inputs) {
    var all = choice
    all.formUnion(inputs)
    origin = .computed(all)
    readings += inputs.recipes.filter { $0.work.isPart && $0.readsOtherRows }
  }

  /// Says that all the changes so far were worked out from `inputs`, and how.
  func follow(_ recipe: Recipe, reading inputs: Inputs) {
    var inputs = inputs
    if recipe.readsData { inputs.recipes = [recipe] }
    workOut(from: inputs)
    for position in changes.indices { changes[position].origin = origin }
  }

  /// Adds a row that has `values` in `columns`. A missing or NULL rowid is assigned at the save.
  package func insert(_ values: Record, into columns: [Int]) throws {
    if let reason = table.insertRestriction {
      throw Refusal(.restricted(name: table.name, by: reason))
    }
    let (positions, defaults) = try nextInsert(into: columns)
    var nextDefault = 0
    guard lastUnsavedNumber < Limits.unsavedNumber else { throw Refusal(.tooManyRows) }
    lastUnsavedNumber += 1
    let id = RowID.unsaved(lastUnsavedNumber)
    let builder = builder
    for column in positions.indices {
      if let position = positions[column] {
        try values.withCell(at: position) {
          try storing($0, in: column, of: id, over: nil) { builder.append($0) }
        }
      } else if column == stored.rowidColumn {
        builder.append(Value.unsavedKey(lastUnsavedNumber))
      } else if let defaults, hasDefault(column) {
        defaults.withCell(at: nextDefault, builder.append)
        nextDefault += 1
      } else {
        builder.append(table.presets[column] ?? .null)
      }
    }
    try append(id, from: nil, to: builder.finish())
  }

  private func hasDefault(_ column: Int) -> Bool {
    stored.columns[column].defaultExpression != nil && table.presets[column] == nil
      && column != stored.rowidColumn
  }

  /// Defaults are fetched for as many rows again as have come so far.
  private func nextInsert(into columns: [Int]) throws -> (positions: [Int?], defaults: Record?) {
    let next = insertion.flatMap { $0.columns == columns ? $0 : nil } ?? insertion(into: columns)
    insertion = next
    guard !next.defaulted.isEmpty else { return (next.positions, nil) }
    if next.defaults.isEmpty {
      next.defaults = try view.transaction.defaults(
        of: next.defaulted, in: stored, count: min(next.count + 1, 4096)
      ).reversed()
    }
    next.count += 1
    return (next.positions, next.defaults.popLast())
  }

  private func insertion(into columns: [Int]) -> Insertion {
    if let known = insertions[columns] { return known }
    let positions = stored.columns.indices.map(columns.lastIndex)
    let defaulted = positions.indices.filter { positions[$0] == nil && hasDefault($0) }
    let insertion = Insertion(columns: columns, positions: positions, defaulted: defaulted)
    insertions[columns] = insertion
    return insertion
  }

  /// Returns false if the row already holds `values` in `columns`.
  @discardableResult
  package func update(_ row: Row, with values: Record, in columns: [Int]) throws -> Bool {
    var record = row.record
    try values.forEachCell { position, cell in
      let column = columns[position]
      try storing(cell, in: column, of: row.id, over: row.record) {
        record = record.setting(column, to: $0)
      }
    }
    return try update(row, to: record, in: columns)
  }

  package func update(_ row: Row, column: Int, to cell: Cell) throws {
    try storing(cell, in: column, of: row.id, over: row.record) {
      let record = row.record.setting(column, to: $0)
      _ =
        try table.isPlain
        ? append(row.id, from: row.record, to: record) : update(row, to: record, in: [column])
    }
  }

  @discardableResult
  private func update(_ row: Row, to record: Record, in columns: [Int]) throws -> Bool {
    guard !table.isPlain else { return try append(row.id, from: row.record, to: record) }
    let address = RowAddress(stored.id, row.id)
    var (old, new) = (
      row.record, view.leavingPlaces(row.record, for: record, at: address, in: table)
    )
    for key in table.oneToOnes where columns.contains(key.childColumns[0]) {
      let column = key.childColumns[0]
      guard old[column].isNull, let partner = try view.partner(of: old, by: key) else { continue }
      if new[column] == partner {
        new = new.setting(column, to: Value.null)
      } else {
        old = old.setting(column, to: partner)
      }
    }
    if old != row.record { completions.append(RowChange(address, from: row.record, to: old)) }
    return try append(row.id, from: old, to: new)
  }

  /// Says that the last change was made without knowing of what others have done to its row.
  package func markLastChange(as conflict: Conflict) {
    if let address = changes.last?.address { conflicts.append((address, conflict)) }
  }

  package func delete(_ row: Row) throws {
    try append(row.id, from: row.record, to: nil)
  }

  /// Has the engine say what the table stores for the values, and drops what is then no change.
  func settleValues() throws {
    guard view.dialect.capabilities.convertsValuesAsItStores, !holdsStoredValues else { return }
    let group = ChangeGroup(table: stored, changes: changes)
    let columns = group.hasInserts ? stored.writableColumns : group.updatedColumns.ascending
    let places = changes.indices.filter { changes[$0].current != nil }
    let given = places.compactMap { changes[$0].current?.projected(onto: columns) }
    let settled = try view.stored(given, in: columns, of: stored)
    for (place, (given, settled)) in zip(places, zip(given, settled)) where given != settled {
      for position in settled.columns(differingFrom: given)
      where changes[place].baseline?[columns[position]] != given[position] {
        changes[place].current = changes[place].current?.setting(
          columns[position], to: settled[position])
      }
    }
    changes.removeAll { !$0.isChange }
  }

  @discardableResult
  private func append(_ id: RowID, from old: Record?, to new: Record?) throws -> Bool {
    guard old != new else { return false }
    guard changes.count < Limits.pendingRows else { throw Refusal(.tooManyRows) }
    try Interruption.check()
    try Memory.hold(new)
    changes.append(RowChange(RowAddress(stored.id, id), from: old, to: new, origin: origin))
    return true
  }

  /// Nil if the value is to stay as it is, as one does that the row holds already.
  private func fitting(_ cell: Cell, in column: Int, over old: Record?) throws -> Value? {
    if case .text = cell {} else if !hasForm[column] { return nil }
    guard let field = table.field(at: column), hasForm[column] || field.affinity.isNumeric,
      case let value = Value(cell), old?[column] != value,
      let fitted = try view.catalog.fitting(cell, to: field, in: table), fitted != value
    else { return nil }
    return fitted
  }

  /// Hands `body` what a column would store for `cell`.
  @inline(__always)
  private func storing(
    _ cell: Cell, in column: Int, of id: RowID, over old: Record?, _ body: (Cell) throws -> Void
  )
    throws
  {
    if fitsForms, let fitted = try fitting(cell, in: column, over: old) {
      return try view.dialect.stored(fitted, as: stored.columns[column].affinity).withCell(body)
    }
    switch cell {
    case .null:
      if column == stored.rowidColumn, case .unsaved(let number) = id {
        return try Value.unsavedKey(number).withCell(body)
      }
    case .text(let bytes), .blob(let bytes):
      if bytes.count > Limits.fieldBytes {
        throw Refusal(.valueTooLong(field: table.mention(columns: [column])))
      }
    case .integer, .real, .unsavedKey: break
    }
    let affinity = stored.columns[column].affinity
    if affinity.keeps(cell) { return try body(cell) }
    try view.dialect.converting(Value(cell), to: affinity).withCell(body)
  }
}
