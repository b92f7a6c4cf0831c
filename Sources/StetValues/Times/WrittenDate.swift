/// An ISO 8601 date or time, and the style in which it was written.
package struct WrittenDate {
  package private(set) var moment: Moment
  package private(set) var style: DateStyle = DateStyle(precision: .day)

  /// A compact one, such as `20260301`, could as well be a number, so it must be asked for.
  package init?(_ text: UnsafeBufferPointer<UInt8>, isCompact: Bool = false) {
    var scanner = DateScanner(text: text)
    style.isCompact = isCompact
    guard let year = scanner.digits(4), isCompact || scanner.take("-"),
      let month = scanner.digits(2), isCompact || scanner.take("-"), let day = scanner.digits(2),
      let midnight = Moment(year: year, month: month, day: day)
    else { return nil }
    moment = midnight
    if scanner.isAtEnd { return }
    guard readTime(&scanner), readZone(&scanner), scanner.isAtEnd else { return nil }
  }

  /// Whether `text`, from which this was read, is just what a column in that style stores for it.
  package func isSpelled(_ text: UnsafeBufferPointer<UInt8>, in wanted: DateStyle) -> Bool {
    guard wanted.isNative else { return style == wanted }
    guard !text.starts(with: "0000".utf8), style.precision != .minute,
      (style.precision == .day) == (wanted.precision == .day),
      style.resolution >= wanted.resolution, style.precision == .day || text[10] == wanted.separator
    else { return false }
    if case .fraction(let digits) = style.precision, text[19 + digits] == 48 { return false }
    var own = style
    (own.precision, own.isNative) = (wanted.precision, true)
    return own == wanted
  }

  private mutating func readTime(_ scanner: inout DateScanner) -> Bool {
    if scanner.take("T") || scanner.take("t") {
      style.separator = UInt8(ascii: "T")
    } else if !scanner.take(" ") {
      guard style.isCompact else { return false }
      style.separator = 0
    }
    guard let hour = scanner.digits(2), hour < 24, style.isCompact || scanner.take(":"),
      let minute = scanner.digits(2), minute < 60
    else { return false }
    moment.unixMicroseconds += Int64(hour * 60 + minute) * Moment.minute
    style.precision = .minute
    guard style.isCompact ? !scanner.isAtEnd : scanner.take(":") else { return true }
    guard let second = scanner.digits(2), second < 60 else { return false }
    moment.unixMicroseconds += Int64(second) * Moment.second
    style.precision = .second
    guard scanner.take(".") else { return true }
    var (count, weight, fraction): (Int, Int64, Int64) = (0, Moment.second * 1000, 0)
    while count < 9, let digit = scanner.digits(1) {
      count += 1
      weight /= 10
      fraction += Int64(digit) * weight
    }
    moment.unixMicroseconds += fraction / 1000
    moment.nanoseconds = fraction % 1000
    style.precision = .fraction(digits: count)
    return count > 0
  }

  private mutating func readZone(_ scanner: inout DateScanner) -> Bool {
    if scanner.isAtEnd { return true }
    // No zone is longer than " +02:00".
    guard scanner.text.count - scanner.offset <= 7 else { return false }
    style.setSuffix(scanner.text[scanner.offset...])
    _ = scanner.take(" ")
    if scanner.take("Z") || scanner.take("z") { return true }
    if scanner.take("U") { return scanner.take("T") && scanner.take("C") }
    let isBehind = scanner.take("-")
    guard isBehind || scanner.take("+"), let hours = scanner.digits(2), hours < 24 else {
      return false
    }
    var minutes = 0
    if !scanner.isAtEnd {
      _ = scanner.take(":")
      guard let written = scanner.digits(2), written < 60 else { return false }
      minutes = written
    }
    style.offsetMinutes = (hours * 60 + minutes) * (isBehind ? -1 : 1)
    moment.unixMicroseconds -= Int64(style.offsetMinutes) * Moment.minute
    return true
  }
}

private struct DateScanner {
  let text: UnsafeBufferPointer<UInt8>
  var offset: Int = 0

  var isAtEnd: Bool { offset == text.count }

  mutating func take(_ mark: Unicode.Scalar) -> Bool {
    guard offset < text.count, text[offset] == UInt8(ascii: mark) else { return false }
    offset += 1
    return true
  }

  mutating func digits(_ count: Int) -> Int? {
    guard offset + count <= text.count else { return nil }
    var number = 0
    for index in offset..<offset + count {
      let digit = text[index] &- 48
      guard digit < 10 else { return nil }
      number = number &* 10 &+ Int(digit)
    }
    offset += count
    return number
  }
}
