import StetDrafts
import StetValues

/// Tells a person's edits from what a spreadsheet has done, by setting cells beside the values that they
/// would replace.
struct CellJudge {
  private let request: ImportRequest
  private let handler: ImportedRows.Handler
  private let nestsJSON: Bool
  private(set) var findings: Findings
  private(set) var lessons: TableLessons

  init(for request: ImportRequest, of file: ImportedRows, places: FilePlaces, intact: ColumnSet) {
    self.request = request
    handler = file.handler
    nestsJSON = file.nestsJSON
    findings = Findings(places: places, spellingNames: request.spellingNames)
    lessons = TableLessons(
      watchingZerosIn: handler == .spreadsheetAsText ? file.columnsWithLeadingZeros : ColumnSet(),
      intact: intact)
  }

  /// The values of a row, without the changes that nobody meant. `known` is what a column held.
  mutating func settle(
    _ values: Record, of row: IncomingRow, differing: [Int], known: (_ column: Int) -> Value?
  ) throws -> Record {
    var values = values
    lessons.noteKeptZeros(in: values, row.shape, differing: differing, known: known)
    for position in differing + row.remarks.map(\.position).filter({ !differing.contains($0) }) {
      let cell = JudgedCell(
        value: values[position], field: row.shape.fields[position], line: row.line,
        remark: row.remarks.first { $0.position == position })
      let stored = known(cell.field.column)
      if let stored, standsForStored(cell, stored) {
        values = values.setting(position, to: stored)
      } else {
        try accept(cell, over: stored)
      }
    }
    return values
  }

  mutating func noteOtherKey(in field: Field, line: Int) {
    findings.note(.otherKey, in: field, line: line)
  }

  // MARK: Copies

  private mutating func standsForStored(_ cell: JudgedCell, _ stored: Value) -> Bool {
    let remark = cell.remark
    if cell.value == stored && remark?.refusal == nil {
      if remark?.kind == .nullWord { lessons.hasNullWordOverSameText = true }
      return true
    }
    if remark?.alternative == stored {
      if stored.isNull { findings.note(.keptNull, in: cell.field, line: cell.line) }
      if stored.isNull && remark?.kind == .nullWord { lessons.hasNullWordOverNull = true }
      if remark?.kind == .apostropheKept { lessons.hasApostropheOfExport = true }
      return true
    }
    if nestsJSON { return isSameStructure(cell, as: stored) }
    guard handler != .program, request.mayBeDamaged(cell.field),
      remark?.refusal == nil || remark?.spelling != nil
    else { return false }
    if handler == .spreadsheetAsWorkbook, isAsNearAsWorkbookComes(cell, to: stored) { return true }
    let copy = DamagedCopy(
      remark?.refusal == nil ? cell.value : nil, spelling: remark?.spelling, in: cell.field)
    guard isDamaged(copy, cell, copying: stored) else { return false }
    lessons.noteDamage(to: stored, copiedAs: cell.value, in: cell.field.column)
    findings.note(
      .damaged, in: cell.field, line: cell.line, "\(copy.mention) for \(stored.mention)")
    return true
  }

  private func isDamaged(_ copy: DamagedCopy, _ cell: JudgedCell, copying stored: Value) -> Bool {
    guard handler == .spreadsheetAsWorkbook else {
      return copy.isGarbledCopy(of: stored)
        || (!lessons.intact.contains(cell.field.column) && copy.isRetypedCopy(of: stored))
    }
    // A workbook keeps text as it is, and its reader remarks on any other cell in a field of text.
    let isText = cell.field.form.base == .text && cell.remark?.spelling == nil
    guard isText else {
      return cell.field.form == .text
        ? copy.isTypedCopy(of: stored) : copy.isRetypedCopy(of: stored)
    }
    // It may have been made from CSV, though. Nobody garbles a text in these ways on purpose.
    guard case (.text(let text), .text(let original)) = (cell.value, stored) else { return false }
    return GarbledText.isMisreading(text, of: original)
      || (text.contains(UInt8(ascii: "?")) && GarbledText.hasLostLetters(text, of: original))
  }

  /// A workbook cannot tell 12.50 from 12.5 or 2.0 from 2, and spreadsheets drop empty texts and the
  /// carriage returns in line ends. None of that is worth a warning.
  private func isAsNearAsWorkbookComes(_ cell: JudgedCell, to stored: Value) -> Bool {
    guard cell.remark?.refusal == nil else { return false }
    if cell.field.form == .native(.number) || (cell.value.isNumber && stored.isNumber) {
      return Digits(of: stored).map { $0 == Digits(of: cell.value) } == true
    }
    guard case .text(let original) = stored else { return false }
    guard case .text(let text) = cell.value else { return cell.value.isNull && original.isEmpty }
    return GarbledText.withPlainLineEnds(original) == GarbledText.withPlainLineEnds(text)
  }

  /// JSON keeps neither the layout of a nested value, nor the bounds of an array such as `[0:1]={7,8}`, nor
  /// which null a member is.
  private func isSameStructure(_ cell: JudgedCell, as stored: Value) -> Bool {
    guard case (.text(let text), .text(let original)) = (cell.value, stored) else { return false }
    if cell.remark?.kind == .structure {
      let hasBounds = original.first == UInt8(ascii: "[")
      let members =
        hasBounds ? Array(original.drop { $0 != UInt8(ascii: "=") }.dropFirst()) : original
      guard cell.field.typeName.hasPrefix("json") else { return members == text }
      return Self.withJSONNullsAsNull(members) == text
    }
    guard cell.field.form == .json(.text), cell.remark?.kind != .jsonText,
      let compact = text.withUnsafeBufferPointer(JSONScanner.compacted)
    else { return false }
    return compact == original.withUnsafeBufferPointer(JSONScanner.compacted)
  }

  /// `{"null",1}` gives `{NULL,1}`. Inside a member the quotes would have backslashes before them.
  private static func withJSONNullsAsNull(_ array: [UInt8]) -> [UInt8] {
    let quoted = Array("\"null\"".utf8)
    var result: [UInt8] = []
    for byte in array {
      result.append(byte)
      guard result.reversed().starts(with: quoted.reversed()) else { continue }
      result.replaceSubrange((result.count - quoted.count)..., with: "NULL".utf8)
    }
    return result
  }

  // MARK: Edits

  private mutating func accept(_ cell: JudgedCell, over stored: Value?) throws {
    let field = cell.field
    if let refusal = cell.remark?.refusal { throw refusal.about(field) }
    let isVouchedFor = !request.mayBeDamaged(field)
    if handler != .program && !isVouchedFor {
      lessons.noteEdit(cell.value, in: field, line: cell.line)
    }
    guard let remark = cell.remark else { return }
    let name = request.spellingNames(field.name)
    switch remark.kind {
    case .rounded where !isVouchedFor:
      let text = Value.text(remark.spelling ?? []).mention
      throw Refusal(.roundedNumber(text: text, field: field.name, spelled: name)).about(field)
    case .nullWord where !isVouchedFor:
      guard lessons.doubtfulNullWord == nil else { return }
      lessons.doubtfulNullWord = Refusal(.nullWord(text: cell.value.mention, field: field.name))
        .about(field, onLine: cell.line)
    case .nullWord, .plain:
      guard remark.alternative == .null else { return }
      findings.note(.nullAsText, in: field, line: cell.line, cell.value.mention)
    default: break
    }
  }
}

private struct JudgedCell {
  let value: Value
  let field: Field
  let line: Int
  let remark: Remark?
}
