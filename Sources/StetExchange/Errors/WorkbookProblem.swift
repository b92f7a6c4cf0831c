import StetDrafts
import StetValues

/// Why a workbook cannot be read or written.
enum WorkbookProblem: Cause {
  case noLibrary(package: String, cause: String)
  case notSeekable(path: String)
  case notAWorkbook(path: String)
  case damaged(path: String, cause: String)
  case unpacksTooLarge(path: String)
  case noSuchSheet(path: String, name: String, names: [String])
  case severalSheets(path: String, names: [String])
  case errorInCell(field: String, text: String)
  case formulaWithoutResult(field: String)
  case impossibleDate(field: String, number: String)
  case mergedCells(range: String)
  case total(field: String)
  case sheetTooLong
  case tooManyColumns
  case tooLarge
  case textTooLong(field: String, row: Int)

  var description: String {
    switch self {
    case .noLibrary(let package, let cause):
      "workbooks need a library that cannot be loaded (\(cause)); install the package \(package), or use CSV"
    case .notSeekable(let path): "\(path) is a workbook in a pipe; save it as a file first"
    case .notAWorkbook(let path):
      "\(path) is not an .xlsx workbook; save it as one, or as CSV with a name that ends in .csv"
    case .damaged(let path, let cause):
      "\(path) is a damaged workbook (\(cause)); open it in a spreadsheet and save it again"
    case .unpacksTooLarge(let path):
      "\(path) unpacks past the limit of \(WorkbookLimits.unpackedBytes >> 30) GiB; split it, or save it as CSV"
    case .noSuchSheet(let path, let name, let names):
      "\(path) has no sheet \(name); after sheet, name one of \(Self.listed(names))"
    case .severalSheets(let path, let names):
      "\(path) has data in several sheets: \(Self.listed(names)); choose one with sheet NAME"
    case .errorInCell(let field, let text):
      "\(field) holds the spreadsheet's error \(text); correct or clear that cell"
    case .formulaWithoutResult(let field):
      "\(field) holds a formula that was never worked out; open the file in a spreadsheet and save it again"
    case .impossibleDate(let field, let number):
      "\(field) holds \(number) formatted as a date, which is no day from the year 1 to 9999; correct the cell or its format"
    case .mergedCells(let range):
      "the cells \(range) are merged, so only the first has a value; unmerge them, and fill in or clear the others"
    case .total(let field):
      "\(field) holds the total of its column, so this row is no record; delete the row"
    case .sheetTooLong:
      "a sheet holds at most \(WorkbookLimits.rows - 1) rows under its header; choose some with where, or export to .csv"
    case .tooManyColumns:
      "a sheet holds at most \(WorkbookLimits.columns) columns; list the fields to export"
    case .tooLarge:
      "the workbook would unpack past the limit of \(WorkbookLimits.unpackedBytes >> 30) GiB; choose rows with where, or export to .csv"
    case .textTooLong(let field, let row):
      "\(field) in row \(row) is longer than the \(WorkbookLimits.cellCharacters) characters that a workbook's cell holds; "
        + "list the other fields to export, or export to .csv"
    }
  }

  private static func listed(_ names: [String]) -> String {
    names.prefix(20).commaSeparated + (names.count > 20 ? ", …" : "")
  }
}

enum WorkbookLimits {
  /// These three are the format's own.
  static let rows: Int = 1 << 20
  static let columns: Int = 1 << 14
  static let cellCharacters: Int = 32_767
  /// For all the parts that are read, and again for all the text that the cells refer to.
  static let unpackedBytes: Int = 1 << 30
}

extension Refusal {
  init(_ problem: WorkbookProblem) {
    self.init(cause: problem)
  }
}
