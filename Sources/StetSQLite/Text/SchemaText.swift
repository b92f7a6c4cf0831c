import StetSQL
import StetValues

/// What only the text of a CREATE TABLE tells.
struct TableText {
  private(set) var checks: [(name: String?, expression: String)] = []
  /// The expressions of generated columns, by position.
  private(set) var generators: [Int: String] = [:]
  private(set) var isStrict: Bool = false
  private(set) var hasRowid: Bool = true
  private(set) var autoincrements: Bool = false

  init(_ sql: String) {
    let tokens = SQLTokens(sql)
    guard let open = tokens.firstIndex(ofKeywords: "(") else { return }
    let body = tokens.group(openingAt: open)
    for (position, item) in tokens.items(in: body).enumerated() {
      for index in item where tokens[index].depth == 1 && tokens.has("(", at: index + 1) {
        let expression = { tokens.text(tokens.group(openingAt: index + 1)) }
        if tokens.has("check", at: index) {
          let name = tokens.has("constraint", at: index - 2) ? tokens.name(at: index - 1) : nil
          checks.append((name, expression()))
        } else if tokens.has("as", at: index) {
          generators[position] = expression()
        }
      }
    }
    let options = tokens.indices.dropFirst(body.upperBound)
    isStrict = options.contains { tokens.has("strict", at: $0) }
    hasRowid = !options.contains { tokens.has("without", at: $0) }
    autoincrements = body.contains { tokens.has("autoincrement", at: $0) }
  }
}

/// What only the text of a CREATE INDEX tells.
struct IndexText {
  private(set) var terms: [String] = []
  private(set) var predicate: String?

  init(_ sql: String) {
    let tokens = SQLTokens(sql)
    guard let open = tokens.firstIndex(ofKeywords: "(") else { return }
    terms = tokens.items(in: tokens.group(openingAt: open)).map { item in
      let isOrdered = ["asc", "desc"].contains { tokens.has($0, at: item.upperBound - 1) }
      return tokens.text(isOrdered ? item.dropLast() : item)
    }
    predicate = tokens.firstIndex(ofKeywords: "where").map { tokens.text($0 + 1..<tokens.count) }
  }
}

extension SQLTokens {
  /// The table named by `content=` in the definition of a full-text index.
  var externalContent: String? {
    indices.first { has("content", at: $0) && has("=", at: $0 + 1) }.flatMap { name(at: $0 + 2) }
  }

  /// A column's default as an expression: there, and only there, a lone name means text.
  var asDefault: String {
    let keywords = ["null", "true", "false", "current_time", "current_date", "current_timestamp"]
    guard count == 1, let name = name(at: 0), !keywords.contains(where: { has($0, at: 0) }) else {
      return text(indices)
    }
    return name.enclosed(in: "'")
  }
}
