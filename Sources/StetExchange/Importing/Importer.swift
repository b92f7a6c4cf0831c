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
package struct Importer {
  private let store: Store
  private let request: ImportRequest
  private let memory: ExportMemory?
  private var loaded: LoadedFile
  private var earlier: EarlierExport?
  private var returning: ReturningExport?

  /// Reads the file, and the export that it was made from if that is known. Nothing is staged yet.
  package init(
    _ request: ImportRequest, into store: Store, recalling recollections: Recollections?,
    opening open: (_ path: String) throws -> InputFile
  ) throws {
    self.store = store
    self.request = request
    memory = recollections?.exports
    let ledger = recollections?.ledger
    let input = try open(request.path)
    loaded = try LoadedFile(edited: input, for: request, in: store, ledger: ledger)
    if let path = request.against {
      let export = try LoadedFile(
        earlierExport: open(path), for: request, in: store, ledger: ledger)
      earlier = try export.places.naming { try EarlierExport(export, for: request, of: store) }
    } else if !loaded.isUntouchedExport, !request.overwritesNewerWork, let recollections {
      returning = try ReturningExport(
        loaded.rows, at: loaded.origin,
        among: recollections.exports.exports(of: request.table, in: store),
        for: request, in: store)
    }
  }

  /// Stages all the rows in the store's innermost sandbox, or none of them.
  package mutating func stage() throws -> ImportReport {
    var intact = ColumnSet()
    while true {
      var pass = try ImportPass(
        over: loaded, for: request, in: store, earlier: earlier, returning: returning,
        intact: intact)
      do {
        let report = try loaded.places.naming { try pass.stage() }
        if !report.step.changes.isEmpty { try remember(pass.meanings) }
        return report
      } catch is ImportPass.Misjudged {
        // Each lesson settles its doubt for good, so this ends.
        let lessons = pass.lessons
        intact.formUnion(lessons.columnsFoundIntact)
        if lessons.nullWordsMeanNull {
          loaded.rows.takeAlternatives(as: .settled) { $0.kind == .nullWord }
        }
        if lessons.hasApostropheOfExport {
          loaded.rows.takeAlternatives(as: .apostropheRemoved) { $0.kind == .apostropheKept }
        }
      }
    }
  }

  /// Once this import is saved, its sheet takes the export's place. Otherwise importing the sheet again would
  /// repeat an edit that someone has since taken back.
  private func remember(_ rows: [Record]) throws {
    guard let returning, let memory, loaded.rows.shapes.count == 1, store.options.keepsHistory,
      !store.options.isDryRun, !store.options.isReadOnly
    else { return }
    let id = store.noteImport()
    var recorder = try ExportRecorder(
      of: loaded.rows.shapes[0], in: request.table, isWhole: returning.knowsAllKeys,
      destination: loaded.origin.destination, importID: id, from: store, in: memory)
    store.rest()
    for row in rows {
      try row.withCells { cells in try cells.withUnsafeBufferPointer { try recorder.add($0) } }
    }
    try recorder.finish()
  }
}
