import StetDrafts
import StetEngine

/// A draft's own changes in the order in which they were made, with cascades left to the engine.
///
/// For `edit p 1`, `set a 1`, `set b 2`, `delete p 2`, where `c 7` cascades from `p 2`:
///
///     command 0    write      update p 1: a, b       two changes to one row are one write
///     command 2    write      delete p 2
///                  cascade    delete c 7             predicted, and not written
package struct WritePlan {
  private(set) var commands: [PlannedCommand] = []
  /// The conditions and statements that the draft has read, each before the command of that number.
  let readings: [(command: Int, recipe: Recipe)]
  /// All that its writes can set off.
  let reach: Reach
  package let finder: ReachFinder
  /// It has no drafts of the plan's own.
  let view: StackView

  package var writes: [Write] { commands.flatMap(\.writes) }

  /// For each command, its writes and the cascades that are expected of them.
  package var editsByCommand: [[RowChange]] { commands.map { $0.edits.map(\.change) } }

  package init(_ commands: [[RowChange]], readings: [Reading] = [], in view: StackView) throws {
    self.view = view
    finder = ReachFinder(view.catalog)
    var builder = Builder(finder: finder, view: view)
    var nextNumbers = [0]
    for command in try commands.withoutPassingRows(in: view.catalog).joiningReverts {
      try Interruption.check()
      try builder.add(command)
      nextNumbers.append(builder.number + 1)
    }
    self.readings = readings.map { reading in
      (nextNumbers[min(reading.position, nextNumbers.count - 1)], reading.recipe)
    }
    self.commands = builder.commands
    reach = try finder.reach(ofAll: self.commands.lazy.flatMap(\.writes).map(\.change))
  }

  func runsActions(_ write: Write) throws -> Bool {
    try !write.isLiteral && !reach.actionTables.isEmpty
      && !finder.reach(of: write.change).actionTables.isEmpty
  }

  func setsOffActions() throws -> Bool {
    try commands.contains { try $0.writes.contains(where: runsActions) }
  }
}

private struct Builder {
  private let finder: ReachFinder
  private let view: StackView
  private var merger: RowMerger
  private var predictions: Predictions = Predictions()
  /// Of the latest command.
  private(set) var number: Int = -1
  private var isInSeries: Bool = false
  private var catalog: Catalog { view.catalog }

  init(finder: ReachFinder, view: StackView) {
    self.finder = finder
    self.view = view
    merger = RowMerger(finder: finder, capabilities: view.dialect.capabilities)
  }

  mutating func add(_ command: [RowChange]) throws {
    guard let origin = command.first?.origin else { return }
    let continuesSeries = isInSeries && origin.startsSeries == false
    if !continuesSeries { number += 1 }
    isInSeries = origin.startsSeries != nil

    let cascades = try origin.retraction == nil ? addEdits(command) : addRevert(command)
    predictions.add(
      cascades, of: number, at: merger.timeline.writes.count, after: merger.takeMergedWrites())
  }

  /// Returns the edits that are left to the engine.
  private mutating func addEdits(_ command: [RowChange]) throws -> [RowChange] {
    // An unsaved row's children follow its key by a rule of stet's, whatever ON UPDATE says.
    let provisional = Set(command.lazy.filter(\.isUnsavedUpdate).map(\.address))
    let isPredicted = { (edit: RowChange) in
      edit.origin.isCascade && (provisional.isEmpty || !provisional.contains(edit.root))
    }
    for edit in try catalog.givenKeysFirst(command.filter { !isPredicted($0) }) {
      let isLiteral =
        try (edit.origin.isCascade || edit.isUnsavedUpdate) && finder.vacatesReferencedKey(edit)
      try merger.add(Write(change: edit, command: number, isLiteral: isLiteral))
    }
    return command.filter(isPredicted)
  }

  /// A revert lists its cascades itself. The engine acts only where that may bring something new,
  /// and never while a key passes from one row to another.
  private mutating func addRevert(_ command: [RowChange]) throws -> [RowChange] {
    let cascades = command.filter(\.origin.isCascade)
    let roots = Set(cascades.map(\.root))
    let rows = try catalog.sortedByKind(catalog.groups(of: command.filter { !$0.origin.isCascade }))
    let yielding = Set(try UniqueOrder(rows, in: view).waits.map { rows[$0.holder].address })
    for edit in rows {
      let needsEngine = try roots.contains(edit.address) || finder.reach(of: edit).firesTriggers
      let isLiteral = yielding.contains(edit.address) || !needsEngine
      try merger.append(Write(change: edit, command: number, isLiteral: isLiteral))
    }
    for edit in cascades where yielding.contains(edit.root) {
      try merger.append(Write(change: edit, command: number, isLiteral: true))
    }
    return cascades.filter { !yielding.contains($0.root) }
  }

  /// Cuts the timeline into commands. Those of which nothing is left are dropped.
  var commands: [PlannedCommand] {
    var commands = [PlannedCommand](repeating: PlannedCommand(), count: number + 1)
    var waiting = predictions.entries[...]
    func placePredictions(upTo position: Int) {
      while let next = waiting.first, next.position <= position {
        let writeCount = commands[next.command].writes.count
        commands[next.command].cascades.append(
          PlannedCommand.Cascade(command: next.command, writeCount: writeCount, edits: next.edits))
        waiting.removeFirst()
      }
    }
    for (position, write) in merger.timeline.writes.enumerated() where write.change.isChange {
      placePredictions(upTo: position)
      commands[write.command].writes.append(write)
    }
    placePredictions(upTo: .max)
    return commands.filter { !$0.writes.isEmpty || !$0.cascades.isEmpty }
  }
}
