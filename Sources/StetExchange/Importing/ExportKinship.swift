import StetDrafts
import StetEngine
import StetValues

/// Works out which remembered exports a file was made from.
///
/// Say that `p` was exported on Monday and again on Tuesday, and a stock fell from 5 to 0 in between. A file
/// that still has the 5 agrees with Monday's export in more cells, so that is its source, even if it has
/// been saved over Tuesday's.
///
/// Agreement can mislead: a sheet may hold edits that have been saved, and that a later export has too. So
/// unless the best match also lies where the file does, the other exports stay as relatives. A relative
/// only objects to a cell that has just the value which it had, and which the table has no longer.
struct ExportKinship {
  /// Where the file lies, and when it was last saved.
  struct Origin {
    let destination: Int64
    let modified: Int64
  }

  /// Where an export has the table's columns.
  struct Layout {
    let positions: [Int: Int]
    private let keyPositions: [Int]
    private let width: Int

    /// Nil if it lacks a column by which rows are matched.
    fileprivate init?(of export: RememberedExport, in table: Table, keyedBy keyColumns: [Int]) {
      let names = export.heading.fieldNames
      var positions: [Int: Int] = [:]
      for (position, name) in names.enumerated() {
        if let field = table.field(named: name) { positions[field.column] = position }
      }
      keyPositions = keyColumns.compactMap { positions[$0] }
      guard keyPositions.count == keyColumns.count else { return nil }
      self.positions = positions
      width = names.count
    }

    /// Hands `body` the digest of each row's key, and where the row starts among the cells.
    func forEachRow(in cells: [UInt64], _ body: (_ key: UInt64, _ start: Int) -> Void) {
      for start in stride(from: 0, to: cells.count, by: width) {
        var key = Digest()
        for position in keyPositions { key.add(cells[start + position]) }
        body(key.value, start)
      }
    }
  }

  struct Relative {
    let export: RememberedExport
    let layout: Layout
    /// Whether most of the file's keys are among its own.
    let hasMostOfFile: Bool
    fileprivate(set) var isSource: Bool
    fileprivate let agreeingCells: Int
    /// Whether a later export went to the same path.
    fileprivate let isReplaced: Bool
  }

  private let file: ImportedRows
  private let origin: Origin
  private let table: Table
  private let keyColumns: [Int]
  /// The file's rows, by the digests of their keys.
  private var rows: [UInt64: Int] = [:]

  /// A file of fewer rows and other columns is more likely typed by hand than cut from an export.
  private static let fewestRowsOfExcerpt: Int = 3

  init(of file: ImportedRows, at origin: Origin, in table: Table, keyedBy keyColumns: [Int]) {
    self.file = file
    self.origin = origin
    self.table = table
    self.keyColumns = keyColumns
    let keyPositions = file.shapes.map { fields in
      keyColumns.compactMap { column in fields.firstIndex { $0.column == column } }
    }
    for (index, row) in file.rows.enumerated()
    where keyPositions[row.shape].count == keyColumns.count {
      rows[row.values.digest(of: keyPositions[row.shape])] = index
    }
  }

  /// `exports` are in the order in which they were made.
  func relatives(among exports: [RememberedExport]) throws -> [Relative] {
    guard !rows.isEmpty else { return [] }
    let related = try exports.indices.compactMap { index in
      let destination = exports[index].heading.destination
      let isReplaced = exports[(index + 1)...].contains { $0.heading.destination == destination }
      return try relative(exports[index], isReplaced: isReplaced)
    }
    let mostCells = related.filter(\.isSource).map(\.agreeingCells).max()
    var sources = related.filter { $0.isSource && $0.agreeingCells == mostCells }
    func prefer(_ isLikelier: (Relative) -> Bool) {
      if sources.contains(where: isLikelier) { sources = sources.filter(isLikelier) }
    }
    // An imported sheet is remembered after it was last saved.
    prefer { $0.export.time <= origin.modified || $0.export.heading.importID != nil }
    prefer { $0.export.heading.destination == origin.destination }
    prefer { !$0.isReplaced }
    if sources.contains(where: { $0.export.heading.destination == origin.destination }) {
      return sources
    }
    return sources
      + related.compactMap { relative in
        guard !relative.isReplaced,
          !sources.contains(where: { $0.export.path == relative.export.path })
        else { return nil }
        var relative = relative
        relative.isSource = false
        return relative
      }
  }

  private func relative(_ export: RememberedExport, isReplaced: Bool) throws -> Relative? {
    guard let layout = Layout(of: export, in: table, keyedBy: keyColumns) else { return nil }
    let cells = try export.cellDigests()
    let positionsByShape = file.shapes.map { fields in
      fields.map { field in keyColumns.contains(field.column) ? nil : layout.positions[field.column]
      }
    }
    var exportedRows = 0
    var sharedRows = 0
    var comparedCells = 0
    var agreeingCells = 0
    layout.forEachRow(in: cells) { key, start in
      exportedRows += 1
      guard let index = rows[key] else { return }
      sharedRows += 1
      let positions = positionsByShape[file.rows[index].shape]
      file.rows[index].values.forEachCell { position, cell in
        guard let exported = positions[position] else { return }
        comparedCells += 1
        if cells[start + exported] == cell.digest { agreeingCells += 1 }
      }
    }
    let hasMostOfExport = 2 * sharedRows > exportedRows
    let hasMostOfFile = 2 * sharedRows > rows.count
    let hasAllColumns = layout.positions.keys.allSatisfy { column in
      file.namedColumns.contains(column) || table.field(at: column)?.restriction != nil
    }
    let isInPlace = export.heading.destination == origin.destination
    // Someone may also keep just the rows that they have edited.
    let isCutDown = hasMostOfFile && 2 * agreeingCells >= comparedCells
    let isSource =
      (hasAllColumns && (hasMostOfExport || isCutDown)) || (isInPlace && sharedRows > 0)
    let isExcerpt = (hasMostOfExport || hasMostOfFile) && sharedRows >= Self.fewestRowsOfExcerpt
    guard isSource || isExcerpt else { return nil }
    return Relative(
      export: export, layout: layout, hasMostOfFile: hasMostOfFile, isSource: isSource,
      agreeingCells: agreeingCells + sharedRows, isReplaced: isReplaced)
  }
}

extension Record {
  /// That of a key, made as `ExportKinship.Layout` makes it from the digests of its cells.
  func digest(of columns: [Int]) -> UInt64 {
    var key = Digest()
    for column in columns { key.add(withCell(at: column, \.digest)) }
    return key.value
  }
}
