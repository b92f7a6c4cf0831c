import StetDrafts

/// A way to give a time as a number. The raw value is its name in `declare`.
package enum TimeUnit: String, CaseIterable, Sendable {
  case unixSeconds = "unix-seconds"
  case unixMilliseconds = "unix-ms"
  case unixMicroseconds = "unix-us"
  case unixNanoseconds = "unix-ns"
  case appleSeconds = "apple-seconds"
  case appleNanoseconds = "apple-ns"
  case webkitMicroseconds = "webkit-us"
  case ticks
  case julianDay = "julian-day"
  case oleDays = "ole-days"
  case compactDay = "yyyymmdd"
  case compactTime = "yyyymmddhhmmss"
  case unixDays = "unix-days"

  package var words: String {
    switch self {
    case .unixSeconds: "Unix seconds"
    case .unixMilliseconds: "Unix milliseconds"
    case .unixMicroseconds: "Unix microseconds"
    case .unixNanoseconds: "Unix nanoseconds"
    case .appleSeconds: "seconds since 2001"
    case .appleNanoseconds: "nanoseconds since 2001"
    case .webkitMicroseconds: "microseconds since 1601"
    case .ticks: ".NET ticks"
    case .julianDay: "Julian days"
    case .oleDays: "OLE days"
    case .compactDay: "numbers as YYYYMMDD"
    case .compactTime: "numbers as YYYYMMDDHHMMSS"
    case .unixDays: "days since 1970"
    }
  }

  /// When it reads 0, in Unix seconds.
  package var epoch: Int64 {
    switch self {
    case .appleSeconds, .appleNanoseconds: 978_307_200
    case .webkitMicroseconds: -11_644_473_600
    case .ticks: -62_135_596_800
    case .julianDay: -210_866_760_000
    case .oleDays: -2_209_161_600
    default: 0
    }
  }

  /// What 1 stands for, in nanoseconds.
  package var step: Int64 {
    switch self {
    case .unixNanoseconds, .appleNanoseconds: 1
    case .ticks: 100
    case .unixMicroseconds, .webkitMicroseconds: 1000
    case .unixMilliseconds: 1_000_000
    case .unixSeconds, .appleSeconds, .compactTime: Moment.second * 1000
    case .julianDay, .oleDays, .compactDay, .unixDays: Moment.day * 1000
    }
  }

  /// The microseconds that a real can be trusted to tell apart, in the units that have fractions.
  var finestStep: Int64? {
    switch self {
    case .unixSeconds, .appleSeconds: 1
    case .julianDay, .oleDays: 1000
    default: nil
    }
  }

  package var isCompact: Bool { self == .compactDay || self == .compactTime }

  /// The whole steps up to `moment`, or nil if they do not fit.
  func count(at moment: Moment) -> Int64? {
    if isCompact {
      let (year, month, day) = moment.calendarDay
      let date = Int64(year * 10000 + month * 100 + day)
      let seconds = moment.remainder(Moment.day) / Moment.second
      let time = seconds / 3600 * 10000 + seconds / 60 % 60 * 100 + seconds % 60
      return self == .compactDay ? date : date * 1_000_000 + time
    }
    let since = moment.cut(to: step).unixMicroseconds - epoch * Moment.second
    guard step < 1000 else { return since / (step / 1000) }
    return Int64(exactly: (Int128(since) * 1000 + Int128(moment.nanoseconds)) / Int128(step))
  }

  /// The same with a fraction.
  func measure(at moment: Moment) -> Double? {
    guard let finestStep else { return nil }
    let since = moment.roundedDown(to: finestStep).unixMicroseconds - epoch * Moment.second
    // Before its epoch, OLE counts the days down and the hours up.
    guard self != .oleDays || since >= 0 else { return nil }
    return Double(since / finestStep) / Double(step / 1000 / finestStep)
  }

  func moment(counting count: Int64) -> Moment? {
    if isCompact {
      let (date, time) =
        count
        .quotientAndRemainder(dividingBy: self == .compactDay ? 1 : 1_000_000)
      guard date >= 10_000_000, time / 10000 < 24, time / 100 % 100 < 60, time % 100 < 60 else {
        return nil
      }
      let seconds = time / 10000 * 3600 + time / 100 % 100 * 60 + time % 100
      return Moment(year: Int(date / 10000), month: Int(date / 100 % 100), day: Int(date % 100))?
        .adding(seconds * Moment.second)
    }
    guard step < 1000 else {
      let (since, overflow) = count.multipliedReportingOverflow(by: step / 1000)
      return overflow || since.magnitude > 1 << 62
        ? nil : Moment(unixMicroseconds: since + epoch * Moment.second)
    }
    let (whole, rest) = count.quotientAndRemainder(dividingBy: 1000 / step)
    return Moment(
      unixMicroseconds: whole - (rest < 0 ? 1 : 0) + epoch * Moment.second,
      nanoseconds: rest * step + (rest < 0 ? 1000 : 0))
  }

  func moment(measuring number: Double) -> Moment? {
    guard let finestStep else { return Int64(exactly: number).flatMap(moment(counting:)) }
    let steps = number * Double(step / 1000 / finestStep)
    guard abs(steps) * Double(finestStep) < 1e18, self != .oleDays || number >= 0 else {
      return nil
    }
    return Moment(unixMicroseconds: Int64(steps.rounded()) * finestStep + epoch * Moment.second)
  }

  /// The time that a number stands for, if it is one with a year of four digits.
  package func moment(of number: Value) -> Moment? {
    let moment: Moment? =
      switch number {
      case .integer(let count): self.moment(counting: count)
      case .real(let number): self.moment(measuring: number)
      default: nil
      }
    return moment?.hasFourDigitYear == true ? moment : nil
  }
}
