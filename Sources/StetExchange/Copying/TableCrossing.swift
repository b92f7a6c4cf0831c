import StetDrafts
import StetEngine
import StetValues

/// Brings rows of one table over from a second database: finds them here, and gives their values exactly as
/// this side stores them. Each call takes whole records of the source's, any number at once.
struct TableCrossing {
  let pair: TablePair
  /// The fields for which a copy gives values.
  let carried: [FieldPair]
  private let skipped: ColumnSet
  private let view: StackView
  var stored: StoredTable { pair.here.stored }

  /// `skipped` are columns of the source.
  init(of pair: TablePair, skipping skipped: ColumnSet, in view: StackView) throws {
    var pair = pair
    if let key = pair.key(of: .here)?.first(where: { skipped.contains($0.there.column) }) {
      throw Refusal(.skippedKey(field: "\(pair.here.name).\(key.here.name)"))
    }
    pair.leaveOut(columnsThere: skipped)
    self.pair = pair
    self.skipped = skipped
    self.view = view
    carried = pair.fields.filter { pair.here.stored.columns[$0.here.column].generator == nil }
  }

  var hasKey: Bool { pair.key(of: .here) != nil }
  var takesDefaults: Bool { pair.onlyHere.contains { stored.columns[$0.column].generator == nil } }

  // MARK: Finding

  /// The rows here that have the same keys.
  func holders(of rows: [Record]) throws -> [Row?] {
    guard let key = pair.key(of: .here) else { throw pair.keyRefusal }
    return try view.rows(in: stored, keys: values(of: rows, in: key))
  }

  /// The rows here that have the same values in some of the source's columns. Nil unless those are unique here.
  func holders(of rows: [Record], inColumns columns: [Int]) throws -> [Row?]? {
    guard let wanted = pair.fields(at: columns, on: .there)?.map(\.here.column),
      let pattern = stored.uniqueKeys.first(where: { $0.columns?.sorted() == wanted.sorted() }),
      let fields = pair.fields(at: pattern.columns ?? [], on: .here)
    else { return nil }
    let keys = try view.keys(from: values(of: rows, in: fields).map(\.exactValues), in: pattern)
    return try view.rows(withKeys: keys, in: pattern)
  }

  /// For a table without a key: for each row, another one here that is just like it. All the rows refer
  /// to something by the source's `reference`.
  func doubles(of rows: [Record], among reference: ForeignKey) throws -> [Row?] {
    let columns = pair.fields(at: reference.childColumns, on: .there)?.map(\.here.column).sorted()
    let keys = try view.catalog.foreignKeys(from: stored)
    guard let key = keys.first(where: { $0.childColumns.sorted() == columns }),
      let fields = pair.fields(at: key.childColumns, on: .here)
    else { throw pair.keyRefusal }
    let blank = Record(key.parent.columns.map { _ in .null })
    let parents = try Set(values(of: rows, in: fields)).map { reference in
      zip(key.parentColumns, reference.exactValues).reduce(blank) { $0.setting($1.0, to: $1.1) }
    }
    var alike = try Dictionary(grouping: view.children(of: parents, by: key).joined()) { row in
      carried.meaning(of: row.record, on: .here)
    }
    return rows.map { alike[carried.meaning(of: $0, on: .there)]?.popLast() }
  }

  func identity() throws -> RecordIdentity {
    let identifying = try view.catalog.identifyingColumns(of: stored)
    let creation = Catalog.creationColumns(of: stored)
    let fields = pair.fields.filter { identifying.contains($0.here.column) }
    return RecordIdentity(
      fields: fields,
      stamps: fields.filter { $0.kind == .time && creation.contains($0.here.column) })
  }

  // MARK: Values

  /// For each row, a value for each of the `carried` fields. Refuses a row that would lose anything.
  func wholeValues(of rows: [Record]) throws -> [Record] {
    guard !rows.isEmpty else { return [] }
    let columns = pair.there.stored.columns
    for (column, own) in columns.enumerated()
    where !own.isReadable && own.generator == nil && !skipped.contains(column) {
      throw Refusal(.unreadableField(field: "\(pair.there.name).\(own.name)"))
    }
    for field in pair.onlyThere where columns[field.column].generator == nil {
      guard let row = rows.first(where: { !$0[field.column].isNull }) else { continue }
      throw Refusal(
        .fieldOnlyThere(field: "\(pair.there.name).\(field.name)", row: pair.there.mention(row)))
    }
    return try values(of: rows, in: carried)
  }

  /// Where this side generates a field that the source stores, it must come to the same.
  func requireGeneratedAlike(_ records: [Record], as rows: [Record]) throws {
    let fields = pair.fields.filter { field in
      stored.columns[field.here.column].generator != nil
        && pair.there.stored.columns[field.there.column].generator == nil
    }
    guard !fields.isEmpty, !records.isEmpty else { return }
    for (record, row) in zip(try view.transaction.generatingColumns(of: records, in: stored), rows)
    {
      guard let field = fields.first(where: { ![$0].agree(here: record, there: row) }) else {
        continue
      }
      throw refusal(of: field, in: row, cause: "it is generated here")
    }
  }

  func values(of rows: [Record], in fields: [FieldPair]) throws -> [Record] {
    let columns = try fields.map { $0.isStoredAlike ? nil : try values(of: rows, in: $0) }
    let builder = RecordBuilder()
    return try rows.enumerated().map { place, row in
      try Interruption.check()
      row.withCells { cells in
        for (position, column) in columns.enumerated() {
          if let column {
            builder.append(column[place])
          } else {
            builder.append(cells[fields[position].there.column])
          }
        }
      }
      return builder.finish()
    }
  }

  private func values(of rows: [Record], in field: FieldPair) throws -> [Value] {
    let field = try withUnitOfTime(field)
    let originals = rows.map { $0[field.there.column] }
    let given = try zip(originals, rows).map { original, row in
      guard let value = original.withCell(field.crossing) else { throw refusal(of: field, in: row) }
      return Record([try view.dialect.stored(value, as: stored.columns[field.here.column].affinity)]
      )
    }
    let values: [Value]
    do {
      values = try view.stored(given, in: [field.here.column], of: stored).map { $0[0] }
    } catch let error as Refusal {
      guard let unfit = error.cause as? UnfitValue else { throw error }
      throw refusal(of: field, in: rows[unfit.position], cause: error.gist)
    }
    for place in rows.indices where !field.hasArrived(values[place], from: originals[place]) {
      throw refusal(of: field, in: rows[place])
    }
    return values
  }

  /// An empty column of numbers may take its unit from the columns around it.
  private func withUnitOfTime(_ field: FieldPair) throws -> FieldPair {
    guard field.kind == .time, field.here.form.date == nil, field.here.affinity.isNumeric,
      !field.there.affinity.isNumeric || field.there.form.date?.style != nil,
      case let dated = try view.catalog.field(field.here, takingDatesIn: pair.here),
      dated.form.date?.unit != nil
    else { return field }
    return FieldPair(
      here: dated, there: field.there, isInOneEngine: field.isInOneEngine, ignoresPadding: false)
  }

  private func refusal(of field: FieldPair, in row: Record, cause: String? = nil) -> Refusal {
    let name = "\(pair.here.name).\(field.here.name)"
    let form = field.here.form.date
    if field.kind == .time, field.here.affinity.isNumeric, form?.unit == nil, form?.style == nil {
      return Refusal(SourceProblem.unknownUnit(field: name, row: pair.there.mention(row)))
    }
    return Refusal(
      .inexact(
        field: name, row: pair.there.mention(row), value: row[field.there.column].mention,
        type: field.here.typeName.isEmpty ? "its column" : field.here.typeName, cause: cause,
        isKey: stored.primaryKey.contains(field.here.column)))
  }
}
