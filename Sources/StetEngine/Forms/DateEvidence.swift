import StetDrafts

/// Decides whether a column holds dates, and in which form. Values outweigh the declaration.
struct DateEvidence {
  private let name: ColumnName
  private let type: String
  private let affinity: Affinity
  private let defaultForm: DateForm?
  private let isNamedByCoreData: Bool

  /// `type` is the declared type in upper case.
  init(name: String, type: String, affinity: Affinity, defaultSQL: String?) {
    self.name = ColumnName(name)
    self.type = type
    self.affinity = affinity
    defaultForm = defaultSQL.flatMap(Self.form(ofDefault:))
    isNamedByCoreData = type == "TIMESTAMP" && name.hasPrefix("Z") && name == name.uppercased()
  }

  private var isDeclared: Bool {
    type.hasPrefix("DATE") || type.holds("TIMESTAMP") || type.holds("DATETIME")
  }

  private var isExpected: Bool { isDeclared || defaultForm != nil || name.meansDate }

  func form(sample: () throws -> Sample) rethrows -> DateForm? {
    guard isExpected || !affinity.isNumeric || name.allowsDate else { return nil }
    var numbers: [Double] = []
    var styles: [DateStyle: Int] = [:]
    var otherCount = 0
    let isExpected = isExpected
    let mayHoldDates = try sample().allSatisfy { cell in
      switch cell {
      // Zero, -1 and empty text often stand for "never".
      case .null, .integer(0), .integer(-1), .real(0), .unsavedKey: break
      case .text(let bytes) where bytes.isEmpty: break
      case .integer(let number): numbers.append(Double(number))
      case .real(let number): numbers.append(number)
      case .text(let bytes):
        if let date = WrittenDate(bytes) {
          styles[date.style, default: 0] += 1
        } else if isExpected {
          otherCount += 1
        } else {
          return false
        }
      case .blob: otherCount += 1
      }
      return true
    }
    guard mayHoldDates else { return nil }
    let dateCount = styles.values.reduce(0, +)
    if dateCount + numbers.count + otherCount == 0 { return presumedForm }
    if dateCount >= max(numbers.count, otherCount), let style = Self.commonest(of: styles) {
      return isExpected || numbers.count + otherCount == 0 ? .text(style) : nil
    }
    if otherCount > numbers.count { return isDeclared ? .foreignText : nil }
    if isExpected { return form(ofExpected: numbers) }
    let units = numbers.map { Self.unit(of: $0, seconds: 946_684_800..<4_102_444_800) }
    guard name.allowsDate, let unit = units.first ?? nil, units.allSatisfy({ $0 == unit }) else {
      return nil
    }
    return refined(unit, by: numbers)
  }

  private var presumedForm: DateForm? {
    if let defaultForm { return affinity == .text && defaultForm.holdsNumbers ? nil : defaultForm }
    guard isExpected else { return nil }
    let holdsText = isDeclared ? affinity != .integer && affinity != .real : !affinity.isNumeric
    guard holdsText, !isNamedByCoreData else { return name.unit ?? .unknownUnit }
    let isDayOnly = isDeclared ? type == "DATE" : name.meansDayOnly
    return .presumedText(DateStyle(precision: isDayOnly ? .day : .second))
  }

  private func form(ofExpected numbers: [Double]) -> DateForm {
    if isNamedByCoreData && numbers.contains(where: { $0 < 1.2e9 }) { return .coreData }
    let units = numbers.compactMap { Self.unit(of: $0, seconds: 1e8..<1e10) }
    // Times near 1970 are small in any unit, so a few of them may look like a coarser one.
    for unit in [DateForm.unixMicroseconds, .unixMilliseconds, .unixSeconds, .julianDay]
    where units.count(where: { $0 == unit }) * 2 > numbers.count {
      return refined(unit, by: numbers)
    }
    if let defaultForm, defaultForm.holdsNumbers { return defaultForm }
    return .unknownUnit
  }

  private func refined(_ unit: DateForm, by numbers: [Double]) -> DateForm {
    let hasFractions = affinity == .real || numbers.contains { $0 != $0.rounded() }
    return unit == .unixSeconds && hasFractions ? .unixFractionalSeconds : unit
  }

  /// The unit in which `number` falls within a span of Unix seconds.
  private static func unit(of number: Double, seconds: Range<Double>) -> DateForm? {
    if (2_378_496..<2_524_594).contains(number) { return .julianDay }  // 1800 to 2200
    if seconds.contains(abs(number)) { return .unixSeconds }
    if seconds.contains(abs(number) / 1e3) { return .unixMilliseconds }
    return seconds.contains(abs(number) / 1e6) ? .unixMicroseconds : nil
  }

  /// A tie goes to the finer style, and never depends on the dictionary's order.
  private static func commonest(of styles: [DateStyle: Int]) -> DateStyle? {
    styles.max {
      ($0.value, -$0.key.resolution, $0.key.description)
        < ($1.value, -$1.key.resolution, $1.key.description)
    }?.key
  }

  private static func form(ofDefault sql: String) -> DateForm? {
    let sql = String(sql.lowercased().filter { !$0.isWhitespace }.drop { $0 == "(" })
    guard !sql.hasPrefix("'"), !sql.hasPrefix("\"") else { return nil }
    let countsFrom1970 = sql.holds("unixepoch(") || sql.holds("'%s'") || sql.holds("2440587.5")
    if countsFrom1970 {
      if sql.holds("978307200") { return .coreData }
      if sql.holds("1000000") || sql.holds("1e6") { return .unixMicroseconds }
      if sql.holds("1000") || sql.holds("86400000") || sql.holds("1e3") { return .unixMilliseconds }
      return sql.holds("subsec") ? .unixFractionalSeconds : .unixSeconds
    }
    if sql.hasPrefix("julianday(") { return .julianDay }
    if sql.hasPrefix("current_date") || sql.hasPrefix("date(") {
      return .presumedText(DateStyle(precision: .day))
    }
    if sql.hasPrefix("current_timestamp") || sql.hasPrefix("datetime(") {
      let hasFraction = sql.holds("subsec")
      return .presumedText(DateStyle(precision: hasFraction ? .fraction(digits: 3) : .second))
    }
    guard sql.hasPrefix("strftime('%y-%m-%d") else { return nil }
    var style = DateStyle(precision: .day)
    if sql.holds("%h:%m") { style.precision = sql.holds(":%s") ? .second : .minute }
    if sql.holds(":%f") { style.precision = .fraction(digits: 3) }
    if sql.holds("%dt") { style.separator = UInt8(ascii: "T") }
    if sql.holds("z'") { style.suffix = [UInt8(ascii: "Z")] }
    return .presumedText(style)
  }
}
