import StetDrafts
import StetValues

/// Tells a person's edits from what a spreadsheet has done, by setting cells beside the values that they
/// would replace.
struct CellJudge {
  private enum Finding: Hashable {
    case damaged, keptNull, nullAsText, otherKey
  }

  private let request: ImportRequest
  private let isFromSpreadsheet: Bool
  /// For each field and kind, the first case and how many there were.
  private var findings: [(field: String, finding: Finding, example: String, count: Int)] = []

  init(for request: ImportRequest, isFromSpreadsheet: Bool) {
    self.request = request
    self.isFromSpreadsheet = isFromSpreadsheet
  }

  /// The values of a row, without the changes that nobody meant. `known` is what a column held.
  mutating func settle(
    _ values: Record, _ shape: ImportShape, remarks: ArraySlice<ImportedRows.Remark>, line: Int,
    differing: [Int], known: (_ column: Int) -> Value?
  ) throws -> Record {
    var values = values
    for position in differing + remarks.map(\.position).filter({ !differing.contains($0) }) {
      let field = shape.fields[position]
      let remark = remarks.first { $0.position == position }
      let stored = known(field.column)
      if let stored, remark?.alternative == stored {
        if stored.isNull { note(.keptNull, in: field, "line \(line)") }
        values = values.setting(position, to: stored)
        continue
      }
      let copy = DamagedCopy(
        remark?.refusal == nil ? values[position] : nil, spelling: remark?.spelling, in: field)
      if let stored, isFromSpreadsheet, request.mayBeDamaged(field),
        stored != values[position] || remark?.refusal != nil, copy.isCopy(of: stored)
      {
        note(.damaged, in: field, "\(copy.mention) for \(stored.mention) on line \(line)")
        values = values.setting(position, to: stored)
      } else if let refusal = remark?.refusal {
        throw refusal.aboutCell
      } else if remark?.alternative == .null, stored != values[position] {
        note(.nullAsText, in: field, "\(values[position].mention) on line \(line)")
      }
    }
    return values
  }

  mutating func noteOtherKey(in field: Field, line: Int) {
    note(.otherKey, in: field, "line \(line)")
  }

  var warnings: [String] {
    findings.map { field, finding, example, count in
      let cells = counted(count, "cell")
      let example = (count > 1 ? "first " : "") + example
      return switch finding {
      case .damaged:
        "\(field): kept the stored value for \(cells) that a spreadsheet seems to have damaged "
          + "(\(example)); to take such cells as written, import with only "
          + request.spellingNames(field)
      case .keptNull:
        "\(field): kept NULL for \(cells) spelling it (\(example)); for the text, put it in quotes"
      case .nullAsText:
        "\(field): took \(cells) as text (\(example)); for NULL, leave the cell empty"
      case .otherKey:
        "\(field): kept the stored key for \(cells) with another (\(example)); change a key with set"
      }
    }
  }

  private mutating func note(
    _ finding: Finding, in field: Field, _ example: @autoclosure () -> String
  ) {
    guard
      let index = findings.firstIndex(where: { $0.field == field.name && $0.finding == finding })
    else { return findings.append((field.name, finding, example(), 1)) }
    findings[index].count += 1
  }
}
