import StetDrafts
import StetEngine
import StetStore
import StetValues

/// One attempt to stage a file's rows.
///
/// Each row passes three stations: `RowPreparer` works out its values and its key, `RowMatcher` finds
/// the table's row for it, and `RowStager` stages the difference. Rows go in batches, since each
/// question to a server is a round trip.
struct ImportPass {
  /// The later rows have shown that earlier cells mean something else. Nothing is staged.
  struct Misjudged: Error {}

  private let store: Store
  private let request: ImportRequest
  private let file: ImportedRows
  private var preparer: RowPreparer
  private var matcher: RowMatcher
  private var stager: RowStager

  init(
    over loaded: LoadedFile, for request: ImportRequest, in store: Store, earlier: EarlierExport?,
    returning: ReturningExport?, intact: ColumnSet
  ) throws {
    self.store = store
    self.request = request
    file = loaded.rows
    preparer = try RowPreparer(file, for: request, in: store)
    matcher = RowMatcher(
      for: request, in: store, handler: file.handler, places: loaded.places, earlier: earlier)
    stager = try RowStager(
      for: request, judge: CellJudge(for: request, of: file, places: loaded.places, intact: intact),
      earlier: earlier, returning: returning, in: store)
  }

  var lessons: TableLessons { stager.judge.lessons }
  var meanings: [Record] { stager.meanings }

  mutating func stage() throws -> ImportReport {
    var step = try stageAllRows()
    step.warnings = file.warnings + stager.judge.findings.warnings + step.warnings
    return ImportReport(
      step: step, rowCount: file.rows.count, conflictCount: stager.conflictCount, notes: file.notes)
  }

  private mutating func stageAllRows() throws -> Step {
    // For each change, its row and the line that it came from.
    var addresses: [RowAddress] = []
    var lines: [Int] = []
    func refuseInvalidRows(_ violations: [Violation]) throws {
      // A reference may yet be mended by the next file, and a unique value by the next command.
      guard let broken = violations.first(where: { $0.scope == .row }) else { return }
      let problem = ImportProblem.invalidImport(violation: broken.message)
      guard let change = addresses.firstIndex(of: broken.address) else { throw Refusal(problem) }
      throw Refusal(line: lines[change], problem)
    }
    return try store.change(request.table, vet: refuseInvalidRows) { builder in
      builder.holdsStoredValues = true
      builder.expectChanges(count: file.rows.count)
      lines.reserveCapacity(file.rows.count)
      // Without an index, each look-up by other fields than the key is a scan, so there is just one.
      let batches = request.by == nil ? file.rows.batches : [file.rows[...]]
      do {
        for batch in batches { lines += try stage(batch, in: builder) }
      } catch let refusal as Refusal {
        // Keys that have been rounded to the same number are not simply repeated.
        try matcher.refuseDamagedKeys()
        throw refusal
      }
      guard lessons.columnsFoundIntact.isEmpty, !lessons.nullWordsMeanNull,
        !lessons.hasApostropheOfExport
      else { throw Misjudged() }
      try matcher.refuseDamagedKeys()
      try lessons.requireNoDoubts()
      addresses = builder.changes.map(\.address)
    }
  }

  /// Returns the lines of the rows that are changes.
  private mutating func stage(_ batch: ArraySlice<ImportedRows.Row>, in builder: ChangeBuilder)
    throws -> [Int]
  {
    let prepared = try preparer.prepare(batch)
    var changedLines: [Int] = []
    for (row, candidates) in zip(prepared.rows, try matcher.candidates(for: prepared.rows)) {
      do {
        let existing = try matcher.match(row, among: candidates)
        if try stager.stage(row, over: existing, in: builder) { changedLines.append(row.line) }
      } catch let refusal as Refusal {
        throw Refusal(line: row.line, cause: refusal.cause)
      }
    }
    // It has waited for its turn, so that the first line that has a fault is the one named.
    if let fault = prepared.fault { throw fault }
    return changedLines
  }
}
