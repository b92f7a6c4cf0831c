import StetDrafts

/// The way in which a column stores times.
package enum DateForm: Equatable, Sendable, CustomStringConvertible {
  /// Text in the style that the column's values have.
  case text(DateStyle)
  /// Text in a column that holds no dates yet, so that a finer time may widen the style.
  case presumedText(DateStyle)
  /// Text that is not ISO 8601. It is stored as typed.
  case foreignText
  case unixSeconds, unixMilliseconds, unixMicroseconds
  /// Unix seconds as a real.
  case unixFractionalSeconds
  case julianDay
  /// Seconds since 2001, as a real.
  case coreData
  /// Numbers that give no clue to their unit.
  case unknownUnit

  private static let coreDataEpoch: Int64 = 978_307_200 * Moment.second
  private static let julianEpoch: Int64 = -210_866_760_000 * Moment.second

  package var description: String {
    switch self {
    case .text(let style), .presumedText(let style): "text as \(style)"
    case .foreignText: "text in an unknown layout"
    case .unixSeconds: "Unix seconds"
    case .unixMilliseconds: "Unix milliseconds"
    case .unixMicroseconds: "Unix microseconds"
    case .unixFractionalSeconds: "Unix seconds with a fraction"
    case .julianDay: "Julian days"
    case .coreData: "seconds since 2001"
    case .unknownUnit: "numbers of an unknown unit"
    }
  }

  package var style: DateStyle? {
    switch self {
    case .text(let style), .presumedText(let style): style
    default: nil
    }
  }

  package var holdsNumbers: Bool { style == nil && self != .foreignText }

  /// The smallest step that it can tell, in microseconds.
  package var resolution: Int64 {
    switch self {
    case .text(let style), .presumedText(let style): style.resolution
    case .unixSeconds: Moment.second
    case .unixMilliseconds, .julianDay: 1000
    default: 1
    }
  }

  /// What the column stores for `moment`, rounded down to `resolution`. Nil if the form is unknown
  /// or the year has more than four digits.
  package func value(for moment: Moment) -> Value? {
    guard moment.hasFourDigitYear else { return nil }
    let microseconds = moment.roundedDown(to: resolution).unixMicroseconds
    switch self {
    case .text(let style), .presumedText(let style):
      guard style.wallTime(at: moment).hasFourDigitYear else { return nil }
      var bytes: [UInt8] = []
      bytes.reserveCapacity(32)
      style.append(moment, to: &bytes)
      return .text(bytes)
    case .unixSeconds, .unixMilliseconds, .unixMicroseconds:
      return .integer(microseconds / resolution)
    case .unixFractionalSeconds: return .real(Double(microseconds) / 1e6)
    case .coreData: return .real(Double(microseconds - Self.coreDataEpoch) / 1e6)
    case .julianDay: return .real(Double((microseconds - Self.julianEpoch) / 1000) / 86_400_000)
    case .foreignText, .unknownUnit: return nil
    }
  }

  /// The time that a stored value stands for, or nil if it is not one in this form.
  package func moment(of cell: Cell) -> Moment? {
    let moment: Moment?
    switch cell {
    case .text(let bytes): moment = style == nil ? nil : WrittenDate(bytes)?.moment
    case .integer(let number): moment = self.moment(counting: number)
    case .real(let number): moment = self.moment(measuring: number)
    case .null, .blob, .unsavedKey: moment = nil
    }
    return moment?.hasFourDigitYear == true ? moment : nil
  }

  private func moment(counting number: Int64) -> Moment? {
    switch self {
    case .unixSeconds, .unixMilliseconds, .unixMicroseconds:
      let (microseconds, overflow) = number.multipliedReportingOverflow(by: resolution)
      return overflow ? nil : Moment(unixMicroseconds: microseconds)
    default: return moment(measuring: Double(number))
    }
  }

  private func moment(measuring number: Double) -> Moment? {
    func moment(steps: Double, after epoch: Int64) -> Moment? {
      guard abs(steps) * Double(resolution) < 1e18 else { return nil }
      return Moment(unixMicroseconds: Int64(steps.rounded()) * resolution + epoch)
    }
    switch self {
    case .unixFractionalSeconds: return moment(steps: number * 1e6, after: 0)
    case .coreData: return moment(steps: number * 1e6, after: Self.coreDataEpoch)
    case .julianDay: return moment(steps: number * 86_400_000, after: Self.julianEpoch)
    case .unixSeconds, .unixMilliseconds, .unixMicroseconds:
      return number == number.rounded() ? moment(steps: number, after: 0) : nil
    default: return nil
    }
  }
}
