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
    set {
      packedSuffix = 0
      withUnsafeMutableBytes(of: &packedSuffix) { $0.copyBytes(from: newValue.prefix(8)) }
    }
  }
  /// With no array in it, a field's kind is free to copy for every cell of a listing.
  private var packedSuffix: UInt64 = 0
  /// How far ahead of UTC the suffix says that the time is.
  package var offsetMinutes: Int = 0

  package init(precision: Precision) {
    self.precision = precision
  }

  /// The coarsest style that has seconds and loses nothing of `moment`.
  package init(showing moment: Moment) {
    var fraction = moment.remainder(Moment.second)
    var digits = fraction == 0 ? 0 : 6
    while digits > 0 && fraction % 10 == 0 {
      fraction /= 10
      digits -= 1
    }
    precision = digits == 0 ? .second : .fraction(digits: digits)
  }

  /// The smallest step that it can tell, in microseconds.
  package var resolution: Int64 {
    switch precision {
    case .day: Moment.day
    case .minute: Moment.minute
    case .second: Moment.second
    case .fraction(let digits): (0..<max(6 - digits, 0)).reduce(1) { step, _ in step * 10 }
    }
  }

  package var description: String {
    let time: String
    switch precision {
    case .day: return "YYYY-MM-DD"
    case .minute: time = "HH:MM"
    case .second: time = "HH:MM:SS"
    case .fraction(let digits): time = "HH:MM:SS." + String(repeating: "S", count: digits)
    }
    return "YYYY-MM-DD\(Unicode.Scalar(separator))\(time)\(String(decoding: suffix, as: UTF8.self))"
  }

  /// What a clock in this style's zone reads at `moment`.
  package func wallTime(at moment: Moment) -> Moment {
    Moment(unixMicroseconds: moment.unixMicroseconds &+ Int64(offsetMinutes) * Moment.minute)
  }

  package func append(_ moment: Moment, to bytes: inout [UInt8]) {
    func put(_ number: Int, after mark: Unicode.Scalar? = nil) {
      if let mark { bytes.append(UInt8(ascii: mark)) }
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
    bytes.append(separator)
    put(seconds / 3600)
    put(seconds / 60 % 60, after: ":")
    if precision != .minute { put(seconds % 60, after: ":") }
    if case .fraction(let digits) = precision {
      bytes.append(UInt8(ascii: "."))
      var rest = local.remainder(Moment.second)
      for _ in 0..<digits {
        bytes.append(UInt8(48 + rest / 100_000))
        rest = rest % 100_000 * 10
      }
    }
    bytes += suffix
  }
}
