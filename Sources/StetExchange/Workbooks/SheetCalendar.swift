import StetValues

/// A workbook's dates are days since the start of 1900, or of 1904, with the time as their fraction.
struct SheetCalendar {
  let countsFrom1904: Bool

  /// Day 0, for the days from March 1900 on. Before that the count has a 29 February that never was.
  private static let daysFrom1900To1970: Int64 = 25_569
  private static let daysFrom1904To1970: Int64 = 24_107
  private static let firstTrueDay: Double = 61
  private static let millisecondsInDay: Double = 86_400_000
  private static let months: [String] = [
    "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
  ]

  /// The number for a moment in a workbook that counts from 1900. Nil if spreadsheets would not all show
  /// just that moment: they keep milliseconds, and differ about the days before March 1900.
  static func number(for moment: Moment) -> Double? {
    guard moment.nanoseconds == 0, moment.remainder(1000) == 0, moment.hasFourDigitYear else {
      return nil
    }
    let milliseconds = (moment.unixMicroseconds + daysFrom1900To1970 * Moment.day) / 1000
    let number = Double(milliseconds) / millisecondsInDay
    return number >= firstTrueDay ? number : nil
  }

  /// Appends a date or a time in ISO 8601. Returns false if the number is none.
  ///
  /// For a field of text, a date with no year or no day is spelled as it is shown, which is all that
  /// tells what was typed.
  func append(_ number: Double, as format: CellFormat, isForText: Bool, to bytes: inout [UInt8])
    -> Bool
  {
    guard abs(number) < 1e7 else { return false }
    let microseconds = Int64((number * Self.millisecondsInDay).rounded()) * 1000
    guard format != .time else {
      Self.append(duration: microseconds, to: &bytes)
      return true
    }
    let isEarly = !countsFrom1904 && (0..<Self.firstTrueDay).contains(number)
    guard !isEarly || (1..<60).contains(number) else { return false }
    let start =
      countsFrom1904 ? Self.daysFrom1904To1970 : Self.daysFrom1900To1970 - (isEarly ? 1 : 0)
    let moment = Moment(unixMicroseconds: microseconds - start * Moment.day)
    guard moment.hasFourDigitYear else { return false }
    switch format {
    case .dayAndMonth where isForText, .monthAndYear where isForText:
      let (year, month, day) = moment.calendarDay
      let name = Self.months[month - 1]
      bytes +=
        (format == .dayAndMonth ? "\(day)-\(name)" : "\(name)-\(SpelledDate.padded(year % 100))")
        .utf8
    case .dayAndTime(let isInUTC):
      DateStyle(showing: moment).append(moment, to: &bytes)
      if isInUTC { bytes += "+00".utf8 }
    default:
      let isMidnight = moment.remainder(Moment.day) == 0
      (isMidnight ? DateStyle(precision: .day) : DateStyle(showing: moment)).append(
        moment, to: &bytes)
    }
    return true
  }

  /// `09:30:00`, or `36:00:00.5`.
  private static func append(duration: Int64, to bytes: inout [UInt8]) {
    let withinHour = Moment(unixMicroseconds: abs(duration) % Moment.hour)
    bytes += ((duration < 0 ? "-" : "") + SpelledDate.padded(Int(abs(duration) / Moment.hour))).utf8
    bytes += withinHour.shown.dropFirst("1970-01-01 00".count)
  }
}
