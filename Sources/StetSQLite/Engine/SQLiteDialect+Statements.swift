import StetDrafts
import StetEngine

/// Where statements end, for text that comes line by line.
extension SQLiteDialect {
  func pieces(of line: [UInt8], leftOpen: inout [UInt8]) -> [StatementPiece] {
    let (tokens, skipped) = (SQLTokens(bytes: leftOpen + line), leftOpen.count)
    leftOpen = tokens.unclosed
    var (pieces, start, hasCode): ([StatementPiece], Int, Bool) = ([], skipped, false)
    for index in tokens.indices {
      guard tokens.has(";", at: index) else {
        hasCode = true
        continue
      }
      let end = tokens[index].range.upperBound
      pieces.append(StatementPiece(text: tokens.bytes[start..<end], hasCode: hasCode, isEnd: true))
      (start, hasCode) = (end, false)
    }
    return pieces + [StatementPiece(text: tokens.bytes[start...], hasCode: hasCode, isEnd: false)]
  }

  func isUnfinished(_ statement: String) -> Bool {
    let tokens = SQLTokens(statement)
    guard tokens.unclosed.isEmpty else { return true }
    let depth = tokens.indices.reduce(0) {
      $0 + (tokens.has("(", at: $1) ? 1 : tokens.has(")", at: $1) ? -1 : 0)
    }
    guard depth <= 0 else { return true }
    do {
      let scratch = try Connection(path: ":memory:")
      // Some pragmas act as they are prepared.
      try SQLGuard().watch(scratch) { _ = try Statement(statement, on: scratch) }
      return false
    } catch {
      return (error as? DatabaseError)?.isAboutIncompleteInput == true
    }
  }

  func isImpliedBySandbox(_ statement: String) -> Bool {
    guard statement.utf8.count < 4096 else { return false }
    let tokens = SQLTokens(statement)
    let words = tokens.indices.map { tokens.text($0..<$0 + 1).lowercased() }.filter { $0 != ";" }
    if words.dropLast() == ["pragma", "foreign_keys", "="] {
      return ["on", "1", "true", "yes"].contains(words[3])
    }
    let modifiers = ["deferred", "immediate", "exclusive", "transaction"]
    return ["begin", "commit", "end"].contains(words.first)
      && words.dropFirst().allSatisfy(modifiers.contains)
  }
}
