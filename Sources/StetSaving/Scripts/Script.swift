import StetDrafts
import StetEngine

/// All the batches of one attempt, command by command. It is worked out before anything is written.
struct Script {
  /// The writes of one batch.
  struct Step {
    var writes: [Write]
    var kind: Batch.Kind = .plain
    var runsActions: Bool = false
  }

  struct Command {
    var steps: [Step]
    /// The edits that are left to the engine's actions.
    var cascades: [RowChange] = []

    var writes: [Write] { steps.flatMap(\.writes) }
    /// All that it is expected to change, in order.
    var edits: [RowChange] { writes.map(\.change) + cascades }
    /// Whether its rows are meant literally, as those of a revert and of a copy are.
    var isLiteral: Bool { steps.last?.writes.first?.change.origin.retraction != nil }
    var isCopy: Bool { steps.last?.writes.first?.change.isCopied == true }
  }

  private(set) var commands: [Command] = []
  private(set) var endangeredTables: Set<TableID> = []
  /// Whether each row is written once as the draft shows it, and not as its commands were given.
  let isNet: Bool
  let plan: WritePlan

  private let parking: Parking
  private let capabilities: Capabilities
  private var rules: Schedule.Rules

  private init(of plan: WritePlan, isNet: Bool, knowsAllKeys: Bool, writer: any Writer) {
    self.plan = plan
    self.isNet = isNet
    parking = Parking(finder: plan.finder, writer: writer)
    capabilities = plan.view.dialect.capabilities
    rules = Schedule.Rules(for: capabilities)
    rules.knowsAllKeys = knowsAllKeys
  }

  /// Makes these commands of a plan one after the other.
  init(_ planned: [PlannedCommand], of plan: WritePlan, knowsAllKeys: Bool, writer: any Writer)
    throws
  {
    self.init(of: plan, isNet: false, knowsAllKeys: knowsAllKeys, writer: writer)
    for command in planned {
      try Interruption.check()
      let spansTables = command.writes.contains { write in
        write.change.address.table != command.writes[0].change.address.table
      }
      // The rows of one statement keep the engine's own order. Those of `erase`, `merge`, `clone` and
      // `revert` have none, and triggers should find parents before their children.
      var rules = rules
      rules.followsReferences = rules.followsReferences || (spansTables && plan.reach.firesTriggers)
      let edits = spansTables && rules.followsReferences ? command.edits : command.writes
      commands.append(
        Command(steps: try steps(for: edits, by: rules), cascades: command.cascadedEdits))
    }
  }

  init(_ net: NetPlan, of plan: WritePlan, knowsAllKeys: Bool, writer: any Writer) throws {
    self.init(of: plan, isNet: true, knowsAllKeys: knowsAllKeys, writer: writer)
    // Rounds would mix the rows of different commands, which only a plain time stamp cannot tell.
    if plan.reach.triggers == .otherRows || net.writes.contains(where: \.readsTables) {
      rules.grouping = .sequence
    }
    for step in try steps(for: net.writes, by: rules) {
      if let last = commands.last?.steps.last, last.writes[0].command == step.writes[0].command {
        commands[commands.count - 1].steps.append(step)
      } else {
        commands.append(Command(steps: [step]))
      }
    }
  }

  // MARK: Batches

  private mutating func steps(for edits: [Write], by rules: Schedule.Rules) throws -> [Step] {
    var scheduled = try ScheduledCommand(edits, by: rules, in: plan.view)
    try scheduled.takeTemporaryValues(from: parking) { write in
      guard capabilities.suspendsForeignKeys else {
        return plan.reach.firesTriggers || isNet ? .enforced : .cascading
      }
      return try plan.runsActions(write) ? .enforced : .suspended
    }
    endangeredTables.formUnion(scheduled.schedule.endangeredTables)
    var steps: [Step] = []
    if !scheduled.temporaries.isEmpty {
      steps.append(Step(writes: scheduled.temporaries, kind: .temporary))
    }
    for stage in scheduled.stages {
      let writes = stage.edits.filter { !$0.isPredicted && $0.change.isChange }
      steps += try self.steps(for: writes, isKnot: stage.isKnot && writes.count > 1, by: rules)
    }
    return steps
  }

  private func steps(for writes: [Write], isKnot: Bool, by rules: Schedule.Rules) throws -> [Step] {
    guard !writes.isEmpty else { return [] }
    if rules.grouping == .rounds || (isKnot && !capabilities.suspendsForeignKeys) {
      let runsActions = try writes.contains(where: plan.runsActions)
      return [Step(writes: writes, kind: isKnot ? .knot : .plain, runsActions: runsActions)]
    }
    // Under triggers each row is a batch, so that the save can look at the next before it is written.
    var steps: [Step] = []
    for write in writes {
      let runsActions = try plan.runsActions(write)
      if !plan.reach.firesTriggers, steps.last?.runsActions == runsActions {
        steps[steps.count - 1].writes.append(write)
      } else {
        steps.append(Step(writes: [write], runsActions: runsActions))
      }
    }
    return steps
  }

  // MARK: What the engine is told

  /// `groups` are the rows as the draft shows them.
  func workload(of groups: [ChangeGroup]) throws -> Workload {
    var workload = Workload(groups: groups)
    workload.triggers = plan.reach.triggers
    workload.hasOpaqueTriggers = plan.reach.isOpaque
    workload.searches = try searches()
    guard workload.firesTriggers else { return workload }
    var names: Set<String> = []
    for write in commands.dropFirst().lazy.flatMap(\.writes) {
      if let inputs = write.inputs { names.formUnion(inputs.tables.keys) }
    }
    names.formUnion(try plan.readingsUnderTriggers().flatMap(\.tables).map(\.name))
    workload.watchedTables = try names.sorted().compactMap(plan.view.catalog.stored(named:))
    return workload
  }

  private func searches() throws -> [Workload.Search] {
    var searches: [Workload.Search] = []
    for step in commands.lazy.flatMap(\.steps) where step.runsActions {
      for write in step.writes {
        for key in try plan.finder.reach(of: write.change).followedKeys {
          if let known = searches.firstIndex(where: { $0.key === key }) {
            searches[known].parentCount += 1
          } else {
            searches.append(Workload.Search(key: key, parentCount: 1))
          }
        }
      }
    }
    return searches
  }
}

extension Write {
  var readsTables: Bool { inputs?.tables.isEmpty == false }
}
