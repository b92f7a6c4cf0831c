import StetDrafts
import StetEngine
import StetHistory

/// Keeps a patch from being saved twice. A draft knows the patches whose changes it holds, and its save
/// records them.
extension Store {
  /// Says that the innermost sandbox holds a patch's changes, until its last step is undone.
  package func notePatch(_ id: String) {
    view.apply(.patch(id))
  }

  /// Gives the last step an id like a patch's, by which `hasSaved(import:)` can tell what became of it.
  package func noteImport() -> String {
    let id = "import-" + String(UInt64.random(in: 0...UInt64.max), radix: 36)
    notePatch(id)
    return id
  }

  /// False again once that save has been reverted.
  package func hasSaved(import id: String) throws -> Bool {
    try options.keepsHistory && reading { try standingSave(ofPatch: id) } != nil
  }

  /// Refuses a patch that an open sandbox holds, or a save that has not been reverted.
  package func requireUnapplied(patch id: String) throws {
    guard !view.stack.drafts.contains(where: { $0.patches.contains(id) }) else {
      throw Refusal(.patchInSandbox)
    }
    guard options.keepsHistory, let save = try reading({ try standingSave(ofPatch: id) }) else {
      return
    }
    throw Refusal(.patchApplied(save: save.number, isInDraft: false))
  }

  /// Two saves of one patch need not lock the same rows, so their places in the history decide.
  func requireFirstSaveOfPatches(_ entry: LogEntry) throws {
    for id in entry.patches {
      guard let save = try standingSave(ofPatch: id, before: entry.number) else { continue }
      throw SaveStop(problem: .patchApplied(save: save.number, isInDraft: true))
    }
  }

  private func standingSave(ofPatch id: String, before number: Int = .max) throws -> LogEntry? {
    try saveLog.entries(ofPatch: id, before: number).last { entry in
      var isStanding = entry.elsewhere == nil
      var last = entry
      // A revert can be reverted in its turn.
      while entry.elsewhere == nil, let revert = try saveLog.lastEntry(reverting: last.number),
        revert.number > last.number, revert.number < number
      {
        isStanding.toggle()
        last = revert
      }
      return isStanding
    }
  }
}
