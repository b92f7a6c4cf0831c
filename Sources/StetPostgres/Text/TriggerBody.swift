import StetSQL

/// What can be told of a trigger's function without running it. In doubt it can do anything.
///
///     UPDATE projects SET n = n + 1 WHERE id = new.project;     updates `n` of `projects`
///     new.changed_at := now();                                  assigns `changed_at`
///     PERFORM refresh_totals();                                 is opaque
struct TriggerBody {
  struct Write {
    enum Kind: Equatable {
      case insert, delete
      /// With no names, of any column.
      case update([String])
    }

    let target: TableMention
    let kind: Kind
    /// The columns that an UPDATE works out afresh from many rows.
    var summaries: [String] = []
  }

  /// Whether it runs SQL or calls functions that may read and write any table.
  private(set) var isOpaque: Bool = false
  private(set) var isConditional: Bool = false
  private(set) var writes: [Write] = []
  /// Every name that could be that of a table which it reads.
  private(set) var readNames: Set<String> = []
  /// The fields of the row that fired it to which it gives values.
  private(set) var assignedNames: Set<String> = []
  /// The fields that it reads of the row as it was. Nil if it may read them all.
  private(set) var oldNames: Set<String>? = []
  private(set) var names: Set<String> = []

  /// Built-in and contributed functions that only set the field which their first argument names.
  private static let stampingFunctions: Set<String> = [
    "tsvector_update_trigger", "tsvector_update_trigger_column", "moddatetime", "insert_username",
    "suppress_redundant_updates_trigger",
  ]
  /// The statements whose effects its text does not tell.
  private static let opaqueWords: Set<String> = [
    "merge", "execute", "call", "truncate", "refresh", "notify", "copy", "create", "alter", "drop",
    "do",
  ]
  private static let queryWords: Set<String> = [
    "select", "insert", "update", "delete", "perform", "table",
  ]
  /// Those that may stand before a parenthesis, and neither read nor write a table.
  static let harmlessWords: Set<Substring> = Set(
    """
    if elsif row return values exists set by over filter between numeric varchar
    now clock_timestamp statement_timestamp transaction_timestamp timezone extract date_trunc
    coalesce nullif greatest least lower upper trim btrim length concat concat_ws format replace substring
    round abs floor ceil md5 count sum min max avg bool_and bool_or string_agg array_agg
    to_json to_jsonb row_to_json json_build_object jsonb_build_object hstore to_tsvector setweight
    gen_random_uuid nextval current_setting txid_current pg_current_xact_id pg_trigger_depth
    """.split(whereSeparator: \.isWhitespace))

  /// `source` is nil unless the function is in PL/pgSQL.
  init(function: String, source: String?, arguments: [String]) {
    guard let tokens = source.map(SQLTokens.init) else {
      isOpaque = !Self.stampingFunctions.contains(function)
      assignedNames = Set(arguments.prefix(1))
      if isOpaque {
        names = Set(arguments + [function])
        oldNames = nil
      }
      return
    }
    names = tokens.identifiers
    isConditional = tokens.indices.contains {
      tokens.has("if", at: $0) || tokens.has("case", at: $0)
    }
    findWrites(in: tokens)
    let targets = Set(writes.flatMap(\.target.span))
    let runsQueries = tokens.indices.contains {
      Self.queryWords.contains(tokens.keyword(at: $0) ?? "")
    }
    for index in tokens.indices where !targets.contains(index) {
      guard let name = tokens.identifier(at: index) else { continue }
      if runsQueries && !tokens.isField(ofRow: index) { readNames.insert(name) }
      if Self.opaqueWords.contains(tokens.keyword(at: index) ?? "")
        || tokens.isUnknownCall(at: index, Self.harmlessWords)
      {
        isOpaque = true
      }
      noteUse(ofRow: name, at: index, in: tokens)
    }
  }

  private mutating func noteUse(ofRow name: String, at index: Int, in tokens: SQLTokens) {
    let field = tokens.has(".", at: index + 1) ? tokens.identifier(at: index + 2) : nil
    if name == "old" {
      if let field {
        oldNames?.insert(field)
      } else if !tokens.has("return", at: index - 1) {
        oldNames = nil
      }
    }
    let isAssigned = [";", "begin", "then", "else", "loop", "into", "strict"].contains { word in
      tokens.has(word, at: index - 1)
    }
    if name == "new", isAssigned, let field { assignedNames.insert(field) }
  }

  private mutating func findWrites(in tokens: SQLTokens) {
    for index in tokens.indices {
      guard let verb = tokens.keyword(at: index), ["insert", "update", "delete"].contains(verb),
        // FOR UPDATE and FOR NO KEY UPDATE only lock.
        !tokens.has("for", at: index - 1), !tokens.has("key", at: index - 1)
      else { continue }
      var start = verb == "update" ? index + 1 : index + 2
      if tokens.has("only", at: start) { start += 1 }
      guard let target = TableMention(at: start, in: tokens) else {
        isOpaque = true
        continue
      }
      let kind: Write.Kind =
        switch verb {
        case "insert": .insert
        case "delete": .delete
        default: .update(tokens.assignedColumns(after: target.span.upperBound))
        }
      var write = Write(target: target, kind: kind)
      if verb == "update",
        let set = (start..<tokens.count).first(where: { tokens.has("set", at: $0) })
      {
        // The table goes by its alias if it has one, which then stands just before SET.
        write.summaries = tokens.summaries(
          afterSetAt: set, of: tokens.name(at: set - 1) ?? target.name)
      }
      writes.append(write)
    }
  }
}

extension SQLTokens {
  /// Whether a name follows `new.` or `old.`.
  fileprivate func isField(ofRow index: Int) -> Bool {
    has(".", at: index - 1) && (has("new", at: index - 2) || has("old", at: index - 2))
  }

  /// A function in a schema of its own may have a built-in's name.
  fileprivate func isUnknownCall(at index: Int, _ harmless: Set<Substring>) -> Bool {
    guard has("(", at: index + 1) else { return false }
    guard let word = keyword(at: index) else { return true }
    return !word.isReserved && !harmless.contains(word[...])
  }

  /// The names on the left of an UPDATE's SET list. None, which stands for all, if it has a row of them.
  fileprivate func assignedColumns(after start: Int) -> [String] {
    guard let set = indices.dropFirst(start).first(where: { has("set", at: $0) }) else { return [] }
    let depth = self[set].depth
    var names: [String] = []
    for index in indices.dropFirst(set) {
      guard self[index].depth >= depth, !has(";", at: index) else { break }
      guard self[index].depth == depth else { continue }
      if has("where", at: index) || has("returning", at: index) { break }
      guard index == set || has(",", at: index) else { continue }
      guard let name = identifier(at: index + 1) else { return [] }
      names.append(name)
    }
    return names
  }
}
