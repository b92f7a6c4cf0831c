/// Past one of these a command is refused at once, and the draft stays as it was.
package enum Limits {
  package static let lineBytes: Int = 16 << 20
  package static let fieldBytes: Int = 16 << 20
  package static let nestedSandboxes: Int = 100
  package static let nestedScripts: Int = 16
  package static let pendingRows: Int = 5_000_000
  package static let proposalBytes: Int = 128 << 20
  package static let proposalNoteLength: Int = 2000
  /// Cancelled rows use up numbers too, so this lies far above `pendingRows`.
  package static let unsavedNumber: Int = 1 << 30
}
