import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Compares one table's rows in two databases, in one pass over each.
///
/// Both sides are asked for their rows in the order of their keys, and are walked in step. The result does
/// not rest on that order, which two databases may have differently. Unless the keys are integers, a row
/// that meets no equal partner is put aside, and those rows are sorted and paired at the end:
///
///     here     B  a  c
///     there    a  B  c       B and a are put aside, each twice, and are found to be equal
package final class TableComparison {
  /// Gets each row that differs, in the order of the keys. Without it they are only counted.
  package var onDifference: ((RowDifference) throws -> Void)?
  /// Gets the number of rows that have been read here, now and then.
  package var onProgress: (_ rowCount: Int) throws -> Void = { _ in }

  private let pair: TablePair
  /// In the order in which they are listed, with the key first.
  private let fields: [FieldPair]
  private let keyCount: Int
  private let sharesAllSpellings: Bool
  private var counts: DifferenceCounts = DifferenceCounts()
  private var isOrderSure: Bool = false
  private var unsettled: UnsettledRows?
  private let builder: RecordBuilder = RecordBuilder()

  private static let rowsBetweenReports: Int = 1 << 14

  package init(of pair: TablePair) throws {
    guard let key = pair.key(of: .here) ?? pair.key(of: .there) else { throw pair.keyRefusal }
    self.pair = pair
    keyCount = key.count
    fields =
      key + pair.fields.filter { field in !key.contains { $0.here.column == field.here.column } }
    sharesAllSpellings = fields.allSatisfy(\.sharesSpelling)
  }

  /// `condition` is evaluated on each side.
  package func run(in store: Store, against source: Store, where condition: String?) throws
    -> DifferenceCounts
  {
    isOrderSure =
      !store.stack.holdsRows(of: pair.here.id) && [.here, .there].allSatisfy(hasIntegerKey)
    let query = query(for: .here, where: condition, in: store.dialect)
    let sourceQuery = self.query(for: .there, where: condition, in: source.dialect)
    try SourceRows.reading(pair.there, sourceQuery, of: source) { there in
      var rowCount = 0
      try store.list(pair.here, query) { row in
        if rowCount % Self.rowsBetweenReports == 0 { try report(rowCount) }
        rowCount += 1
        try match(row.cells, among: there)
      }
      store.rest()
      while let row = there.current {
        try note(row, from: .there)
        try there.advance()
      }
    }
    try unsettled?.forEachKey(settle)
    return counts
  }

  private func report(_ rowCount: Int) throws {
    try Interruption.check()
    try onProgress(rowCount)
  }

  // MARK: Listing

  private func hasIntegerKey(on side: Side) -> Bool {
    fields.prefix(keyCount).allSatisfy { field in
      field.kind == .number && field[side].form == .integer
        && (!field[side].acceptsOtherTypes || pair[side].isRowid(field[side]))
    }
  }

  private func query(for side: Side, where condition: String?, in dialect: any Dialect) -> RowQuery
  {
    var query = RowQuery(where: condition)
    query.fields = listedFields(on: side)
    let table = pair[side]
    let key = fields.prefix(keyCount).map { $0[side] }
    // An engine that types its columns sorts text as a language does, even where equality goes by bytes.
    let needsByteOrder = { (field: Field) in
      field.form == .text && (field.isFormGivenByType || table.collation(of: field) != .binary)
    }
    guard key.map(\.column) != table.stored.primaryKey || key.contains(where: needsByteOrder) else {
      return query
    }
    query.order =
      key.map { field in
        let name = dialect.quoted(name: field.name)
        return needsByteOrder(field) ? dialect.sortKey(ofBytesIn: name) : name
      }.commaSeparated
    return query
  }

  private func listedFields(on side: Side) -> [Field] {
    fields.map { $0[side] } + (onDifference == nil ? [] : pair.fields(onlyOn: side))
  }

  // MARK: Walking in step

  private func match(_ here: Cells, among rows: SourceRows) throws {
    while let there = rows.current {
      if sharesAllSpellings && areIdentical(here, there) { return try rows.advance() }
      guard let isHereFirst = keyPrecedes(here, there) else {
        if !agree(here, there) { try note(here, differingFrom: there) }
        return try rows.advance()
      }
      if isHereFirst { break }
      try note(there, from: .there)
      try rows.advance()
    }
    try note(here, from: .here)
  }

  @inline(__always) private func areIdentical(_ here: Cells, _ there: Cells) -> Bool {
    for position in 0..<fields.count where !here[position].isIdentical(to: there[position]) {
      return false
    }
    return true
  }

  private func agree(_ here: Cells, _ there: Cells) -> Bool {
    fields.indices.allSatisfy { agree(here, there, at: $0) }
  }

  private func agree(_ here: Cells, _ there: Cells, at position: Int) -> Bool {
    (sharesAllSpellings && here[position].isIdentical(to: there[position]))
      || fields[position].agree(here: here[position], there: there[position])
  }

  /// Nil if the keys mean the same.
  private func keyPrecedes(_ here: Cells, _ there: Cells) -> Bool? {
    guard let position = (0..<keyCount).first(where: { !agree(here, there, at: $0) }) else {
      return nil
    }
    return Collation.binary.precedes(
      fields[position].meaning(of: here[position], on: .here),
      fields[position].meaning(of: there[position], on: .there))
  }

  private func note(_ row: Cells, from side: Side) throws {
    guard !isOrderSure else { return try count(onlyOn: side, row) }
    let rows = try unsettled ?? UnsettledRows(keyCount: keyCount)
    unsettled = rows
    for cell in row { builder.append(cell) }
    let key = (0..<keyCount).map { fields[$0].meaning(of: row[$0], on: side) }
    try rows.add(builder.finish(), withKey: key, from: side)
  }

  private func note(_ here: Cells, differingFrom there: Cells) throws {
    guard !isOrderSure else { return try count(here, differingFrom: there) }
    try note(here, from: .here)
    try note(there, from: .there)
  }

  /// One side has several rows with a key if that holds NULL, or has two spellings there.
  private func settle(here: [Record], there: [Record]) throws {
    try Interruption.check()
    var (here, there) = (here, there)
    if !here.isEmpty && !there.isEmpty { removeEqualRows(from: &here, and: &there) }
    for (own, other) in zip(here, there) {
      try own.withListedCells { own in
        try other.withListedCells { try count(own, differingFrom: $0) }
      }
    }
    for row in here.dropFirst(there.count) {
      try row.withListedCells { try count(onlyOn: .here, $0) }
    }
    for row in there.dropFirst(here.count) {
      try row.withListedCells { try count(onlyOn: .there, $0) }
    }
  }

  private func removeEqualRows(from here: inout [Record], and there: inout [Record]) {
    guard here.count + there.count > 2 else {
      if here[0].withListedCells({ own in there[0].withListedCells { agree(own, $0) } }) {
        here = []
        there = []
      }
      return
    }
    func meaning(of row: Record, on side: Side) -> Record {
      row.withListedCells { Record(zip(fields, $0).map { $0.meaning(of: $1, on: side) }) }
    }
    var places = Dictionary(grouping: there.indices) { meaning(of: there[$0], on: .there) }
    here.removeAll { places[meaning(of: $0, on: .here)]?.popLast() != nil }
    there = places.values.joined().sorted().map { there[$0] }
  }

  // MARK: Results

  private func count(onlyOn side: Side, _ row: Cells) throws {
    if side == .here { counts.onlyHere += 1 } else { counts.onlyThere += 1 }
    guard let onDifference else { return }
    let values = zip(listedFields(on: side), row).map { (field: $0, value: Value($1)) }
    let inTableOrder = values.sorted { $0.field.column < $1.field.column }
    try onDifference(
      RowDifference(
        key: Array(values.prefix(keyCount)), here: side == .here ? inTableOrder : nil,
        there: side == .there ? inTableOrder : nil))
  }

  private func count(_ here: Cells, differingFrom there: Cells) throws {
    counts.different += 1
    guard let onDifference else { return }
    let positions = fields.indices.filter { !agree(here, there, at: $0) }
    try onDifference(
      RowDifference(
        key: (0..<keyCount).map { (fields[$0].here, Value(here[$0])) },
        here: positions.map { (fields[$0].here, Value(here[$0])) },
        there: positions.map { (fields[$0].there, Value(there[$0])) }))
  }
}

extension Record {
  fileprivate func withListedCells<Result>(_ body: (Cells) throws -> Result) rethrows -> Result {
    try withCells { try $0.withUnsafeBufferPointer(body) }
  }
}
