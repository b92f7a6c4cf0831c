import Synchronization

/// A time zone, as the offsets from UTC that it has had and will have.
package struct Zone: Equatable, @unchecked Sendable {
  package struct Offset: Equatable, Sendable {
    /// In Unix seconds.
    let start: Int64
    let seconds: Int64

    package init(since start: Int64, seconds: Int64) {
      self.start = start
      self.seconds = seconds
    }
  }

  private final class Rules: Sendable {
    let offsets: [Offset]

    init(_ offsets: [Offset]) {
      self.offsets = offsets
    }
  }

  /// Each zone's rules are kept once and for good, so that a form is free to copy for every cell of a listing.
  private let rules: Unmanaged<Rules>
  private static let known: Mutex<[Rules]> = Mutex([])

  /// 1900 to 2100, in Unix seconds. A zone other than UTC knows no other years.
  package static let years: Range<Int64> = -2_208_988_800..<4_133_980_800
  package static let utc: Zone = Zone(offsets: [])

  /// `offsets` are in their order.
  package init(offsets: [Offset]) {
    rules = Unmanaged.passUnretained(
      Self.known.withLock { known in
        if let same = known.first(where: { $0.offsets == offsets }) { return same }
        let new = Rules(offsets)
        known.append(new)
        return new
      })
  }

  package static func == (left: Zone, right: Zone) -> Bool {
    left.rules.toOpaque() == right.rules.toOpaque()
  }

  /// In microseconds.
  private func offset(at moment: Moment) -> Int64? {
    let offsets = rules.takeUnretainedValue().offsets
    guard !offsets.isEmpty else { return 0 }
    let second = moment.roundedDown(to: Moment.second).unixMicroseconds / Moment.second
    guard Self.years.contains(second) else { return nil }
    var candidates = offsets.indices
    while candidates.count > 1 {
      let middle = candidates.lowerBound + candidates.count / 2
      candidates =
        offsets[middle].start <= second
        ? middle..<candidates.upperBound : candidates.lowerBound..<middle
    }
    return offsets[candidates.lowerBound].seconds * Moment.second
  }

  /// What a clock there reads.
  package func wallTime(at moment: Moment) -> Moment? {
    offset(at: moment).map(moment.adding)
  }

  /// The moment at which a clock there reads this. PostgreSQL's rule settles a reading that comes twice,
  /// which is the later, and one that is skipped, which has the offset from before.
  package func moment(ofWallTime time: Moment) -> Moment? {
    guard let before = offset(at: time.adding(-Moment.day)),
      let after = offset(at: time.adding(Moment.day))
    else { return nil }
    return offset(at: time.adding(-after)) == after ? time.adding(-after) : time.adding(-before)
  }

  /// Appends a time as a clock there reads it, and with its offset, so that it means the same anywhere.
  package func append(_ moment: Moment, to bytes: inout [UInt8]) {
    // Some old offsets have seconds, which few programs read.
    let offset = offset(at: moment).flatMap { $0.isMultiple(of: Moment.minute) ? $0 : nil } ?? 0
    var style = DateStyle(showing: moment)
    style.offsetMinutes = Int(offset / Moment.minute)
    style.append(moment, to: &bytes)
    let (hours, minutes) = abs(style.offsetMinutes).quotientAndRemainder(dividingBy: 60)
    bytes += [UInt8(ascii: offset < 0 ? "-" : "+"), UInt8(48 + hours / 10), UInt8(48 + hours % 10)]
    if minutes > 0 {
      bytes += [UInt8(ascii: ":"), UInt8(48 + minutes / 10), UInt8(48 + minutes % 10)]
    }
  }
}
