import StetDrafts

/// What a column's default tells of the form of its dates.
enum DefaultEvidence {
  /// The content of a default that is text in quotes.
  static func text(of sql: String) -> String? {
    let bare = sql.drop { $0 == "(" }.reversed().drop { $0 == ")" }.reversed()
    guard bare.count >= 2, let quote = bare.first, "'\"".contains(quote), bare.last == quote else {
      return nil
    }
    return String(bare.dropFirst().dropLast())
  }

  static func isNumber(_ sql: String) -> Bool {
    Double(sql.filter { !"()'".contains($0) }) != nil
  }

  static func form(of sql: String) -> DateForm? {
    if var text = text(of: sql) {
      return text.withUTF8 { WrittenDate($0) }.map { DateForm(.presumedText($0.style)) }
    }
    let sql = String(sql.lowercased().filter { !$0.isWhitespace }.drop { $0 == "(" })
    return storage(ofClock: sql).map { DateForm($0, isLocal: sql.holds("'localtime'")) }
  }

  private static func storage(ofClock sql: String) -> DateForm.Storage? {
    let countsFrom1970 = sql.holds("unixepoch(") || sql.holds("'%s'") || sql.holds("2440587.5")
    if countsFrom1970 {
      if sql.holds("978307200") { return .measure(.appleSeconds) }
      if sql.holds("1000000000") || sql.holds("1e9") { return .count(.unixNanoseconds) }
      if sql.holds("1000000") || sql.holds("1e6") { return .count(.unixMicroseconds) }
      if sql.holds("1000") || sql.holds("86400000") || sql.holds("1e3") {
        return .count(.unixMilliseconds)
      }
      return sql.holds("subsec") ? .measure(.unixSeconds) : .count(.unixSeconds)
    }
    if sql.hasPrefix("julianday(") {
      return .measure(sql.holds("2415018.5") ? .oleDays : .julianDay)
    }
    if sql.hasPrefix("current_date") || sql.hasPrefix("date(") {
      return .presumedText(DateStyle(precision: .day))
    }
    if sql.hasPrefix("current_timestamp") || sql.hasPrefix("datetime(") {
      let hasFraction = sql.holds("subsec")
      return .presumedText(DateStyle(precision: hasFraction ? .fraction(digits: 3) : .second))
    }
    if sql.holds("strftime('%y%m%d'") { return .count(.compactDay) }
    if sql.holds("strftime('%y%m%d%h%m%s'") { return .count(.compactTime) }
    guard sql.hasPrefix("strftime('%y-%m-%d") else { return nil }
    var style = DateStyle(precision: .day)
    if sql.holds("%h:%m") { style.precision = sql.holds(":%s") ? .second : .minute }
    if sql.holds(":%f") { style.precision = .fraction(digits: 3) }
    if sql.holds("%dt") { style.separator = UInt8(ascii: "T") }
    if sql.holds("z'") { style.suffix = [UInt8(ascii: "Z")] }
    return .presumedText(style)
  }
}
