import StetDrafts
import StetEngine
import StetStore
import StetValues

/// The remembered exports that a file was made from, or may have been. It tells which of the file's cells
/// would undo work that its editor never saw.
struct ReturningExport {
  /// One export, with its rows by the digests of their keys.
  private struct Witness {
    let cells: [UInt64]
    let rowStarts: [UInt64: Int]
    /// For each column of the table, its position in the export.
    let positions: [Int: Int]
    /// If not, the file is only known to hold some of its values. See `ExportKinship`.
    let isSource: Bool
    /// Whether a key that it lacks was not in the table then.
    let knowsAllKeys: Bool

    func digest(of column: Int, inRowAt start: Int) -> UInt64? {
      positions[column].map { cells[start + $0] }
    }
  }

  private let witnesses: [Witness]
  private let keyColumns: [Int]
  /// The saved versions of the rows that the sandboxes hold, by the digests of their keys. The user's own
  /// pending changes are nobody's newer work.
  private let savedRows: [UInt64: Record]

  /// Nil if the file has nothing to do with any of the `exports`.
  init?(
    _ file: ImportedRows, at origin: ExportKinship.Origin, among exports: [RememberedExport],
    for request: ImportRequest, in store: Store
  ) throws {
    guard !exports.isEmpty else { return nil }
    let keyColumns = request.matchingFields.map(\.column)
    let kinship = ExportKinship(of: file, at: origin, in: request.table, keyedBy: keyColumns)
    witnesses = try kinship.relatives(among: exports).map { relative in
      let cells = try relative.export.cellDigests()
      var rowStarts: [UInt64: Int] = [:]
      relative.layout.forEachRow(in: cells) { key, start in rowStarts[key] = start }
      return Witness(
        cells: cells, rowStarts: rowStarts, positions: relative.layout.positions,
        isSource: relative.isSource,
        knowsAllKeys: relative.export.heading.isWhole || relative.hasMostOfFile)
    }
    guard !witnesses.isEmpty else { return nil }
    self.keyColumns = keyColumns
    let held = store.stack.heldRows.lazy.filter { $0.address.table == request.table.id }
    savedRows = Dictionary(held.compactMap(\.baseline).map { ($0.digest(of: keyColumns), $0) }) {
      first, _ in first
    }
  }

  /// Whether a key that the file's source lacks was not in the table then.
  var knowsAllKeys: Bool { witnesses.contains { $0.isSource && $0.knowsAllKeys } }

  /// Whether a row that the table lacks was exported, and has been deleted since.
  func wasDeleted(rowWithKey key: Record) -> Bool {
    let digest = key.digest(of: Array(keyColumns.indices))
    return savedRows[digest] == nil && witnesses.contains { $0.rowStarts[digest] != nil }
  }

  /// Whether a row of the table was added after the export, so that the file's row with its key is another.
  func wasAddedSince(_ row: Record) -> Bool {
    let key = row.digest(of: keyColumns)
    let sources = witnesses.filter(\.isSource)
    return !sources.isEmpty && sources.allSatisfy { $0.knowsAllKeys && $0.rowStarts[key] == nil }
  }

  /// Those of some columns in which the table's row has changed since the export. `mine` is the file's row.
  func columnsChanged(among columns: [Int], in theirs: Record, mine: Record) -> [Int] {
    let key = theirs.digest(of: keyColumns)
    return columns.filter { column in
      let versions = [theirs, savedRows[key] ?? theirs].map { $0.withCell(at: column, \.digest) }
      return witnesses.contains { witness in
        guard let start = witness.rowStarts[key],
          let exported = witness.digest(of: column, inRowAt: start), !versions.contains(exported)
        else { return false }
        return witness.isSource || exported == mine.withCell(at: column, \.digest)
      }
    }
  }
}
