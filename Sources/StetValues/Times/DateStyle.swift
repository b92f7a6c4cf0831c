/// One of the ways to write an ISO 8601 time as text.
package struct DateStyle: Hashable, Sendable, CustomStringConvertible {
  package enum Precision: Hashable, Sendable {
    case day, minute, second
    /// Seconds with 1 to 9 decimal places.
    case fraction(digits: Int)
  }

  package var precision: Precision
  /// What stands between the day and the time: a space or `T`.
  package var separator: UInt8 = UInt8(ascii: " ")
  /// What follows the time, such as `Z` or `+02:00`.
  package var suffix: [UInt8] {
    get {
      packedSuffix == 0 ? [] : withUnsafeBytes(of: packedSuffix) { Array($0.prefix { $0 != 0 }) }
    }
    set { setSuffix(newValue) }
  }

  @inline(__always) mutating func setSuffix(_ bytes: some BidirectionalCollection<UInt8>) {
    packedSuffix = bytes.prefix(8).reversed().reduce(0) { $0 << 8 | UInt64($1) }.littleEndian
  }
  /// With no array in it, a field's form is free to copy for every cell of a listing.
  private var packedSuffix: UInt64 = 0
  /// How far ahead of UTC the suffix says that the time is.
  package var offsetMinutes: Int = 0
  /// Without hyphens and colons, as in `20260301143000`. A separator of 0 is none.
  package var isCompact: Bool = false

  /// As an engine with a date type writes it: no zeros end a fraction, and some times have no ISO form.
  package var isNative: Bool = false

  package init(precision: Precision) {
    self.precision = precision
  }

  /// The coarsest style that has seconds and loses nothing of `moment`.
  package init(showing moment: Moment) {
    var fraction = moment.nanosecondsOfSecond
    var digits = fraction == 0 ? 0 : 9
    while digits > 0 && fraction % 10 == 0 {
      fraction /= 10
      digits -= 1
    }
    precision = digits == 0 ? .second : .fraction(digits: digits)
  }

  /// The smallest step that it can tell, in nanoseconds.
  package var resolution: Int64 {
    switch precision {
    case .day: Moment.day * 1000
    case .minute: Moment.minute * 1000
    case .second: Moment.second * 1000
    case .fraction(let digits): (0..<max(9 - digits, 0)).reduce(1) { step, _ in step * 10 }
    }
  }

  package var description: String {
    let (day, time): (String, String)
    day = isCompact ? "YYYYMMDD" : "YYYY-MM-DD"
    switch precision {
    case .day: return day
    case .minute: time = "HH:MM"
    case .second: time = "HH:MM:SS"
    case .fraction(let digits): time = "HH:MM:SS." + String(repeating: "S", count: digits)
    }
    return day + (separator == 0 ? "" : String(Unicode.Scalar(separator)))
      + time.filter { !isCompact || $0 != ":" } + String(decoding: suffix, as: UTF8.self)
  }

  /// What a clock in this style's zone reads at `moment`.
  package func wallTime(at moment: Moment) -> Moment {
    moment.adding(Int64(offsetMinutes) * Moment.minute)
  }

  package func append(_ moment: Moment, to bytes: inout [UInt8]) {
    func put(_ number: Int, after mark: Unicode.Scalar? = nil) {
      if let mark, !isCompact { bytes.append(UInt8(ascii: mark)) }
      bytes.append(UInt8(truncatingIfNeeded: 48 + number / 10))
      bytes.append(UInt8(truncatingIfNeeded: 48 + number % 10))
    }
    let local = wallTime(at: moment)
    let (year, month, day) = local.calendarDay
    put(year / 100)
    put(year % 100)
    put(month, after: "-")
    put(day, after: "-")
    guard precision != .day else { return }
    let seconds = Int(local.remainder(Moment.day) / Moment.second)
    if separator != 0 { bytes.append(separator) }
    put(seconds / 3600)
    put(seconds / 60 % 60, after: ":")
    if precision != .minute { put(seconds % 60, after: ":") }
    if case .fraction(let digits) = precision {
      bytes.append(UInt8(ascii: "."))
      var rest = local.nanosecondsOfSecond
      for _ in 0..<digits {
        bytes.append(UInt8(48 + rest / 100_000_000))
        rest = rest % 100_000_000 * 10
      }
      while isNative && bytes.last == 48 { bytes.removeLast() }
      if bytes.last == UInt8(ascii: ".") { bytes.removeLast() }
    }
    bytes += suffix
  }
}
