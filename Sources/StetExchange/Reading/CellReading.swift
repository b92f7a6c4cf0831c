import StetDrafts

/// How a cell was written.
enum CellStyle {
  /// Without quotes, as a person or a spreadsheet writes it.
  case bare
  /// In quotes, in a file that quotes only with reason.
  case quoted
  /// In quotes, in a file where that means nothing.
  case alwaysQuoted
  /// Without quotes, as a program writes it: a cell of raw CSV, or a workbook's number or date.
  case raw
  /// Text that means just what it says: a string in JSON, a workbook's text, or raw CSV in quotes.
  case literal

  /// Whether an empty cell is NULL, and `x'C0'` a blob.
  var isUnquoted: Bool { self == .bare || self == .raw }
  /// Whether an apostrophe in front may only be there for a spreadsheet's sake.
  var mayBeMadeInert: Bool { self != .raw && self != .literal }
}

/// A way of writing that a cell can give away, and that other cells need in order to be read.
struct Habit: OptionSet {
  static let decimalPoint: Habit = Habit(rawValue: 1)
  static let decimalComma: Habit = Habit(rawValue: 2)
  static let dayFirst: Habit = Habit(rawValue: 4)
  static let monthFirst: Habit = Habit(rawValue: 8)

  let rawValue: UInt8
}

enum CellReading {
  /// Part of the text that was read, or a plain number.
  case borrowed(Cell)
  case value(Value, shows: Habit = [])
  /// It depends on which of these the file has.
  case either(Habit, Habit)
}
