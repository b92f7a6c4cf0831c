import StetDrafts
import StetEngine
import StetValues

package enum Side: String {
  /// The database that is open.
  case here
  /// The second one.
  case there

  package var other: Side { self == .here ? .there : .here }
}

/// One field as each of two databases has it, and what its values mean whichever way they are stored.
package struct FieldPair {
  /// What the two sides' values are taken for.
  enum Kind {
    case truth, time, uuid, json, number, plain
  }

  package let here: Field
  package let there: Field
  let kind: Kind
  /// Whether one value stands for the same thing on both sides.
  let sharesSpelling: Bool
  /// Whether the two have one type of one engine as well, so that a copy changes no byte.
  let isStoredAlike: Bool
  let isInOneEngine: Bool
  /// As in `char(20)`.
  let ignoresPadding: Bool

  init(here: Field, there: Field, isInOneEngine: Bool, ignoresPadding: Bool) {
    self.here = here
    self.there = there
    self.isInOneEngine = isInOneEngine
    self.ignoresPadding = ignoresPadding
    kind = Self.kind(of: [here.form, there.form], isInOneEngine: isInOneEngine)
    sharesSpelling = !here.form.contradicts(there.form)
    isStoredAlike =
      isInOneEngine && sharesSpelling && here.typeName.folded == there.typeName.folded
      && (here.isBlank || there.isBlank || !here.form.storesOtherClass(than: there.form))
  }

  private static func kind(of forms: [Form], isInOneEngine: Bool) -> Kind {
    if forms.contains(where: { $0.boolean?.isCertain == true }) { return .truth }
    if forms.contains(where: { $0.date != nil }) { return .time }
    if forms.contains(where: { $0.uuid != nil }) { return .uuid }
    if forms.contains(where: { $0.json != nil }) { return .json }
    let isUntyped = !isInOneEngine && forms.contains(.untyped)
    return isUntyped || forms.contains(where: \.isForNumbers) ? .number : .plain
  }

  package subscript(side: Side) -> Field { side == .here ? here : there }

  func agree(here hereCell: Cell, there thereCell: Cell) -> Bool {
    (sharesSpelling && hereCell.isIdentical(to: thereCell))
      || meaning(of: hereCell, on: .here) == meaning(of: thereCell, on: .there)
  }

  func agree(here hereValue: Value, there thereValue: Value) -> Bool {
    hereValue.withCell { hereCell in thereValue.withCell { agree(here: hereCell, there: $0) } }
  }

  /// The same value on both sides for all that mean the same.
  func meaning(of cell: Cell, on side: Side) -> Value {
    if let reading = reading(of: cell, on: side) { return reading }
    guard ignoresPadding, case .text = cell else { return Collation.binary.fold(Value(cell)) }
    return Collation.rtrim.fold(Value(cell))
  }

  /// Nil for a value that is not of the pair's kind.
  func reading(of cell: Cell, on side: Side) -> Value? {
    switch kind {
    case .truth:
      return (self[side].form.boolean ?? .numbers).truth(of: cell).map { .integer($0 ? 1 : 0) }
    case .time: return moment(of: cell, on: side).map { .text($0.shown) }
    case .uuid: return uuid(in: cell, on: side).map(Value.blob)
    case .json:
      return json(in: cell, on: side).flatMap { JSONDocument($0) }.map { .text($0.normalText) }
    case .number: return number(in: cell, on: side)
    case .plain: return nil
    }
  }

  // MARK: Readings

  /// On the local clock, if either side keeps its times so.
  func moment(of cell: Cell, on side: Side) -> Moment? {
    let (own, other) = (self[side].form.date, self[side.other].form.date)
    guard case .text(let text) = cell else {
      // Beside numbers of no known unit, a count is just a number.
      let isCount = self[side.other].affinity.isNumeric && other?.style == nil && other?.unit == nil
      return isCount ? nil : own?.moment(of: cell).map { onSharedClock($0, on: side) }
    }
    return (own?.moment(of: cell) ?? WrittenDate(text)?.moment).map { onSharedClock($0, on: side) }
  }

  private func onSharedClock(_ moment: Moment, on side: Side) -> Moment {
    let isOtherLocal = self[side.other].form.date?.isLocal == true
    return isOtherLocal && self[side].form.date?.tellsZone == true ? moment.localWallTime : moment
  }

  func uuid(in cell: Cell, on side: Side) -> [UInt8]? {
    switch cell {
    case .text(let text): WrittenUUID(text)?.bytes
    case .blob(let blob): (self[side].form.uuid == .guid ? UUIDForm.guid : .rfc).bytes(of: blob)
    default: nil
    }
  }

  func json(in cell: Cell, on side: Side) -> [UInt8]? {
    switch cell {
    case .text(let text): Array(text)
    case .blob(let blob): self[side].form.json?.text(of: blob)
    // A column of the type JSON in SQLite stores the document `5` as a number.
    case .integer, .real: Array(ValueText.text(Value(cell), as: .numeric).utf8)
    case .null, .unsavedKey: nil
    }
  }

  /// An integer or a real wherever that is exact, and otherwise its digits.
  private func number(in cell: Cell, on side: Side) -> Value? {
    guard case .text(let text) = cell else {
      return Value(cell).isNumber ? Collation.binary.fold(Value(cell)) : nil
    }
    // In a field of text, `007` and `+47` are more than their numbers.
    let hasLeadingMark =
      text.first == UInt8(ascii: "+") || (text.count > 1 && text[0] == 48 && text[1] &- 48 < 10)
    guard self[side].form.isForNumbers || !hasLeadingMark else { return nil }
    switch Numeral(text) {
    case nil: return Numeral.infinity(text).map(Value.real)
    case .integer(let number), .wholeDecimal(let number): return .integer(number)
    case .real(let number) where text.count <= Self.digitsOfReal:
      return Collation.binary.fold(.real(number))
    case .real, .hugeInteger, .outOfRange:
      guard let digits = Digits(text) else { return .text(Array(text)) }
      let nearest = Double(String(decoding: text, as: UTF8.self)).map(Value.real) ?? .null
      return Digits(of: nearest) == digits
        ? Collation.binary.fold(nearest) : .text(digits.normalText)
    }
  }

  private static let digitsOfReal: Int = 15
}

extension Form {
  var isForNumbers: Bool { [.integer, .real, .numeric, .native(.number)].contains(self) }

  var json: JSONForm? {
    if case .json(let form) = self { form } else { nil }
  }

  /// Whether the two read one value as different things.
  fileprivate func contradicts(_ other: Form) -> Bool {
    if let unit = date?.unit, let otherUnit = other.date?.unit { return unit != otherUnit }
    return (uuid == .rfc && other.uuid == .guid) || (uuid == .guid && other.uuid == .rfc)
  }
}
