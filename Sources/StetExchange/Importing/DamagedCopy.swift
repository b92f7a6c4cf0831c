import StetDrafts
import StetValues

/// A cell of a CSV or TSV file, which may be what a spreadsheet has made of a stored value.
struct DamagedCopy {
  /// What a damaged copy has in common with its original.
  enum Likeness: Hashable {
    case exact(Value)
    case number(Digits)
    /// The sum of the day and the month, which may have changed places, and the minute of the day.
    case time(Int, Int64)
    case ascii([UInt8])
  }

  /// Nil for a cell that could not be read.
  private let value: Value?
  private let text: [UInt8]
  private let field: Field

  /// A spreadsheet holds a number in a real, and writes no more digits of it than these.
  private static let digitLimit: Int = 15
  /// The width to which it rounds a fraction that has no format.
  private static let generalWidth: Int = 11

  /// `spelling` is the cell as it was written, where its value does not tell that.
  init(_ value: Value?, spelling: [UInt8]?, in field: Field) {
    (self.value, self.field) = (value, field)
    switch (spelling, value) {
    case (let text?, _), (nil, .text(let text)): self.text = text
    case (nil, let number?) where number.isNumber:
      text = Array(ValueText.text(number, as: .numeric).utf8)
    default: text = []
    }
  }

  /// The cell, for a message.
  var mention: String { text.isEmpty ? "an empty cell" : Value.text(text).mention }

  func isCopy(of stored: Value) -> Bool { isRetypedCopy(of: stored) || isGarbledCopy(of: stored) }

  /// Whether a spreadsheet has taken the stored value for a number, a time or a truth, and written that.
  func isRetypedCopy(of stored: Value) -> Bool {
    guard value != .null else { return false }
    if isNumber(copying: stored) || isTime(copying: stored) { return true }
    guard case .text(let original) = stored else { return false }
    let isTruth = ["TRUE", "FALSE"].contains { text.elementsEqual($0.utf8) }
    return (isTruth && original.elementsEqual(text) { $0.asciiLowercased == $1.asciiLowercased })
      || Self.withoutThousandsMarks(original) == text || isAmount(copying: original)
      || isOverflow(of: original) || TextTakenForTime.isCopy(text, of: original)
  }

  /// For a workbook's cell that holds a date or a number, and so shows that a spreadsheet has read it as
  /// one. How it was written, with its currency, is then in the cell's format.
  func isTypedCopy(of stored: Value) -> Bool {
    guard !isRetypedCopy(of: stored) else { return true }
    guard case .text(let original) = stored else { return false }
    if let date = text.withUnsafeBufferPointer({ WrittenDate($0) }) {
      return TextTakenForTime.couldRead(original, as: date.moment)
    }
    guard let amount = Amount(original), let digits else { return false }
    return amount.units.contains { $0 != "%" } && amount.readings.contains(digits)
  }

  /// Whether it is the stored text after a trip through another encoding, or with other line ends.
  func isGarbledCopy(of stored: Value) -> Bool {
    guard case .text(let original) = stored else { return false }
    guard value != .null else { return original.isEmpty && text.isEmpty }
    return GarbledText.withPlainLineEnds(original) == GarbledText.withPlainLineEnds(text)
      || GarbledText.hasLostLetters(text, of: original)
      || GarbledText.isMisreading(text, of: original)
  }

  // MARK: Finding originals

  /// What its original would have among its `likenesses(of:)`. Empty if it cannot be a copy of anything.
  var likenesses: [Likeness] {
    var found = moments.map { Self.likeness(of: $0.moment) }
    if let digits, !field.affinity.isNumeric || keptDigits != nil {
      found.append(.number(digits))
    }
    if let parts = TextTakenForTime.shortDate(text) { found.append(.time(parts.sum, -1)) }
    let mayBeGarbled = text.contains { $0 == UInt8(ascii: "?") || $0 >= 0x80 }
    return found + (mayBeGarbled ? [.ascii(GarbledText.plainCharacters(of: text))] : [])
  }

  /// `digitCounts` are the `keptDigits` of the cells that it may be the original of.
  static func likenesses(of stored: Value, in field: Field, digitCounts: Set<Int>) -> [Likeness] {
    var found: [Likeness] = [.exact(stored)]
    if let digits = Digits(of: stored) {
      let copies = [digits, digits.truncated(to: digitLimit)] + digitCounts.map(digits.rounded)
      found += Set(copies).map(Likeness.number)
    }
    if let moment = moment(of: stored, in: field) { found.append(likeness(of: moment)) }
    guard case .text(let text) = stored else { return found }
    if let plain = withoutThousandsMarks(text), let digits = Digits(of: .text(plain)) {
      found.append(.number(digits))
    }
    return found + TextTakenForTime.shortDates(madeOf: text).prefix(1).map { .time($0.sum, -1) }
      + GarbledText.plainCharacters(ofCopiesOf: text).map(Likeness.ascii)
  }

  private static func likeness(of moment: Moment) -> Likeness {
    let (_, month, day) = moment.calendarDay
    return .time(day + month, moment.remainder(Moment.day) / Moment.minute)
  }

  // MARK: Numbers

  /// In some countries the mark is a comma.
  private var digits: Digits? {
    text.map { $0 == UInt8(ascii: ",") ? UInt8(ascii: ".") : $0 }.withUnsafeBufferPointer(
      Digits.init)
  }

  /// `1000` for `1,000`, `1.000` or `1 000`. Nil for any other text.
  private static func withoutThousandsMarks(_ text: [UInt8]) -> [UInt8]? {
    guard text.count >= 5, text.allSatisfy({ $0 &- 48 < 10 || ",. -".utf8.contains($0) }),
      let number = text.withUnsafeBufferPointer(SpelledNumber.init)
    else { return nil }
    return [Habit.decimalPoint, .decimalComma].compactMap(number.plain).first { plain in
      plain.count < text.count && plain.first == text.first && plain.last == text.last
    }
  }

  /// `5.00%` for `5%`, `$1,000.00` for `$1000`, `-5` for `(5)` or `5-`, and `1000.5` for `1,000.50`.
  /// A spreadsheet keeps the unit.
  private func isAmount(copying original: [UInt8]) -> Bool {
    let hasAccountantsSign =
      original.first == UInt8(ascii: "(") || original.last == UInt8(ascii: "-")
    guard let stored = Amount(original),
      !stored.units.isEmpty || hasAccountantsSign || Self.withoutThousandsMarks(original) != nil,
      let copy = Amount(text)
    else { return false }
    return stored.units == copy.units && !stored.readings.isDisjoint(with: copy.readings)
  }

  /// A hash such as `12e4567` reads as a number too large to hold, and comes back as the largest.
  private func isOverflow(of original: [UInt8]) -> Bool {
    text.starts(with: "1.797693134862".utf8)
      && Double(String(decoding: original, as: UTF8.self))?.isInfinite == true
  }

  /// How many digits it has kept, if it is spelled as a number that a spreadsheet has rounded.
  var keptDigits: Int? {
    guard let digits else { return nil }
    let mantissa = text.prefix { $0 | 0x20 != UInt8(ascii: "e") }
    let written = mantissa.filter { $0 &- 48 < 10 }.drop { $0 == 48 }.count
    if mantissa.count < text.count { return written }
    let isFraction = text.contains { $0 == UInt8(ascii: ".") || $0 == UInt8(ascii: ",") }
    if isFraction {
      return text.count >= Self.generalWidth && written <= Self.digitLimit ? written : nil
    }
    return written > Self.digitLimit && digits.count <= Self.digitLimit ? Self.digitLimit : nil
  }

  private func isNumber(copying stored: Value) -> Bool {
    guard let digits, let original = Digits(of: stored) else { return false }
    if let keptDigits, digits == original.rounded(to: keptDigits) { return true }
    let whole = text.drop { $0 == UInt8(ascii: "-") }.prefix { $0 &- 48 < 10 }
    // So long a whole part leaves no room for the fraction.
    if case .real = stored, whole.count >= Self.generalWidth - 1,
      digits == original.rounded(to: whole.count)
    {
      return true
    }
    // 0.30000000000000004 comes back as 0.3.
    let limited = [original.truncated(to: Self.digitLimit), original.rounded(to: Self.digitLimit)]
    guard limited.contains(digits) else { return false }
    // Whoever adds a zero or a sign does so by hand.
    let hasFraction = whole.endIndex < text.count
    return (whole.count == 1 || (!whole.isEmpty && whole.first != 48))
      && !(hasFraction && text.last == 48)
  }

  // MARK: Times

  /// The times that it could be, each with its precision.
  private var moments: [(moment: Moment, resolution: Int64, hasCentury: Bool)] {
    text.withUnsafeBufferPointer { text in
      let spelled = WrittenDate(text) == nil ? SpelledDate(text) : nil
      let orders = spelled?.evidentOrder.flatMap { spelled?.hasCentury == true ? [$0] : nil }
      let spellings = spelled.map { date in (orders ?? [.dayFirst, .monthFirst]).map(date.iso) }
      return (spellings ?? [Array(text)]).compactMap { iso in
        guard let written = iso.withUnsafeBufferPointer({ WrittenDate($0) }) else { return nil }
        // A day alone has lost nothing, and so stands for its midnight.
        let resolution = written.style.precision == .day ? 1 : written.style.resolution
        // In other text, ISO 8601 with seconds is as a person chose to write it.
        guard field.form.date != nil || spelled != nil || written.style.precision == .minute else {
          return nil
        }
        return (written.moment, resolution, spelled?.hasCentury ?? true)
      }
    }
  }

  private static func moment(of stored: Value, in field: Field) -> Moment? {
    stored.withCell { cell in
      guard case .text(let text) = cell, field.form.date == nil else {
        return field.form.date?.moment(of: cell)
      }
      return WrittenDate(text)?.moment
    }
  }

  private func isTime(copying stored: Value) -> Bool {
    guard let original = Self.moment(of: stored, in: field) else { return false }
    // Where the file has shown which way it writes its dates, only that reading counts.
    let read = field.form.date == nil ? nil : value.flatMap { Self.moment(of: $0, in: field) }
    return moments.contains { moment, resolution, hasCentury in
      let nearest = original.adding(Moment.second / 2).cut(to: resolution)
      if resolution == Moment.second * 1000, moment == nearest, read ?? moment == moment {
        return true
      }
      let cut = original.cut(to: resolution)
      guard !hasCentury else { return moment == cut && (read ?? moment) == moment }
      let (day, known) = (moment.calendarDay, cut.calendarDay)
      return (day.year, day.month, day.day) == (known.year % 100, known.month, known.day)
        && moment.remainder(Moment.day) == cut.remainder(Moment.day)
    }
  }
}

/// A number with a currency or a percent sign, or with neither.
private struct Amount {
  let units: [Unicode.Scalar]
  /// With a decimal point, and with a decimal comma.
  let readings: Set<Digits>

  init?(_ text: [UInt8]) {
    let bare = text.filter { $0 != UInt8(ascii: "%") }
    guard let number = bare.withUnsafeBufferPointer(SpelledNumber.init) else { return nil }
    units = String(decoding: text, as: UTF8.self).unicodeScalars.filter { scalar in
      scalar == "%" || SpelledNumber.currencies.contains(scalar)
    }
    let spellings = [Habit.decimalPoint, .decimalComma].compactMap(number.plain)
    readings = Set(spellings.compactMap { Digits(of: .text($0)) })
  }
}
