import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Writes a table's rows, as a store's sandboxes see them, to a file.
package struct Exporter {
  package struct Report {
    package let rowCount: Int
    /// Why an import will not know the file again.
    package let warning: String?
  }

  private let format: FileFormat
  private let hasByteOrderMark: Bool
  private let isRaw: Bool

  /// The path's extension names the format.
  package init(path: String, hasByteOrderMark: Bool, isRaw: Bool) throws {
    guard let format = FileFormat(path: path) else { throw Refusal(.noFormat(path: path)) }
    if hasByteOrderMark && !format.isDelimited {
      throw Refusal(
        format == .json || format == .jsonLines ? .markInJSON : .onlyForCSV(word: "bom"))
    }
    guard !isRaw || format.isDelimited else { throw Refusal(.onlyForCSV(word: "raw")) }
    self.format = format
    self.hasByteOrderMark = hasByteOrderMark
    self.isRaw = isRaw
  }

  /// `recollections` is nil where there is no folder for them.
  package func write(
    _ table: Table, _ query: RowQuery, from store: Store, to file: FileReplacement,
    notingIn recollections: Recollections?
  ) throws -> Report {
    var query = query
    // The engine's own client takes no column for a generated field.
    if isRaw && query.fields == nil {
      query.fields = table.fields.filter {
        !table.isPlain || table.stored.columns[$0.column].generator == nil
      }
    }
    let fields = query.fields ?? table.fields
    let mayReturn = format != .sql && table.stored.hasIdentity
    var recorder = try (mayReturn ? recollections : nil).map { recollections in
      try ExportRecorder(
        of: fields, in: table, isWhole: query.condition == nil,
        destination: RememberedExport.Heading.destination(of: file.target), from: store,
        in: recollections.exports)
    }
    var writer = try writer(fields: fields, of: table, in: store)
    let workbook = format == .workbook ? try WorkbookPacker(into: file) : nil
    let append = workbook?.append ?? file.append(_:)
    var bytes: [UInt8] = hasByteOrderMark ? Array("\u{FEFF}".utf8) : []
    var count = 0
    try writer.start(&bytes)
    try store.list(table, query) { row in
      for position in fields.indices {
        try writer.append(row.cells[position], position: position, to: &bytes)
      }
      writer.endRow(&bytes)
      try recorder?.add(row.cells)
      count += 1
      guard bytes.count >= 64 << 10 else { return }
      try append(bytes)
      bytes.removeAll(keepingCapacity: true)
    }
    // Finishing waits for the disk, which no read transaction should.
    store.rest()
    writer.finish(&bytes)
    try append(bytes)
    try workbook?.pack(sheetName: SheetName.of(table.name))
    // What is known of the file comes first, so that a crash cannot leave the file without it.
    try recorder?.finish()
    recollections?.ledger.note(file, as: isRaw ? .rawExport : .export)
    try file.finish()
    let isForgotten =
      mayReturn && (recollections?.areShortLived != false || recorder?.failure != nil)
    let warning = FileProblem.exportNotRemembered(name: file.name, cause: recorder?.failure)
    return Report(rowCount: count, warning: isForgotten ? warning.description : nil)
  }

  private func writer(fields: [Field], of table: Table, in store: Store) throws -> any RowWriter {
    try format.writer(fields: fields, isRaw: isRaw)
      ?? InsertWriter(fields: fields, of: table, in: store)
  }
}

extension FileFormat {
  /// Nil for SQL, which takes more than the fields to write.
  func writer(fields: [Field], isRaw: Bool) -> (any RowWriter)? {
    switch self {
    case .csv, .tsv:
      let separator = self == .csv ? UInt8(ascii: ",") : 9
      return isRaw
        ? RawWriter(fields: fields, separator: separator)
        : DelimitedWriter(fields: fields, separator: separator)
    case .json, .jsonLines: return JSONWriter(fields: fields, isArray: self == .json)
    case .workbook: return SheetWriter(fields: fields)
    case .sql: return nil
    }
  }
}
