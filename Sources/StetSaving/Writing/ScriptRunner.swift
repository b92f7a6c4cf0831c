import StetDrafts
import StetEngine
import StetValues

/// Sends a script's batches, and between them does what triggers call for.
struct ScriptRunner {
  /// Nil where the script's rows are only put in place, and are no revert.
  var rewinding: Rewinding?
  /// False once an attempt has shown that the engine refuses what a revert's mending would write.
  var mayMend: Bool = true
  private(set) var mending: Mending = Mending()

  private let script: Script
  private let sender: BatchSender
  private let staleness: Staleness
  private var restorer: Restorer
  private var originals: Originals
  private var readings: ArraySlice<WritePlan.WatchedReading>
  /// All that the commands so far could set off.
  private var reach: Reach = Reach()

  init(_ script: Script, workload: Workload, originals: Originals, sender: BatchSender) throws {
    self.script = script
    self.originals = originals
    self.sender = sender
    staleness = Staleness(of: sender, watching: workload.watchedTables)
    restorer = Restorer(of: sender, under: script.plan.reach)
    readings = script.plan.reach.firesTriggers ? try script.plan.readingsUnderTriggers()[...] : []
  }

  mutating func run() throws {
    guard script.plan.reach.firesTriggers else {
      for step in script.commands.lazy.flatMap(\.steps) { try send(step) }
      return
    }
    var rest = script.commands[...]
    while let command = rest.first {
      try checkReadings(upTo: command.steps.first?.writes.first?.command ?? -1)
      // Reverts that follow each other are put right together, and so are copies.
      let literal = rest.prefix { $0.isLiteral && $0.isCopy == command.isCopy }
      if literal.isEmpty {
        try runUnderTriggers(command)
      } else {
        try runLiterally(literal, after: script.commands[..<rest.startIndex])
      }
      rest = rest.dropFirst(max(literal.count, 1))
    }
    try checkReadings(upTo: .max)
  }

  private mutating func checkReadings(upTo command: Int) throws {
    while let reading = readings.first, reading.command <= command {
      readings.removeFirst()
      if reach.firesTriggers { try staleness.requireNoMoreRows(for: reading, after: reach) }
    }
  }

  private mutating func runLiterally(
    _ commands: ArraySlice<Script.Command>, after earlier: ArraySlice<Script.Command>
  ) throws {
    var mender = try commands.first.flatMap(rewinding(for:)).map {
      try Mender(for: $0, after: earlier.flatMap(\.edits), with: sender)
    }
    for command in commands { try runUnderTriggers(command) }
    try mender?.mend(commands.flatMap(\.edits), mayWrite: mayMend, noting: &mending)
  }

  /// A copy knows nothing of earlier saves.
  private func rewinding(for command: Script.Command) -> Rewinding? {
    command.isCopy ? Rewinding(now: [.now]) : rewinding
  }

  private mutating func runUnderTriggers(_ command: Script.Command) throws {
    var copies: [RowAddress: Record] = [:]
    if reach.firesTriggers {
      try staleness.requireFresh(command, after: reach)
      copies = try originals.freshCopies(in: command, asking: sender)
    }

    let writesRowByRow = sender.saved.dialect.capabilities.writesRowByRow
    for step in command.steps {
      if command.isLiteral, step.kind != .temporary {
        try restorer.write(step, leavingToTriggers: rewinding(for: command)?.triggerFields)
        continue
      }
      if writesRowByRow { try staleness.requireStillFresh(step) }
      try send(step, replacing: copies)
    }

    reach.formUnion(try script.plan.finder.reach(ofAll: command.writes.map(\.change)))
    staleness.note(command)
    originals.note(command.edits)
  }

  private func send(_ step: Script.Step, replacing copies: [RowAddress: Record] = [:]) throws {
    var changes = step.writes.map(\.change)
    for place in changes.indices where !copies.isEmpty && changes[place].isInsert {
      if let record = copies[changes[place].address] { changes[place].current = record }
    }
    try sender.send(changes, as: step.kind, runsActions: step.runsActions)
  }
}
