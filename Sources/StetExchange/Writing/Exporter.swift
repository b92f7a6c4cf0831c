import StetDrafts
import StetEngine
import StetStore

/// Writes a table's rows, as a store's sandboxes see them, to a file.
package struct Exporter {
  private let format: FileFormat
  private let hasByteOrderMark: Bool

  /// The path's extension names the format.
  package init(path: String, hasByteOrderMark: Bool) throws {
    guard let format = FileFormat(path: path) else { throw Refusal(.noFormat(path: path)) }
    guard !hasByteOrderMark || format == .csv || format == .tsv else { throw Refusal(.markInJSON) }
    self.format = format
    self.hasByteOrderMark = hasByteOrderMark
  }

  /// Returns how many rows the file holds.
  package func write(_ table: Table, _ query: RowQuery, from store: Store, to file: FileReplacement)
    throws -> Int
  {
    let fields = query.fields ?? table.fields
    var writer = format.writer(fields: fields)
    var bytes: [UInt8] = hasByteOrderMark ? Array("\u{FEFF}".utf8) : []
    var count = 0
    writer.start(&bytes)
    try store.list(table, query) { row in
      for position in fields.indices {
        writer.append(row.cells[position], position: position, to: &bytes)
      }
      writer.endRow(&bytes)
      count += 1
      try file.append(whenFull: &bytes)
    }
    // Finishing waits for the disk, which no read transaction should.
    store.rest()
    writer.finish(&bytes)
    try file.append(bytes)
    try file.finish()
    return count
  }
}
