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

  /// For each step, done or undone, how many commands the draft has after it.
  private var commandCounts: [Int] = []

  var commandCount: Int {
    done.isEmpty ? (opening.isEmpty ? 0 : 1) : commandCounts[done.count - 1]
  }

  mutating func finishOpenStep() {
    var count = commandCount + 1
    for position in open.indices where open[position].mark != .none {
      count = open[position].mark == .rewinds ? 0 : count + 1
    }
    if !undone.isEmpty { commandCounts.removeLast(undone.count) }
    commandCounts.append(count)
    done.append(open)
    undone = []
  }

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
