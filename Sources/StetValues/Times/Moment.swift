#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// An instant in UTC, to the nanosecond.
package struct Moment: Hashable, Comparable, Sendable, CustomStringConvertible {
  package static let second: Int64 = 1_000_000
  package static let minute: Int64 = 60 * second
  package static let hour: Int64 = 60 * minute
  package static let day: Int64 = 24 * hour

  package var unixMicroseconds: Int64
  /// Those after the microsecond: 0 to 999.
  package var nanoseconds: Int64

  package init(unixMicroseconds: Int64, nanoseconds: Int64 = 0) {
    (self.unixMicroseconds, self.nanoseconds) = (unixMicroseconds, nanoseconds)
  }

  /// Reads an ISO 8601 date or time, which is in UTC unless it has an offset.
  package init?(iso: String) {
    guard let written = Array(iso.utf8).withUnsafeBufferPointer({ WrittenDate($0) }) else {
      return nil
    }
    self = written.moment
  }

  /// The start of a day of the Gregorian calendar, or nil if there is no such day.
  package init?(year: Int, month: Int, day: Int) {
    guard (0...9999).contains(year), (1...12).contains(month), day >= 1 else { return nil }
    let isLeap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
    let length = month == 2 ? (isLeap ? 29 : 28) : 30 + (month + month / 8) % 2
    guard day <= length else { return nil }
    // Years start in March, so that a leap day is the last of its year, and 400 years early, so
    // that none is negative.
    let years = year + 400 - (month < 3 ? 1 : 0)
    let dayOfYear = (153 * ((month + 9) % 12) + 2) / 5 + day - 1
    let days = years * 365 + years / 4 - years / 100 + years / 400 + dayOfYear - 865_565
    self.init(unixMicroseconds: Int64(days) * Moment.day)
  }

  package static var now: Moment {
    var time = timespec()
    clock_gettime(CLOCK_REALTIME, &time)
    return Moment(unixMicroseconds: Int64(time.tv_sec) * second + Int64(time.tv_nsec) / 1000)
  }

  /// Whether it falls in the years 0000 to 9999.
  package var hasFourDigitYear: Bool {
    (-719_528 * Moment.day..<2_932_897 * Moment.day).contains(unixMicroseconds)
  }

  package var description: String {
    var bytes: [UInt8] = []
    DateStyle(precision: .second).append(self, to: &bytes)
    return String(decoding: bytes, as: UTF8.self)
  }

  /// The microseconds since the last whole `unit`.
  package func remainder(_ unit: Int64) -> Int64 {
    let remainder = unixMicroseconds % unit
    return remainder < 0 ? remainder + unit : remainder
  }

  package func roundedDown(to unit: Int64) -> Moment {
    Moment(unixMicroseconds: unixMicroseconds &- remainder(unit))
  }

  /// Rounded down to a step that is given in nanoseconds, and is a day or divides one.
  package func cut(to resolution: Int64) -> Moment {
    guard resolution < 1000 else { return roundedDown(to: resolution / 1000) }
    return Moment(
      unixMicroseconds: unixMicroseconds, nanoseconds: nanoseconds - nanoseconds % resolution)
  }

  package func adding(_ microseconds: Int64) -> Moment {
    Moment(unixMicroseconds: unixMicroseconds &+ microseconds, nanoseconds: nanoseconds)
  }

  /// What a clock in the zone of `TZ` reads at this moment, as SQLite's `localtime` gives it.
  package var localWallTime: Moment {
    var (seconds, parts) = (
      time_t(roundedDown(to: Self.second).unixMicroseconds / Self.second), tm()
    )
    localtime_r(&seconds, &parts)
    return adding(Int64(parts.tm_gmtoff) * Self.second)
  }

  /// As `show` prints it, with no more decimals than it needs. Such texts sort as their moments do.
  package var shown: [UInt8] {
    var bytes: [UInt8] = []
    bytes.reserveCapacity(32)
    DateStyle(showing: self).append(self, to: &bytes)
    return bytes
  }

  package static func < (left: Moment, right: Moment) -> Bool {
    (left.unixMicroseconds, left.nanoseconds) < (right.unixMicroseconds, right.nanoseconds)
  }

  var nanosecondsOfSecond: Int64 { remainder(Self.second) * 1000 + nanoseconds }

  package var calendarDay: (year: Int, month: Int, day: Int) {
    let days = Int(roundedDown(to: Moment.day).unixMicroseconds / Moment.day) + 865_565
    let dayOfEra = days % 146_097
    let yearOfEra = (dayOfEra - dayOfEra / 1460 + dayOfEra / 36524 - dayOfEra / 146_096) / 365
    let dayOfYear = dayOfEra - (365 * yearOfEra + yearOfEra / 4 - yearOfEra / 100)
    let monthsFromMarch = (5 * dayOfYear + 2) / 153
    let month = (monthsFromMarch + 2) % 12 + 1
    let year = days / 146_097 * 400 + yearOfEra - 400 + (month < 3 ? 1 : 0)
    return (year, month, dayOfYear - (153 * monthsFromMarch + 2) / 5 + 1)
  }
}
