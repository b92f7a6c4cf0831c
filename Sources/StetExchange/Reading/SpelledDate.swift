import StetValues

/// A date that is not ISO 8601: `31/01/2026`, `2026/1/31 9:05`, `Jan 31, 2026 2:30 PM`.
struct SpelledDate {
  private static let months: [String] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
  ]
  private static let weekdays: [String] = [
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday",
  ]

  private let year: Int
  /// The day and the month, in the order written if `isOrdered` is false.
  private let pair: (Int, Int)
  private let isOrdered: Bool
  /// The time and zone in ISO 8601, after a space, or nothing.
  private let time: String
  let hasCentury: Bool

  init?(_ bytes: UnsafeBufferPointer<UInt8>) {
    guard bytes.count <= 64 else { return nil }
    var day = String(decoding: bytes, as: UTF8.self).lowercased()[...]
    if let colon = day.firstIndex(of: ":") {
      guard let gap = day[..<colon].lastIndex(where: { !$0.isNumber }),
        day[gap].isWhitespace || day[gap] == "t", let time = Self.time(day[gap...].dropFirst())
      else { return nil }
      self.time = " " + time
      day = day[..<gap]
    } else {
      time = ""
    }
    var words = day.split { $0.isWhitespace || "/.-,".contains($0) }
    if words.count == 4, Self.position(of: words[0], in: Self.weekdays) != nil {
      words.removeFirst()
    }
    guard words.count == 3, day.first != "-" else { return nil }
    let isYearFirst = words[0].count == 4 && Self.number(words[0]) != nil
    let yearWord = words.remove(at: isYearFirst ? 0 : 2)
    guard let year = Int(yearWord), yearWord.count == 4 || yearWord.count == 2 else { return nil }
    self.year = year
    hasCentury = yearWord.count == 4
    if let named = words.firstIndex(where: { $0.first?.isLetter == true }) {
      guard let month = Self.position(of: words[named], in: Self.months),
        let number = Self.number(words[1 - named])
      else { return nil }
      pair = (number, month + 1)
      isOrdered = true
    } else {
      guard let first = Self.number(words[0]), let second = Self.number(words[1]) else {
        return nil
      }
      pair = isYearFirst ? (second, first) : (first, second)
      // Nobody puts the month first between dots.
      isOrdered = isYearFirst || day.contains(".")
    }
  }

  /// The order that it must have, none if that does not matter, or nil if either would do.
  var evidentOrder: Habit? {
    if isOrdered || pair.0 == pair.1 || !hasCentury { return [] }
    return pair.0 > 12 ? .dayFirst : pair.1 > 12 ? .monthFirst : nil
  }

  func iso(order: Habit) -> [UInt8] {
    let (day, month) = order == .monthFirst ? (pair.1, pair.0) : pair
    return Array("\(Self.padded(year, 4))-\(Self.padded(month))-\(Self.padded(day))\(time)".utf8)
  }

  private static func time(_ text: Substring) -> String? {
    var rest = text.drop(while: \.isNumber).filter { !$0.isWhitespace }
    guard var hour = Int(text.prefix(while: \.isNumber)) else { return nil }
    if rest.hasSuffix("am") || rest.hasSuffix("pm") {
      guard (1...12).contains(hour) else { return nil }
      hour = hour % 12 + (rest.hasSuffix("pm") ? 12 : 0)
      rest.removeLast(2)
    }
    if rest.hasSuffix("gmt") { rest = rest.dropLast(3) + "z" }
    return padded(hour) + rest.uppercased()
  }

  private static func number(_ word: Substring) -> Int? {
    let isOrdinal = ["st", "nd", "rd", "th"].contains(word.suffix(2))
    return word.first?.isNumber == true && word.count <= 4
      ? Int(word.dropLast(isOrdinal ? 2 : 0)) : nil
  }

  private static func position(of word: Substring, in names: [String]) -> Int? {
    word.count < 3 ? nil : names.firstIndex { $0.hasPrefix(word) }
  }

  static func padded(_ number: Int, _ width: Int = 2) -> String {
    String(repeating: "0", count: max(width - String(number).count, 0)) + String(number)
  }
}

extension UnsafeBufferPointer<UInt8> {
  /// In ISO 8601 or otherwise.
  var spellsDate: Bool { WrittenDate(withoutPadding) != nil || SpelledDate(withoutPadding) != nil }
}
