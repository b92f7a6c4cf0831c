import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Stages a file's rows as one step. A row that matches one of the table's updates it, and the others are
/// inserted.
struct Importer {
  /// One row of the file, on its way.
  private final class Incoming {
    let row: ImportedRows.Row
    let shape: ImportShape
    let remarks: ArraySlice<ImportedRows.Remark>
    /// With `new1` resolved.
    let values: Record
    /// What it is matched by, if it gives that.
    let key: Record?
    /// Its key as the file writes it, where that differs from the reading.
    let writtenKey: Record?

    init(
      _ row: ImportedRows.Row, _ shape: ImportShape, remarks: ArraySlice<ImportedRows.Remark>,
      values: Record, key: Record?, writtenKey: Record?
    ) {
      (self.row, self.shape, self.remarks) = (row, shape, remarks)
      (self.values, self.key, self.writtenKey) = (values, key, writtenKey)
    }
  }

  private let session: Session
  private let request: ImportRequest
  private let file: ImportedRows
  private let earlier: EarlierExport?
  private let shapes: [ImportShape]
  private var keys: KeyLines = KeyLines()
  private let keyBuilder: RecordBuilder = RecordBuilder()
  private var remarks: ArraySlice<ImportedRows.Remark>
  private var judge: CellJudge
  private var doubtfulKeys: DoubtfulKeys
  private var table: Table { request.table }

  /// Where the file has met later work.
  private(set) var conflictCount: Int = 0

  init(
    _ file: ImportedRows, against earlier: EarlierExport?, _ request: ImportRequest,
    in session: Session
  )
    throws
  {
    (self.session, self.request, self.file, self.earlier) = (session, request, file, earlier)
    shapes = try file.shapes.map { try ImportShape($0, for: request, of: session.store) }
    remarks = file.remarks[...]
    judge = CellJudge(for: request, isFromSpreadsheet: file.isDelimited)
    doubtfulKeys = DoubtfulKeys(in: request.matchingFields)
    let given = ColumnSet(shapes.flatMap(\.columns))
    let wanted = (request.only ?? []) + (earlier == nil ? request.by ?? [] : request.matchingFields)
    if !shapes.isEmpty, let missing = wanted.first(where: { !given.contains($0.column) }) {
      throw Refusal(.missingColumn(path: request.path, field: missing.name))
    }
  }

  mutating func stage() throws -> Step {
    var addresses: [RowAddress] = []
    var lines: [Int] = []
    func vet(_ violations: [Violation]) throws {
      // A reference may yet be mended by the next file, and a unique value by the next command.
      guard let broken = violations.first(where: { $0.scope == .row }) else { return }
      throw addresses.firstIndex(of: broken.address).map {
        Refusal(line: lines[$0], .invalidImport(violation: broken.message))
      }
        ?? Refusal(.invalidImport(violation: broken.message))
    }
    var step = try session.store.change(table, vet: vet) { builder in
      builder.holdsStoredValues = true
      lines.reserveCapacity(file.rows.count)
      // Without an index, each look-up by other fields is a scan.
      let batches = request.by == nil ? file.rows.batches : [file.rows[...]]
      do {
        for batch in batches { lines += try stage(batch, in: builder) }
      } catch let refusal as Refusal {
        // Keys that have been rounded to the same number are not simply repeated.
        try refuseDamagedKeys()
        throw refusal
      }
      try refuseDamagedKeys()
      addresses = builder.changes.map(\.address)
    }
    step.warnings = file.warnings + judge.warnings + step.warnings
    return step
  }

  /// Returns the lines of the rows that are changes.
  private mutating func stage(_ batch: ArraySlice<ImportedRows.Row>, in builder: ChangeBuilder)
    throws -> [Int]
  {
    var rows: [Incoming] = []
    rows.reserveCapacity(batch.count)
    var fault: Refusal?
    let values = table.stored.isTyped ? try storedValues(of: batch) : nil
    for index in batch.indices where fault == nil {
      do {
        rows.append(try incoming(at: index, values: values?[index - batch.startIndex]))
      } catch let refusal as Refusal {
        // It waits for its turn, so that the first line that has a fault is named.
        fault = Refusal(line: batch[index].line, cause: refusal.cause)
      }
    }
    // Several rows can have a key with NULL in it, so that is looked for when its line is known.
    func lookUp(_ keys: [Record?]) throws -> [[Row]?] {
      try keys.map { $0?.holdsNull == false ? $0 : nil }.answering(matches)
    }
    let found = try lookUp(rows.map(\.key))
    let foundAsWritten = file.remarks.isEmpty ? nil : try lookUp(rows.map(\.writtenKey))
    var lines: [Int] = []
    for place in rows.indices {
      do {
        let row = rows[place]
        let existing = try match(row, among: found[place] ?? [], asWritten: foundAsWritten?[place])
        if try stage(row, over: existing, in: builder) { lines.append(row.row.line) }
      } catch let refusal as Refusal {
        throw Refusal(line: rows[place].row.line, cause: refusal.cause)
      }
    }
    if let fault { throw fault }
    return lines
  }

  /// As the engine would store them, so that another spelling of a value is no edit.
  private func storedValues(of batch: ArraySlice<ImportedRows.Row>) throws -> [Record] {
    var values = batch.map(\.values)
    for (shape, indices) in Dictionary(grouping: batch.indices, by: { batch[$0].shape }).sorted(
      by: { $0.key < $1.key })
    {
      var line = 0
      do {
        let given = try indices.map { index in
          line = batch[index].line
          return try resolvingReferences(in: batch[index].values, shapes[shape])
        }
        let stored = try session.store.stored(given, in: shapes[shape].fields, of: table)
        for (index, record) in zip(indices, stored) { values[index - batch.startIndex] = record }
      } catch let refusal as Refusal {
        if let unfit = refusal.cause as? UnfitValue { line = batch[indices[unfit.position]].line }
        throw Refusal(line: line, cause: refusal.cause)
      }
    }
    return values
  }

  private mutating func incoming(at index: Int, values: Record?) throws -> Incoming {
    let (row, own) = (file.rows[index], remarks.prefix { $0.row == index })
    if !own.isEmpty { remarks = remarks.dropFirst(own.count) }
    let shape = shapes[row.shape]
    let values = try values ?? resolvingReferences(in: row.values, shape)
    var key = shape.match.isEmpty ? nil : values.projected(onto: shape.match, with: keyBuilder)
    if request.by == nil, key?.holdsNull == true, table.isKeyedByRowid, own.isEmpty { key = nil }
    var writtenKey: Record?
    if request.by == nil, let key, !own.isEmpty {
      let written = own.reduce(key) { key, remark in
        guard let alternative = remark.alternative, !alternative.isNull,
          let part = shape.match.firstIndex(of: remark.position)
        else { return key }
        return key.setting(part, to: alternative)
      }
      if written != key { writtenKey = written }
    }
    return Incoming(row, shape, remarks: own, values: values, key: key, writtenKey: writtenKey)
  }

  private func matches(_ keys: [Record]) throws -> [[Row]?] {
    guard let fields = request.by else {
      return try session.store.rows(in: table, keys: keys).map { $0.map { [$0] } }
    }
    return try session.store.rows(in: table, having: keys, in: fields)
  }

  /// Returns whether the row is a change.
  private mutating func stage(_ incoming: Incoming, over existing: Row?, in builder: ChangeBuilder)
    throws -> Bool
  {
    let (shape, line) = (incoming.shape, incoming.row.line)
    let before = earlier?.values(
      ofRowWith: (table.stored.isTyped ? incoming.values : incoming.row.values).projected(
        onto: shape.match))
    var values = incoming.values
    if let existing {
      // An export spells out a copy of a key too, and bringing that back is no edit.
      existing.record.forEachUnsavedKey { column, number in
        guard let position = shape.columns.firstIndex(of: column),
          UnsavedName.number(spelledBy: values[position]) == number
        else { return }
        values = values.setting(position, to: Cell.unsavedKey(number))
      }
    }
    func differing() -> [Int] {
      guard let before else {
        return existing?.record.projected(onto: shape.columns).columns(differingFrom: values) ?? []
      }
      return shape.columns.indices.filter { before[shape.columns[$0]] != values[$0].spelled }
    }
    if existing != nil || before != nil || !incoming.remarks.isEmpty {
      values = try judge.settle(
        values, shape, remarks: incoming.remarks, line: line,
        differing: differing().filter { !shape.match.contains($0) }
      ) { before?[$0] ?? existing?.record[$0] }
    }
    let edited = before == nil ? nil : differing().filter(shape.rest.positions.contains)
    guard let existing else {
      guard edited?.isEmpty != true else { return false }
      if table.assignsKeys, let position = shape.key.first {
        values = values.setting(position, to: Cell.null)
      }
      try builder.insert(values, into: shape.columns)
      if before != nil {
        mark(Conflict(.gone, original: builder.changes.last?.current), in: builder)
      }
      return true
    }
    for position in shape.key where request.by != nil && !values[position].isNull {
      guard existing.record[shape.columns[position]] != values[position] else { continue }
      judge.noteOtherKey(in: shape.fields[position], line: line)
    }
    let columns = edited?.map { shape.columns[$0] } ?? shape.rest.columns
    guard
      try builder.update(
        existing, with: values.projected(onto: edited ?? shape.rest.positions), in: columns)
    else { return false }
    if earlier != nil,
      let conflict = conflict(in: builder.changes[builder.changes.count - 1], since: before)
    {
      mark(conflict, in: builder)
    }
    return true
  }

  /// The row of the table that a row of the file stands for, if there is one.
  private mutating func match(_ incoming: Incoming, among found: [Row], asWritten: [Row]?) throws
    -> Row?
  {
    let (shape, line) = (incoming.shape, incoming.row.line)
    let remarks = incoming.remarks.filter { shape.match.contains($0.position) }
    let isUnread = remarks.contains { $0.refusal != nil }
    if let fields = request.by, !isUnread, incoming.key?.holdsNull != false {
      throw Refusal(.nothingToMatch(fields: fields.map(\.name)))
    }
    guard var key = incoming.key else { return nil }
    var found = try key.holdsNull && !isUnread ? matches([key])[0] ?? [] : found
    // A key that the table holds just as it is written comes before any reading of it.
    if let written = incoming.writtenKey,
      let rows = try written.holdsNull ? matches([written])[0] : asWritten
    {
      (key, found) = (written, rows)
    }
    guard found.count <= 1 else {
      throw Refusal(.severalMatches(key: key.mention, count: found.count))
    }
    let existing = found.first
    // Most keys are numbers of fewer than 15 digits, which nothing damages.
    let isSafe =
      remarks.isEmpty && shape.fields[shape.match[0]].affinity.isNumeric
      && key.onlyInteger.map { $0.magnitude >> 46 == 0 } == true
    if existing == nil, file.isDelimited, !isSafe { doubt(key, of: incoming) }
    guard existing != nil || !key.holdsNull else { return nil }
    // A collation may let two spellings find one row.
    let known = existing?.record.projected(onto: shape.match.map { shape.columns[$0] }) ?? key
    if let earlier = keys.insert(known, line: line) {
      throw Refusal(.repeatedKey(key: key.mention, line: earlier))
    }
    return existing
  }

  // MARK: Damaged keys

  private mutating func doubt(_ key: Record, of incoming: Incoming) {
    let shape = incoming.shape
    guard shape.match.contains(where: { request.mayBeDamaged(shape.fields[$0]) }),
      earlier?.values(ofRowWith: key) == nil
    else { return }
    let cells = shape.match.map { position in
      let remark = incoming.remarks.first { $0.position == position }
      return DamagedCopy(
        remark?.refusal == nil ? incoming.values[position] : nil, spelling: remark?.spelling,
        in: shape.fields[position])
    }
    doubtfulKeys.add(key, cells: cells, line: incoming.row.line)
  }

  private func refuseDamagedKeys() throws {
    guard !doubtfulKeys.isEmpty else { return }
    if let earlier { try earlier.keys.forEach(doubtfulKeys.refuseCopy) }
    let columns = request.matchingFields.map(\.column)
    try session.store.forEachRow(in: table) {
      try doubtfulKeys.refuseCopy(of: $0.record.projected(onto: columns))
    }
  }

  // MARK: Later work

  /// `before` is the row in the earlier export.
  private func conflict(in change: RowChange, since before: [Int: Value]?) -> Conflict? {
    guard let before, let theirs = change.baseline else {
      return Conflict(.keyTaken, original: nil)
    }
    let drifted = before.filter { theirs[$0.key].spelled != $0.value }.keys.sorted()
    let clashes = drifted.filter(change.changedColumns.contains)
    let isKeyless = request.by == nil && !table.stored.hasStableKey(change.address.id)
    guard !clashes.isEmpty || (isKeyless && !drifted.isEmpty) else { return nil }
    let original = (clashes.isEmpty ? drifted : clashes).reduce(theirs) {
      $0.setting($1, to: before[$1] ?? .null)
    }
    return Conflict(clashes.isEmpty ? .changedWithoutKey : .fields(clashes), original: original)
  }

  private mutating func mark(_ conflict: Conflict, in builder: ChangeBuilder) {
    builder.markLastChange(as: conflict)
    conflictCount += 1
  }

  /// An export from a sandbox may hold `new1`. As a row's own key it outlives that sandbox.
  private func resolvingReferences(in values: Record, _ shape: ImportShape) throws -> Record {
    var values = values
    for position in shape.references {
      guard case .text(let name) = values[position], UnsavedName.number(in: name) != nil
      else { continue }
      let key = { try session.reference(name, for: shape.fields[position], in: table) }
      func ownKey() throws -> Value {
        do { return try key() ?? .null } catch is Refusal { return .null }
      }
      let isOwn = table.isKeyedByRowid && shape.key == [position]
      values = values.setting(
        position, to: isOwn ? try ownKey() : try key() ?? .text(name))
    }
    return values
  }
}
