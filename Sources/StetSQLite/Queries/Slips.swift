import StetDrafts
import StetEngine

/// Mistakes that SQLite would accept, and answer with all rows or none. Each is refused with the
/// right form.
extension SQLTokens {
  func refuseSlips(over table: Table?) throws {
    try indices.forEach(refuseBareDate)
    for index in indices {
      try refuseParameter(at: index)
      guard self[index].kind != .string,
        let field = name(at: index).flatMap({ table?.field(named: $0) }),
        !has("+", at: index - 1)
      else { continue }
      if case .date(let form) = field.kind {
        for operand in operands(comparedWith: index) {
          guard let advice = advice(comparing: form, field.affinity, with: operand) else {
            continue
          }
          throw Refusal(.dateComparison(field: field.name, form: form, advice: advice))
        }
      } else if field.kind == .uuid {
        try refuseTextUUID(comparedWith: field, at: index)
      }
    }
  }

  /// Only for a filter, since in an UPDATE this is an assignment.
  func refuseComparisonWithNull() throws {
    for index in indices where has("null", at: index) {
      guard has("=", at: index - 1) || (has("<", at: index - 2) && has(">", at: index - 1)) else {
        continue
      }
      throw Refusal(.comparisonWithNull)
    }
  }

  /// The tokens of what stands on the other side of a comparison, as far as they are easy to find.
  private func operands(comparedWith index: Int) -> [Int] {
    func isComparison(_ position: Int) -> Bool {
      ["<", ">", "=", "!", "between"].contains { has($0, at: position) }
    }
    var found: [Int] = []
    if let next = indices.dropFirst(index + 1).first(where: { !isComparison($0) }), next > index + 1
    {
      found.append(next)
    }
    if let previous = (0..<index).last(where: { !isComparison($0) }), previous < index - 1 {
      found.append(previous)
    }
    return found
  }

  /// What to write in place of an operand that does not fit a date column, or nil if it does.
  private func advice(comparing form: DateForm, _ affinity: Affinity, with operand: Int)
    -> SQLiteProblem.DateAdvice?
  {
    func isCall(_ names: String...) -> Bool {
      has("(", at: operand + 1) && names.contains { has($0, at: operand) }
    }
    guard form.holdsNumbers else {
      guard form != .foreignText else { return nil }
      if isCall("unixepoch", "julianday") { return .present(sql: "datetime('now')") }
      // Beside a column with text affinity, a year alone is compared as text, and that works.
      let isLarge = self[operand].range.count > (affinity == .text ? 4 : 3)
      let isDateLike = self[operand].kind == .number && (isLarge || has("/", at: operand + 1))
      return isDateLike ? .quotedDate : nil
    }
    if self[operand].kind == .string, let text = name(at: operand) {
      return Moment(iso: text).flatMap(form.value).map { .stored(text: text, sql: $0.sqlLiteral) }
    }
    let clocks = ["now", "today", "current_timestamp", "current_date"]
    let isText = clocks.contains { has($0, at: operand) } || isCall("date", "datetime", "strftime")
    guard isText || isCall("unixepoch", "julianday"), let present = form.sqlForNow else {
      return nil
    }
    if !isText {
      let after = group(openingAt: operand + 1).upperBound + 1
      let isConverted = ["*", "-", "+"].contains { has($0, at: after) }
      if isConverted || text(operand..<operand + 1).lowercased() + "()" == present { return nil }
    } else if isCall("strftime")
      && ["*", "-", "+"].contains(where: {
        has($0, at: group(openingAt: operand + 1).upperBound + 1)
      })
    {
      return nil
    } else if isCall("strftime") && affinity.isNumeric && present == "unixepoch()" {
      // The column's affinity turns the digits into a number.
      return nil
    }
    return .present(sql: present)
  }

  /// No text equals a blob, so the UUID that `list` printed would find nothing.
  private func refuseTextUUID(comparedWith field: Field, at index: Int) throws {
    let operand = indices.dropFirst(index + 1).first { position in
      !["=", "!", "<", ">", "is", "not", "in", "("].contains { has($0, at: position) }
    }
    guard let operand, self[operand].kind == .string,
      let digits = name(at: operand)?.filter({ $0 != "-" }), digits.count == 32,
      digits.allSatisfy(\.isHexDigit)
    else { return }
    throw Refusal(.textUUID(field: field.name, digits: digits))
  }

  /// Nothing binds it, so SQLite would take it for NULL.
  private func refuseParameter(at index: Int) throws {
    guard "?:@$".utf8.contains(bytes[self[index].range.lowerBound]) else { return }
    throw Refusal(.parameter(text: text(index..<index + 1)))
  }

  private func refuseBareDate(at index: Int) throws {
    guard index + 4 < count, self[index].range.count == 4,
      [0, 2, 4].allSatisfy({ self[index + $0].kind == .number }),
      has("-", at: index + 1), has("-", at: index + 3)
    else { return }
    let date = text(index..<index + 5)
    guard !date.contains(" ") else { return }
    let padded = date.split(separator: "-").map { $0.count == 1 ? "0" + $0 : String($0) }
    throw Refusal(.bareDate(text: date, padded: padded.joined(separator: "-")))
  }
}

extension DateForm {
  /// SQL for the present, in a form that holds numbers of a known unit.
  fileprivate var sqlForNow: String? {
    switch self {
    case .unixSeconds, .unixFractionalSeconds: "unixepoch()"
    case .unixMilliseconds: "unixepoch() * 1000"
    case .unixMicroseconds: "unixepoch() * 1000000"
    case .julianDay: "julianday()"
    case .coreData: "unixepoch() - 978307200"
    case .text, .presumedText, .foreignText, .unknownUnit: nil
    }
  }
}

extension Table {
  func lookalike(_ typed: [UInt8]) -> Lookalike? {
    guard typed.count < 1000, typed.contains(where: "(|+*=;".utf8.contains) else { return nil }
    let tokens = SQLTokens(String(decoding: typed, as: UTF8.self))
    let named = tokens.indices.filter {
      tokens[$0].kind == .word && tokens.name(at: $0).flatMap(field(named:)) != nil
    }
    let isClause = named.contains { index in
      tokens.has("where", at: index - 1)
        || (tokens.has(",", at: index - 1) && tokens.has("=", at: index + 1))
    }
    if isClause || typed.last == UInt8(ascii: ";") { return .statement }
    let isCall = tokens.has("(", at: 1) && tokens[0].range.upperBound == tokens[1].range.lowerBound
    let isExpression = named.contains { index in
      (isCall && tokens[index].depth > 0)
        || ["|", "+", "*"].contains {
          tokens.has($0, at: index - 1) || tokens.has($0, at: index + 1)
        }
    }
    return isExpression ? .expression : nil
  }
}
