import StetDrafts
import StetSQL
import StetValues

/// A parameter such as `007` or `9.50` may be meant as text or as a number. A column's affinity settles
/// that. Beside anything else SQLite would convert neither side, so the other side's type settles it.
extension ShownComparisons {
  mutating func typeNumerals(among sides: [Side]) {
    for (place, side) in sides.enumerated() where isNumeral(side.operand) {
      let others = place == 0 ? sides.dropFirst() : sides.prefix(1)
      let other = others.first { !isNumeral($0.operand) }
      if let other, let field = other.field, field.affinity != .blob,
        other.operand.name == other.operand.span
      {
        continue
      }
      let name = tokens.text(side.operand.span)
      let asText = other.map { "typeof((\(tokens.text($0.operand.span)))) = 'text'" } ?? "0"
      wrappings.wrap(side.operand.span, "iif(\(asText), \(name) || '', ", " + 0)")
    }
  }

  /// Beside a column of text, SQLite makes text of a number, and `'9.5' > 100` is then true.
  func refuseNumberBesideNumerals(among operands: [Operand]) throws {
    guard operands.contains(where: { $0.kind == .number }) else { return }
    for case let source? in operands.map({ columns[$0] })
    where source.field.form == .text && source.field.affinity == .text {
      let texts = try sql.catalog.schema.sample(of: source.table.stored).compactMap {
        $0[source.field.column].string
      }
      guard texts.count(where: { Double($0) != nil }) * 2 > texts.count else { continue }
      throw Refusal(.numberBesideText(field: source.field.name.asReadableName))
    }
  }

  private func isNumeral(_ operand: Operand) -> Bool {
    operand.span.count == 1 && tokens.parameter(at: operand.span.lowerBound)?.kind == .numeral
  }
}
