/// What one row of a draft held before a step.
struct Delta: Sendable {
  enum Mark: UInt8 {
    case none
    /// One step can hold many commands, as a child's `done` does.
    case startsCommand
    /// The row went back to its baseline, and all commands before this no longer count.
    case rewinds
  }

  var record: Record?
  var origin: Origin
  private let smallSlot: Int32
  var mark: Mark = .none

  init(_ slot: Int, _ record: Record?, _ origin: Origin) {
    smallSlot = Int32(truncatingIfNeeded: slot)
    self.record = record
    self.origin = origin
  }

  var slot: Int { Int(smallSlot) }
}

/// A draft's steps as deltas, so that each costs its own size and not the draft's.
struct UndoLog: Sendable {
  /// A first step that cannot be undone: the blank row of `new`.
  var opening: [Delta] = []
  var open: [Delta] = []
  var done: [[Delta]] = []
  var undone: [[Delta]] = []

  mutating func rewrite(_ transform: (_ slot: Int, Record?) -> Record?) {
    func rewritten(_ step: [Delta]) -> [Delta] {
      step.map { delta in
        var delta = delta
        delta.record = transform(delta.slot, delta.record)
        return delta
      }
    }
    opening = rewritten(opening)
    done = done.map(rewritten)
    undone = undone.map(rewritten)
  }
}
