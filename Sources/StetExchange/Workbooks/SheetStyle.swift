/// The styles of an exported workbook, by their numbers in it.
enum SheetStyle: Int, CaseIterable {
  case general, text, heading, day, second, millisecond, secondInUTC, millisecondInUTC

  /// The mark `UTC` tells the reader, and `import` in any zone, what the time means.
  var formatCode: String {
    switch self {
    case .general: "General"
    case .text, .heading: "@"
    case .day: "yyyy\\-mm\\-dd"
    case .second: "yyyy\\-mm\\-dd\\ hh:mm:ss"
    case .millisecond: "yyyy\\-mm\\-dd\\ hh:mm:ss.000"
    case .secondInUTC: "yyyy\\-mm\\-dd\\ hh:mm:ss\" UTC\""
    case .millisecondInUTC: "yyyy\\-mm\\-dd\\ hh:mm:ss.000\" UTC\""
    }
  }

  /// The format's own numbers end below 164.
  var formatNumber: Int {
    switch self {
    case .general: 0
    case .text, .heading: 49
    default: 164 + rawValue
    }
  }

  /// In characters. A spreadsheet shows `###` for a date that does not fit.
  var width: Int {
    switch self {
    case .general, .day: 12
    case .text, .heading: 24
    case .second, .millisecond: 24
    case .secondInUTC, .millisecondInUTC: 28
    }
  }
}
