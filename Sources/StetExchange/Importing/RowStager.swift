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
struct RowStager {
  /// A row of the earlier export, by column.
  private typealias ExportedRow = [Int: Value]

  private let request: ImportRequest
  private let earlier: EarlierExport?
  private var judge: CellJudge
  private(set) var conflictCount: Int = 0

  init(for request: ImportRequest, isDelimited: Bool, earlier: EarlierExport?) {
    self.request = request
    self.earlier = earlier
    judge = CellJudge(for: request, isFromSpreadsheet: isDelimited)
  }

  var warnings: [String] { judge.warnings }

  /// Returns whether the row is a change.
  mutating func stage(_ row: IncomingRow, over existing: Row?, in builder: ChangeBuilder) throws
    -> Bool
  {
    let exported = earlier?.values(ofRowWith: row.exportedValues.projected(onto: row.shape.match))
    let values = try intendedValues(of: row, over: existing, exported: exported)
    guard let existing else {
      return try insert(values, in: row.shape, exported: exported, in: builder)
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
      values, shape, remarks: row.remarks, line: row.line, differing: differing,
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
    _ values: Record, in shape: ImportShape, exported: ExportedRow?, in builder: ChangeBuilder
  ) throws -> Bool {
    // The row was deleted since the export. It only comes back if the file has an edit to it.
    if let exported, editedPositions(of: values, in: shape, since: exported).isEmpty {
      return false
    }
    var values = values
    if request.table.assignsKeys, let position = shape.key.first {
      values = values.setting(position, to: Cell.null)
    }
    try builder.insert(values, into: shape.columns)
    if exported != nil {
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
    if earlier != nil, let change = builder.changes.last,
      let conflict = conflict(in: change, since: exported)
    {
      mark(conflict, in: builder)
    }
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
    let changedByBoth = changedByThem.filter(change.changedColumns.contains)
    if !changedByBoth.isEmpty {
      return Conflict(.fields(changedByBoth), original: original(in: changedByBoth))
    }
    // Without a stable key, a row that differs at all may be another row.
    let isKeyless = request.by == nil && !request.table.stored.hasStableKey(change.address.id)
    guard isKeyless, !changedByThem.isEmpty else { return nil }
    return Conflict(.changedWithoutKey, original: original(in: changedByThem))
  }

  private mutating func mark(_ conflict: Conflict, in builder: ChangeBuilder) {
    builder.markLastChange(as: conflict)
    conflictCount += 1
  }
}
