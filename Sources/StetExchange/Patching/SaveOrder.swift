import StetDrafts
import StetEngine
import StetSaving

/// What a patch needs to know of how a stack with triggers would be saved.
struct SaveOrder {
  /// The writes of each command, in the order in which the engine would get them.
  private(set) var commands: [[RowChange]] = []
  /// Whether rows swap unique values, so that one must give its value up for a moment.
  private(set) var needsTemporaryValues: Bool = false
  let triggersReachOtherRows: Bool

  init(of view: StackView) throws {
    let plan = try WritePlan(view.stack.commands, in: view)
    var triggerWork = TriggerWork(finder: plan.finder)
    var rest = try plan.writesOneByOne()[...]
    while let first = rest.first {
      let command = rest.prefix { $0.command == first.command }.map(\.change)
      rest = rest.dropFirst(command.count)
      // A script's values are typed outright, and would overwrite what a trigger has done.
      if try command.contains(where: triggerWork.mayAffect) { throw Refusal(.patchRestsOnTriggers) }
      try triggerWork.note(command)

      let order = try UniqueOrder(command, in: view)
      commands.append(order.order.map { command[$0] })
      needsTemporaryValues = needsTemporaryValues || order.needsTemporaryValues
    }
    triggersReachOtherRows = triggerWork.reachesOtherRows
  }

  static func writesOfInnermostDraft(in view: StackView) throws -> [RowChange] {
    try WritePlan(view.stack.top.commands, in: view).writes.map(\.change)
  }
}
