/// One thing that happens to a stack. Applying the same events builds the same stack, which is
/// how work is recovered after a crash.
package enum StackEvent: Sendable {
  case push(Selection?, currentTable: String?)
  case use(String?)
  /// The top draft has another selection, until its last step is undone.
  case select(Selection)
  /// One command's changes, or cascades of the command before.
  case stage([RowChange])
  /// The top draft's commands are withdrawn, as part of the step in progress.
  case rewind
  case finishStep(isUndoable: Bool)
  case abandonStep
  case undo
  case redo
  /// The top draft becomes one step of its parent.
  case fold
  case drop
  case rebase([Rebase])
  /// Raises a conflict in the top draft, or settles it.
  case mark(RowAddress, Conflict?)
  /// Says that the user has seen what others did to a row, and wants it changed all the same, with
  /// the draft's values in these columns.
  case insist(RowAddress, ColumnSet)
  /// The last step has taken a save back.
  case revert(RevertedSave)
  /// The top draft holds the changes of the patch with this id, or is about to.
  case patch(String)
  /// The steps so far have staged a proposal.
  case review(ReviewedProposal)
  /// The step in progress has followed a recipe, before its next command.
  case read(Recipe)
  /// The top draft is to be saved in parts, or with nil whole.
  case batch(Batching?)
}

package struct Batching: Equatable, Sendable {
  /// How many rows go into one transaction.
  package let size: Int
  /// Between two parts. Nil leaves that to stet.
  package let pauseMilliseconds: Int?

  package static let longestPause: Int = 3_600_000

  package init?(size: Int, pauseMilliseconds: Int?) {
    guard size > 0, (0...Self.longestPause).contains(pauseMilliseconds ?? 0) else { return nil }
    self.size = min(size, Limits.pendingRows)
    self.pauseMilliseconds = pauseMilliseconds
  }
}

package struct RevertedSave: Sendable {
  package let number: Int
  /// The tables to which the revert's own triggers add rows that it removes again, as `diff` says.
  package let clearedTables: [String]

  package init(number: Int, clearedTables: [String] = []) {
    self.number = number
    self.clearedTables = clearedTables
  }
}

package struct ReviewedProposal: Sendable {
  package let number: Int
  /// A digest of each of its edits as the reviewer first saw them, which tells whether it has been amended.
  package let edits: Set<Int64>

  package init(number: Int, edits: Set<Int64>) {
    self.number = number
    self.edits = edits
  }
}
