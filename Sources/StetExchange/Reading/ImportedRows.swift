import StetDrafts
import StetValues

/// The rows of a file, converted for the fields of one table.
struct ImportedRows {
  struct Row {
    /// The values, in the order of the row's shape.
    var values: Record
    /// Its position in `shapes`.
    let shape: Int
    let line: Int
  }

  /// What a cell's value does not tell, and the row that it would replace may make matter.
  struct Remark {
    let row: Int
    let position: Int
    /// Another reading, such as with the spaces around it. A row that holds it keeps it.
    var alternative: Value?
    /// The cell as it was written.
    var spelling: [UInt8]?
    /// Why it cannot be read. That does no harm if it is only a copy of what is stored.
    var refusal: Refusal?
  }

  /// The lists of fields that rows give. A CSV file has one; JSON objects may each have their own.
  var shapes: [[Field]] = []
  var rows: [Row] = []
  /// In the order of their cells.
  var remarks: [Remark] = []
  /// Whether it is CSV or TSV, and so may have been through a spreadsheet.
  var isDelimited: Bool = false
  var warnings: [String] = []
  /// What was left out, for the user to know.
  var notes: [String] = []

  init() {}

  /// For a file whose cells can be no copies of anything.
  func requireAllRead() throws {
    for remark in remarks {
      if let refusal = remark.refusal { throw refusal.aboutCell(onLine: rows[remark.row].line) }
    }
  }

  /// Reads a whole file. Without a format, its first character tells JSON from the rest.
  init(reading input: InputWindow, as format: FileFormat?, matcher: FieldMatcher) throws {
    let start = try input.pending()
    if start.starts(with: [0xFF, 0xFE]) || start.starts(with: [0xFE, 0xFF]) {
      throw Refusal(line: 1, .utf16)
    }
    if start.starts(with: "PK\u{3}\u{4}".utf8) {
      throw Refusal(.workbook)
    }
    if start.starts(with: "\u{FEFF}".utf8) { input.skip(3) }
    let first = try input.pending().withoutPadding.first
    if first == nil && format == .json {
      throw Refusal(.noArray)
    }
    let looksLikeJSON = first == UInt8(ascii: "[") || first == UInt8(ascii: "{")
    switch format ?? (looksLikeJSON ? .json : .csv) {
    case .csv:
      self = try DelimitedReader.read(input, separator: UInt8(ascii: ","), matcher: matcher)
    case .tsv: self = try DelimitedReader.read(input, separator: 9, matcher: matcher)
    case .json, .jsonLines: self = try JSONReader.read(input, matcher: matcher)
    }
  }
}
