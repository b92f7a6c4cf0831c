import StetDrafts

/// A save whose connection was lost during the commit.
struct UnansweredSave {
  /// By which the engine can tell what became of it.
  let receipt: Int64
  /// The draft's rows at that time.
  let changes: [RowChange]
  /// What `done` would have returned.
  let report: SaveReport
  /// Whether it was one part of a batched save, so that the draft has other rows besides.
  var isPart: Bool = false
}
