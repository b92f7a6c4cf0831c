import StetSQL

/// What can be told of a trigger's function without running it. In doubt it can do anything.
struct TriggerBody {
  /// False if it only looks at and changes the row that fired it.
  let isOpaque: Bool
  /// The fields of that row to which it gives values.
  let assignedNames: Set<String>
  let names: Set<String>

  private static let stampingFunctions: Set<String> = [
    "tsvector_update_trigger", "tsvector_update_trigger_column", "moddatetime", "insert_username",
    "suppress_redundant_updates_trigger",
  ]
  private static let statementWords: Set<String> = [
    "select", "insert", "update", "delete", "merge", "perform", "execute", "call", "truncate",
    "refresh", "table", "notify",
  ]
  /// Those that may stand before a parenthesis and read no table.
  private static let harmlessWords: Set<String> = [
    "if", "elsif", "row", "return", "now", "clock_timestamp", "statement_timestamp",
    "transaction_timestamp", "timezone", "coalesce", "nullif", "greatest", "least", "lower",
    "upper",
    "trim", "btrim", "length", "concat", "round", "abs", "md5", "extract", "date_trunc",
    "to_tsvector", "setweight", "gen_random_uuid",
  ]

  /// `source` is nil unless the function is in PL/pgSQL.
  init(function: String, source: String?, arguments: [String]) {
    guard let tokens = source.map(SQLTokens.init) else {
      isOpaque = !Self.stampingFunctions.contains(function)
      (assignedNames, names) = (Set(arguments.prefix(1)), Set(arguments))
      return
    }
    names = tokens.identifiers
    isOpaque = tokens.indices.contains { index in
      guard let name = tokens.identifier(at: index) else { return false }
      let isCall =
        tokens.has("(", at: index + 1) && !name.isReserved && !Self.harmlessWords.contains(name)
      return isCall || Self.statementWords.contains(name)
    }
    assignedNames = Set(
      tokens.indices.compactMap { index in
        guard tokens.has("new", at: index), tokens.has(".", at: index + 1) else { return nil }
        let startsStatement = [";", "begin", "then", "else", "loop"].contains {
          tokens.has($0, at: index - 1)
        }
        let isTarget = tokens.has("into", at: index - 1) || tokens.has("strict", at: index - 1)
        return startsStatement || isTarget ? tokens.identifier(at: index + 2) : nil
      })
  }
}
