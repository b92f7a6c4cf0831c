import StetDrafts
import StetStore
import StetValues

/// Where the fields that some rows of a file give belong in the table.
final class ImportShape {
  let fields: [Field]
  let columns: [Int]
  /// The positions of the fields that match rows, or none unless all are given.
  let match: [Int]
  /// The positions of the key's fields, which no import changes.
  let key: [Int]
  /// The positions of the other fields, and their columns.
  let rest: (positions: [Int], columns: [Int])
  /// The positions at which `new1` can only name an unsaved row.
  let references: [Int]

  init(_ fields: [Field], for request: ImportRequest, of store: Store) throws {
    let columns = fields.map(\.column)
    func positions(of wanted: [Field]) -> [Int] {
      let given = wanted.compactMap { columns.firstIndex(of: $0.column) }
      return given.count == wanted.count ? given : []
    }
    let match = positions(of: request.matchingFields)
    let key = fields.indices.filter { request.isKey(fields[$0]) }
    let others = fields.indices.filter {
      !match.contains($0) && (match.isEmpty || !key.contains($0))
    }
    (self.fields, self.columns, self.match, self.key) = (fields, columns, match, key)
    rest = (others, others.map { columns[$0] })
    references = try fields.indices.filter {
      try store.holdsAssignedKeys(fields[$0], in: request.table)
    }
  }
}

/// The export that a file was made from, by the values that match its rows.
struct EarlierExport {
  private let file: ImportedRows
  private let shapes: [ImportShape]
  private var rows: [Record: Int] = [:]

  init(_ file: ImportedRows, for request: ImportRequest, of store: Store) throws {
    self.file = file
    shapes = try file.shapes.map { try ImportShape($0, for: request, of: store) }
    try file.requireAllRead()
    for (index, row) in file.rows.enumerated() {
      guard !shapes[row.shape].match.isEmpty else {
        throw Refusal(line: row.line, .nothingToMatch(fields: request.matchingFields.map(\.name)))
      }
      let key = row.values.projected(onto: shapes[row.shape].match)
      guard let earlier = rows.updateValue(index, forKey: key), !key.holdsNull else { continue }
      throw Refusal(line: row.line, .repeatedKey(key: key.mention, line: file.rows[earlier].line))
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

extension Record {
  var holdsNull: Bool {
    var found = false
    forEachCell { found = found || $1.isNull }
    return found
  }

  /// A key, for a message.
  var mention: String {
    String(values.map { ValueText.text($0, as: .untyped) }.joined(separator: ",").prefix(40))
  }
}
