import StetDrafts
import StetStore

/// Turns what a person typed into the value that a field would store.
package enum ValueReader {
  /// `typed` is the trimmed rest of a line, or one word of `add`, with its quotes.
  package static func value(of typed: [UInt8], for field: Field, now: Moment) throws -> Value {
    try typed.withUnsafeBufferPointer { text in
      if let content = Quoting.content(of: text) {
        return try content.withUnsafeBufferPointer { try value(ofText: $0, for: field, now: nil) }
      }
      guard !text.isEmpty else {
        throw Refusal(.missing(field: field.name))
      }
      if text.isWord("null") { return .null }
      if let digits = HexText.digits(ofLiteral: text) {
        guard let bytes = HexText.bytes(digits) else {
          throw Refusal(.badBlob(field: field.name))
        }
        return .blob(bytes)
      }
      if field.kind == .untyped || field.kind == .blob, let number = Numeral.canonical(text) {
        return number
      }
      return try value(ofText: text, for: field, now: now)
    }
  }

  /// Whether `typed` is just what `show` prints for `value`. Typing that back must be no change,
  /// even where the value is one that the field would not take, such as text among numbers.
  package static func spells(_ typed: [UInt8], _ value: Value, as kind: FieldKind) -> Bool {
    var printed: [UInt8] = []
    printed.reserveCapacity(64)
    value.withCell { ValueText.append($0, as: kind, to: &printed) }
    return printed == typed
  }

  /// The content, if the whole of `typed` is one quoted value.
  package static func unquoted(_ typed: [UInt8]) -> [UInt8]? {
    typed.withUnsafeBufferPointer(Quoting.content)
  }

  /// Whether a value looks right in a date column. NULL does.
  package static func isDate(_ value: Value, in form: DateForm) -> Bool {
    switch (value, form) {
    case (.null, _), (.text, .foreignText), (.integer, .unknownUnit), (.real, .unknownUnit):
      return true
    default:
      guard let moment = value.withCell(form.moment) else { return false }
      // A small number, such as the difference 2026-03-01, lands at the very start of its epoch.
      let start = form.moment(of: .integer(0)) ?? Moment(unixMicroseconds: .min / 2)
      let distance = abs(moment.unixMicroseconds - start.unixMicroseconds)
      return distance == 0 || distance > 30 * Moment.day
    }
  }

  /// Applies the field's type to text that is no keyword. Without `now`, relative times are not.
  static func value(
    ofText text: UnsafeBufferPointer<UInt8>, for field: Field, now: Moment?
  ) throws -> Value {
    switch field.kind {
    case .text, .untyped, .blob: return try kept(text, in: field)
    case .date(let form): return try DateReader.value(of: text, for: field, form: form, now: now)
    case .uuid:
      let digits = text.count <= 36 ? text.filter { $0 != UInt8(ascii: "-") } : []
      guard digits.count == 32, let bytes = digits.withUnsafeBufferPointer(HexText.bytes) else {
        throw mismatch(text, field, wanted: .uuid)
      }
      return .blob(bytes)
    case .boolean:
      if let truth = truth(text) { return truth }
      guard case .integer(let number) = Numeral(text.withoutPadding), (0...1).contains(number)
      else { throw mismatch(text, field, wanted: .truth) }
      return .integer(number)
    case .integer, .real, .numeric:
      if let number = try NumberReader.value(of: text, for: field) { return number }
      if field.kind == .integer, let truth = truth(text) { return truth }
      if let now, DateReader.isTime(text, now: now) { throw DateReader.unknownUnit(of: field) }
      throw mismatch(text, field, wanted: .number)
    }
  }

  static func mismatch(
    _ text: UnsafeBufferPointer<UInt8>, _ field: Field, wanted: ValueProblem.Wanted
  ) -> Refusal {
    if text.isEmpty {
      return Refusal(.emptyText(field: field.name, wanted: wanted))
    }
    return Refusal(.mismatch(field: field.name, text: ValueText.excerpt(text), wanted: wanted))
  }

  /// Text as the field keeps it. A type such as STRING turns whatever looks like a number into one.
  static func kept(_ text: UnsafeBufferPointer<UInt8>, in field: Field) throws -> Value {
    guard field.affinity.isNumeric, Numeral(text.withoutPadding) != nil else {
      return .text(Array(text))
    }
    if let number = Numeral.canonical(text), NumberReader.stored(number, field.affinity) == number {
      return number
    }
    throw Refusal(
      .wouldBecomeNumber(field: field.name, type: field.typeName, text: ValueText.excerpt(text)))
  }

  private static func truth(_ text: UnsafeBufferPointer<UInt8>) -> Value? {
    text.isWord("true") ? .integer(1) : text.isWord("false") ? .integer(0) : nil
  }
}
