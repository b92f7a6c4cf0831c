import StetDrafts

/// Reads times for a date field, into the form that the field already uses.
package enum DateReader {
  package static func value(
    of text: UnsafeBufferPointer<UInt8>, for field: Field, form: DateForm, now: Moment?
  ) throws -> Value {
    try requireOneZone(for: text, in: field, now: now)
    if let written = written(text, in: form) {
      if form.storage == .foreignText || form.style == written.style { return .text(Array(text)) }
      guard written.style.suffix.isEmpty, let zone = form.shownZone else {
        return try value(of: form.moment(of: written), text: text, for: field, form: form)
      }
      if let moment = zone.moment(ofWallTime: written.moment) {
        return try value(of: moment, text: text, for: field, form: form)
      }
      // The engine knows its zone's rules for the other years.
      guard form.style?.isNative == true else { throw Refusal(.beyondZone(field: field.name)) }
      return .text(Array(text))
    }
    if let now, let moment = relative(text, now: form.present(at: now), in: form.shownZone) {
      // The clock may be finer than the column, and nobody typed those digits.
      return try stored(moment, in: field, form: form)
    }
    if let style = form.style, isBeyondISO(text, in: style) { return .text(Array(text)) }
    let isDigits = !form.holdsNumbers && form.unit != nil && Numeral(text) != nil
    if form.storage == .foreignText || isDigits || (text.isEmpty && field.affinity == .text) {
      return try ValueReader.kept(text, in: field)
    }
    if form.holdsNumbers, let number = try NumberReader.value(of: text, for: field) {
      return number
    }
    throw ValueReader.mismatch(text, field, wanted: .date)
  }

  /// A number in another unit, or a day such as 20260301, would be a date in the first weeks or months of 1970.
  package static func requirePlausible(_ number: Value, for field: Field, form: DateForm) throws {
    guard let unit = form.unit, !number.withCell(\.meansNever) else { return }
    let day = unit.isCompact ? nil : TimeUnit.compactDay.moment(of: number)
    let spellsDay = day.map { (1900...2100).contains($0.calendarDay.year) } == true
    guard spellsDay || !ValueReader.isDate(number, in: DateForm(.measure(unit))) else { return }
    throw Refusal(
      .implausibleDate(
        .form(table: field.tableName, field: field.name, .plain), field: field.name, form: form,
        number: number.mention,
        moment: unit.moment(of: number).flatMap { $0.hasFourDigitYear ? $0 : nil }))
  }

  /// `infinity`, a year before 1 or after 9999, or a time in a named zone. The engine reads those.
  package static func isBeyondISO(_ text: UnsafeBufferPointer<UInt8>, in style: DateStyle) -> Bool {
    guard style.isNative else { return false }
    let year = text.prefix { $0 &- 48 < 10 }.count
    guard year >= 4, text[year...].first == UInt8(ascii: "-") else {
      return text.isWord("infinity") || text.isWord("-infinity")
    }
    return year > 4 || text.suffix(3).elementsEqual(" BC".utf8)
      || (!style.suffix.isEmpty && text.suffix(2).allSatisfy { ($0 | 0x20) &- 97 < 26 })
  }

  private static func requireOneZone(
    for text: UnsafeBufferPointer<UInt8>, in field: Field, now: Moment?
  ) throws {
    guard let zone = field.rivalZone, field.declaredForm == nil,
      WrittenDate(text).map({ !$0.style.suffix.isEmpty }) ?? (now != nil && isTime(text))
    else { return }
    throw Refusal(.undecidedZone(table: field.tableName, field: field.name, zone: zone))
  }

  /// A compact date is one only in a column of those.
  package static func written(_ text: UnsafeBufferPointer<UInt8>, in form: DateForm) -> WrittenDate?
  {
    WrittenDate(text) ?? (form.style?.isCompact == true ? WrittenDate(text, isCompact: true) : nil)
  }

  package static func isTime(_ text: UnsafeBufferPointer<UInt8>) -> Bool {
    WrittenDate(text) != nil || relative(text, now: Moment(unixMicroseconds: 0), in: nil) != nil
  }

  private static func value(
    of moment: Moment, text: UnsafeBufferPointer<UInt8>, for field: Field, form: DateForm
  ) throws -> Value {
    let onClock = form.style?.wallTime(at: moment) ?? moment
    if onClock.cut(to: form.resolution) == onClock {
      return try stored(moment, in: field, form: form)
    }
    guard case .presumedText(var style) = form.storage else {
      throw Refusal(.tooFine(field: field.name, form: form, text: ValueText.excerpt(text)))
    }
    style.precision = DateStyle(showing: moment).precision
    return try stored(moment, in: field, form: DateForm(.text(style)))
  }

  private static func stored(_ moment: Moment, in field: Field, form: DateForm) throws -> Value {
    if let value = form.value(for: moment) { return NumberReader.stored(value, field.affinity) }
    switch form.storage {
    case .undecided(let readings):
      throw Refusal(.undecidedUnit(table: field.tableName, field: field.name, readings))
    case .foreignText where field.affinity == .text:
      throw Refusal(
        .undecidedLayout(.form(table: field.tableName, field: field.name, .iso), field: field.name))
    case .foreignText: throw Refusal(.foreignDates(field: field.name, form: form))
    case _ where form.unit != nil && moment.hasFourDigitYear:
      throw Refusal(.outOfReach(field: field.name, form: form))
    default: throw Refusal(.yearOutOfRange(field: field.name))
    }
  }

  /// `now` or `today`, followed by any number of steps such as `+3d` or `- 90m`. From `today` they go
  /// by the zone's clock, so that `today+1d` is a midnight too.
  private static func relative(_ text: UnsafeBufferPointer<UInt8>, now: Moment, in zone: Zone?)
    -> Moment?
  {
    guard text.count <= 64 else { return nil }
    let word = text.part(0..<text.prefix { ($0 | 0x20) &- 97 < 26 }.count)
    guard word.isWord("now") || word.isWord("today") else { return nil }
    let midnight = (zone?.wallTime(at: now) ?? now).roundedDown(to: Moment.day)
    var time = (word.isWord("now") ? now : midnight).unixMicroseconds
    var rest = text[word.count...].filter { $0 != 32 }[...]
    while let sign = rest.popFirst() {
      let digits = rest.prefix { $0 &- 48 < 10 }
      rest = rest.dropFirst(digits.count)
      guard sign == UInt8(ascii: "+") || sign == UInt8(ascii: "-"),
        let count = Int64(String(decoding: digits, as: UTF8.self)),
        let unit = rest.popFirst().flatMap(length(ofUnit:))
      else { return nil }
      // Any step this long leaves the years that can be stored, and a few cannot overflow.
      let step = min(count, 400_000_000_000_000_000 / unit) * unit
      time += sign == UInt8(ascii: "+") ? step : -step
      guard Moment(unixMicroseconds: time).hasFourDigitYear else { break }
    }
    let result = Moment(unixMicroseconds: time)
    guard let zone, word.isWord("today") else { return result }
    return zone.moment(ofWallTime: result)
  }

  /// Only `m` is minutes: `M` could be meant as months.
  private static func length(ofUnit letter: UInt8) -> Int64? {
    switch Unicode.Scalar(letter) {
    case "s", "S": Moment.second
    case "m": Moment.minute
    case "h", "H": Moment.hour
    case "d", "D": Moment.day
    case "w", "W": 7 * Moment.day
    default: nil
    }
  }
}
