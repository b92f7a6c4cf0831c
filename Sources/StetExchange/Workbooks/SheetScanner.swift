import StetDrafts
import StetValues

/// One row of a sheet, without its empty cells.
struct SheetRow {
  struct Cell {
    enum Kind {
      case number, text, truth, isoDate, error
      /// A formula that no spreadsheet has worked out.
      case missingResult
      /// A formula that adds up the cells above it.
      case total
    }

    let column: Int
    let kind: Kind
    let format: CellFormat
    let isFormula: Bool
    /// Where its value stands in the row's content.
    let range: Range<Int>
  }

  /// From 1, as a spreadsheet shows it.
  var number: Int = 0
  var cells: [Cell] = []
  var content: [UInt8] = []
}

/// Cuts a sheet's XML into rows, and hands them to a table.
final class SheetScanner: XMLReader {
  private enum CellType {
    case number, sharedText, inlineText, formulaText, truth, isoDate, error
  }

  /// What is known of the cell that is being read.
  private struct OpenCell {
    var type: CellType = .number
    var style: Int = 0
    var start: Int = 0
    var isFormula: Bool = false
    var isInValue: Bool = false
    var isInFormula: Bool = false
  }

  private let strings: SharedStrings
  private let formats: [CellFormat]
  private let path: String
  private let table: SheetTable
  @exclusivity(unchecked) private var row: SheetRow = SheetRow()
  @exclusivity(unchecked) private var column: Int = -1
  @exclusivity(unchecked) private var cell: OpenCell?
  @exclusivity(unchecked) private var text: RichText = RichText()
  /// The start of the open cell's.
  private var formula: [UInt8] = []
  /// A few bytes of a sheet can refer to a long text, so those count too.
  private var referredBytes: Int = 0

  init(strings: SharedStrings, formats: [CellFormat], in path: String, into table: SheetTable) {
    self.strings = strings
    self.formats = formats
    self.path = path
    self.table = table
  }

  func open(_ name: XMLName, _ attributes: XMLAttributes) throws {
    if name.is("c") {
      try openCell(attributes)
    } else if cell != nil {
      if name.is("v") {
        cell?.isInValue = cell?.type != .inlineText
      } else if name.is("f") {
        cell?.isFormula = true
        cell?.isInFormula = true
        formula = []
      } else {
        text.open(name, at: row.content.count)
      }
    } else if name.is("row") {
      try openRow(attributes)
    } else if name.is("mergecell"), let range = attributes["ref"] {
      try table.note(merged: range)
    }
  }

  func add(_ piece: UnsafeBufferPointer<UInt8>) throws {
    guard let cell else { return }
    if cell.isInFormula { formula += piece.prefix(max(100 - formula.count, 0)) }
    guard cell.isInValue || text.isInText else { return }
    row.content += piece
    guard row.content.count - cell.start <= Limits.fieldBytes else {
      throw Refusal(line: row.number, .cellTooLong)
    }
  }

  func close(_ name: XMLName) throws {
    guard let open = cell else {
      if name.is("row") { try closeRow() }
      return
    }
    if name.is("c") {
      cell = nil
      text = RichText()
      try close(open)
    } else if open.isInValue || open.isInFormula {
      cell?.isInValue = false
      cell?.isInFormula = false
    } else {
      text.close(name, in: &row.content)
    }
  }

  // MARK: Rows

  private func openRow(_ attributes: XMLAttributes) throws {
    try closeRow()
    var number: Int? = row.number + 1
    attributes.forEach { name, value in
      if name.is("r") { number = value.wholeNumber }
    }
    guard let number, number > row.number, number <= WorkbookLimits.rows else {
      throw damage("the rows after \(row.number) are out of order")
    }
    row.number = number
    column = -1
  }

  private func closeRow() throws {
    if !row.cells.isEmpty { try table.add(row) }
    row.cells.removeAll(keepingCapacity: true)
    row.content.removeAll(keepingCapacity: true)
  }

  // MARK: Cells

  private func openCell(_ attributes: XMLAttributes) throws {
    var open = OpenCell(start: row.content.count)
    var place = column + 1
    attributes.forEach { name, value in
      if name.is("r") {
        place = CellAddress(value).column
      } else if name.is("s") {
        open.style = value.wholeNumber ?? 0
      } else if name.is("t") {
        open.type = Self.type(named: value)
      }
    }
    guard cell == nil, row.number > 0, place > column, place < WorkbookLimits.columns else {
      throw damage("the cells of row \(row.number) are out of order")
    }
    column = place
    cell = open
  }

  private static func type(named name: UnsafeBufferPointer<UInt8>) -> CellType {
    if name.isWord("s") { return .sharedText }
    if name.isWord("inlinestr") { return .inlineText }
    if name.isWord("str") { return .formulaText }
    if name.isWord("b") { return .truth }
    if name.isWord("d") { return .isoDate }
    return name.isWord("e") ? .error : .number
  }

  private func close(_ open: OpenCell) throws {
    let isEmpty = row.content.count == open.start
    let kind: SheetRow.Cell.Kind
    switch open.type {
    case .inlineText: kind = .text
    case .number where open.isFormula && addsUpColumn: kind = .total
    // A formula gives empty text where it means to give nothing.
    case .formulaText where isEmpty: return
    case _ where isEmpty && open.isFormula: kind = .missingResult
    case _ where isEmpty: return
    case .sharedText:
      try replaceWithSharedText(from: open.start)
      kind = .text
    case .formulaText:
      SheetText.unescape(&row.content, from: open.start)
      kind = .text
    case .number: kind = .number
    case .truth: kind = .truth
    case .isoDate: kind = .isoDate
    case .error: kind = .error
    }
    row.cells.append(
      SheetRow.Cell(
        column: column, kind: kind,
        format: open.style < formats.count ? formats[open.style] : .number,
        isFormula: open.isFormula, range: open.start..<row.content.count))
  }

  /// `SUM(C2:C9)` in column C, or `SUBTOTAL(109,…)`, which is what a table's row of totals has.
  private var addsUpColumn: Bool {
    if formula.starts(with: "SUBTOTAL(".utf8) { return true }
    guard formula.starts(with: "SUM(".utf8),
      let range = CellAddress.corners(of: formula.dropFirst(4).dropLast())
    else { return false }
    return range.first.column == column && range.last.column == column
  }

  private func replaceWithSharedText(from start: Int) throws {
    let number = row.content.withUnsafeBufferPointer {
      $0.part(start..<$0.count).withoutPadding.wholeNumber
    }
    row.content.removeLast(row.content.count - start)
    guard let number, strings.append(number, to: &row.content) else {
      throw damage("row \(row.number) refers to a text that is missing")
    }
    referredBytes += row.content.count - start
    guard referredBytes <= WorkbookLimits.unpackedBytes else {
      throw Refusal(.unpacksTooLarge(path: path))
    }
  }

  private func damage(_ cause: String) -> Refusal { Refusal(.damaged(path: path, cause: cause)) }
}

extension UnsafeBufferPointer<UInt8> {
  /// Nil unless it is one to nine digits.
  @inline(__always) fileprivate var wholeNumber: Int? {
    guard !isEmpty, count <= 9, allSatisfy({ $0 &- 48 < 10 }) else { return nil }
    return reduce(0) { $0 &* 10 &+ Int($1 &- 48) }
  }
}
