/// What the latest editors held when they were saved, by their last edits. An editor cannot know that its
/// baseline is no longer what is saved, and would take a property that is put back for no change.
final class SavedEdits {
  private var recent: [UInt64: Snapshot] = [:]
  private var older: [UInt64: Snapshot] = [:]

  private static let generationSize: Int = 100

  subscript(edit: UInt64) -> Snapshot? { recent[edit] ?? older[edit] }

  func note(_ ledger: Ledger) {
    for (edit, application) in ledger.applications {
      if recent.count >= Self.generationSize { (older, recent) = (recent, [:]) }
      recent[edit] = application.value
    }
  }
}
