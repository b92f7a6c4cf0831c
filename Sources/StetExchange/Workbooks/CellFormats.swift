import StetDrafts
import StetEngine
import StetValues

/// What a cell's number format says that its value is.
enum CellFormat: Equatable {
  case number
  /// `@`, under which whatever is typed stays text.
  case text
  /// `00000`, as for a postal code.
  case digits(width: Int)
  case percentage
  case day
  /// `d-mmm` and `mmm-yy`, which a spreadsheet picks when it takes `SEPT2` or `2026-03` for a date.
  case dayAndMonth, monthAndYear
  case dayAndTime(isInUTC: Bool)
  /// A time of day, or a duration.
  case time

  /// One of those that need no code.
  init(builtIn number: Int) {
    self =
      switch number {
      case 9, 10: .percentage
      case 14, 15, 27...31, 34...36, 50...58: .day
      case 16: .dayAndMonth
      case 17: .monthAndYear
      case 18...21, 32, 33, 45...47: .time
      case 22: .dayAndTime(isInUTC: false)
      case 49: .text
      default: .number
      }
  }

  init(code: String) {
    if code == "@" {
      self = .text
      return
    }
    if code.count > 1, code.count <= 40, code.allSatisfy({ $0 == "0" }) {
      self = .digits(width: code.count)
      return
    }
    let letters = Self.symbols(in: code)
    let hasDay = letters.contains("y") || letters.contains("d")
    let hasTime = letters.contains("h") || letters.contains("s")
    switch letters.filter(\.isLetter) {
    case "general": self = .number
    case "dmmm": self = .dayAndMonth
    case "mmmyy": self = .monthAndYear
    case _ where hasDay && hasTime:
      // Spreadsheets rewrite `"UTC"` as `\U\T\C`.
      self = .dayAndTime(isInUTC: code.filter { $0 != "\\" }.holds("UTC"))
    case _ where hasTime: self = .time
    case _ where hasDay || letters.contains("m"): self = .day
    default: self = letters.contains("%") ? .percentage : .number
    }
  }

  /// The first section of a code in lower case, without its literal text, colours and conditions.
  private static func symbols(in code: String) -> String {
    var symbols = ""
    var rest = code.lowercased()[...]
    while let character = rest.popFirst(), character != ";" {
      switch character {
      case "\"": rest = rest.drop { $0 != "\"" }.dropFirst()
      case "\\", "_", "*": rest = rest.dropFirst()
      case "[":
        let content = rest.prefix { $0 != "]" }
        // `[h]` and `[mm]` count the hours or minutes of a duration.
        if !content.isEmpty, content.allSatisfy("hms".contains) { symbols += "h" }
        rest = rest[content.endIndex...].dropFirst()
      default: symbols.append(character)
      }
    }
    return symbols
  }
}

/// Reads a workbook's styles, for their number formats alone.
final class CellFormats: XMLReader {
  private var custom: [Int: CellFormat] = [:]
  private var numbers: [Int] = []
  /// Other lists have elements of the same names.
  private var isInFormats: Bool = false
  private var isInCellStyles: Bool = false

  /// By the number of a cell's style.
  var formats: [CellFormat] { numbers.map { custom[$0] ?? CellFormat(builtIn: $0) } }

  func open(_ name: XMLName, _ attributes: XMLAttributes) throws {
    if name.is("numfmts") { isInFormats = true }
    if name.is("cellxfs") { isInCellStyles = true }
    let number = attributes["numfmtid"].flatMap { Int($0) } ?? 0
    if isInCellStyles && name.is("xf") {
      try Memory.hold(byteCount: 32)
      numbers.append(number)
    } else if isInFormats && name.is("numfmt") {
      custom[number] = CellFormat(code: String((attributes["formatcode"] ?? "").prefix(1000)))
    }
  }

  func close(_ name: XMLName) {
    if name.is("numfmts") { isInFormats = false }
    if name.is("cellxfs") { isInCellStyles = false }
  }
}
