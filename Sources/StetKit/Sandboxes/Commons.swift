internal import StetStore

/// What a context and all its sandboxes share.
final class Commons {
  let savedEdits: SavedEdits = SavedEdits()
  let watchers: Watchers = Watchers()
  /// The numbers of the saves that were made through the context and that `undo` has not taken back, oldest first.
  var undoableSaves: [Int] = []

  /// Reloads the live lists if someone else has saved.
  func catchUp(through store: Store) throws {
    guard !watchers.isEmpty else { return }
    watchers.reload(ifOthersHaveCommitted: try store.commitMark())
  }
}
