import StetDrafts

/// Reads a value that SQL has worked out as a filter would read it, and gives it its column's form.
///
///     '2026-04-01' among Unix milliseconds     1775001600000
///     true, which is 1, among t and f          t
///     1772375400 among Unix milliseconds       refused, as that would be a day in January 1970
package enum FormFitter {
  /// Whether a field's values may need this.
  package static func concerns(_ field: Field) -> Bool {
    guard field.mayHoldMisfits || field.declaredForm != nil else { return false }
    switch field.form {
    case .date(let form): return form.storage != .foreignText && form.style?.isNative != true
    case .boolean, .uuid: return true
    case .json(let form): return form != .apparent
    case .integer, .real, .numeric, .text, .blob, .untyped, .native: return false
    }
  }

  package static func fitting(_ value: Value, to field: Field) throws -> Value {
    guard concerns(field), !value.isNull, value.unsavedNumber == nil else { return value }
    guard let fitted = try value.withCell({ try fitting($0, to: field) }) else {
      throw Refusal(
        .misfit(
          .form(table: field.tableName, field: field.name, .plain), field: field.name,
          holds: field.form.contents, value: value.mention))
    }
    return fitted
  }

  /// Nil for a value that has no reading in that form.
  private static func fitting(_ cell: Cell, to field: Field) throws -> Value? {
    switch (field.form, cell) {
    case (.date(let form), _): return try date(cell, for: field, form: form)
    case (.boolean(let form), _):
      // SQL takes any number for a truth.
      let isNumber = form.holdsNumbers && Value(cell).isNumber
      return form.truth(of: cell).map(form.value)
        ?? (form.isCertain && !isNumber ? nil : Value(cell))
    case (.uuid, .text(let text)) where WrittenUUID(text) != nil:
      return try ValueReader.value(ofText: text, for: field, now: nil)
    case (.uuid(let form), .blob(let blob)) where form.bytes(of: blob) != nil: return Value(cell)
    case (.uuid, _): return field.form.base == field.form ? nil : Value(cell)
    case (.json(let form), .text(let text)): return try? form.value(for: text)
    case (.json(let form), .blob(let blob)): return form.text(of: blob).map { _ in Value(cell) }
    case (.json(let form), _): return form.holdsBlobs ? nil : Value(cell)
    default: return Value(cell)
    }
  }

  private static func date(_ cell: Cell, for field: Field, form: DateForm) throws -> Value? {
    guard !cell.meansNever else { return Value(cell) }
    var number = Value(cell)
    if case .text(let text) = cell {
      if let written = DateReader.written(text, in: form) {
        // A text column can keep a finer time with more digits, and one with no dates yet has no style to follow.
        let onClock = form.style?.wallTime(at: written.moment) ?? written.moment
        guard !form.isPresumed else { return Value(cell) }
        guard var style = form.style, onClock.cut(to: form.resolution) != onClock else {
          return try DateReader.value(of: text, for: field, form: form, now: nil)
        }
        guard style.precision != .day, !style.isCompact else { return Value(cell) }
        style.precision = DateStyle(showing: written.moment).precision
        return try DateReader.value(of: text, for: field, form: DateForm(.text(style)), now: nil)
      }
      guard let digits = Value(digits: text) else { return nil }
      number = digits
    }
    guard number.isNumber else { return nil }
    if let style = form.style {
      let isCompact =
        style.isCompact
        && [TimeUnit.compactDay, .compactTime].contains { $0.moment(of: number) != nil }
      return isCompact || form.isPresumed ? Value(cell) : nil
    }
    try DateReader.requirePlausible(number, for: field, form: form)
    return Value(cell)
  }
}

extension Form {
  fileprivate var contents: String {
    switch self {
    case .date(let form): "dates as \(form)"
    case .boolean(let form): "truths as \(form)"
    case .uuid: "UUIDs"
    default: "JSON"
    }
  }
}
