import StetDrafts
import StetEngine
import StetSQL
import StetValues

struct PostgresDialect: Dialect {
  var capabilities: Capabilities {
    Capabilities(
      convertsValuesAsItStores: true, distinguishesNamesByCase: true,
      comparesTextWithNumbers: false, suspendsForeignKeys: false, writesRowByRow: false,
      hasExactTextFiles: true, answersOverNetwork: true, locksWholeDatabase: false)
  }

  var reader: any StatementReader { TokenReader(.postgres) }

  func converting(_ value: Value, to affinity: Affinity) -> Value { affinity.converting(value) }

  func actionReaches(_ child: Record, from parent: Record, by key: ForeignKey) -> Bool { true }

  func query(parsing text: String) throws -> RowQuery { try RowQuery(parsing: text, in: .postgres) }

  func lookalike(_ typed: [UInt8], in table: Table) -> Lookalike? {
    table.lookalike(typed, in: .postgres)
  }

  func pieces(of line: [UInt8], leftOpen: inout [UInt8]) -> [StatementPiece] {
    Lexicon.postgres.pieces(of: line, leftOpen: &leftOpen)
  }

  func isUnfinished(_ statement: String) -> Bool {
    let tokens = SQLTokens(statement)
    let words = tokens.lowercasedWords
    guard !tokens.isLeftOpen, let first = words.first, let last = words.last else { return true }
    let needed = ["update": ["set"], "insert": ["values", "select", "table"], "delete": ["from"]][
      first]
    let hasBody = tokens.indices.dropFirst().contains { index in
      tokens[index].depth == 0
        && (needed ?? ["select", "set", "values", "from"]).contains { tokens.has($0, at: index) }
    }
    if !hasBody && (needed != nil || first == "with") { return true }
    let ending = words.suffix(2)
    let awaitsAction =
      words.contains("conflict") && first != "select" && !words.contains("do")
      && tokens.firstIndex(ofKeywords: "on", "conflict") != nil
    if awaitsAction || ending == ["do", "update"] { return true }
    if last == "values" && ending != ["default", "values"] { return true }
    let isOpenWord =
      (last.isReserved || ["set", "by"].contains(last)) && !Self.closingWords.contains(last)
      && !last.hasPrefix("current_")
    return isOpenWord || (last.utf8.count == 1 && ",=+-/<>|.".holds(last))
  }

  private static let closingWords: Set<String> = [
    "asc", "desc", "end", "null", "true", "false", "default", "isnull", "notnull", "only", "user",
    "session_user", "localtime", "localtimestamp",
  ]

  /// A sandbox draws from no sequence, so `lastval()` has nothing to give.
  func namingLastKey(in sql: String, as view: StackView) -> String { sql }

  func steadying(_ sql: String, at moment: Moment) -> String? {
    ChangeableWords.postgres.steadying(SQLTokens(sql), at: moment)
  }

  func spelling(ofName name: String) -> String { name.asReadableName }

  func literal(_ value: Value) -> String { value.sqlLiteral }

  func sortKey(ofDateText expression: String) -> String { expression }

  func sortKey(ofBytesIn expression: String) -> String {
    "CAST(\(expression) AS text) COLLATE \"C\""
  }

  /// Some types have no `=`, so those are compared as they are written.
  func condition(matching record: Record, in fields: [Field]) -> String {
    fields.map { field in
      let (name, value) = (field.name.asReadableName, record[field.column])
      guard !value.isNull else { return "\(name) is null" }
      let hasEquals = field.form != .native(.other) && field.form != .json(.text)
      return "\(hasEquals ? name : "concat(\(name))") = \(value.sqlLiteral)"
    }.joined(separator: " and ")
  }

  func condition(referringTo parents: [Record], by key: ForeignKey, in table: Table) -> String {
    let names = zip(key.childColumns, key.matches).map { column, match in
      match.childExpression ?? key.child.columns[column].name.asReadableName
    }
    let keys = parents.map { parent in key.parentColumns.map { parent[$0].sqlLiteral } }
    guard parents.count > 1 else {
      return zip(names, keys[0]).map { "\($0) = \($1)" }.joined(separator: " and ")
    }
    guard names.count > 1 else { return "\(names[0]) in (\(keys.joined().commaSeparated))" }
    // The first row gives the others their types.
    let first = zip(keys[0], key.parentColumns).map {
      "cast(\($0) as \(key.parent.columns[$1].declaredType))"
    }
    return
      "(\(names.commaSeparated)) in (values \(([first] + keys.dropFirst()).map { "(\($0.commaSeparated))" }.commaSeparated))"
  }
}
