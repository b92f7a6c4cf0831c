import StetDrafts

/// What one command did to a sandbox. It is one step for `undo`.
public struct Step: Sendable {
  /// Each from the row as it was just before.
  public package(set) var changes: [RowChange] = []
  /// What foreign-key actions and delete rules added.
  public package(set) var cascades: [RowChange] = []
  /// The rules that these rows now break.
  public package(set) var violations: [Violation] = []
  public package(set) var warnings: [String] = []
}
