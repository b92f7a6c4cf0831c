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

  /// What may have changed cells that nobody edited.
  enum Handler {
    case program
    /// CSV or TSV, in which a spreadsheet takes every cell for what it looks like.
    case spreadsheetAsText
    case spreadsheetAsWorkbook
  }

  /// The lists of fields that rows give. A CSV file has one; JSON objects may each have their own.
  var shapes: [[Field]] = []
  var rows: [Row] = []
  /// In the order of their cells.
  var remarks: [Remark] = []
  var handler: Handler = .program
  /// The columns of all the fields that it names, taken or not.
  var namedColumns: ColumnSet = ColumnSet()
  /// The columns of text in which some number starts with a zero.
  var columnsWithLeadingZeros: ColumnSet = ColumnSet()
  /// Whether its JSON values stand in it as such, and so may have been laid out anew.
  var nestsJSON: Bool = false
  var warnings: [String] = []
  /// What was left out, for the user to know.
  var notes: [String] = []

  /// For a file whose cells can be no copies of anything.
  func requireAllRead() throws {
    for remark in remarks {
      guard let refusal = remark.refusal else { continue }
      let row = rows[remark.row]
      throw refusal.about(shapes[row.shape][remark.position], onLine: row.line)
    }
  }

  /// Has the remarks that `isChosen` exchange their cells' values for their alternatives, and gives them
  /// the kind `settled`.
  mutating func takeAlternatives(as settled: Remark.Kind, where isChosen: (Remark) -> Bool) {
    for index in remarks.indices where isChosen(remarks[index]) {
      let remark = remarks[index]
      guard let alternative = remark.alternative else { continue }
      let values = rows[remark.row].values
      rows[remark.row].values = values.setting(remark.position, to: alternative)
      remarks[index].alternative = values[remark.position]
      remarks[index].kind = settled
    }
  }
}

/// What a cell's value does not tell, and the rest of the file or the row that it would replace may make
/// matter. A cell has one at most.
struct Remark {
  enum Kind {
    case plain
    /// It has lost the spaces around it.
    case trimmed
    /// It has lost an apostrophe in front, or has kept one that `export` may have put there.
    case apostropheRemoved, apostropheKept
    /// A bare `NULL` or `\N` that has been read as text.
    case nullWord
    /// Such a word that has been read as NULL, although it is also a value of JSON or may be one of an enum.
    case jsonNull, nullLabel
    /// The file has shown which of its readings is meant.
    case settled
    /// An empty cell in a required field, which in a new row stands for the default.
    case blank
    /// A number such as `4.00638E+12`, whose other digits are lost.
    case rounded
    /// A string in a JSON file that has been read as JSON text, or one that is none.
    case jsonText, jsonString
    /// A JSON array or object for a field of another type, which only the engine can convert.
    case structure
    /// Text that PostgreSQL's COPY would have meant otherwise: with a backslash, or in quotes.
    case backslash, tabbedQuotes
  }

  let row: Int
  let position: Int
  var kind: Kind = .plain
  /// Another reading, such as with the spaces around it. A row that holds it keeps it.
  var alternative: Value?
  /// The cell as it was written.
  var spelling: [UInt8]?
  /// Why it cannot be read. That does no harm if it is only a copy of what is stored.
  var refusal: Refusal?
}
