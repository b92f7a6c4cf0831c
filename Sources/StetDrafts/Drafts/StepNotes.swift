/// Facts that belong to a draft's steps, and so go and come back with `undo` and `redo`.
struct StepNotes<Note: Sendable>: Sendable {
  /// In order, each with how many steps must be done for it to hold.
  private var entries: [(note: Note, stepCount: Int)] = []

  func notes(upTo stepCount: Int) -> [Note] {
    entries.prefix { $0.stepCount <= stepCount }.map(\.note)
  }

  /// Undone steps that cannot be redone any more take their notes with them.
  mutating func drop(after stepCount: Int) {
    while entries.last?.stepCount ?? 0 > stepCount { entries.removeLast() }
  }

  mutating func append(_ notes: [Note], at stepCount: Int) {
    guard !notes.isEmpty else { return }
    // One that changed nothing leaves undone steps as they are, and so must go before their notes.
    let end = entries.lastIndex { $0.stepCount <= stepCount }.map { $0 + 1 } ?? 0
    entries.insert(contentsOf: notes.map { ($0, stepCount) }, at: end)
  }
}
