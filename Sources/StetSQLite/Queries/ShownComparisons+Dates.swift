import StetDrafts
import StetSQL
import StetValues

extension ShownComparisons {
  /// No zone, and no rounding, moves a time by as much as this.
  private static let slack: Int64 = 2 * Moment.day

  mutating func reword(_ comparison: Comparison, ofDates sides: [Side], in field: Field) throws {
    guard let form = field.form.date else { return }
    let reading = Reading(field)
    guard comparison.kind != .pattern else {
      guard form.holdsNumbers,
        form.unit?.isCompact != true || sides[1].operand.text?.contains("-") == true,
        sides[1].operand.text.map(Self.startsWithYear) == true
      else { return }
      return try show([sides[0]], as: reading)
    }
    for side in sides where side.field == nil {
      guard let advice = advice(comparing: field, form, with: side.operand, by: comparison.kind)
      else { continue }
      throw Refusal(.dateComparison(field: field.name, form: form, advice: advice))
    }
    let dates = sides.compactMap { written($0.operand) }
    if !dates.isEmpty, let readings = form.readings, readings.example != nil {
      throw Refusal(.undecidedUnit(table: field.tableName, field: field.name, readings))
    }
    // A patch finds its row with IS, by the very text that it holds.
    if comparison.kind == .identity, !dates.isEmpty, dates.allSatisfy({ $0.style == form.style }) {
      return
    }
    if form.isLocal { sides.forEach { readLocalClock(in: $0.operand) } }
    let others = sides.compactMap(\.field?.form.date).filter { $0.comparesOtherwise(than: form) }
    let isShown =
      form.holdsNumbers
      ? !dates.isEmpty
      : sides.contains {
        mentionsDate($0.operand) || (comparison.kind == .ordering && $0.field?.form == .text)
      }
    guard isShown || !others.isEmpty else {
      return store(
        try sides.filter { try mayHoldOtherForm($0, than: form, in: comparison) }, as: reading,
        in: comparison)
    }
    try bound(comparison, sides, in: field, form)
    try show(sides, as: reading, in: comparison)
  }

  /// `date(created_at)` is NULL for any number but a Julian day.
  mutating func reword(time: Operand) throws {
    guard let field = columns[time]?.field, let form = field.form.date, form.unit != .julianDay,
      form.style?.isCompact != false, form.storage != .foreignText
    else { return }
    call(FormFunctions.shown, on: time, Reading(field))
  }

  func isDate(_ operand: Operand) -> Bool {
    operand.kind == .clock || written(operand) != nil
  }

  /// Whether it is a date, or is worked out from one that is written out or read from the clock.
  func mentionsDate(_ operand: Operand) -> Bool {
    guard operand.kind == .expression || operand.kind == .row else { return isDate(operand) }
    let clocks = ["'now'", "current_timestamp", "current_date"]
    return operand.span.contains { index in
      clocks.contains { tokens.has($0, at: index) } || written(at: index) != nil
    }
  }

  private func written(_ operand: Operand) -> WrittenDate? {
    operand.text == nil ? nil : written(at: operand.span.lowerBound)
  }

  private func written(at index: Int) -> WrittenDate? {
    guard tokens[index].kind == .string, var text = tokens.name(at: index) else { return nil }
    return text.withUTF8 { WrittenDate($0) }
  }

  /// SQLite's clock gives UTC unless it is told otherwise.
  private mutating func readLocalClock(in operand: Operand) {
    let zones = ["'localtime'", "'utc'"]
    guard !operand.span.contains(where: { index in zones.contains { tokens.has($0, at: index) } }),
      !operand.span.contains(where: { tokens.has("select", at: $0) })
    else { return }
    for index in operand.span {
      if tokens.has("'now'", at: index), finder.timeArguments.contains(index..<index + 1) {
        wrappings.replace(index, with: "'now', 'localtime'")
      } else if tokens.has("current_timestamp", at: index) {
        wrappings.replace(index, with: "datetime('now', 'localtime')")
      } else if tokens.has("current_date", at: index) {
        wrappings.replace(index, with: "date('now', 'localtime')")
      }
    }
  }

  /// Wrapping a name in a function keeps SQLite from indexing it, so that needs a reason.
  private mutating func mayHoldOtherForm(
    _ side: Side, than form: DateForm, in comparison: Comparison
  ) throws -> Bool {
    guard form.storage != .foreignText else { return false }
    let isOrdinaryText = form.style?.isCompact == false
    if let other = side.field?.form {
      return !isOrdinaryText
        && (other.date.map { !$0.holdsNumbers && $0 != form } ?? [.text, .untyped].contains(other))
    }
    if !isOrdinaryText {
      let whole = Operand(kind: .expression, span: tokens.indices)
      let isJoined = comparison.mayJoin && side.operand.name == side.operand.span
      if !isJoined || readsJSON || mentionsDate(whole) { return true }
    }
    guard side.operand.isComputed else { return false }
    // A column of a subquery may have been filled from any that the statement reads.
    return try columns.all().map(\.field.form).contains { read in
      read.date.map { $0.comparesOtherwise(than: form) }
        ?? (!isOrdinaryText && [.text, .untyped].contains(read))
    }
  }

  /// Puts a range of stored values before the comparison. Values of another storage class stay in it.
  private mutating func bound(
    _ comparison: Comparison, _ sides: [Side], in field: Field, _ form: DateForm
  )
    throws
  {
    var (floors, ceilings, subject) = (comparison.floors, comparison.ceilings, sides[0].operand)
    if sides.count == 2, sides[0].field == nil {
      (floors, ceilings, subject) = (
        ceilings.map { _ in 0 }, floors.map { _ in 0 }, sides[1].operand
      )
    }
    guard let span = comparison.span, subject.name == subject.span, columns[subject] != nil,
      form.holdsNumbers || form.style?.isCompact == false
    else { return }
    func limit(_ places: [Int], by sign: Int64) -> String? {
      let operands = places.map { sides[$0].operand }
      if operands.count == 1, operands[0].kind == .clock, !form.holdsNumbers {
        return "date(\(tokens.text(operands[0].span)), '\(2 * sign) days')"
      }
      let moments = operands.compactMap { written($0)?.moment }
      guard moments.count == operands.count, let moment = sign < 0 ? moments.min() : moments.max()
      else { return nil }
      let coarse = form.holdsNumbers ? form : DateForm(.text(DateStyle(precision: .day)))
      return coarse.value(for: moment.adding(sign * Self.slack))?.sqlLiteral
    }
    let name = tokens.text(subject.span)
    let (floor, ceiling) = (limit(floors, by: -1), limit(ceilings, by: 1))
    func between(_ floor: String?, _ ceiling: String?) -> String {
      [floor.map { "\(name) >= \($0)" }, ceiling.map { "\(name) <= \($0)" }]
        .compactMap(\.self).joined(separator: " AND ")
    }
    var range = between(floor, ceiling)
    guard !range.isEmpty else { return }
    if form.holdsNumbers && ceiling != nil { range += " OR \(name) >= ''" }
    if !form.holdsNumbers && floor != nil && field.affinity != .text { range += " OR \(name) < ''" }
    // Text that lies well inside the range need not be read as a date.
    let (first, last) = (floors.isEmpty ? "''" : limit(floors, by: 1), limit(ceilings, by: -1))
    guard comparison.kind == .ordering, !form.holdsNumbers, first != nil,
      ceilings.isEmpty || last != nil
    else { return wrappings.wrap(span, "((\(range)) AND ", ")") }
    wrappings.wrap(span, "((\(range)) AND (\(between(first, last)) OR ", "))")
  }

  private static func startsWithYear(_ pattern: String) -> Bool {
    let pattern = pattern.drop { $0 == "^" }
    guard pattern.count >= 4, let year = Int(pattern.prefix(4)), (1900...2100).contains(year) else {
      return pattern.contains("-") || pattern.contains(":")
    }
    return pattern.dropFirst(4).first?.isNumber != true
  }

  // MARK: Slips

  /// What to write in place of an operand that a date column cannot be compared with, or nil if it can.
  private func advice(
    comparing field: Field, _ form: DateForm, with operand: Operand, by kind: Comparison.Kind
  ) -> SQLiteProblem.DateAdvice? {
    let first = operand.span.lowerBound
    if let text = operand.text {
      return written(operand) == nil
        ? advice(comparing: field, form, withText: text, by: kind) : nil
    }
    let call = finder.call(operand.span)
    let countsSeconds =
      call?.name == "unixepoch" || (call?.name == "strftime" && tokens.has("'%s'", at: first + 2))
    guard form.style?.isCompact != false else {
      if ["unixepoch", "julianday"].contains(where: { tokens.has($0, at: first) }),
        tokens.has("(", at: first + 1)
      {
        return .present(sql: "datetime('now')")
      }
      // Beside a column with text affinity, a year alone is compared as text, and that works.
      let length = tokens.parameter(at: first)?.value.mention.count ?? tokens[first].range.count
      let isLarge = length > (field.affinity == .text ? 4 : 3)
      let isDateLike = tokens[first].kind == .number && (isLarge || tokens.has("/", at: first + 1))
      return isDateLike && kind != .identity ? .quotedDate : nil
    }
    guard let unit = form.unit ?? form.style.map({ _ in .compactDay }) else { return nil }
    let isBare = operand.span.count == 1 && ["now", "today"].contains { tokens.has($0, at: first) }
    let isMiscounted =
      countsSeconds
      ? unit != .unixSeconds || (call?.name == "strftime" && field.affinity == .blob)
      : call?.name == "julianday" && unit != .julianDay
    return isBare || isMiscounted ? .present(sql: unit.sqlForNow) : nil
  }

  private func advice(
    comparing field: Field, _ form: DateForm, withText text: String, by kind: Comparison.Kind
  ) -> SQLiteProblem.DateAdvice? {
    guard form.storage != .foreignText, kind != .identity else { return nil }
    if ["now", "today", "yesterday", "tomorrow"].contains(text.lowercased()) {
      // The word may well be there, and need finding.
      return kind == .ordering || form.holdsNumbers ? .present(sql: "datetime('now')") : nil
    }
    guard text.contains(where: \.isNumber), kind == .ordering || form.holdsNumbers else {
      return nil
    }
    if Double(text) != nil {
      let isYear = text.count == 4 && (form.unit != nil || field.affinity.isNumeric)
      let isCompact = text.count > 4 && form.style?.isCompact == false
      return isYear || isCompact ? .quotedDate : nil
    }
    let shape = text.prefix(10).map { $0.isNumber ? "0" : $0 }
    let isPartOfISO = "0000-00-00".starts(with: shape) && shape.count != 6 && shape.count != 9
    return form.style?.isCompact == false && isPartOfISO ? nil : .quotedDate
  }
}

extension DateForm {
  /// Whether two columns' stored values would compare otherwise than their dates.
  func comparesOtherwise(than other: DateForm) -> Bool {
    guard !other.isPresumed, !isPresumed, other.storage != .foreignText, storage != .foreignText
    else { return false }
    guard other.holdsNumbers && holdsNumbers else { return other.storage != storage }
    return other.unit != nil && unit != nil && other.unit != unit
  }
}

extension TimeUnit {
  fileprivate var sqlForNow: String {
    switch self {
    case .unixSeconds: "unixepoch()"
    case .unixMilliseconds: "unixepoch() * 1000"
    case .unixMicroseconds: "unixepoch() * 1000000"
    case .julianDay: "julianday()"
    case .appleSeconds: "unixepoch() - 978307200"
    default: "datetime('now')"
    }
  }
}
