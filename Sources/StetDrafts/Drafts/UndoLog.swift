/// What one row of a draft held before a step.
struct Delta: Sendable {
  let slot: Int
  var record: Record?
  var origin: Origin

  init(_ slot: Int, _ record: Record?, _ origin: Origin) {
    self.slot = slot
    self.record = record
    self.origin = origin
  }
}

/// A draft's steps as deltas, so that each costs its own size and not the draft's.
struct UndoLog: Sendable {
  var open: [Delta] = []
  var done: [[Delta]] = []
  var undone: [[Delta]] = []

  mutating func rewrite(_ transform: (_ slot: Int, Record?) -> Record?) {
    func rewritten(_ step: [Delta]) -> [Delta] {
      step.map { Delta($0.slot, transform($0.slot, $0.record), $0.origin) }
    }
    done = done.map(rewritten)
    undone = undone.map(rewritten)
  }
}
