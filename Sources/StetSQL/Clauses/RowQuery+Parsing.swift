import StetDrafts
import StetEngine

extension RowQuery {
  /// Reads `[where EXPR] [order by …] [limit N]`.
  package init(parsing text: String, in lexicon: Lexicon) throws {
    self.init()
    let tokens = try SQLTokens(typed: text, in: lexicon)
    var rest = tokens.indices
    func cut(at start: Int?, _ keywords: String, words: Int = 1) throws -> String? {
      guard let start, rest.contains(start) else { return nil }
      guard start + words < rest.upperBound else {
        throw Refusal(.unfinishedClause(keywords: keywords))
      }
      defer { rest = rest.lowerBound..<start }
      return tokens.text(start + words..<rest.upperBound)
    }
    if let count = try cut(at: tokens.firstIndex(ofKeywords: "limit"), "limit") {
      guard let number = Int(count), number >= 0 else {
        throw Refusal(.badLimit(text: count))
      }
      limit = number
    }
    order = try cut(at: tokens.firstIndex(ofKeywords: "order", "by"), "order by", words: 2)
    condition = try cut(at: tokens.has("where", at: 0) ? 0 : nil, "where")
    guard rest.isEmpty else {
      throw Refusal(.notAFilter(text: tokens.text(rest)))
    }
  }
}
