import StetDrafts
import StetValues

/// Reads the cells of one field, in the spellings that spreadsheets and people use.
final class CellReader {
  private static let truths: [String: Int64] = [
    "true": 1, "yes": 1, "y": 1, "t": 1, "on": 1, "wahr": 1, "vrai": 1, "verdadero": 1,
    "false": 0, "no": 0, "n": 0, "f": 0, "off": 0, "falsch": 0, "faux": 0, "falso": 0,
  ]

  let field: Field
  let isWritable: Bool
  let holdsPlainNumbers: Bool
  /// Whether any text is a value of its field, as it is not of a number or a date.
  let takesAnyText: Bool
  let takesOnlyJSON: Bool
  /// Whether an empty cell in a new row stands for the default, since the field takes no NULL.
  let defaultsWhenBlank: Bool
  let column: Int
  /// Whether its form adds a spelling to one that takes any text.
  private let isLenient: Bool
  /// The style of a date field that holds text, which most of its cells already have.
  private let dateStyle: DateStyle?

  init(_ field: Field, isTaken: Bool = true) {
    self.field = field
    isWritable = field.restriction == nil && isTaken
    dateStyle = field.form.date?.style
    holdsPlainNumbers = [.integer, .real, .numeric].contains(field.form)
    takesAnyText = [.text, .untyped, .blob, .native(.other)].contains(field.form.base)
    takesOnlyJSON = [.json(.text), .json(.bytes), .json(.binary)].contains(field.form)
    defaultsWhenBlank = field.isRequired && field.defaultText != nil
    column = field.column
    isLenient = field.form.base != field.form
  }

  func read(_ cell: UnsafeBufferPointer<UInt8>, style: CellStyle) throws -> CellReading {
    let text = style == .bare ? cell.withoutPadding : cell
    if style == .raw && text.isEmpty { return .borrowed(.null) }
    if style == .bare || (style == .raw && field.takesEscapesInRawCells),
      let value = CellEscapes.exactValue(text), mayBeEscape(for: value)
    {
      return .value(NumberReader.stored(value, field.affinity))
    }
    if style.mayBeMadeInert && CellEscapes.isMadeInert(text) {
      return try literal(text.part(1..<text.count))
    }
    switch field.form {
    case .text:
      if text.isEmpty && style == .bare && !field.isRequired { return .borrowed(.null) }
      return try literal(text)
    case .native(.other), .native(.bytes):
      guard style != .bare || !(text.isEmpty || CellEscapes.spellsNull(text)) else {
        return .borrowed(.null)
      }
      return .value(try ValueReader.value(ofText: text, for: field, now: nil))
    case .untyped, .blob:
      if text.isEmpty && style == .bare && !field.isRequired { return .borrowed(.null) }
      let mayBeNumber = style.isUnquoted || style == .alwaysQuoted
      if mayBeNumber, let number = Numeral.canonical(text) { return .value(number) }
      return .borrowed(.text(text))
    default:
      return try isLenient ? readLeniently(text, style: style) : readTyped(text, style: style)
    }
  }

  /// `x'C0'` is just text in a column that holds nothing else.
  private func mayBeEscape(for value: Value) -> Bool {
    if case .text = value { return true }
    return value.isNull || !takesAnyText || field.takesEscapesInRawCells
  }

  /// For a field that takes any text, but has a spelling of its own for some.
  private func readLeniently(_ text: UnsafeBufferPointer<UInt8>, style: CellStyle) throws
    -> CellReading
  {
    let isJSON = if case .json = field.form { true } else { false }
    let holdsAnyText = field.form != .json(.text) && field.form != .json(.binary)
    if style == .bare, text.isEmpty, defaultsWhenBlank, takesOnlyJSON { return .borrowed(.null) }
    if style == .bare,
      text.isEmpty ? !field.isRequired : !holdsAnyText && CellEscapes.spellsNull(text)
    {
      return .borrowed(.null)
    }
    if field.form.base == .blob, style != .quoted, style != .literal,
      let number = Numeral.canonical(text)
    {
      return .value(number)
    }
    // Quotes that were not needed ask for the text as it is, and so does a table with no other to follow.
    if (style == .quoted && !isJSON) || hasNoTruthsToFollow { return try literal(text) }
    return .value(try ValueReader.value(ofText: text, for: field, now: nil))
  }

  private var hasNoTruthsToFollow: Bool {
    field.isBlank && !field.isFormGivenByType && field.form.boolean != nil
  }

  /// The value of a cell that read as `.either`, given which of the two habits the file has shown.
  func settle(_ text: UnsafeBufferPointer<UInt8>, shown: Habit, prefersComma: Bool) throws -> Value
  {
    if case .date(let form) = field.form, let date = SpelledDate(text) {
      guard shown == .dayFirst || shown == .monthFirst else {
        throw ambiguous(text, "the day or the month could come first", "write dates as 2026-03-01")
      }
      return try value(of: date, order: shown, text: text, form: form)
    }
    guard let number = SpelledNumber(text) else { throw notANumber(text) }
    let likely = number.likelyMark(isWhole: field.form == .integer, prefersComma: prefersComma)
    let mark = shown.isEmpty ? likely : shown
    guard mark == .decimalPoint || mark == .decimalComma else {
      throw ambiguous(
        text, "its mark could set off decimals or thousands",
        "write it with no thousands mark, or with a fourth decimal")
    }
    return try value(of: number, mark: mark, text: text)
  }

  private func literal(_ text: UnsafeBufferPointer<UInt8>) throws -> CellReading {
    field.affinity.isNumeric
      ? .value(try ValueReader.kept(text, in: field)) : .borrowed(.text(text))
  }

  private func readTyped(_ cell: UnsafeBufferPointer<UInt8>, style: CellStyle) throws -> CellReading
  {
    let text = cell.withoutPadding
    if text.isEmpty || (style != .quoted && (text.isWord("null") || text.isWord("\\n"))) {
      let isRequiredText =
        field.isRequired && field.affinity == .text && field.mayHoldMisfits && text.isEmpty
      return .borrowed(isRequiredText ? .text(text) : .null)
    }
    if style.mayBeMadeInert && text[0] == UInt8(ascii: "'") {
      return try literal(cell.part(1..<cell.count))
    }
    switch field.form {
    case .date(let form): return try readDate(text, style: style, form: form)
    case .uuid: return .value(try ValueReader.value(ofText: text, for: field, now: nil))
    case .boolean(let form):
      // This is how an export keeps an application's `t` and `f` for a table that is still empty.
      if style == .quoted, hasNoTruthsToFollow, truth(text) != nil { return try literal(text) }
      if let truth = truth(text) { return .value(form.value(for: truth == 1)) }
      if case .wholeDecimal(let number) = Numeral(text), (0...1).contains(number) {
        return .value(form.value(for: number == 1))
      }
      return .value(try ValueReader.value(ofText: text, for: field, now: nil))
    default: return try readNumber(text, hasDecimalPoint: style == .raw)
    }
  }

  private func readNumber(_ text: UnsafeBufferPointer<UInt8>, hasDecimalPoint: Bool) throws
    -> CellReading
  {
    if hasDecimalPoint || !SpelledNumber.mayGroupThousands(text),
      let value = try NumberReader.value(of: text, for: field)
    {
      return .value(value, shows: text.contains(UInt8(ascii: ".")) ? .decimalPoint : [])
    }
    if let number = SpelledNumber(text) {
      guard let mark = number.evidentMark else { return .either(.decimalPoint, .decimalComma) }
      return .value(try value(of: number, mark: mark, text: text), shows: mark)
    }
    if field.form == .integer, text.count > 1, let truth = truth(text) {
      return .borrowed(.integer(truth))
    }
    if field.takesUnsavedKey, UnsavedName.number(in: text) != nil {
      return .value(Value(.text(text)))
    }
    throw notANumber(text)
  }

  private func readDate(_ text: UnsafeBufferPointer<UInt8>, style: CellStyle, form: DateForm) throws
    -> CellReading
  {
    if form.storage == .foreignText { return try literal(text) }
    if let written = DateReader.written(text, in: form) {
      if let dateStyle, written.isSpelled(text, in: dateStyle) { return .borrowed(.text(text)) }
      // With no dates in the column to follow, the file's own style stands.
      if form.isPresumed, style == .quoted || style == .literal, !written.hasShortOffset {
        return .borrowed(.text(text))
      }
      return .value(try value(ofISO: text, form: form))
    }
    if let dateStyle, DateReader.isBeyondISO(text, in: dateStyle) { return .borrowed(.text(text)) }
    if let date = SpelledDate(text) {
      guard let order = date.evidentOrder else { return .either(.dayFirst, .monthFirst) }
      return .value(try value(of: date, order: order, text: text, form: form), shows: order)
    }
    if form.unit != nil, !form.holdsNumbers, ValueReader.isDate(Value(.text(text)), in: form) {
      return .borrowed(.text(text))
    }
    if field.affinity != .text, let number = try NumberReader.value(of: text, for: field) {
      if takes(number, form: form) { return .value(number) }
      throw ambiguous(
        text, "it could be a spreadsheet's day number", "format the column as 2026-03-01")
    }
    if form.isPresumed, style == .quoted { return try literal(text) }
    throw notADate(text)
  }

  private func takes(_ number: Value, form: DateForm) -> Bool {
    guard form.isPresumed else {
      return form.holdsNumbers && ValueReader.isDate(number, in: form)
    }
    return [
      DateForm.Storage.measure(.unixSeconds), .count(.unixMicroseconds), .measure(.julianDay),
    ].contains {
      ValueReader.isDate(number, in: DateForm($0))
    }
  }

  private func value(ofISO text: UnsafeBufferPointer<UInt8>, form: DateForm) throws -> Value {
    guard case .presumedText(let usual) = form.storage, !usual.isCompact,
      let written = WrittenDate(text)
    else {
      return try DateReader.value(of: text, for: field, form: form, now: nil)
    }
    var bytes = Array(text)
    if written.style.precision != .day && written.style.suffix.isEmpty {
      bytes[10] = usual.separator
    }
    if written.hasShortOffset {
      let minutes = abs(written.style.offsetMinutes)
      bytes.removeLast(written.style.suffix.count)
      bytes.append(UInt8(ascii: written.style.offsetMinutes < 0 ? "-" : "+"))
      bytes += "\(SpelledDate.padded(minutes / 60)):\(SpelledDate.padded(minutes % 60))".utf8
    }
    return .text(bytes)
  }

  private func value(
    of date: SpelledDate, order: Habit, text: UnsafeBufferPointer<UInt8>, form: DateForm
  ) throws -> Value {
    guard date.hasCentury else {
      throw ambiguous(text, "its year has no century", "write dates as 2026-03-01")
    }
    return try date.iso(order: order).withUnsafeBufferPointer { iso in
      guard WrittenDate(iso) != nil else { throw notADate(text) }
      return try value(ofISO: iso, form: form)
    }
  }

  private func value(of number: SpelledNumber, mark: Habit, text: UnsafeBufferPointer<UInt8>) throws
    -> Value
  {
    let value = try number.plain(mark: mark)?.withUnsafeBufferPointer {
      try NumberReader.value(of: $0, for: field)
    }
    guard let value else { throw notANumber(text) }
    return value
  }

  private func truth(_ text: UnsafeBufferPointer<UInt8>) -> Int64? {
    text.count > 9 ? nil : Self.truths[String(decoding: text, as: UTF8.self).lowercased()]
  }

  private func notANumber(_ text: UnsafeBufferPointer<UInt8>) -> Refusal {
    ValueReader.mismatch(text, field, wanted: .numberInCell)
  }

  private func notADate(_ text: UnsafeBufferPointer<UInt8>) -> Refusal {
    ValueReader.mismatch(text, field, wanted: .dateInCell)
  }

  private func ambiguous(_ text: UnsafeBufferPointer<UInt8>, _ cause: String, _ next: String)
    -> Refusal
  {
    Refusal(
      .ambiguousCell(text: ValueText.excerpt(text), field: field.name, cause: cause, advice: next))
  }
}

extension WrittenDate {
  /// Whether its zone is spelled `+00`, `+0200` or `UTC`, which SQLite's date functions cannot read.
  fileprivate var hasShortOffset: Bool {
    let zone = style.suffix.drop { $0 == 32 }
    return zone.count > 1 && !zone.contains(UInt8(ascii: ":"))
  }
}
