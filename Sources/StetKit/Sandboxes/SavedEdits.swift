internal import StetDrafts

/// What the latest editors held when they were saved, by their last edits. An editor cannot know that its
/// baseline is no longer what is saved, and would take a property that is put back for no change.
final class SavedEdits {
  private var recent: [UInt64: Snapshot] = [:]
  private var older: [UInt64: Snapshot] = [:]
  /// By an editor's first edit, the rows with others' changes that stopped a context from saving it.
  private var stops: [UInt64: [Record?]] = [:]

  private static let generationSize: Int = 100

  subscript(edit: UInt64) -> Snapshot? { recent[edit] ?? older[edit] }

  /// Whether the editor has been stopped for just these changes before. If not, it now has.
  func hasStopped(_ editor: Editor<some Model>, for changes: [RowChange]) -> Bool {
    guard let first = editor.edits.first, !changes.isEmpty else { return false }
    if stops.count >= Self.generationSize, stops[first] == nil { stops = [:] }
    let rows = changes.map(\.current)
    return stops.updateValue(rows, forKey: first) == rows
  }

  func note(_ ledger: Ledger) {
    for (edit, application) in ledger.applications {
      if recent.count >= Self.generationSize { (older, recent) = (recent, [:]) }
      recent[edit] = application.value
    }
  }
}
