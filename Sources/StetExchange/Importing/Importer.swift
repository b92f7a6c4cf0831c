import StetDrafts
import StetEngine
import StetStore
import StetValues

/// What an import has staged.
package struct ImportReport {
  package let step: Step
  /// How many rows the file has, changes or not.
  package let rowCount: Int
  /// How many of them have met work that was done since the earlier export.
  package let conflictCount: Int
  /// What was left out, for the user to know.
  package let notes: [String]
}

/// Stages a file's rows as one step. A row that matches one of the table's updates it, and the others
/// are inserted.
///
/// Each row passes three stations: `RowPreparer` works out its values and its key, `RowMatcher` finds
/// the table's row for it, and `RowStager` stages the difference. Rows go in batches, since each
/// question to a server is a round trip.
package struct Importer {
  private let store: Store
  private let request: ImportRequest
  private let file: ImportedRows
  private var preparer: RowPreparer
  private var matcher: RowMatcher
  private var stager: RowStager

  /// Reads the file, and the earlier export if the request names one. Nothing is staged yet.
  package init(
    _ request: ImportRequest, into store: Store, opening open: (_ path: String) throws -> InputFile
  ) throws {
    func read(_ path: String, encoding: String?) throws -> ImportedRows {
      let fields = try request.fieldMatcher(in: store)
      let input = try open(path)
      let source = try encoding.map { try Recoder(input.fill, from: $0).fill } ?? input.fill
      return try namingFile(path) {
        try ImportedRows(reading: InputWindow(source), as: FileFormat(path: path), matcher: fields)
      }
    }
    func readExport(_ path: String) throws -> EarlierExport {
      do {
        let rows = try read(path, encoding: nil)
        return try namingFile(path) { try EarlierExport(rows, for: request, of: store) }
      } catch let refusal as Refusal where refusal.isAboutEncoding {
        throw Refusal(.notAnExport(path: path))
      }
    }
    self.store = store
    self.request = request
    file = try read(request.path, encoding: request.encoding)
    let earlier = try request.against.map(readExport)
    preparer = try RowPreparer(file, for: request, in: store)
    matcher = RowMatcher(for: request, in: store, isDelimited: file.isDelimited, earlier: earlier)
    stager = RowStager(for: request, isDelimited: file.isDelimited, earlier: earlier)
  }

  /// Stages all the rows in the store's innermost sandbox, or none of them.
  package mutating func stage() throws -> ImportReport {
    var step = try namingFile(request.path) { try stageAllRows() }
    step.warnings = file.warnings + stager.warnings + step.warnings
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
      try matcher.refuseDamagedKeys()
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
