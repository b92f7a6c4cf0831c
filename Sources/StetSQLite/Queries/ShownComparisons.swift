import StetDrafts
import StetSQL
import StetValues

/// Rewords SQL so that a date, a UUID, a truth or JSON can be compared as it is shown.
///
/// Both sides of such a comparison are turned into one spelling. A looser comparison of the stored values
/// goes before it, for an index to use.
struct ShownComparisons {
  typealias Reading = FormFunctions.Reading

  /// An operand, with the field that it is if it is one.
  struct Side {
    let operand: Operand
    var field: Field?
  }

  let sql: SandboxSQL
  let finder: ComparisonFinder
  var columns: OperandColumns
  var wrappings: Wrappings = Wrappings()
  /// By its tokens, the field in whose form a choice among dates, or a date plus a number, gives its result.
  var chosenDates: [Range<Int>: Field] = [:]
  var tokens: SQLTokens { finder.tokens }

  /// Nil if it needs no rewording. The tables that it names must be shadowed as they will be when it runs.
  static func rewording(_ text: String, in frame: OperandColumns.Frame, of sql: SandboxSQL) throws
    -> String?
  {
    let finder = ComparisonFinder(SQLTokens(text, parameters: sql.view.parameters))
    let comparisons = finder.comparisons.flatMap { finder.patterns(within: $0) + [$0] }
      .map { ($0, $0.operands.map(finder.operand)) }
    let choices = finder.comparingCalls.map { $0.map(finder.operand) }
    let conditions = finder.conditions.map(finder.operand)
    let times = finder.timeArguments.map(finder.operand)
    let results = finder.choices.sorted { $0.span.count < $1.span.count }
      .map { (span: $0.span, operands: $0.results.map(finder.operand)) }
    let assigned = frame.assignedDates(in: finder)
    let pairs = finder.comparedResults.map { $0.map(finder.operand) }
    let compared = comparisons.flatMap(\.1) + conditions + times + pairs.joined()
    let operands = compared + results.flatMap(\.operands) + assigned.map(\.value)
    let shifts = operands.compactMap { whole in
      finder.shiftedName(in: whole).map { (whole.span, $0) }
    }
    let names = (operands + shifts.map(\.1)).compactMap(\.name)
    var shown = ShownComparisons(
      sql: sql, finder: finder,
      columns: try OperandColumns(of: names, in: finder, frame: frame, of: sql))
    try JoinedNames(in: finder.tokens, of: sql).requireSameForms()
    try pairs.forEach(shown.requireSameForms)
    for (span, name) in shifts { shown.noteShift(of: name, at: span) }
    for (span, operands) in results { shown.alignDates(among: operands, ofChoiceAt: span) }
    for (field, value) in assigned { shown.reword(value, assignedTo: field) }
    for (comparison, operands) in comparisons { try shown.reword(comparison, operands) }
    for arguments in choices {
      shown.typeNumerals(among: arguments.map { Side(operand: $0) })
      shown.reword(choiceAmong: arguments)
    }
    for condition in conditions { try shown.reword(condition: condition) }
    for time in times { try shown.reword(time: time) }
    return shown.wrappings.isEmpty ? nil : shown.wrappings.applied(to: finder.tokens)
  }

  private mutating func reword(_ comparison: Comparison, _ operands: [Operand]) throws {
    if comparison.isSymbolic, operands.contains(where: { $0.kind == .null }) {
      throw Refusal(.comparisonWithNull)
    }
    guard operands[0].kind != .exact, !operands.dropFirst().allSatisfy({ $0.kind == .exact }) else {
      return
    }
    var sides = operands.map { Side(operand: $0, field: columns[$0]?.field) }
    guard !sides.contains(where: { $0.field?.declaredForm == .plain }) else { return }
    if operands.contains(where: { $0.kind == .row }) {
      return try refuseShownValues(inRows: operands)
    }
    takeChoicesForFields(among: &sides)
    if operands.contains(where: mentionsDate) {
      for index in sides.indices {
        guard let source = columns[operands[index]],
          comparison.kind != .identity || source.field.form.date != nil
        else { continue }
        sides[index].field = try dated(source)
      }
    }
    if let subject = sides.first(where: { $0.field?.form.date != nil })?.field {
      return try reword(comparison, ofDates: sides, in: subject)
    }
    // UUIDs whose byte order is unknown can be compared with no others, from either side.
    let fields = sides.compactMap(\.field)
    for field in fields.filter({ $0.form.uuid == .undecided && !$0.isBlank }) + fields {
      switch field.form {
      case .uuid(let form): return try reword(comparison, ofUUIDs: sides, in: field, form)
      case .boolean(let form): return reword(comparison, ofTruths: sides, in: field, form)
      case .json(let form) where form.holdsBlobs:
        return try reword(comparison, ofJSON: sides, in: field, form)
      default: continue
      }
    }
    if comparison.kind == .ordering { try refuseNumberBesideNumerals(among: operands) }
    if comparison.kind != .pattern && comparison.kind != .membership { typeNumerals(among: sides) }
    try guardUnknown(comparison, sides)
  }

  private func requireSameForms(in results: [Operand]) throws {
    let fields = results.compactMap { columns[$0]?.field }
    guard fields.count == 2, fields[0].isSpelledOtherwise(than: fields[1]) else { return }
    throw Refusal(.compoundOfForms(fields: fields.map { "\($0.tableName).\($0.name)" }))
  }

  // MARK: Operands that are no columns

  /// Whether a name may stand for a member of some JSON.
  var readsJSON: Bool {
    tokens.indices.contains { tokens.has("json_each", at: $0) || tokens.has("json_tree", at: $0) }
  }

  /// An alias or an expression has no form, but it must not pass on a stored value unnoticed.
  private mutating func guardUnknown(_ comparison: Comparison, _ sides: [Side]) throws {
    let unknown = sides.filter { $0.field == nil && $0.operand.isComputed }
    if sides.contains(where: { isDate($0.operand) }) {
      let numbers = sides.filter { [.integer, .real, .numeric].contains($0.field?.form) }
      guard comparison.kind != .pattern, comparison.kind != .identity || numbers.isEmpty,
        try !numbers.isEmpty
          || (!unknown.isEmpty && columns.all().contains { try dated($0).form.date != nil })
      else { return }
      return try show(sides, as: nil, in: comparison)
    }
    guard !unknown.isEmpty, comparison.kind != .pattern else { return }
    var form: Form?
    if sides.contains(where: { $0.operand.text != nil && holdsUUID($0.operand.span) }),
      try columns.all().contains(where: { $0.field.form.uuid?.holdsBlobs == true })
    {
      form = .uuid(.undecided)
    } else if sides.contains(where: { $0.operand.kind == .truth }) {
      form = try wordedTruths()?.form
    }
    guard let form else { return }
    for side in form.uuid == nil ? unknown : sides where comparison.kind != .membership {
      call(FormFunctions.shown, on: side.operand, Reading(name: spelling(side.operand), form: form))
    }
  }

  mutating func wordedTruths() throws -> Field? {
    try columns.all().first { $0.field.form.boolean?.isNative == false }?.field
  }

  private mutating func refuseShownValues(inRows operands: [Operand]) throws {
    let spans = operands.map(\.span)
    let names = spans.joined().compactMap {
      tokens[$0].kind == .string ? nil : tokens.name(at: $0)?.folded
    }
    let (hasDate, hasUUID) = (
      operands.contains(where: mentionsDate), spans.contains(where: holdsUUID)
    )
    guard hasDate || hasUUID else { return }
    for field in try columns.all().map(\.field) where names.contains(field.name.folded) {
      let isDate = field.form.date.map { $0.style?.isCompact != false } ?? false
      guard (hasDate && isDate) || (hasUUID && field.form.uuid?.holdsBlobs == true) else {
        continue
      }
      throw Refusal(.shownValueInRow(field: field.name))
    }
  }

  // MARK: Rewording

  /// Turns every side into its shown form. With no `reading`, each is named for itself.
  mutating func show(_ sides: [Side], as reading: Reading?, in comparison: Comparison? = nil) throws
  {
    let isLocal = sides.contains { $0.field?.form.date?.isLocal == true }
    for side in sides where side.operand.kind != .null {
      let isOwn = side.field?.form.date != nil
      var reading =
        side.field.flatMap { isOwn ? Reading($0) : nil } ?? reading
        ?? Reading(name: spelling(side.operand), form: nil)
      reading.isOrdered = comparison?.kind == .ordering
      reading.turnsLocal = isLocal && side.field?.form.date?.tellsZone == true
      if let text = side.operand.text {
        reading.isOrdered = false
        try replace(side.operand, with: reading.shown(Value(text)))
      } else if comparison?.kind == .membership, side.operand.span != sides[0].operand.span {
        select(FormFunctions.shown, from: side.operand, reading)
      } else {
        call(FormFunctions.shown, on: side.operand, reading)
      }
    }
  }

  /// Turns what is worked out into a column's own form, and leaves the column for its index.
  mutating func store(_ sides: [Side], as reading: Reading, in comparison: Comparison) {
    for operand in sides.map(\.operand) where operand.isComputed || operand.kind == .clock {
      if comparison.kind == .membership, operand.span == comparison.operands[1] {
        select(FormFunctions.stored, from: operand, reading)
      } else {
        call(FormFunctions.stored, on: operand, reading)
      }
    }
  }

  mutating func call(_ function: String, on operand: Operand, _ reading: Reading) {
    wrappings.wrap(operand.span, "\(function)(", ", \(sql.functions.number(for: reading)))")
  }

  mutating func select(_ function: String, from query: Operand, _ reading: Reading) {
    let number = sql.functions.number(for: reading)
    wrappings.wrap(
      query.span, "WITH \(function)(v) AS (", ") SELECT \(function)(v, \(number)) FROM \(function)")
  }

  mutating func replace(_ literal: Operand, with value: Value) {
    guard value.string != literal.text else { return }
    wrappings.replace(literal.span.lowerBound, with: "(\(value.sqlLiteral))")
  }

  func dated(_ source: OperandColumns.Source) throws -> Field {
    try sql.catalog.field(source.field, takingDatesIn: source.table)
  }

  private func spelling(_ operand: Operand) -> String {
    Value(tokens.text(operand.span).flattened).mention
  }

  func holdsUUID(_ span: Range<Int>) -> Bool {
    span.contains { index in
      guard tokens[index].kind == .string, !tokens.has("x", at: index - 1),
        var text = tokens.name(at: index)
      else { return false }
      return text.withUTF8(WrittenUUID.init) != nil
    }
  }
}

extension FormFunctions.Reading {
  init(_ field: Field) {
    self.init(table: field.tableName, name: field.name, form: field.form)
  }
}

extension Operand {
  var isComputed: Bool { name != nil || kind == .expression }
}
