import StetDrafts
import StetEngine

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
  var tokens: SQLTokens { finder.tokens }

  /// Nil if it needs no rewording. The tables that it names must be shadowed as they will be when it runs.
  static func rewording(_ text: String, in frame: OperandColumns.Frame, of sql: SandboxSQL) throws
    -> String?
  {
    let finder = ComparisonFinder(SQLTokens(text))
    let comparisons = finder.comparisons.map { ($0, $0.operands.map(finder.operand)) }
    let conditions = finder.conditions.map(finder.operand)
    let times = finder.timeArguments.map(finder.operand)
    let names = (comparisons.flatMap(\.1) + conditions + times).compactMap(\.name)
    var shown = ShownComparisons(
      sql: sql, finder: finder,
      columns: try OperandColumns(of: names, in: finder, frame: frame, of: sql))
    for (comparison, operands) in comparisons { try shown.reword(comparison, operands) }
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
    for field in sides.compactMap(\.field) {
      switch field.form {
      case .uuid(let form): return try reword(comparison, ofUUIDs: sides, in: field, form)
      case .boolean(let form): return reword(comparison, ofTruths: sides, in: field, form)
      case .json(let form) where form.holdsBlobs:
        return try reword(comparison, ofJSON: sides, in: field, form)
      default: continue
      }
    }
    try guardUnknown(comparison, sides)
  }

  // MARK: UUIDs, truths and JSON

  private mutating func reword(
    _ comparison: Comparison, ofUUIDs sides: [Side], in field: Field, _ form: UUIDForm
  ) throws {
    let reading = Reading(field)
    guard comparison.kind != .pattern else {
      if form == .rfc || form == .guid, sides[1].operand.text != nil {
        try show(sides, as: reading)
      }
      return
    }
    let typed = sides.compactMap(\.operand.text).map { Value($0) }
    let stored = try typed.map(reading.stored)
    guard typed != stored, comparison.kind != .identity || form.holdsBlobs else {
      let others = try sides.filter { side in
        guard let other = side.field else {
          return try holdsUUID(tokens.indices)
            || columns.all().contains { $0.field.form.uuid?.holdsBlobs == !form.holdsBlobs }
        }
        return other.affinity == .text && form.holdsBlobs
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

  private mutating func reword(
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

  private mutating func reword(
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

  private mutating func reword(condition: Operand) throws {
    guard condition.name != nil else { return }
    let field = try columns[condition].map(\.field) ?? wordedTruths()
    guard let field, field.form.boolean?.isNative == false else { return }
    call(FormFunctions.shown, on: condition, Reading(field))
  }

  // MARK: Operands that are no columns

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

  private mutating func wordedTruths() throws -> Field? {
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
    for side in sides where side.operand.kind != .null {
      let isOwn = side.field?.form.date != nil
      var reading =
        side.field.flatMap { isOwn ? Reading($0) : nil } ?? reading
        ?? Reading(name: spelling(side.operand), form: nil)
      reading.isOrdered = comparison?.kind == .ordering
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

  private mutating func select(_ function: String, from query: Operand, _ reading: Reading) {
    let number = sql.functions.number(for: reading)
    wrappings.wrap(
      query.span, "WITH \(function)(v) AS (", ") SELECT \(function)(v, \(number)) FROM \(function)")
  }

  private mutating func replace(_ literal: Operand, with value: Value) {
    guard value.string != literal.text else { return }
    wrappings.replace(literal.span.lowerBound, with: "(\(value.sqlLiteral))")
  }

  func dated(_ source: OperandColumns.Source) throws -> Field {
    try sql.catalog.field(source.field, takingDatesIn: source.table)
  }

  private func spelling(_ operand: Operand) -> String {
    Value(tokens.text(operand.span).flattened).mention
  }

  private func holdsUUID(_ span: Range<Int>) -> Bool {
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
