import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// Where statements end, for text that comes line by line.
extension SQLiteDialect {
  var reader: any StatementReader { TokenReader(.sqlite) }

  func pieces(of line: [UInt8], leftOpen: inout [UInt8]) -> [StatementPiece] {
    Lexicon.sqlite.pieces(of: line, leftOpen: &leftOpen)
  }

  func isUnfinished(_ statement: String) -> Bool {
    guard !SQLTokens(statement).isLeftOpen else { return true }
    do {
      let scratch = try Connection(path: ":memory:")
      // Some pragmas act as they are prepared.
      try SQLGuard().watch(scratch) { _ = try Statement(statement, on: scratch) }
      return false
    } catch {
      return (error as? DatabaseError)?.isAboutIncompleteInput == true
    }
  }

  func namingLastKey(in sql: String, as view: StackView) throws -> String {
    let function = "last_insert_rowid"
    guard sql.lowercased().holds(function) else { return sql }
    let key = try view.lastInsertedRowid()
    let name =
      key.unsavedNumber.map { "new\(max($0 - view.unsavedNumberOffset, 0))" } ?? key.sqlLiteral
    let words = ChangeableWords(
      calls: [function: { _ in "(\(name))" }], keywords: [:], clockReaders: [:], strings: [])
    return words.steadying(SQLTokens(sql), at: .now) ?? sql
  }

  func steadying(_ sql: String, at moment: Moment) -> String? {
    ChangeableWords.sqlite.steadying(SQLTokens(sql), at: moment)
  }

}
