import StetDrafts
import StetStore

/// Reads times for a date field, into the form that the field already uses.
enum DateReader {
  static func value(
    of text: UnsafeBufferPointer<UInt8>, for field: Field, form: DateForm, now: Moment?
  ) throws -> Value {
    if let written = WrittenDate(text) {
      if form == .foreignText || form.layout == written.layout { return .text(Array(text)) }
      return try value(of: written, text: text, for: field, form: form)
    }
    if let now, let moment = relative(text, now: now) {
      // The clock may be finer than the column, and nobody typed those digits.
      return try stored(moment, in: field, form: form)
    }
    if form == .foreignText || (text.isEmpty && field.affinity == .text) {
      return try ValueReader.kept(text, in: field)
    }
    if form.holdsNumbers, let number = try NumberReader.value(of: text, for: field) {
      return number
    }
    throw ValueReader.mismatch(
      text, field, takes: "a date",
      next: "write a real day as 2026-03-01 or 2026-03-01 14:30, or now, today or now+3d")
  }

  static func isTime(_ text: UnsafeBufferPointer<UInt8>, now: Moment) -> Bool {
    WrittenDate(text) != nil || relative(text, now: now) != nil
  }

  static func unknownUnit(of field: Field) -> Refusal {
    Refusal(
      "nothing tells in which unit \(field.name) would hold a time; say it with := unixepoch('now') "
        + "for seconds, := unixepoch('now') * 1000 for milliseconds or := julianday('now')")
  }

  private static func value(
    of written: WrittenDate, text: UnsafeBufferPointer<UInt8>, for field: Field, form: DateForm
  ) throws -> Value {
    let moment = written.moment
    if !written.isFinerThanMicroseconds {
      if moment.remainder(form.resolution) == 0 { return try stored(moment, in: field, form: form) }
      if case .presumedText(var layout) = form {
        layout.precision = DateLayout(showing: moment).precision
        return try stored(moment, in: field, form: .text(layout))
      }
    }
    throw Refusal(
      "\(field.name) holds \(form), which would drop part of \(ValueText.excerpt(text)); "
        + "leave that part out, or store it exactly with :=")
  }

  private static func stored(_ moment: Moment, in field: Field, form: DateForm) throws -> Value {
    if let value = form.value(for: moment) { return NumberReader.stored(value, field.affinity) }
    switch form {
    case .unknownUnit: throw unknownUnit(of: field)
    case .foreignText:
      throw Refusal(
        "\(field.name) holds \(form); write the time out as its other rows do, "
          + "or use := strftime('%d/%m/%Y', 'now')")
    default:
      throw Refusal("\(field.name) takes the years 0000 to 9999; give a time within them")
    }
  }

  /// `now` or `today`, followed by any number of steps such as `+3d` or `- 90m`.
  private static func relative(_ text: UnsafeBufferPointer<UInt8>, now: Moment) -> Moment? {
    guard text.count <= 64 else { return nil }
    let word = text.part(0..<text.prefix { ($0 | 0x20) &- 97 < 26 }.count)
    guard word.isWord("now") || word.isWord("today") else { return nil }
    var time = (word.isWord("now") ? now : now.roundedDown(to: Moment.day)).unixMicroseconds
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
    return Moment(unixMicroseconds: time)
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
