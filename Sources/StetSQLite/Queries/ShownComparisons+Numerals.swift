import StetSQL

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

  private func isNumeral(_ operand: Operand) -> Bool {
    operand.span.count == 1 && tokens.parameter(at: operand.span.lowerBound)?.kind == .numeral
  }
}
