import StetDrafts
import StetValues

/// What can be wrong with the contents of a file of rows.
enum ImportProblem: Cause {
  // Where it is wrong
  case inFile(path: String, place: String, cause: any Cause)
  case onLine(number: Int, cause: any Cause)
  /// The cause names the field itself. This tells which cell of a workbook is meant.
  case inField(name: String, cause: any Cause)

  // What is wrong
  case ambiguousCell(text: String, field: String, cause: String, advice: String)
  case noHeader(names: String)
  case headerNotFound(start: String, names: String)
  case unnamedColumn(name: String)
  case tooManyCells
  case unclosedQuote
  case textAfterQuote
  case unknownColumn(name: String, names: String)
  case repeatedColumn(name: String)
  case unmappedColumn(name: String)
  case oldWorkbook(path: String)
  case onlyForWorkbooks(path: String)
  case importOfSQL(path: String)
  case severalLists(table: String)
  case copyText
  case swallowedRows
  case nullWord(text: String, field: String)
  case roundedNumber(text: String, field: String, spelled: String)
  case misreadText(text: String, field: String)
  case noArray
  case textNotUTF8
  case textNotIn(encoding: String)
  case noSuchEncoding(name: String)
  case notAnExport(path: String)
  case missingColumn(path: String, field: String)
  case nothingToMatch(fields: [String])
  case severalMatches(key: String, count: Int)
  case damagedKey(cell: String, key: String)
  case cellTooLong
  case unclosedString
  case notJSON(word: String, isNested: Bool)
  case tooDeep(limit: Int)
  case unexpectedJSON(wanted: String, found: String)
  case badEscape
  case loneSurrogate
  case tooManyLines
  case cellCount(found: Int, wanted: Int)
  case invalidImport(violation: String)
  case repeatedKey(key: String, earlierPlace: String)
  case badCell(problem: ValueProblem)

  var description: String {
    switch self {
    case .inFile(let path, let place, let cause): "\(path) \(place): \(cause)"
    case .inField(let name, let cause):
      // These are found before it is known whether their cell matters.
      (cause as? ImportProblem)?.lacksField == true ? "\(name) \(cause)" : "\(cause)"
    case .onLine(let number, let cause): "line \(number): \(cause)"
    case .ambiguousCell(let text, let field, let cause, let advice):
      "\(text) in \(field) is ambiguous: \(cause); \(advice)"
    case .noHeader(let names): "the file is empty; it needs a header that names some of \(names)"
    case .headerNotFound(let start, let names):
      "unknown column \(start), and no row near the top names a field; "
        + "start the file with a header that names some of \(names)"
    case .unnamedColumn(let name): "column \(name) has no name; name it or remove it"
    case .tooManyCells: "more cells than any table has fields; check the file's line ends"
    case .unclosedQuote: "a quote is never closed; close it, or double it as \"\""
    case .textAfterQuote:
      "text follows a closing quote; quote the whole cell and double the quotes inside it"
    case .unknownColumn(let name, let names):
      "unknown column \(name); remove it, or rename it to one of \(names)"
    case .repeatedColumn(let name): "\(name) is given twice; remove one of them"
    case .unmappedColumn(let name): "there is no column \(name) to map; check its name in the file"
    case .oldWorkbook(let path):
      "\(path) is an .xls workbook, or one with a password; save it as .xlsx with no password"
    case .onlyForWorkbooks(let path):
      "\(path) is not a workbook, so it has no sheets; leave out sheet"
    case .importOfSQL(let path): "\(path) is SQL; stage its statements with source"
    case .severalLists(let table):
      "the file has several lists of rows; keep one, or name the right one \(table) and put it first"
    case .copyText:
      "has a backslash or quotes, and the file looks like the text format of PostgreSQL's COPY, which means them otherwise; "
        + "write it with \\copy … csv header, or add raw if it is not that format"
    case .swallowedRows:
      "opens a quote that only closes some rows further down, which would make them one; "
        + "write the cell as \"\"\"text\", or add raw if it does span those lines"
    case .nullWord(let text, let field):
      "\(text) in \(field) could be NULL or that text; for NULL leave the cell empty, "
        + "and for the text put it in quotes, format it as text in a workbook, or add raw"
    case .roundedNumber(let text, let field, let spelled):
      "\(text) in \(field) looks like a long number that a spreadsheet has rounded, so digits may be lost; "
        + "write all its digits in a column formatted as text, or if it is meant just so, import with only \(spelled)"
    case .misreadText(let text, let field):
      "\(text) in \(field) has letters that were read in the wrong encoding, as other cells have; "
        + "correct them, or edit an export to .xlsx"
    case .noArray: "the file is empty; it needs an array with an object for each row"
    case .textNotUTF8:
      "the text is not UTF-8; save the file again as UTF-8, or name its encoding, as in encoding windows-1252"
    case .textNotIn(let encoding): "the text is not \(encoding); name the encoding that it has"
    case .noSuchEncoding(let name): "there is no encoding \(name); iconv -l lists the names"
    case .notAnExport(let path):
      "\(path) is not UTF-8, as every export is; after against, give the file that export wrote"
    case .missingColumn(let path, let field):
      "\(path) has no column for \(field); add it, or name other fields after by and only"
    case .nothingToMatch(let fields):
      "the row has no \(fields.commaSeparated) to be matched by; fill that in, or match by other fields"
    case .severalMatches(let key, let count):
      "\(key) matches \(count) rows; add a field after by that tells them apart"
    case .damagedKey(let cell, let key):
      "\(cell) looks like a spreadsheet's damaged copy of the key \(key); correct it, and open that "
        + "column as text, or if it is a new key, name its field after only"
    case .cellTooLong:
      "a field is past the limit of \(Limits.fieldBytes >> 20) MiB; "
        + "check that this is the right file and that its quotes are closed"
    case .unclosedString: "a string is not closed; close it, and write a line break as \\n"
    case .notJSON(let word, false): "\(word) is not JSON; put text in double quotes"
    case .notJSON(let word, true):
      "\(word) is not JSON; write numbers as 1 or 0.5, and true, false and null in lower case"
    case .tooDeep(let limit): "nested more than \(limit) deep; give it as a string"
    case .unexpectedJSON(let wanted, let found):
      "JSON needs \(wanted) here, not \(found); correct the file"
    case .badEscape: "a string has a bad escape; write a backslash as \\\\"
    case .loneSurrogate: "a string has half of a surrogate pair; complete or remove it"
    case .tooManyLines: "past the limit of \(Limits.pendingRows) rows; split the file"
    case .cellCount(let found, let wanted):
      "\(counted(found, "cell")) where the header has \(wanted); "
        + (found < wanted
          ? "complete the row or remove it" : "put quotes around a value that holds the separator")
    case .invalidImport(let violation): "\(violation); correct that row"
    case .repeatedKey(let key, let earlierPlace):
      "the key \(key) is also \(earlierPlace); keep one of the rows"
    case .badCell(let problem): problem.words(allowingExpressions: false)
    }
  }

  private var lacksField: Bool {
    switch self {
    case .copyText, .swallowedRows: true
    default: false
    }
  }
}

extension Refusal {
  init(_ problem: ImportProblem) {
    self.init(cause: problem)
  }

  init(line: Int, _ problem: ImportProblem) {
    self.init(line: line, cause: problem)
  }

  init(line: Int, cause: any Cause) {
    self.init(.onLine(number: line, cause: cause))
  }

  /// The same cause, for a field's value in a file.
  func about(_ field: Field) -> Refusal {
    let cause = (cause as? ValueProblem).map(ImportProblem.badCell) ?? cause
    return Refusal(.inField(name: field.name, cause: cause))
  }

  func about(_ field: Field, onLine line: Int) -> Refusal {
    Refusal(line: line, cause: about(field).cause)
  }

  var isAboutEncoding: Bool {
    switch cause as? ImportProblem {
    case .inFile(_, _, let cause), .onLine(_, let cause): Refusal(cause: cause).isAboutEncoding
    case .textNotUTF8: true
    default: false
    }
  }
}
