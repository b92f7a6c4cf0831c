import StetDrafts

/// Finds the units in which some numbers are likely times.
struct UnitEvidence {
  /// Not empty, and without the values that stand for "never".
  let numbers: [Value]
  let name: ColumnName

  private static let distinctUnits: [TimeUnit] = [
    .webkitMicroseconds, .unixNanoseconds, .unixMicroseconds, .compactTime, .unixMilliseconds,
    .unixSeconds, .compactDay, .julianDay,
  ]

  /// For a column that is known to hold dates. Several units mean that it could be any of them.
  func units(mayCountDays: Bool) -> [TimeUnit] {
    if nearlyAll(.ticks, in: 2000...2099) { return [.ticks] }
    // Times near 1970 are small in any unit, so a few of them may look like a coarser one.
    for unit in Self.distinctUnits
    where numbers.count(where: { fits(unit, $0) }) * 2 > numbers.count {
      return [unit] + rivals(of: unit)
    }
    guard mayCountDays, all(.oleDays, in: 1901...2099) else { return [] }
    // As days since 1970, a larger number would lie past 2060.
    guard all(.oleDays, in: 1901...1989) else { return [.oleDays] }
    return nearlyAll(.oleDays, in: 1920...1989) ? [.oleDays, .unixDays] : []
  }

  /// For a column that may hold anything: the unit in which all its numbers are times of this century.
  var unmistakableUnit: TimeUnit? {
    if all(.julianDay, in: 1800...2199) { return .julianDay }
    return ([.ticks] + Self.distinctUnits).first { all($0, in: 2000...2099) }
  }

  /// Counted from 2001, the years up to now are the same numbers as the years before 1998 from 1970.
  private func rivals(of unit: TimeUnit) -> [TimeUnit] {
    let latest = max(Moment.now.calendarDay.year, 2027) + (name.looksAhead ? 10 : 2)
    let apple: TimeUnit? =
      unit == .unixSeconds ? .appleSeconds : unit == .unixNanoseconds ? .appleNanoseconds : nil
    return [apple].compactMap(\.self).filter { nearlyAll($0, in: 2001...latest) }
      + (unit == .unixNanoseconds && nearlyAll(.ticks, in: 1900...2099) ? [.ticks] : [])
  }

  private func fits(_ unit: TimeUnit, _ number: Value) -> Bool {
    switch unit {
    case .julianDay: return isTime(number, unit, in: 1800...2199)
    case .compactDay, .compactTime: return isTime(number, unit, in: 1900...2199)
    case .webkitMicroseconds: return isTime(number, unit, in: 1970...2199)
    default: return (1e8..<1e10).contains(abs(number.size) * Double(unit.step) / 1e9)
    }
  }

  private func all(_ unit: TimeUnit, in years: ClosedRange<Int>) -> Bool {
    numbers.allSatisfy { isTime($0, unit, in: years) }
  }

  private func nearlyAll(_ unit: TimeUnit, in years: ClosedRange<Int>) -> Bool {
    var misses = 0
    return numbers.allSatisfy {
      if !isTime($0, unit, in: years) { misses += 1 }
      return misses * 10 <= numbers.count
    }
  }

  private func isTime(_ number: Value, _ unit: TimeUnit, in years: ClosedRange<Int>) -> Bool {
    let whole = unit.finestStep == nil && !unit.isCompact && number.integer == nil
    return unit.moment(of: whole ? .real(number.size.rounded()) : number)
      .map { years.contains($0.calendarDay.year) } ?? false
  }
}

extension Value {
  /// A number as a real.
  var size: Double {
    if case .real(let number) = self { number } else { Double(integer ?? 0) }
  }
}
