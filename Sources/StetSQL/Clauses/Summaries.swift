/// Tells the assignments in a trigger that work a value out afresh from many rows.
///
///     total = (SELECT sum(amt) FROM line WHERE …)       is such a summary
///     total = v, after SELECT sum(amt) INTO v           and so is this
///     total = total + new.amt                           is not, and neither is seen = now()
extension SQLTokens {
  private static let aggregates: Set<String> = [
    "sum", "total", "count", "min", "max", "avg", "exists", "group_concat", "string_agg",
    "array_agg",
    "json_agg", "jsonb_agg", "json_group_array", "bool_and", "bool_or", "every",
  ]
  private static let wordsOfValues: Set<String> = [
    "new", "old", "null", "true", "false", "case", "when", "then", "else", "end", "and", "or",
    "not",
    "is", "in", "as", "interval", "current_timestamp", "current_date", "localtimestamp", "at",
    "time", "zone",
  ]

  /// The columns to which the SET list after `set` gives a summary. The tokens are those of a whole trigger.
  package func summaries(afterSetAt set: Int, of table: String) -> [String] {
    guard summarises(indices) else { return [] }
    let end = indices.dropFirst(set + 1).first { index in
      self[index].depth <= self[set].depth
        && ["where", "from", "returning", ";"].contains { has($0, at: index) }
    }
    return items(in: set + 1..<(end ?? count)).compactMap { item in
      guard item.count > 2, let column = name(at: item.lowerBound) else { return nil }
      let value = item.dropFirst(2)
      let names = names(outsideQueriesIn: value, of: table)
      let isSummary =
        summarises(value) || !names.subtracting(Self.wordsOfValues).isEmpty
        || (value.count == 1 && isAssignedElsewhere(nameAt: item.lowerBound))
      return isSummary && !names.contains(column.lowercased()) ? column : nil
    }
  }

  /// As in `IF EXISTS (…) THEN UPDATE … SET state = 'open'; ELSE UPDATE … SET state = 'done'`.
  private func isAssignedElsewhere(nameAt place: Int) -> Bool {
    indices.contains { index in
      index != place && name(at: index) == name(at: place) && has("=", at: index + 1)
        && (has("set", at: index - 1) || has(",", at: index - 1))
    }
  }

  private func summarises(_ span: Range<Int>) -> Bool {
    span.contains { has("select", at: $0) }
      && span.contains { index in
        has("limit", at: index)
          || (has("(", at: index + 1)
            && Self.aggregates.contains(name(at: index)?.lowercased() ?? ""))
      }
  }

  /// The table's own columns, variables and other tables, but no functions, types or others' columns.
  private func names(outsideQueriesIn span: Range<Int>, of table: String) -> Set<String> {
    var names: Set<String> = []
    var index = span.lowerBound
    while index < span.upperBound {
      defer { index += 1 }
      if has("(", at: index), has("select", at: index + 1) {
        index = Swift.max(index, group(openingAt: index).upperBound)
        continue
      }
      let isOthers =
        has(".", at: index - 1) && name(at: index - 2)?.lowercased() != table.lowercased()
      let isType = has(":", at: index - 1) || has("::", at: index - 1) || has("as", at: index - 1)
      guard self[index].kind != .string, !has("(", at: index + 1), !isOthers, !isType,
        let name = name(at: index)
      else { continue }
      names.insert(name.lowercased())
    }
    return names
  }
}
