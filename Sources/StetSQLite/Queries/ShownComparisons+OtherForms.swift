import StetDrafts
import StetSQL
import StetValues

/// Comparisons of UUIDs, truths and JSON.
extension ShownComparisons {
  mutating func reword(
    _ comparison: Comparison, ofUUIDs sides: [Side], in field: Field, _ form: UUIDForm
  ) throws {
    let reading = Reading(field)
    guard comparison.kind != .pattern else {
      if form == .rfc || form == .guid, sides[1].operand.text != nil {
        try show(sides, as: reading)
      }
      return
    }
    let forms = sides.compactMap(\.field?.form.uuid)
    if forms.contains(where: { $0 != form }), !forms.contains(.undecided) {
      return reword(comparison, ofUUIDsInSeveralForms: sides, as: reading)
    }
    let typed = sides.compactMap(\.operand.text).map { Value($0) }
    let stored = try typed.map(reading.stored)
    guard typed != stored, comparison.kind != .identity || form.holdsBlobs else {
      let others = try sides.filter { side in
        guard let other = side.field else {
          return try holdsUUID(tokens.indices) || (form.holdsBlobs && readsJSON)
            || columns.all().map(\.field.form).contains { read in
              read.uuid.map { $0 != form }
                ?? (side.operand.name != nil && [.text, .untyped].contains(read))
            }
        }
        return other.form != field.form && (other.affinity == .text || other.form == .untyped)
      }
      return store(others, as: reading, in: comparison)
    }
    if let span = comparison.span, comparison.kind == .equality, typed.count == sides.count - 1,
      let name = sides.first(where: { $0.operand.name == $0.operand.span })?.operand.span
    {
      let list = (stored + typed).map(\.sqlLiteral).commaSeparated
      wrappings.wrap(span, "(\(tokens.text(name)) IN (\(list)) AND ", ")")
    }
    try show(sides, as: reading)
  }

  /// The first field stays as it is where that leaves it an index to use.
  private mutating func reword(
    _ comparison: Comparison, ofUUIDsInSeveralForms sides: [Side], as reading: Reading
  ) {
    for (place, side) in sides.enumerated() {
      let own = side.field.map(Reading.init) ?? reading
      if comparison.kind == .membership {
        if place == 0 {
          call(FormFunctions.shown, on: side.operand, own)
        } else {
          select(FormFunctions.shown, from: side.operand, own)
        }
      } else if own.form != reading.form || side.field == nil {
        let numbers = [own, reading].map(sql.functions.number(for:))
        wrappings.wrap(
          side.operand.span, "\(FormFunctions.stored)(\(FormFunctions.shown)(",
          ", \(numbers[0])), \(numbers[1]))")
      }
    }
  }

  mutating func reword(
    _ comparison: Comparison, ofTruths sides: [Side], in field: Field, _ form: BooleanForm
  ) {
    let reading = Reading(field)
    guard comparison.kind != .pattern else { return }
    guard comparison.kind != .membership else {
      if !form.isNative { store([sides[1]], as: reading, in: comparison) }
      return
    }
    let own = [true, false].map(form.value)
    let isNeeded = sides.contains { side in
      if let text = side.operand.text.map({ Value($0) }) {
        return comparison.kind != .identity && !own.contains(text)
          && text.withCell(form.truth) != nil
      }
      guard side.field?.form != field.form, side.operand.kind != .null else {
        return false
      }
      if case .boolean = side.field?.form { return true }
      return !form.isNative && (comparison.kind != .identity || side.operand.kind == .truth)
    }
    guard isNeeded else { return }
    for side in sides where side.operand.kind != .truth && side.operand.kind != .null {
      call(
        FormFunctions.shown, on: side.operand,
        side.field.flatMap { $0.form.boolean == nil ? nil : Reading($0) } ?? reading)
    }
  }

  mutating func reword(
    _ comparison: Comparison, ofJSON sides: [Side], in field: Field, _ form: JSONForm
  ) throws {
    guard sides.contains(where: { $0.operand.text != nil }) else { return }
    for side in sides {
      guard var text = side.operand.text, comparison.kind != .pattern, form == .binary else {
        call(FormFunctions.shown, on: side.operand, Reading(field))
        continue
      }
      // Text that is no JSON can only equal itself.
      guard let stored = text.withUTF8({ try? form.value(for: $0) }) else { continue }
      try replace(side.operand, with: Reading(field).shown(stored))
    }
  }

  mutating func reword(condition: Operand) throws {
    let handsOn = ["coalesce", "ifnull", "nullif", "iif"].contains(
      finder.call(condition.span)?.name)
    guard condition.name != nil || handsOn, !columns.keywords.contains(condition.span) else {
      return
    }
    let field = try columns[condition].map(\.field) ?? wordedTruths()
    guard let field, field.form.boolean?.isNative == false else { return }
    call(FormFunctions.shown, on: condition, Reading(field))
  }

  /// The result is one of the arguments, and so must be in the field's own form.
  mutating func reword(choiceAmong arguments: [Operand]) {
    let lead = leadingDate(among: arguments)
    // Other fields of dates have been turned into the leading one's form already.
    let rest = arguments.filter { argument in
      lead?.form.date.flatMap { dateField(of: argument)?.form.date?.comparesOtherwise(than: $0) }
        != true
    }
    let field = rest.compactMap { columns[$0]?.field }.first {
      $0.form.date?.holdsNumbers == true || $0.form.uuid?.holdsBlobs == true
    }
    guard let field else { return }
    for argument in rest where columns[argument]?.field.form != field.form {
      guard argument.isComputed || argument.text != nil || argument.kind == .clock else { continue }
      call(FormFunctions.stored, on: argument, Reading(field))
    }
  }
}
