import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Finds the row of the table that a row of a file stands for.
///
/// A key that finds nothing means a new row, unless it is a spreadsheet's copy of one that would have. If
/// the table has the key `00123` and the file `123`, the import is refused, and no second row is added.
struct RowMatcher {
  /// The table's rows that have a file row's key.
  struct Candidates {
    let withKey: [Row]?
    let withWrittenKey: [Row]?
  }

  private let store: Store
  private let request: ImportRequest
  private let handler: ImportedRows.Handler
  private let places: FilePlaces
  private let earlier: EarlierExport?
  private var seenKeys: KeyLines = KeyLines()
  private var doubtfulKeys: DoubtfulKeys

  /// A spreadsheet keeps 15 digits, and every number below this has fewer.
  private static let safeIntegerLimit: UInt64 = 1 << 46

  init(
    for request: ImportRequest, in store: Store, handler: ImportedRows.Handler, places: FilePlaces,
    earlier: EarlierExport?
  ) {
    self.store = store
    self.request = request
    self.handler = handler
    self.places = places
    self.earlier = earlier
    doubtfulKeys = DoubtfulKeys(in: request.matchingFields)
  }

  /// Looks up a whole batch. Several rows can have a key with NULL in it, which is a fault, so such a key
  /// is left for `match`, where the line is known.
  func candidates(for rows: [IncomingRow]) throws -> [Candidates] {
    func lookUp(_ keys: [Record?]) throws -> [[Row]?] {
      try keys.map { key in key?.holdsNull == false ? key : nil }.answering(tableRows(having:))
    }
    let withKeys = try lookUp(rows.map(\.key))
    let hasWrittenKeys = rows.contains { $0.writtenKey != nil }
    let withWrittenKeys = hasWrittenKeys ? try lookUp(rows.map(\.writtenKey)) : nil
    return rows.indices.map { index in
      Candidates(withKey: withKeys[index], withWrittenKey: withWrittenKeys?[index])
    }
  }

  /// Nil for a new row.
  mutating func match(_ row: IncomingRow, among candidates: Candidates) throws -> Row? {
    let shape = row.shape
    let keyRemarks = row.remarks.filter { shape.match.contains($0.position) }
    // A cell that could not be read stands as NULL, and may yet turn out to be a damaged key.
    let hasUnreadCell = keyRemarks.contains { $0.refusal != nil }
    if let fields = request.by, !hasUnreadCell, row.key?.holdsNull != false {
      throw Refusal(.nothingToMatch(fields: fields.map(\.name)))
    }
    guard var key = row.key else { return nil }
    var found =
      key.holdsNull && !hasUnreadCell ? try tableRows(having: [key])[0] : candidates.withKey
    // A key that the table holds just as it is written comes before any reading of it.
    if let written = row.writtenKey,
      let rows = written.holdsNull ? try tableRows(having: [written])[0] : candidates.withWrittenKey
    {
      key = written
      found = rows
    }
    if let found, found.count > 1 {
      throw Refusal(.severalMatches(key: key.mention, count: found.count))
    }
    guard let existing = found?.first else {
      if mayBeDamaged(key, in: shape, remarks: keyRemarks) { doubt(key, of: row) }
      if !key.holdsNull { try refuseRepeat(of: key, writtenAs: key, on: row.line) }
      return nil
    }
    // A collation may let two spellings find one row, so it is the row's own key that counts.
    let ownKey = existing.record.projected(onto: shape.match.map { shape.columns[$0] })
    try refuseRepeat(of: ownKey, writtenAs: key, on: row.line)
    return existing
  }

  private func tableRows(having keys: [Record]) throws -> [[Row]?] {
    if let fields = request.by {
      return try store.rows(in: request.table, having: keys, in: fields)
    }
    return try store.rows(in: request.table, keys: keys).map { found in found.map { [$0] } }
  }

  private mutating func refuseRepeat(of key: Record, writtenAs written: Record, on line: Int) throws
  {
    guard let earlierLine = seenKeys.insert(key, line: line) else { return }
    throw Refusal(
      .repeatedKey(key: written.mention, earlierPlace: places.phrase(forLine: earlierLine)))
  }

  // MARK: Damaged keys

  /// Reads the whole table, and so comes once, after the last row.
  func refuseDamagedKeys() throws {
    guard !doubtfulKeys.isEmpty else { return }
    if let earlier { try earlier.keys.forEach(doubtfulKeys.refuseCopy) }
    let columns = request.matchingFields.map(\.column)
    try store.forEachRow(in: request.table) { row in
      try doubtfulKeys.refuseCopy(of: row.record.projected(onto: columns))
    }
  }

  private func mayBeDamaged(_ key: Record, in shape: ImportShape, remarks: [Remark]) -> Bool {
    switch handler {
    case .program: false
    case .spreadsheetAsText: !remarks.isEmpty || !isSafeInteger(key, in: shape)
    // Its text is as it was typed, and its reader remarks on the numbers and dates that could be damaged.
    case .spreadsheetAsWorkbook: !remarks.isEmpty
    }
  }

  /// Most keys are such numbers, which nothing damages.
  private func isSafeInteger(_ key: Record, in shape: ImportShape) -> Bool {
    guard shape.fields[shape.match[0]].affinity.isNumeric, let number = key.onlyInteger else {
      return false
    }
    return number.magnitude < Self.safeIntegerLimit
  }

  private mutating func doubt(_ key: Record, of row: IncomingRow) {
    let shape = row.shape
    guard shape.match.contains(where: { request.mayBeDamaged(shape.fields[$0]) }),
      earlier?.values(ofRowWith: key) == nil
    else { return }
    let cells = shape.match.map { position in
      let remark = row.remarks.first { $0.position == position }
      let value = remark?.refusal == nil ? row.values[position] : nil
      return DamagedCopy(value, spelling: remark?.spelling, in: shape.fields[position])
    }
    doubtfulKeys.add(key, cells: cells, line: row.line)
  }
}
