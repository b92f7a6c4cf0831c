import StetDrafts
import StetEngine

/// Gathers lines of SQL into statements.
final class StatementBuffer {
  struct Statement {
    var text: [UInt8] = []
    /// Where its first word stands, counting the lines that were added. Nil while it has none.
    var line: Int?
  }

  /// False for a paste, which may also end a statement by going on with a command.
  var needsSemicolon: Bool
  /// Set for SQL with no `sql` before it, which may have several statements on a line, BEGIN among them.
  var isBare: Bool = false
  /// For a statement from an application's log, its lines so far with all that the log has put around it.
  var loggedText: [UInt8]?
  private let dialect: any Dialect
  /// What follows the last semicolon.
  private(set) var rest: Statement = Statement()
  private var leftOpen: [UInt8] = []
  private var lineCount: Int = 0

  init(_ dialect: any Dialect, needsSemicolon: Bool = true) {
    (self.dialect, self.needsSemicolon) = (dialect, needsSemicolon)
  }

  /// Whether it ends inside a quote or a comment.
  var isEnclosed: Bool { !leftOpen.isEmpty }

  /// Returns the statements that this line ends.
  func add(_ line: [UInt8]) throws -> [Statement] {
    lineCount += 1
    var ended: [Statement] = []
    for piece in dialect.pieces(
      of: line.dropLast(line.last == 13 ? 1 : 0) + [10], leftOpen: &leftOpen)
    {
      rest.text += piece.text
      guard rest.text.count <= Limits.lineBytes else { throw Refusal(.statementTooLong) }
      if piece.hasCode && rest.line == nil { rest.line = lineCount }
      if piece.isEnd { ended.append(rest) }
      if piece.isEnd || (rest.line == nil && !isEnclosed) { rest = Statement() }
    }
    return ended
  }
}
