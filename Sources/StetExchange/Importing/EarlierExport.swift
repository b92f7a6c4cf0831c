import StetDrafts
import StetStore
import StetValues

/// The export that a file was made from, by the values that match its rows.
struct EarlierExport {
  private let file: ImportedRows
  private let shapes: [ImportShape]
  private var rows: [Record: Int] = [:]

  init(_ loaded: LoadedFile, for request: ImportRequest, of store: Store) throws {
    let file = loaded.rows
    self.file = file
    shapes = try file.shapes.map { try ImportShape($0, for: request, of: store) }
    try file.requireAllRead()
    for (index, row) in file.rows.enumerated() {
      guard !shapes[row.shape].match.isEmpty else {
        throw Refusal(line: row.line, .nothingToMatch(fields: request.matchingFields.map(\.name)))
      }
      let key = row.values.projected(onto: shapes[row.shape].match)
      guard let earlier = rows.updateValue(index, forKey: key), !key.holdsNull else { continue }
      let place = loaded.places.phrase(forLine: file.rows[earlier].line)
      throw Refusal(line: row.line, .repeatedKey(key: key.mention, earlierPlace: place))
    }
  }

  var keys: some Sequence<Record> { rows.keys }

  /// What a row held, by column.
  func values(ofRowWith key: Record) -> [Int: Value]? {
    rows[key].map { index in
      let row = file.rows[index]
      return Dictionary(zip(shapes[row.shape].columns, row.values.values)) { first, _ in first }
    }
  }
}
