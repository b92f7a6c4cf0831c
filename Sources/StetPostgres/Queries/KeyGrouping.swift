import StetSQL
import StetValues

/// A GROUP BY that has a shadowed table's key. The server then lets a query use the table's other columns,
/// but it knows no key of a shadow. So those columns join the GROUP BY, which leaves the groups as they are:
///
///     SELECT u.*, count(*) FROM u JOIN o … GROUP BY u.id
///     SELECT u.*, count(*) FROM u JOIN o … GROUP BY u."name", u."email", u.id
struct KeyGrouping {
  private let tokens: SQLTokens
  private let relation: Relation
  private let alias: String
  /// From SELECT to the end of that query.
  private let query: Range<Int>
  private let selectList: Range<Int>
  /// The place of the BY after GROUP.
  private let groupBy: Int

  private static let clauseEnds: [String] = [
    "having", "window", "order", "limit", "offset", "fetch",
  ]

  /// Nil unless the query that names the table groups by its whole key.
  init?(of mention: TableMention, _ relation: Relation, in tokens: SQLTokens) {
    guard let query = tokens.query(around: mention.span.lowerBound) else { return nil }
    let own = query.filter { tokens[$0].depth == tokens[query.lowerBound].depth }
    guard
      let from = own.first(where: { tokens.has("from", at: $0) && !tokens.isDistinctFrom(at: $0) }),
      let groupBy = own.first(where: { tokens.has("by", at: $0) && tokens.has("group", at: $0 - 1) }
      )
    else { return nil }
    self.tokens = tokens
    self.relation = relation
    self.query = query
    self.groupBy = groupBy
    selectList = query.lowerBound + 1..<from
    alias = tokens.alias(after: mention)

    let end = own.first { $0 > groupBy && Self.clauseEnds.contains(tokens.keyword(at: $0) ?? "") }
    let grouped = tokens.items(in: groupBy + 1..<(end ?? query.upperBound)).compactMap(
      column(groupedBy:))
    let key = relation.table.primaryKey
    guard !key.isEmpty, key.allSatisfy(grouped.contains) else { return nil }
  }

  /// The table's column that an item of the GROUP BY stands for, by its name or by its place.
  private func column(groupedBy item: Range<Int>) -> Int? {
    guard item.count == 1, let place = Int(tokens.text(item)) else { return column(namedBy: item) }
    let selected = tokens.items(in: selectList).flatMap { item in
      isStar(at: item.lowerBound)
        ? relation.readableColumns.map(Optional.some) : [column(namedBy: item)]
    }
    return selected.indices.contains(place - 1) ? selected[place - 1] : nil
  }

  private func column(namedBy item: Range<Int>) -> Int? {
    let end = item.first { tokens.has("as", at: $0) } ?? item.upperBound
    let count = end - item.lowerBound
    guard count == 1 || ([3, 5].contains(count) && isQualifier(at: end - 3)) else { return nil }
    return relation.table.columns.firstIndex { $0.name == tokens.identifier(at: end - 1) }
  }

  private func isQualifier(at index: Int) -> Bool {
    tokens.identifier(at: index) == alias && tokens.has(".", at: index + 1)
  }

  private func isStar(at index: Int) -> Bool {
    isQualifier(at: index) && tokens.has("*", at: index + 2)
  }

  func addOtherColumns(to replacements: inout [Int: String]) {
    let columns = relation.readableColumns
    let items = columns.map { isComparable($0) ? qualified($0) : asText($0) }
    replacements[groupBy] = (replacements[groupBy] ?? "BY") + " \(items.commaSeparated), "
    guard !columns.allSatisfy(isComparable) else { return }

    for index in query where isQualifier(at: index) {
      let text: String
      if isStar(at: index) {
        guard tokens[index].depth == tokens[query.lowerBound].depth else { continue }
        text = columns.map { isComparable($0) ? qualified($0) : fromText($0) }.commaSeparated
      } else if let column = column(namedBy: index..<index + 3), !isComparable(column) {
        text = fromText(column)
      } else {
        continue
      }
      replacements[index] = text
      replacements[index + 1] = ""
      replacements[index + 2] = ""
    }
  }

  /// A type such as `json` or `point` has no equality, and is grouped by its text.
  private func isComparable(_ column: Int) -> Bool {
    let type = relation.types[column]
    return type.id != TypeID.json && (type.form != .native(.other) || type.holder != nil)
  }

  private func qualified(_ column: Int) -> String { "\(alias.asName).\(relation.name(column))" }

  private func asText(_ column: Int) -> String { "CAST(\(qualified(column)) AS text)" }

  private func fromText(_ column: Int) -> String {
    "CAST(\(asText(column)) AS \(relation.types[column].name))"
  }
}

extension SQLTokens {
  /// The tokens of the SELECT in whose FROM list a token stands.
  fileprivate func query(around index: Int) -> Range<Int>? {
    var depth = self[index].depth
    let start = (0..<index).reversed().first { place in
      depth = Swift.min(depth, self[place].depth)
      return self[place].depth == depth && has("select", at: place)
    }
    guard let start else { return nil }
    let end = (index..<count).first { place in
      self[place].depth < depth
        || (self[place].depth == depth
          && ["union", "intersect", "except"].contains(keyword(at: place)))
    }
    return start..<(end ?? count)
  }
}
