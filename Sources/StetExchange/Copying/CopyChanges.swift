import StetDrafts
import StetEngine
import StetStore

/// The changes of one copy, as they are gathered. Each row has at most one.
struct CopyChanges {
  private(set) var changes: [RowChange] = []
  /// The rows here that are in the way of a copied one.
  private(set) var takenKeys: [RowAddress] = []
  private var placesOfUpdates: [RowAddress: Int] = [:]
  private var insertCount: Int = 0
  private let view: StackView

  init(in view: StackView) {
    self.view = view
  }

  /// `rows` are the source's.
  mutating func insert(_ rows: [Record], by crossing: TableCrossing, as role: Retraction = [])
    throws
  {
    guard !rows.isEmpty else { return }
    try crossing.pair.here.requireWritable()
    let builder = ChangeBuilder(crossing.pair.here, in: view, after: insertCount)
    let columns = crossing.carried.map(\.here.column)
    for values in try crossing.wholeValues(of: rows) { try builder.insert(values, into: columns) }
    try crossing.requireGeneratedAlike(builder.changes.compactMap(\.current), as: rows)
    insertCount += rows.count
    let origin = Origin.retraction([.copied, role, crossing.takesDefaults ? .takesDefaults : []])
    changes += builder.changes.map {
      RowChange($0.address, from: nil, to: $0.current, origin: origin)
    }
  }

  /// Gives rows here the values of the source's rows, in all but the `kept` columns.
  mutating func update(
    _ pairs: [RowPair], by crossing: TableCrossing, keeping kept: ColumnSet
  ) throws {
    let rows = pairs.map(\.row)
    var records: [Record] = []
    for ((holder, row), values) in zip(pairs, try crossing.wholeValues(of: rows)) {
      var record = holder.record
      for (field, value) in zip(crossing.carried, values.exactValues)
      where !kept.contains(field.here.column) && record[field.here.column] != value {
        // A value that only has another spelling here, in its own form, is no change.
        guard field.isStoredAlike || ![field].agree(here: record, there: row) else { continue }
        record = record.setting(field.here.column, to: value)
      }
      records.append(record)
      try change(holder, in: crossing, to: record)
    }
    try crossing.requireGeneratedAlike(records, as: rows)
  }

  /// The same for rows that are other records than the source's, and stay unless the user insists.
  mutating func contest(_ pairs: [RowPair], by crossing: TableCrossing) throws {
    try update(pairs, by: crossing, keeping: ColumnSet())
    takenKeys += pairs.map { RowAddress(crossing.stored.id, $0.holder.id) }
  }

  mutating func set(
    _ fields: [FieldPair], of holder: Row, to values: Record, by crossing: TableCrossing
  )
    throws
  {
    let known = placesOfUpdates[RowAddress(crossing.stored.id, holder.id)]
    let record = zip(fields, values.exactValues).reduce(
      known.flatMap { changes[$0].current } ?? holder.record
    ) {
      $0.setting($1.0.here.column, to: $1.1)
    }
    try change(holder, in: crossing, to: record)
  }

  mutating func markAsCounted(where isCounted: (RowAddress) -> Bool) {
    for place in changes.indices where isCounted(changes[place].address) {
      changes[place].origin = .retraction([changes[place].origin.retraction ?? [], .countedAlready])
    }
  }

  private mutating func change(_ holder: Row, in crossing: TableCrossing, to record: Record) throws
  {
    let address = RowAddress(crossing.stored.id, holder.id)
    let change = RowChange(address, from: holder.record, to: record, origin: .retraction(.copied))
    if change.isChange { try crossing.pair.here.requireWritable() }
    if let known = placesOfUpdates[address] { return changes[known] = change }
    placesOfUpdates[address] = changes.count
    changes.append(change)
  }
}
