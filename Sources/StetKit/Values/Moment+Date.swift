import Foundation
internal import StetValues

extension Moment {
  private static let referenceMicroseconds: Int64 = TimeUnit.appleSeconds.epoch * second

  /// To the nearest microsecond, since a `Date` of this century tells little more. Nil outside the
  /// years 0000 to 9999.
  init?(_ date: Date) {
    let interval = date.timeIntervalSinceReferenceDate
    guard abs(interval) < 1e12 else { return nil }
    // Centuries away, it tells less, and its error must not pass for digits.
    let step: Int64 = interval.ulp > 1e-6 ? 1000 : 1
    let whole = interval.rounded(.down)
    let steps = ((interval - whole) * Double(Self.second / step)).rounded()
    self.init(
      unixMicroseconds: Int64(whole) * Self.second + Int64(steps) * step
        + Self.referenceMicroseconds)
    guard hasFourDigitYear else { return nil }
  }

  var date: Date {
    let since = unixMicroseconds - Self.referenceMicroseconds
    return Date(timeIntervalSinceReferenceDate: Double(since) / 1e6 + Double(nanoseconds) / 1e9)
  }

  /// The moment at which a clock in the zone of `TZ` reads this.
  var fromLocalWallTime: Moment {
    (0..<2).reduce(self) { guess, _ in
      adding(guess.unixMicroseconds - guess.localWallTime.unixMicroseconds)
    }
  }

  /// ISO 8601 with its zone, so that a column in local time takes it for what it is.
  var zonedText: String { String(decoding: shown, as: UTF8.self) + "Z" }
}
