import StetDrafts

/// The way in which a column stores times.
package struct DateForm: Equatable, Sendable, CustomStringConvertible {
  package enum Storage: Equatable, Sendable {
    /// Text in the style that the column's values have.
    case text(DateStyle)
    /// Text in a column that holds no dates yet, so that a finer time may widen the style.
    case presumedText(DateStyle)
    /// Text that is not ISO 8601. It is stored as typed.
    case foreignText
    case count(TimeUnit)
    /// A count with a fraction.
    case measure(TimeUnit)
    /// A count in a column of text.
    case digits(TimeUnit)
    /// Numbers that fit several units, or none.
    case undecided(Readings)
  }

  package var storage: Storage
  /// Whether it holds what a local clock reads, and not UTC.
  package var isLocal: Bool
  /// On a server, the connection's. Nil for a file, whose times are in UTC and whose days are those of `TZ`.
  package var zone: Zone?

  package static let coreData: DateForm = DateForm(.measure(.appleSeconds))

  package init(_ storage: Storage, isLocal: Bool = false) {
    (self.storage, self.isLocal) = (storage, isLocal)
  }

  /// The form in which a column of this affinity holds a unit.
  init(_ unit: TimeUnit, affinity: Affinity, hasFractions: Bool = false) {
    if affinity == .text, unit.isCompact {
      var style = DateStyle(precision: unit == .compactDay ? .day : .second)
      (style.isCompact, style.separator) = (true, 0)
      self.init(.text(style))
    } else if affinity == .text {
      self.init(.digits(unit))
    } else {
      let isWhole =
        unit == .unixSeconds ? !hasFractions && affinity != .real : unit.finestStep == nil
      self.init(isWhole ? .count(unit) : .measure(unit))
    }
  }

  package var description: String {
    let words =
      switch storage {
      case .text(let style), .presumedText(let style): "text as \(style)"
      case .foreignText: "text in an unknown layout"
      case .measure(.unixSeconds): "Unix seconds with a fraction"
      case .count(let unit), .measure(let unit): unit.words
      case .digits(let unit): "\(unit.words) as text"
      case .undecided: "numbers of an unknown unit"
      }
    return isLocal ? words + " in local time" : words
  }

  package var style: DateStyle? {
    switch storage {
    case .text(let style), .presumedText(let style): style
    default: nil
    }
  }

  package var unit: TimeUnit? {
    switch storage {
    case .count(let unit), .measure(let unit), .digits(let unit): unit
    default: nil
    }
  }

  package var readings: Readings? {
    if case .undecided(let readings) = storage { readings } else { nil }
  }

  package var isPresumed: Bool {
    if case .presumedText = storage { true } else { false }
  }

  package var holdsNumbers: Bool {
    switch storage {
    case .count, .measure, .undecided: true
    case .text, .presumedText, .foreignText, .digits: false
    }
  }

  /// The smallest step that it can tell, in nanoseconds.
  package var resolution: Int64 {
    switch storage {
    case .text(let style), .presumedText(let style): style.resolution
    case .measure(let unit): (unit.finestStep ?? 1) * 1000
    case .count(let unit), .digits(let unit): unit.step
    case .foreignText, .undecided: 1
    }
  }

  /// Whether its values are known to be in UTC, and not merely taken to be.
  package var tellsZone: Bool {
    guard let unit else { return style?.suffix.isEmpty == false }
    return !isLocal && !unit.isCompact && ![.unixDays, .oleDays, .ticks].contains(unit)
  }

  /// The zone in which its times are typed and shown, unless that is UTC or the column's own clock.
  package var shownZone: Zone? {
    guard let zone, zone != .utc, tellsZone else { return nil }
    return zone
  }

  /// What `now` is on the column's clock. In a column of plain days it is the user's day.
  package func present(at now: Moment) -> Moment {
    guard resolution < Moment.day * 1000 else {
      return zone?.wallTime(at: now) ?? now.localWallTime
    }
    return isLocal ? now.localWallTime : now
  }

  /// A written time on the column's clock. One with no zone is taken to be on it already.
  package func moment(of written: WrittenDate) -> Moment {
    isLocal && !written.style.suffix.isEmpty ? written.moment.localWallTime : written.moment
  }

  /// What the column stores for `moment`, rounded down to `resolution`. Nil if the form is unknown,
  /// or does not reach that time.
  package func value(for moment: Moment) -> Value? {
    guard moment.hasFourDigitYear else { return nil }
    switch storage {
    case .text(let style), .presumedText(let style):
      guard style.wallTime(at: moment).hasFourDigitYear else { return nil }
      var bytes: [UInt8] = []
      bytes.reserveCapacity(32)
      style.append(moment, to: &bytes)
      return .text(bytes)
    case .count(let unit): return unit.count(at: moment).map(Value.integer)
    case .measure(let unit): return unit.measure(at: moment).map(Value.real)
    case .digits(let unit):
      let isWhole = unit.finestStep == nil || unit.step == Moment.second * 1000
      return isWhole
        ? unit.count(at: moment).map { Value("\($0)") }
        : unit.measure(at: moment).map { Value("\($0)") }
    case .foreignText, .undecided: return nil
    }
  }

  /// The time that a stored value stands for, or nil if it is not one in this form.
  package func moment(of cell: Cell) -> Moment? {
    switch (cell, storage) {
    case (.text(let bytes), .text(let style)), (.text(let bytes), .presumedText(let style)):
      let written =
        (style.isCompact ? WrittenDate(bytes, isCompact: true) : nil) ?? WrittenDate(bytes)
      return written.map(moment).flatMap { $0.hasFourDigitYear ? $0 : nil }
    case (.text(let bytes), .digits(let unit)): return Value(digits: bytes).flatMap(unit.moment)
    case (.integer(let number), .count(let unit)), (.integer(let number), .measure(let unit)):
      return unit.moment(of: .integer(number))
    case (.real(let number), .measure(let unit)): return unit.moment(of: .real(number))
    case (.real(let number), .count(let unit)) where number == number.rounded():
      return unit.moment(of: .real(number))
    default: return nil
    }
  }
}

/// The units that a column's numbers could be in, and one of those numbers.
package struct Readings: Equatable, Sendable {
  /// Packed, so that a form is free to copy for every cell of a listing.
  private let unitBits: UInt16
  private let integer: Int64?
  private let real: Double?

  package init(_ units: [TimeUnit] = [], example: Value? = nil) {
    unitBits = TimeUnit.allCases.reversed().reduce(0) { $0 << 1 | (units.contains($1) ? 1 : 0) }
    integer = example?.integer
    if case .real(let number) = example { real = number } else { real = nil }
  }

  package var units: [TimeUnit] {
    TimeUnit.allCases.enumerated().filter { unitBits >> $0.offset & 1 == 1 }.map(\.element)
  }

  package var example: Value? { integer.map(Value.integer) ?? real.map(Value.real) }
}

extension Value {
  /// The number that some text spells with nothing but digits and a point.
  package init?(digits: UnsafeBufferPointer<UInt8>) {
    guard digits.count <= 24, digits.allSatisfy({ $0 &- 48 < 10 || $0 == 46 || $0 == 45 }) else {
      return nil
    }
    let text = String(decoding: digits, as: UTF8.self)
    guard let number = Int64(text).map(Value.integer) ?? Double(text).map(Value.real) else {
      return nil
    }
    self = number
  }
}
