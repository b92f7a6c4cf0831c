import StetSQL

/// The places where SQL hands a value on as it is.
extension ComparisonFinder {
  /// For each `coalesce`, `max`, CASE and the like, the operands of which it gives one.
  var choices: [(span: Range<Int>, results: [Range<Int>])] {
    var found: [(span: Range<Int>, results: [Range<Int>])] = []
    // The CASEs that are open, each with its results so far and the start of the one being read.
    var open: [(start: Int, results: [Range<Int>], next: Int?)] = []
    for index in tokens.indices where tokens[index].kind == .word {
      let word = tokens.name(at: index)?.lowercased() ?? ""
      if Self.choosingFunctions.contains(word), let inner = inside(index + 1) {
        let arguments = tokens.items(in: inner).dropFirst(word.hasPrefix("ii") ? 1 : 0)
        if arguments.count > 1 { found.append((index..<inner.upperBound + 1, Array(arguments))) }
      } else if word == "case" {
        open.append((index, [], nil))
      } else if ["when", "then", "else", "end"].contains(word), var last = open.popLast() {
        if let start = last.next, start < index { last.results.append(start..<index) }
        last.next = word == "when" ? nil : index + 1
        if word == "end" {
          found.append((last.start..<index + 1, last.results))
        } else {
          open.append(last)
        }
      }
    }
    return found
  }

  private static let choosingFunctions: Set<String> = [
    "coalesce", "ifnull", "nullif", "min", "max", "iif",
  ]

  /// The name in `made + 60` or `made - 24 * 3600`.
  func shiftedName(in whole: Operand) -> Operand? {
    guard whole.kind == .expression,
      let sign = whole.span.dropFirst().first(where: {
        tokens.has("+", at: $0) || tokens.has("-", at: $0)
      }),
      tokens[sign].depth == tokens[whole.span.lowerBound].depth, sign + 1 < whole.span.upperBound,
      operand(sign + 1..<whole.span.upperBound).kind == .number
    else { return nil }
    let first = operand(whole.span.lowerBound..<sign)
    return first.name == nil ? nil : first
  }

  /// What an UPDATE or an INSERT gives to each column. `allColumns` are those of an INSERT that names none.
  func assignments(allColumns: [String]) -> [(column: String, value: Range<Int>)] {
    if let into = tokens.firstIndex(ofKeywords: "into") {
      var next = into + (tokens.has(".", at: into + 2) ? 4 : 2)
      if tokens.has("as", at: next) { next += 2 }
      let names =
        inside(next)?.filter { !tokens.has(",", at: $0) }.compactMap(tokens.name) ?? allColumns
      return insertedRows(after: inside(next)?.upperBound ?? next - 1).filter {
        $0.count == names.count
      }
      .flatMap { row in zip(names, row).map { (column: $0, value: $1) } }
    }
    guard let set = tokens.firstIndex(ofKeywords: "set") else { return [] }
    return list(after: set).compactMap { item in
      guard item.count > 2, tokens.has("=", at: item.lowerBound + 1) else { return nil }
      return tokens.name(at: item.lowerBound).map { ($0, item.dropFirst(2)) }
    }
  }

  private func insertedRows(after start: Int) -> [[Range<Int>]] {
    let rest = tokens.indices.filter { $0 > start && tokens[$0].depth == 0 }
    if let values = rest.first, tokens.has("values", at: values) {
      return rest.compactMap(inside).map(tokens.items)
    }
    return rest.filter { tokens.has("select", at: $0) }.map(results)
  }

  /// The results that EXCEPT and INTERSECT compare, in pairs.
  var comparedResults: [[Range<Int>]] {
    var pairs: [[Range<Int>]] = []
    var lastSelects: [Int: Int] = [:]
    for index in tokens.indices where tokens.has("select", at: index) {
      guard let earlier = lastSelects.updateValue(index, forKey: Int(tokens[index].depth)),
        tokens.has("except", at: index - 1) || tokens.has("intersect", at: index - 1)
      else { continue }
      pairs += zip(results(ofSelectAt: earlier), results(ofSelectAt: index)).map { [$0, $1] }
    }
    return pairs
  }

  private func results(ofSelectAt select: Int) -> [Range<Int>] {
    list(after: select + (tokens.has("distinct", at: select + 1) ? 1 : 0)).map { item in
      item.count > 2 && tokens.has("as", at: item.upperBound - 2) ? item.dropLast(2) : item
    }
  }

  /// The items up to the statement's next clause.
  private func list(after keyword: Int) -> [Range<Int>] {
    let clauses = ["from", "where", "union", "except", "intersect", "order", "limit", ";"]
    let depth = tokens[keyword].depth
    let end = tokens.indices.dropFirst(keyword + 1).first { index in
      tokens[index].depth < depth
        || (tokens[index].depth == depth && clauses.contains { tokens.has($0, at: index) }
          && !tokens.has("distinct", at: index - 1))
    }
    let span = min(keyword + 1, tokens.count)..<(end ?? tokens.count)
    return span.isEmpty ? [] : tokens.items(in: span)
  }
}
