import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Stages the difference between a row of a file and the table's row for it.
///
/// With an earlier export, only the cells that differ from that are edits, and they are merged with what
/// others have done since:
///
///     export   file   table   staged
///     a        a      b       nothing: the file has no edit, and b stays
///     a        c      a       c
///     a        c      b       c, with a conflict
///
/// Of an export that stet only remembers, it knows which cells have changed but not what they held. There
/// the first case is a conflict too.
struct RowStager {
  /// A row of the earlier export, by column.
  private typealias ExportedRow = [Int: Value]

  private let request: ImportRequest
  private let earlier: EarlierExport?
  private let returning: ReturningExport?
  /// Nil where nothing is known of an export.
  private let reusedKeys: ReusedKeys?
  /// What each row of a returning export means, in the order of its shape.
  private(set) var meanings: [Record] = []
  private(set) var judge: CellJudge
  private(set) var conflictCount: Int = 0

  init(
    for request: ImportRequest, judge: CellJudge, earlier: EarlierExport?,
    returning: ReturningExport?, in store: Store
  ) throws {
    reusedKeys = earlier == nil && returning == nil ? nil : try ReusedKeys(for: request, in: store)
    self.request = request
    self.judge = judge
    self.earlier = earlier
    self.returning = returning
  }

  /// Returns whether the row is a change.
  mutating func stage(_ row: IncomingRow, over existing: Row?, in builder: ChangeBuilder) throws
    -> Bool
  {
    let exported = earlier?.values(ofRowWith: row.exportedValues.projected(onto: row.shape.match))
    let values = try intendedValues(of: row, over: existing, exported: exported)
    if returning != nil { meanings.append(values) }
    guard let existing else {
      return try insert(values, of: row, exported: exported, in: builder)
    }
    noteOtherKeys(among: values, of: row, than: existing)
    return try update(existing, with: values, in: row.shape, exported: exported, in: builder)
  }

  // MARK: What the file means

  /// The row's values, without the differences that nobody meant.
  private mutating func intendedValues(
    of row: IncomingRow, over existing: Row?, exported: ExportedRow?
  ) throws -> Record {
    guard existing != nil || exported != nil || !row.remarks.isEmpty else { return row.values }
    let shape = row.shape
    var values = row.values
    // An export spells out a copy of an unsaved key too, and bringing that back is no edit.
    existing?.record.forEachUnsavedKey { column, number in
      guard let position = shape.columns.firstIndex(of: column),
        UnsavedName.number(spelledBy: values[position]) == number
      else { return }
      values = values.setting(position, to: Cell.unsavedKey(number))
    }
    var differing: [Int] = []
    if let exported {
      differing = positions(at: values, in: shape, differingFrom: exported)
    } else if let existing {
      differing = existing.record.projected(onto: shape.columns).columns(differingFrom: values)
    }
    differing.removeAll(where: shape.match.contains)
    return try judge.settle(
      values, of: row, differing: differing,
      known: { column in exported?[column] ?? existing?.record[column] })
  }

  private func positions(
    at values: Record, in shape: ImportShape, differingFrom exported: ExportedRow
  )
    -> [Int]
  {
    shape.columns.indices.filter { position in
      exported[shape.columns[position]] != values[position].spelled
    }
  }

  /// The positions outside the key that a person has changed since the export.
  private func editedPositions(
    of values: Record, in shape: ImportShape, since exported: ExportedRow
  )
    -> [Int]
  {
    positions(at: values, in: shape, differingFrom: exported).filter(shape.rest.positions.contains)
  }

  /// A row that was matched by other fields keeps its key, whatever the file says.
  private mutating func noteOtherKeys(among values: Record, of row: IncomingRow, than existing: Row)
  {
    guard request.by != nil else { return }
    for position in row.shape.key where !values[position].isNull {
      guard existing.record[row.shape.columns[position]] != values[position] else { continue }
      judge.noteOtherKey(in: row.shape.fields[position], line: row.line)
    }
  }

  // MARK: Changes

  private mutating func insert(
    _ values: Record, of row: IncomingRow, exported: ExportedRow?, in builder: ChangeBuilder
  ) throws -> Bool {
    let shape = row.shape
    // The row was deleted since the export. It only comes back if the file has an edit to it.
    if let exported, editedPositions(of: values, in: shape, since: exported).isEmpty {
      return false
    }
    var values = values
    if request.table.assignsKeys, let position = shape.key.first {
      values = values.setting(position, to: Cell.null)
    }
    if row.remarks.contains(where: { $0.kind == .blank }) {
      let blanks = row.remarks.filter { $0.kind == .blank }.map(\.position)
      let given = shape.columns.indices.filter { !blanks.contains($0) }
      try builder.insert(values.projected(onto: given), into: given.map { shape.columns[$0] })
    } else {
      try builder.insert(values, into: shape.columns)
    }
    if exported != nil || row.key.map({ returning?.wasDeleted(rowWithKey: $0) }) == true {
      mark(Conflict(.gone, original: builder.changes.last?.current), in: builder)
    }
    return true
  }

  private mutating func update(
    _ existing: Row, with values: Record, in shape: ImportShape, exported: ExportedRow?,
    in builder: ChangeBuilder
  ) throws -> Bool {
    var positions = shape.rest.positions
    var columns = shape.rest.columns
    if let exported {
      positions = editedPositions(of: values, in: shape, since: exported)
      columns = positions.map { shape.columns[$0] }
    }
    guard try builder.update(existing, with: values.projected(onto: positions), in: columns) else {
      return false
    }
    guard earlier != nil || returning != nil, let change = builder.changes.last else { return true }
    let found =
      returning.map { conflict(in: change, of: shape, since: $0) }
      ?? conflict(in: change, since: exported)
    if let found { mark(found, in: builder) }
    return true
  }

  // MARK: Later work

  private func conflict(in change: RowChange, since exported: ExportedRow?) -> Conflict? {
    guard let exported, let theirs = change.baseline else {
      // The row is new in the file, and someone has added one with its key meanwhile.
      return Conflict(.keyTaken, original: nil)
    }
    let changedByThem = exported.keys.filter { theirs[$0].spelled != exported[$0] }.sorted()
    func original(in columns: [Int]) -> Record {
      columns.reduce(theirs) { record, column in
        record.setting(column, to: exported[column] ?? .null)
      }
    }
    if reusedKeys?.suggestOtherRecord(changedByThem) == true {
      return Conflict(.otherRecord, original: original(in: changedByThem))
    }
    let changedByBoth = changedByThem.filter(change.changedColumns.contains)
    if !changedByBoth.isEmpty {
      return Conflict(.fields(changedByBoth), original: original(in: changedByBoth))
    }
    guard isKeyless(change), !changedByThem.isEmpty else { return nil }
    return Conflict(.changedWithoutKey, original: original(in: changedByThem))
  }

  private func conflict(in change: RowChange, of shape: ImportShape, since export: ReturningExport)
    -> Conflict?
  {
    guard let theirs = change.baseline, let mine = change.current, !change.address.id.isUnsaved
    else { return nil }
    if export.wasAddedSince(theirs) { return Conflict(.keyTaken, original: nil) }
    let columns = isKeyless(change) ? shape.columns : change.changedColumns.ascending
    let changed = export.columnsChanged(among: columns, in: theirs, mine: mine)
    guard !changed.isEmpty else { return nil }
    if reusedKeys?.suggestOtherRecord(changed) == true {
      return Conflict(.otherRecord, original: nil)
    }
    return Conflict(isKeyless(change) ? .changedWithoutKey : .fields(changed), original: nil)
  }

  /// Without a stable key, a row that differs at all may be another row.
  private func isKeyless(_ change: RowChange) -> Bool {
    request.by == nil && !request.table.stored.hasStableKey(change.address.id)
  }

  private mutating func mark(_ conflict: Conflict, in builder: ChangeBuilder) {
    builder.markLastChange(as: conflict)
    conflictCount += 1
  }
}
