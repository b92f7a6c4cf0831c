import StetSQL

extension SQLTokens {
  private static let clauseEnds: Set<String> = [
    "select", "values", "with", "where", "group", "having", "window", "order", "limit", "offset",
    "fetch", "for", "union", "intersect", "except", "set", "returning",
  ]

  /// The names in FROM lists and joins. Some may be those of the SQL's own WITH.
  var tableMentions: [TableMention] {
    struct Level {
      /// FROM also stands in `extract(year from …)`.
      var isStatement: Bool = false
      var isInFrom: Bool = false
    }
    var (outer, level, isDue): ([Level], Level, Bool) = ([], Level(), false)
    var mentions: [TableMention] = []
    for index in indices {
      let wasDue = isDue
      isDue = false
      switch self[index].kind == .symbol ? text(index..<index + 1) : keyword(at: index) ?? "" {
      case "(", "[":
        outer.append(level)
        (level, isDue) = (Level(isInFrom: wasDue), wasDue)
      case ")", "]": level = outer.popLast() ?? level
      case ",": isDue = level.isInFrom
      case "lateral", "only": isDue = wasDue
      case "join", "table": isDue = true
      case "from" where level.isStatement && !isDistinctFrom(at: index),
        "using" where level.isInFrom && !has("(", at: index + 1):
        (level.isInFrom, isDue) = (true, true)
      case "with" where has("ordinality", at: index + 1) || has("time", at: index + 1): break
      case "select", "update", "delete": level = Level(isStatement: true)
      case let word where Self.clauseEnds.contains(word): level.isInFrom = false
      default:
        guard wasDue, let mention = TableMention(at: index, in: self),
          !has("(", at: mention.span.upperBound)
        else { continue }
        mentions.append(mention)
      }
    }
    return mentions
  }

  /// The name by which the rest of the SQL knows the table.
  func alias(after mention: TableMention) -> String {
    let place = mention.span.upperBound + (has("as", at: mention.span.upperBound) ? 1 : 0)
    return (hasAlias(after: mention) ? identifier(at: place) : nil) ?? mention.name
  }

  /// Whether other names for its columns follow, as in `t AS s(a, b)`.
  func renamesColumns(of mention: TableMention) -> Bool {
    let alias = mention.span.upperBound + (has("as", at: mention.span.upperBound) ? 1 : 0)
    return hasAlias(after: mention) && has("(", at: alias + 1)
  }

  /// Whether another name for the table follows.
  func hasAlias(after mention: TableMention) -> Bool {
    let next = mention.span.upperBound
    return has("as", at: next)
      || (identifier(at: next) != nil && keyword(at: next)?.isReserved != true)
  }
}
