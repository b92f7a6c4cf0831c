import StetDrafts
import StetEngine

/// Sends a script's batches, and between them does what triggers call for.
struct ScriptRunner {
  private let script: Script
  private let sender: BatchSender
  private let staleness: Staleness
  private let restorer: Restorer
  private var originals: Originals
  /// All that the commands so far could set off.
  private var reach: Reach = Reach()

  init(_ script: Script, workload: Workload, originals: Originals, sender: BatchSender) {
    self.script = script
    self.originals = originals
    self.sender = sender
    staleness = Staleness(of: sender, watching: workload.watchedTables)
    restorer = Restorer(of: sender)
  }

  mutating func run() throws {
    for command in script.commands {
      if script.plan.reach.firesTriggers {
        try runUnderTriggers(command)
      } else {
        for step in command.steps { try send(step) }
      }
    }
  }

  private mutating func runUnderTriggers(_ command: Script.Command) throws {
    var copies: [RowAddress: Record] = [:]
    if reach.firesTriggers {
      try staleness.requireFresh(command, after: reach)
      copies = try originals.freshCopies(in: command, asking: sender)
    }

    let writesRowByRow = sender.saved.dialect.capabilities.writesRowByRow
    // One that only stamps its own row can neither be ahead of a revert nor count against it.
    let mayMeetRevert = script.plan.reach.triggers == .otherRows || writesRowByRow
    var isRevert = false
    for step in command.steps {
      if writesRowByRow { try staleness.requireStillFresh(step) }
      if mayMeetRevert, step.kind != .temporary, step.writes[0].change.origin.retraction != nil {
        isRevert = true
        try restorer.write(step)
      } else {
        try send(step, replacing: copies)
      }
    }
    if isRevert { try restorer.restoreAgain() }

    reach.formUnion(try script.plan.finder.reach(ofAll: command.writes.map(\.change)))
    staleness.note(command)
    originals.note(command)
  }

  private func send(_ step: Script.Step, replacing copies: [RowAddress: Record] = [:]) throws {
    var changes = step.writes.map(\.change)
    for place in changes.indices where !copies.isEmpty && changes[place].isInsert {
      if let record = copies[changes[place].address] { changes[place].current = record }
    }
    try sender.send(changes, as: step.kind, runsActions: step.runsActions)
  }
}
