import StetDrafts
import StetSQL
import StetValues

/// Dates that pass through a choice, or from one column to another. With `sent` in Unix milliseconds and
/// `made` in seconds:
///
///     coalesce(sent, made)     `made` is turned into milliseconds, and the whole counts as `sent`
///     sent > made + 60         the sum counts as `made`
///     SET sent = made          `made` is given as it is shown, which any column of dates can read
extension ShownComparisons {
  mutating func noteShift(of name: Operand, at span: Range<Int>) {
    guard let field = dateField(of: name), field.form.date?.unit?.isCompact == false else { return }
    chosenDates[span] = field
  }

  /// Inner choices must come first.
  mutating func alignDates(among results: [Operand], ofChoiceAt span: Range<Int>) {
    let fields = results.map(dateField)
    guard let lead = leadingDate(among: results), let form = lead.form.date else { return }
    chosenDates[span] = lead
    for case (let result, let field?) in zip(results, fields)
    where field.form.date?.comparesOtherwise(than: form) == true {
      let numbers = [Reading(field), Reading(lead)].map(sql.functions.number(for:))
      wrappings.wrap(
        result.span, "\(FormFunctions.stored)(\(FormFunctions.shown)(",
        ", \(numbers[0])), \(numbers[1]))")
    }
  }

  /// The field whose form a choice takes: the finest, into which the others go without loss.
  func leadingDate(among results: [Operand]) -> Field? {
    let fields = results.compactMap(dateField)
    return fields.dropFirst().reduce(fields.first) { lead, field in
      guard let form = field.form.date, let leading = lead?.form.date,
        form.comparesOtherwise(than: leading)
      else { return lead }
      let isFiner =
        (form.resolution, form.holdsNumbers ? 0 : 1) < (
          leading.resolution, leading.holdsNumbers ? 0 : 1
        )
      return isFiner ? field : lead
    }
  }

  /// A choice counts as its field only where the stored values would compare wrongly.
  func takeChoicesForFields(among sides: inout [Side]) {
    let fields = sides.map { $0.field ?? chosenDates[$0.operand.span] }
    let forms = fields.compactMap { $0?.form.date }
    guard forms.contains(where: { $0.comparesOtherwise(than: forms[0]) }) else { return }
    for place in sides.indices { sides[place].field = fields[place] }
  }

  mutating func reword(_ value: Operand, assignedTo target: Field) {
    guard let source = dateField(of: value), let form = source.form.date, form.holdsNumbers,
      target.form.date?.comparesOtherwise(than: form) == true
    else { return }
    var reading = Reading(source)
    reading.turnsLocal = target.form.date?.isLocal == true && form.tellsZone
    call(FormFunctions.shown, on: value, reading)
  }

  func dateField(of operand: Operand) -> Field? {
    let field = columns[operand]?.field ?? chosenDates[operand.span]
    return field?.form.date == nil ? nil : field
  }
}

extension OperandColumns.Frame {
  /// The values that go into fields of dates.
  func assignedDates(in finder: ComparisonFinder) -> [(field: Field, value: Operand)] {
    let names = writtenTable?.fields.filter { $0.restriction == nil }.map(\.name)
    let assigned: [(field: Field?, value: Range<Int>)] =
      names.map { names in
        finder.assignments(allColumns: names).map { (writtenTable?.field(named: $0), $1) }
      } ?? [(writtenField, finder.tokens.indices)]
    return assigned.compactMap { field, value in
      guard let field, field.form.date != nil, !value.isEmpty else { return nil }
      return (field, finder.operand(value))
    }
  }
}
