import StetValues

/// What a spreadsheet makes of text that only resembles a date or a time of day.
enum TextTakenForTime {
  /// A date of two parts, such as `2-Sep` or `Mar-26`.
  struct ShortDate: Equatable {
    /// The day, or the year within its century.
    let number: Int
    let month: Int

    /// The same whichever of the two was taken for the month.
    var sum: Int { number + month }
  }

  private static let months: [String] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
  ]
  /// Longer text is not looked at, which keeps an import of ordinary text quick.
  private static let lengthLimit: Int = 32

  static func isCopy(_ copy: [UInt8], of original: [UInt8]) -> Bool {
    guard copy.count <= lengthLimit, original.count <= lengthLimit else { return false }
    if let seconds = secondsOnClock(copy), seconds == secondsOnClock(original) { return true }
    // `12:30:45.50` for `12:30:45.5`
    if copy == original + "0".utf8, let point = original.firstIndex(of: UInt8(ascii: ".")) {
      return secondsOnClock(Array(original[..<point])) != nil
    }
    if let date = shortDate(copy) { return shortDates(madeOf: original).contains(date) }
    return isDateWithoutCentury(copy, madeOf: original) || isRespelledISO(copy, of: original)
  }

  // MARK: Times of day

  /// `09:00`, `9:0:0`, `9 am` and `9:00:00 AM` all give the same. A duration such as `25:00` counts too.
  private static func secondsOnClock(_ text: [UInt8]) -> Int? {
    var clock = lowercased(text).filter { !$0.isWhitespace }[...]
    let isAfternoon = clock.hasSuffix("pm")
    let hasHalfOfDay = isAfternoon || clock.hasSuffix("am")
    if hasHalfOfDay { clock.removeLast(2) }
    let words = clock.split(separator: ":", omittingEmptySubsequences: false)
    let numbers = words.compactMap { word in word.count <= 3 ? Int(word) : nil }
    guard numbers.count == words.count, numbers.count <= 3, numbers.count > 1 || hasHalfOfDay,
      numbers.dropFirst().allSatisfy((0..<60).contains), let written = numbers.first
    else { return nil }
    let hour = hasHalfOfDay ? written % 12 + (isAfternoon ? 12 : 0) : written
    let rest = Array(numbers.dropFirst()) + [0, 0]
    return hour * 3600 + rest[0] * 60 + rest[1]
  }

  // MARK: Dates

  /// For `2-Sep`, which is what becomes of `SEPT2` and of `9-2`, and `Mar-26`, of `2026-03`.
  static func shortDate(_ text: [UInt8]) -> ShortDate? {
    guard text.count <= 6 else { return nil }
    let parts = lowercased(text).split(separator: "-").map(String.init)
    guard parts.count == 2, let number = parts.compactMap({ Int($0) }).first,
      let month = parts.compactMap(months.firstIndex).first
    else { return nil }
    return ShortDate(number: number, month: month + 1)
  }

  /// The dates of two parts that a spreadsheet could read in `text`.
  static func shortDates(madeOf text: [UInt8]) -> [ShortDate] {
    guard text.count <= 14, text.last.map({ $0 &- 48 < 10 }) == true else { return [] }
    let word = lowercased(text)
    if let month = months.firstIndex(where: word.hasPrefix),
      let number = Int(word.drop(while: \.isLetter).drop(while: \.isWhitespace))
    {
      let isDayOrYear = (1...31).contains(number) || (1900...2999).contains(number)
      return isDayOrYear ? [ShortDate(number: number % 100, month: month + 1)] : []
    }
    let numbers = word.split { $0 == "-" || $0 == "/" }.map { Int($0) ?? 0 }
    guard numbers.count == 2 else { return [] }
    if numbers[0] >= 1900, numbers[1] <= 12 {
      return [ShortDate(number: numbers[0] % 100, month: numbers[1])]
    }
    guard numbers.allSatisfy((1...31).contains) else { return [] }
    return [
      ShortDate(number: numbers[0], month: numbers[1]),
      ShortDate(number: numbers[1], month: numbers[0]),
    ]
  }

  /// Whether a spreadsheet could read `text` as this moment, in whatever century. It supplies the year
  /// that `Jan 5` lacks, and the day that `March 2026` does.
  static func couldRead(_ text: [UInt8], as moment: Moment) -> Bool {
    guard text.count <= lengthLimit else { return false }
    let (year, month, day) = moment.calendarDay
    let parts = shortDates(madeOf: text)
    if parts.contains(ShortDate(number: day, month: month)) { return true }
    if day == 1 && parts.contains(ShortDate(number: year % 100, month: month)) { return true }
    return readings(of: text).contains { reading in
      let read = reading.calendarDay
      return (read.year % 100, read.month, read.day) == (year % 100, month, day)
        && reading.remainder(Moment.day) == moment.remainder(Moment.day)
    }
  }

  /// With the day first, and with the month first.
  private static func readings(of text: [UInt8]) -> [Moment] {
    guard let date = text.withUnsafeBufferPointer(SpelledDate.init) else { return [] }
    return [Habit.dayFirst, .monthFirst].compactMap { order in
      date.iso(order: order).withUnsafeBufferPointer { WrittenDate($0) }?.moment
    }
  }

  /// `01/05/26` for `Jan 5` or `1/5/2026`. Nobody tidies a date by taking its century away.
  private static func isDateWithoutCentury(_ copy: [UInt8], madeOf original: [UInt8]) -> Bool {
    copy.withUnsafeBufferPointer(SpelledDate.init)?.hasCentury == false
      && readings(of: copy).contains { couldRead(original, as: $0) }
  }

  /// `2026-01-01` for `2026-1-1`, seconds added to a time, or its fraction cut to thousandths.
  private static func isRespelledISO(_ copy: [UInt8], of original: [UInt8]) -> Bool {
    guard let written = copy.withUnsafeBufferPointer({ WrittenDate($0) }) else { return false }
    guard let stored = original.withUnsafeBufferPointer({ WrittenDate($0) }) else {
      return original.starts(with: copy.prefix(5))
        && original.withUnsafeBufferPointer(SpelledDate.init)?.iso(order: []) == copy
    }
    let nanosecondsInThousandth: Int64 = 1_000_000
    let nearby = [stored.moment, stored.moment.adding(Moment.second / 2000)]
    let hasLostDigits =
      written.style.resolution == nanosecondsInThousandth
      && stored.style.resolution < nanosecondsInThousandth
      && nearby.contains { $0.cut(to: nanosecondsInThousandth) == written.moment }
    return hasLostDigits || (stored.style.precision == .minute && copy == original + ":00".utf8)
  }

  private static func lowercased(_ text: [UInt8]) -> String {
    String(decoding: text, as: UTF8.self).lowercased()
  }
}
