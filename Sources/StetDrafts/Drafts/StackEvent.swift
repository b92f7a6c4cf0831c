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
  case revert(save: Int)
}
