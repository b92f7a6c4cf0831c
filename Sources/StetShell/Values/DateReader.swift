import StetDrafts
import StetStore

/// Reads times for a date field, into the form that the field already uses.
enum DateReader {
  static func value(
    of text: UnsafeBufferPointer<UInt8>, for field: Field, form: DateForm, now: Moment?
  ) throws -> Value {
    if let written = WrittenDate(text) {
      if form == .foreignText || form.style == written.style { return .text(Array(text)) }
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
    throw ValueReader.mismatch(text, field, wanted: .date)
  }

  static func isTime(_ text: UnsafeBufferPointer<UInt8>, now: Moment) -> Bool {
    WrittenDate(text) != nil || relative(text, now: now) != nil
  }

  static func unknownUnit(of field: Field) -> Refusal {
    Refusal(.unknownUnit(field: field.name))
  }

  private static func value(
    of written: WrittenDate, text: UnsafeBufferPointer<UInt8>, for field: Field, form: DateForm
  ) throws -> Value {
    let moment = written.moment
    if !written.isFinerThanMicroseconds {
      if moment.remainder(form.resolution) == 0 { return try stored(moment, in: field, form: form) }
      if case .presumedText(var style) = form {
        style.precision = DateStyle(showing: moment).precision
        return try stored(moment, in: field, form: .text(style))
      }
    }
    throw Refusal(.tooFine(field: field.name, form: form, text: ValueText.excerpt(text)))
  }

  private static func stored(_ moment: Moment, in field: Field, form: DateForm) throws -> Value {
    if let value = form.value(for: moment) { return NumberReader.stored(value, field.affinity) }
    switch form {
    case .unknownUnit: throw unknownUnit(of: field)
    case .foreignText:
      throw Refusal(.foreignDates(field: field.name, form: form))
    default:
      throw Refusal(.yearOutOfRange(field: field.name))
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
