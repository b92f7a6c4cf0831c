import StetDrafts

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
      if field.form == .untyped || field.form.base == .blob, let number = Numeral.canonical(text) {
        return number
      }
      return try value(ofText: text, for: field, now: now)
    }
  }

  /// Whether `typed` is just what `show` prints for `value`. Typing that back must be no change,
  /// even where the value is one that the field would not take, such as text among numbers.
  package static func spells(_ typed: [UInt8], _ value: Value, as form: Form) -> Bool {
    if case (.integer, .integer) = (value, form) {
      return typed.withUnsafeBufferPointer(Numeral.canonical) == value
    }
    var printed: [UInt8] = []
    printed.reserveCapacity(64)
    value.withCell { ValueText.append($0, as: form, to: &printed) }
    return printed == typed
  }

  /// The content, if the whole of `typed` is one quoted value.
  package static func unquoted(_ typed: [UInt8]) -> [UInt8]? {
    typed.withUnsafeBufferPointer(Quoting.content)
  }

  /// Whether a value looks right in a date column. NULL does.
  package static func isDate(_ value: Value, in form: DateForm) -> Bool {
    switch (value, form.storage) {
    case (.null, _), (.text, .foreignText), (.integer, .undecided), (.real, .undecided):
      return true
    default:
      guard let moment = value.withCell(form.moment) else {
        return value.isNumber && form.holdsNumbers && value.withCell(\.meansNever)
      }
      // A small number, such as the difference 2026-03-01, lands at the very start of its epoch.
      let start = form.unit?.moment(of: .integer(0)) ?? Moment(unixMicroseconds: .min / 2)
      let distance = abs(moment.unixMicroseconds - start.unixMicroseconds)
      return distance == 0 || distance > 60 * Moment.day
    }
  }

  /// Applies the field's type to text that is no keyword. Without `now`, relative times are not.
  package static func value(
    ofText text: UnsafeBufferPointer<UInt8>, for field: Field, now: Moment?
  ) throws -> Value {
    switch field.form {
    case .text, .untyped, .blob: return try kept(text, in: field)
    case .date(let form): return try DateReader.value(of: text, for: field, form: form, now: now)
    case .native(let form): return try value(ofNative: text, for: field, form: form)
    case .uuid(let form): return try value(ofUUID: text, for: field, form: form)
    case .boolean(let form): return try value(ofTruth: text, for: field, form: form)
    case .json(let form):
      let value: Value
      do { value = try form.value(for: text) } catch let fault as JSONFault {
        let rest = text.part(fault.offset..<text.count)
        throw Refusal(
          .brokenJSON(
            field: field.name, wanted: fault.wanted.description,
            position: text[..<fault.offset].count { !UTF8.isContinuation($0) } + 1,
            found: rest.isEmpty ? nil : ValueText.excerpt(rest)))
      }
      return form.holdsBlobs ? value : try kept(text, in: field)
    case .integer, .real, .numeric:
      if let number = try NumberReader.value(of: text, for: field) { return number }
      if field.form == .integer, let truth = truth(text) { return truth }
      if now != nil, !field.isFormGivenByType, DateReader.isTime(text) {
        throw Refusal(.unknownUnit(field: field.name))
      }
      throw mismatch(text, field, wanted: .number)
    }
  }

  package static func mismatch(
    _ text: UnsafeBufferPointer<UInt8>, _ field: Field, wanted: ValueProblem.Wanted
  ) -> Refusal {
    if text.isEmpty {
      return Refusal(.emptyText(field: field.name, wanted: wanted))
    }
    return Refusal(.mismatch(field: field.name, text: ValueText.excerpt(text), wanted: wanted))
  }

  /// Text as the field keeps it. A type such as STRING turns whatever looks like a number into one.
  package static func kept(_ text: UnsafeBufferPointer<UInt8>, in field: Field) throws -> Value {
    guard field.affinity.isNumeric, Numeral(text.withoutPadding) != nil else {
      return .text(Array(text))
    }
    if let number = Numeral.canonical(text), NumberReader.stored(number, field.affinity) == number {
      return number
    }
    throw Refusal(
      .wouldBecomeNumber(field: field.name, type: field.typeName, text: ValueText.excerpt(text)))
  }

  private static func value(
    ofNative text: UnsafeBufferPointer<UInt8>, for field: Field, form: NativeForm
  ) throws -> Value {
    switch form {
    case .number:
      guard let number = try NumberReader.value(of: text, for: field) else {
        throw mismatch(text, field, wanted: .number)
      }
      return number
    case .bytes:
      let isHex =
        text.starts(with: "\\x".utf8) || text.starts(with: "0x".utf8)
        || text.starts(with: "0X".utf8)
      guard isHex else { return .text(Array(text)) }
      guard let bytes = HexText.bytes(text.part(2..<text.count)) else {
        throw Refusal(.badBlob(field: field.name))
      }
      return .blob(bytes)
    case .other: return .text(Array(text))
    }
  }

  private static func value(
    ofUUID text: UnsafeBufferPointer<UInt8>, for field: Field, form: UUIDForm
  )
    throws -> Value
  {
    guard let uuid = WrittenUUID(text)?.bytes else {
      guard field.form.base == field.form else { return try kept(text, in: field) }
      throw mismatch(text, field, wanted: .uuid)
    }
    guard let value = form.value(for: uuid) else {
      throw Refusal(.undecidedOrder(table: field.tableName, field: field.name, uuid: uuid))
    }
    guard case .text(let spelled) = value else { return value }
    return try spelled.withUnsafeBufferPointer { try kept($0, in: field) }
  }

  private static func value(
    ofTruth text: UnsafeBufferPointer<UInt8>, for field: Field, form: BooleanForm
  )
    throws -> Value
  {
    var typed = truth(text)
    if case .integer(let number) = Numeral(text.withoutPadding) { typed = .integer(number) }
    // Where words are in use, any of the usual ones will do.
    if form.isCertain && !form.holdsNumbers { typed = typed ?? .text(Array(text)) }
    if let truth = typed?.withCell(form.truth) { return form.value(for: truth) }
    guard form.isCertain else { return try kept(text, in: field) }
    throw mismatch(text, field, wanted: .truth)
  }

  private static func truth(_ text: UnsafeBufferPointer<UInt8>) -> Value? {
    text.isWord("true") ? .integer(1) : text.isWord("false") ? .integer(0) : nil
  }
}
