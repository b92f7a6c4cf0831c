import StetDrafts
import StetEngine
import StetValues

/// The `StatementReader` of any engine that a `Lexicon` describes.
package struct TokenReader: StatementReader {
  private let lexicon: Lexicon

  package init(_ lexicon: Lexicon) {
    self.lexicon = lexicon
  }

  private func tokens(of sql: String) -> SQLTokens {
    SQLTokens(bytes: Array(sql.utf8), in: lexicon)
  }

  package func outline(of statement: String, parameters: [String: Parameter]) -> StatementOutline? {
    guard let tokens = try? SQLTokens(typed: statement, in: lexicon, parameters: parameters),
      let write = try? WriteStatement(tokens)
    else { return nil }
    guard let schema = lexicon.onlySchema, write.target.schema?.lowercased() == schema else {
      return StatementOutline(write)
    }
    // A program that names the schema of its target names it everywhere, and means no more by that.
    var replacements: [Int: String] = [:]
    for index in tokens.indices
    where tokens.identifier(at: index)?.lowercased() == schema && tokens.has(".", at: index + 1)
      && !tokens.has(".", at: index - 1)
    {
      replacements[index] = ""
      replacements[index + 1] = ""
    }
    let bare = SQLTokens(
      bytes: Array(tokens.replacing(replacements).utf8), in: lexicon, parameters: parameters)
    return (try? WriteStatement(bare)).map(StatementOutline.init)
  }

  package func outline(ofView query: String) -> ViewOutline? {
    (try? SQLTokens(typed: query, in: lexicon)).flatMap(ViewOutline.init)
  }

  package func control(in statement: String) -> TransactionControl? {
    statement.utf8.count < 4096 ? TransactionControl(tokens(of: statement).lowercasedWords) : nil
  }

  package func names(in sql: String, after qualifier: String?) -> Set<String> {
    let tokens = tokens(of: sql)
    let places = tokens.indices.filter { index in
      qualifier == nil
        || (tokens.has(".", at: index - 1)
          && tokens.identifier(at: index - 2)?.lowercased() == qualifier)
    }
    return Set(places.compactMap { tokens.identifier(at: $0)?.lowercased() })
  }

  package func mentionCount(ofTable name: String, in sql: String) -> Int {
    let tokens = tokens(of: sql)
    return tokens.indices.count { index in
      tokens.identifier(at: index)?.lowercased() == name.lowercased()
        && !tokens.has(".", at: index + 1)
    }
  }

  package func essence(of expression: String) -> [String] {
    let tokens = tokens(of: expression)
    var essence: [String] = []
    var isInCast = false
    for index in tokens.indices {
      // A type's name may have several words, as `character varying` has.
      let endsCast =
        tokens[index].kind != .word
        || ["and", "or", "is", "in"].contains(tokens.keyword(at: index))
      isInCast = tokens.has("::", at: index) || (isInCast && !endsCast)
      let isQualifier = tokens.has(".", at: index) || tokens.has(".", at: index + 1)
      let isPadding = ["(", ")", "asc", "desc"].contains { tokens.has($0, at: index) }
      guard !isInCast, !isQualifier, !isPadding else { continue }
      essence.append(tokens.identifier(at: index)?.lowercased() ?? tokens.text(index..<index + 1))
    }
    return essence
  }

  package func naming(markersIn sql: String, as name: (Int) -> String) -> (sql: String, count: Int)
  {
    let tokens = tokens(of: sql)
    var replacements: [Int: String] = [:]
    var count = 0
    for index in tokens.indices where replacements[index] == nil {
      let text = tokens.text(index..<index + 1)
      var number = text.first == "$" ? Int(text.dropFirst()) : nil
      if text == "?" && lexicon.hasSeveralParameterMarks {
        let isNumbered =
          index + 1 < tokens.count
          && tokens[index + 1].range.lowerBound == tokens[index].range.upperBound
        number = isNumbered ? Int(tokens.text(index + 1..<index + 2)) : nil
        if let number, number > 0 { replacements[index + 1] = "" }
        number = number ?? min(count, .max - 1) + 1
      }
      guard let number, number > 0 else { continue }
      count = max(count, number)
      replacements[index] = " \(name(number))"
    }
    return (tokens.replacing(replacements), count)
  }
}

extension TransactionControl {
  private static let modes: Set<String> = [
    "transaction", "work", "deferred", "immediate", "exclusive", "isolation", "level", "read",
    "write", "committed", "uncommitted", "repeatable", "serializable", ",",
  ]

  fileprivate init?(_ words: [String]) {
    let hasOnlyModes = words.dropFirst().allSatisfy(Self.modes.contains)
    switch words.first {
    case "begin" where hasOnlyModes, "start" where hasOnlyModes && words.count > 1: self = .begin
    case "commit" where hasOnlyModes, "end" where hasOnlyModes: self = .commit
    case "rollback" where hasOnlyModes: self = .rollback
    // With no way back to it, a savepoint does nothing.
    case "savepoint" where words.count == 2, "release" where (2...3).contains(words.count):
      self = .implied
    case "set" where words == ["set", "constraints", "all", "deferred"]: self = .implied
    case "set":
      let rest = words.dropFirst(["local", "session"].contains(words.dropFirst().first) ? 2 : 1)
      guard let name = rest.first, ["lock_timeout", "statement_timeout"].contains(name),
        ["=", "to"].contains(rest.dropFirst().first), rest.count == 3
      else { return nil }
      self = .timeout(name: name)
    // `diff sql` defers foreign keys around rows that need each other.
    case "pragma" where words.dropLast() == ["pragma", "defer_foreign_keys", "="]: self = .implied
    case "pragma" where words.dropLast() == ["pragma", "foreign_keys", "="]:
      guard ["on", "1", "true", "yes"].contains(words[3]) else { return nil }
      self = .implied
    default: return nil
    }
  }
}
