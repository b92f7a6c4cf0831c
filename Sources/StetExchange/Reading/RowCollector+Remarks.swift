import StetDrafts
import StetValues

/// Keeps what a cell's value has lost of its text, where that could tell a copy from an edit.
extension RowCollector {
  /// A later remark on the same cell takes the place of an earlier one.
  mutating func remarkOnLastCell(
    _ kind: Remark.Kind, asWritten alternative: Value? = nil,
    spelling: UnsafeBufferPointer<UInt8>? = nil, refusal: Refusal? = nil
  ) {
    var remark = Remark(
      row: rows.rows.count, position: position - 1, kind: kind, alternative: alternative,
      spelling: spelling.map { Array($0.withoutPadding) }, refusal: refusal)
    if hasRemarkOnLastCell, let earlier = rows.remarks.popLast() {
      remark.refusal = remark.refusal ?? earlier.refusal
      remark.spelling = remark.spelling ?? earlier.spelling
      // These only speak of the file, and must not hide what is in doubt about the cell itself.
      if kind == .backslash || kind == .tabbedQuotes, earlier.kind != .plain { remark = earlier }
    }
    rows.remarks.append(remark)
  }

  var hasRemarkOnLastCell: Bool {
    rows.remarks.last.map { $0.row == rows.rows.count && $0.position == position - 1 } ?? false
  }

  /// For the cell that comes next. Returns false if no stored value could excuse it.
  mutating func remarkOnUnreadCell(
    _ text: UnsafeBufferPointer<UInt8>, style: CellStyle, in field: Field, because refusal: Refusal
  ) -> Bool {
    let mayBeDamaged = style != .literal && (text.spellsDate || text.hasExponent)
    guard mayBeDamaged || field.mayHoldAsStray(text) else { return false }
    rows.remarks.append(
      Remark(
        row: rows.rows.count, position: position, alternative: field.holding(asWritten: text),
        spelling: Array(text.withoutPadding), refusal: refusal))
    return true
  }

  /// For a cell whose value is part of its text, or nothing.
  @inline(__always) mutating func examine(
    _ text: UnsafeBufferPointer<UInt8>, style: CellStyle, readAs cell: Cell, by reader: CellReader
  ) {
    if case .text(let kept) = cell, !kept.isEmpty {
      if kept[0] == 48, kept.hasLeadingZero { rows.columnsWithLeadingZeros.insert(reader.column) }
      // Most text starts with a letter, is taken whole, and needs no closer look.
      guard kept.count < text.count || kept[0] < 65 || kept.count <= 4 else { return }
    }
    examineClosely(text, style: style, readAs: cell, by: reader)
  }

  private mutating func examineClosely(
    _ text: UnsafeBufferPointer<UInt8>, style: CellStyle, readAs cell: Cell, by reader: CellReader
  ) {
    guard style.mayBeMadeInert else { return }
    let content = style == .bare ? text.withoutPadding : text
    if content.count < text.count && !reader.takesAnyText {
      signs.hasClientsLayout = false
      if case .text = cell { remarkOnLastCell(.plain, asWritten: Value(.text(text))) }
    }
    if style == .bare, reader.defaultsWhenBlank, (reader.takesAnyText ? text : content).isEmpty {
      return remarkOnLastCell(.blank)
    }
    if cell.isNull, !content.isEmpty, CellEscapes.spellsNull(content) {
      let mayBeJSON = reader.takesOnlyJSON && content.elementsEqual("null".utf8)
      // An enum may have such a label, too.
      guard mayBeJSON || reader.field.form == .native(.other) else {
        signs.spellsNull = true
        return
      }
      return remarkOnLastCell(mayBeJSON ? .jsonNull : .nullLabel, asWritten: Value(.text(content)))
    }
    guard reader.takesAnyText else { return }
    if CellEscapes.isMadeInert(content) {
      return remarkOnLastCell(.apostropheRemoved, asWritten: Value(.text(text)))
    }
    if CellEscapes.looksLikeFormula(content) && reader.field.form.date == nil {
      signs.isForeign = true
    }
    if content.count < text.count {
      remarkOnLastCell(.trimmed, asWritten: Value(.text(text)))
    } else if style == .bare, CellEscapes.spellsNull(content) {
      // `Null` is also a surname, and no program's spelling.
      let isName = content.first == UInt8(ascii: "N") && content.last == UInt8(ascii: "l")
      remarkOnLastCell(isName ? .plain : .nullWord, asWritten: .null)
    } else if style != .quoted, content.isRoundedBySpreadsheet(for: reader.field) {
      remarkOnLastCell(.rounded, spelling: content)
    }
  }

  /// For a cell whose value has been worked out from its text.
  @inline(__always) mutating func examine(
    _ text: UnsafeBufferPointer<UInt8>, style: CellStyle, convertedTo cell: Cell,
    by reader: CellReader
  ) {
    // Most cells are plain numbers, and those need no look at the field.
    switch cell {
    case .integer, .real:
      if text.first == 32 || text.last == 32 { signs.hasClientsLayout = false }
      if reader.holdsPlainNumbers && !text.hasExponent { return }
    default: break
    }
    examineClosely(text, style: style, convertedTo: cell, by: reader)
  }

  private mutating func examineClosely(
    _ text: UnsafeBufferPointer<UInt8>, style: CellStyle, convertedTo cell: Cell,
    by reader: CellReader
  ) {
    let field = reader.field
    if style != .literal, style != .quoted, text.isRoundedBySpreadsheet(for: field) {
      return remarkOnLastCell(.rounded, spelling: text)
    }
    if style == .bare, reader.takesAnyText, CellEscapes.exactValue(text) != nil {
      // Another program writes such text without quotes.
      return remarkOnLastCell(.plain, asWritten: Value(.text(text)))
    }
    switch cell {
    case .null: break
    case .text(let kept):
      if reader.takesAnyText {
        examineClosely(text, style: style, readAs: cell, by: reader)
        if hasRemarkOnLastCell { return }
      }
      if !kept.elementsEqual(text) {
        let stray = field.mayHoldMisfits ? field.holding(asWritten: text) : nil
        remarkOnLastCell(.plain, asWritten: stray, spelling: text)
      } else if field.form == .native(.number) && text.hasExponent {
        remarkOnLastCell(.plain, spelling: text)
      }
    case .blob where HexText.digits(ofLiteral: text.withoutPadding) == nil:
      if field.form == .native(.bytes) { signs.isForeign = true }
      // Text has been turned into JSONB or the bytes of a UUID.
      if field.mayHoldMisfits {
        remarkOnLastCell(.plain, asWritten: field.holding(asWritten: text))
      }
    default:
      if field.form.boolean != nil, let number = Numeral.canonical(text), number != Value(cell) {
        return remarkOnLastCell(.plain, asWritten: number)
      }
      let isSpelled = text.hasExponent || (field.form.date != nil && Numeral(text) == nil)
      if isSpelled && style != .literal { remarkOnLastCell(.plain, spelling: text) }
    }
  }
}

extension Field {
  /// What it would hold if the cell were put in with no regard for its form.
  func holding(asWritten text: UnsafeBufferPointer<UInt8>) -> Value {
    (affinity.isNumeric ? Numeral.canonical(text) : nil) ?? .text(Array(text))
  }

  /// Whether a row could hold it, though the field's form refuses it as a new value.
  fileprivate func mayHoldAsStray(_ text: UnsafeBufferPointer<UInt8>) -> Bool {
    if case .json = form { return true }
    return form.date != nil && Numeral(text) != nil
  }
}
