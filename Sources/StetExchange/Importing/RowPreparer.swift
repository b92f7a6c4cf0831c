import StetDrafts
import StetEngine
import StetStore
import StetValues

/// One row of a file, ready to be matched and staged. It is a class because it is handed on often.
final class IncomingRow {
  let line: Int
  let shape: ImportShape
  let remarks: ArraySlice<Remark>
  /// In the order of its shape, with `new1` resolved.
  let values: Record
  /// The same in the spelling that an earlier export has for them.
  let exportedValues: Record
  /// What it is matched by, if it gives that.
  fileprivate(set) var key: Record?
  /// Its key as the file writes it, where that differs from the reading: ` a` beside `a`.
  fileprivate(set) var writtenKey: Record?

  fileprivate init(
    line: Int, shape: ImportShape, remarks: ArraySlice<Remark>, values: Record,
    exportedValues: Record
  ) {
    self.line = line
    self.shape = shape
    self.remarks = remarks
    self.values = values
    self.exportedValues = exportedValues
  }
}

/// Works out the values that a file's rows would have in the table, and the keys that they are matched by.
struct RowPreparer {
  struct Batch {
    /// The rows before the first that has a fault.
    var rows: [IncomingRow] = []
    var fault: Refusal?
  }

  private let store: Store
  private let table: Table
  private let matchesByKey: Bool
  private let shapes: [ImportShape]
  private let keyBuilder: RecordBuilder = RecordBuilder()
  /// Those about the rows that are still to come.
  private var remarks: ArraySlice<Remark>

  /// Refuses a file that lacks a column which the request needs.
  init(_ file: ImportedRows, for request: ImportRequest, in store: Store) throws {
    self.store = store
    table = request.table
    matchesByKey = request.by == nil
    shapes = try file.shapes.map { fields in try ImportShape(fields, for: request, of: store) }
    remarks = file.remarks[...]

    let given = ColumnSet(shapes.flatMap(\.columns))
    // Rows with no key are simply new, unless they are to be found in an earlier export.
    let mustMatch = request.by != nil || request.against != nil
    let needed = (request.only ?? []) + (mustMatch ? request.matchingFields : [])
    if !shapes.isEmpty, let missing = needed.first(where: { !given.contains($0.column) }) {
      throw Refusal(.missingColumn(path: request.path, field: missing.name))
    }
  }

  /// Takes the file's batches in their order.
  mutating func prepare(_ rows: ArraySlice<ImportedRows.Row>) throws -> Batch {
    var batch = Batch()
    batch.rows.reserveCapacity(rows.count)
    let engineConvertsValues = store.dialect.capabilities.convertsValuesAsItStores
    let storedValues = engineConvertsValues ? try valuesAsStored(of: rows) : nil
    for index in rows.indices {
      let row = rows[index]
      let shape = shapes[row.shape]
      let stored = storedValues?[index - rows.startIndex]
      do {
        let incoming = IncomingRow(
          line: row.line, shape: shape, remarks: takeRemarks(onRow: index),
          values: try stored ?? resolvingReferences(in: row.values, shape),
          exportedValues: stored ?? row.values)
        giveKeys(to: incoming)
        batch.rows.append(incoming)
      } catch let refusal as Refusal {
        batch.fault = Refusal(line: row.line, cause: refusal.cause)
        break
      }
    }
    return batch
  }

  private mutating func takeRemarks(onRow index: Int) -> ArraySlice<Remark> {
    let own = remarks.prefix { $0.row == index }
    if !own.isEmpty { remarks = remarks.dropFirst(own.count) }
    return own
  }

  private func giveKeys(to row: IncomingRow) {
    let match = row.shape.match
    guard !match.isEmpty else { return }
    let key = row.values.projected(onto: match, with: keyBuilder)
    let keyRemarks = row.remarks.isEmpty ? [] : row.remarks.filter { match.contains($0.position) }
    // An empty rowid asks for a new one, and so does any other empty key that has a default.
    let asksForKey =
      table.isKeyedByRowid
      ? key.holdsNull && !keyRemarks.contains { $0.refusal != nil }
      : keyRemarks.contains { $0.kind == .blank }
    if matchesByKey && asksForKey { return }
    row.key = key
    guard matchesByKey, !keyRemarks.isEmpty else { return }
    var written = key
    for remark in keyRemarks {
      guard let alternative = remark.alternative, !alternative.isNull,
        let part = match.firstIndex(of: remark.position)
      else { continue }
      written = written.setting(part, to: alternative)
    }
    if written != key { row.writtenKey = written }
  }

  /// Asks the engine what it would store, so that another spelling of a value is no edit.
  private func valuesAsStored(of rows: ArraySlice<ImportedRows.Row>) throws -> [Record] {
    var values = rows.map(\.values)
    let indicesByShape = Dictionary(grouping: rows.indices) { index in rows[index].shape }
    for (shapeNumber, indices) in indicesByShape.sorted(by: { $0.key < $1.key }) {
      let shape = shapes[shapeNumber]
      var line = 0
      do {
        let given = try indices.map { index in
          line = rows[index].line
          return try resolvingReferences(in: rows[index].values, shape)
        }
        let stored = try store.stored(given, in: shape.fields, of: table)
        for (index, record) in zip(indices, stored) { values[index - rows.startIndex] = record }
      } catch let refusal as Refusal {
        if let unfit = refusal.cause as? UnfitValue { line = rows[indices[unfit.position]].line }
        throw Refusal(line: line, cause: refusal.cause)
      }
    }
    return values
  }

  /// An export from a sandbox may hold `new1`, which stands for the key of an unsaved row.
  private func resolvingReferences(in values: Record, _ shape: ImportShape) throws -> Record {
    var values = values
    for position in shape.references {
      guard case .text(let name) = values[position], UnsavedName.number(in: name) != nil
      else { continue }
      let field = shape.fields[position]
      let isOwnKey = table.isKeyedByRowid && shape.key == [position]
      let key =
        isOwnKey
        ? try ownKey(named: name, in: field)
        : try store.unsavedKey(typedAs: name, for: field, in: table) ?? .text(name)
      values = values.setting(position, to: key)
    }
    return values
  }

  /// A row's own `new1` outlives the sandbox that it was exported from. It is then NULL, for a new row.
  private func ownKey(named name: [UInt8], in field: Field) throws -> Value {
    do {
      return try store.unsavedKey(typedAs: name, for: field, in: table) ?? .null
    } catch is Refusal {
      return .null
    }
  }
}
