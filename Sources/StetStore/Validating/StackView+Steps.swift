import StetDrafts
import StetEngine

extension StackView {
  /// Makes one step of what `stage` stages, and judges it. If that fails, nothing is left of it.
  func step(
    isUndoable: Bool = true, vet: ([Violation]) throws -> Void = { _ in },
    _ stage: () throws -> (direct: [ChangeGroup], cascades: [RowChange])
  ) throws -> Step {
    var judged: [ChangeGroup] = []
    let wasClean = stack.isClean
    do {
      let (direct, cascades) = try stage()
      guard stack.changeCount <= Limits.pendingRows else { throw Refusal(.tooManyRows) }
      let groups = cascades.isEmpty ? direct : direct + (try catalog.groups(of: cascades))
      let violations = try Validator(self).judge(step: groups, isFirst: wasClean)
      judged = groups
      try vet(violations)
      apply(.finishStep(isUndoable: isUndoable))
      return Step(changes: direct.changes, cascades: cascades, violations: violations)
    } catch {
      apply(.abandonStep)
      // The first error is the one to tell. A verdict that is missed here is made up for at the save.
      if !judged.isEmpty { _ = try? Validator(self).judge(step: judged) }
      throw (error as? DatabaseError)?.missingCode ?? error
    }
  }

  /// Stages a command's own edits once more, over the rows as they now are. Returns their cascades.
  @discardableResult
  func stageAgain(_ edits: [RowChange]) throws -> [RowChange] {
    try Stager.stage(command: edits.compactMap(laidOverTop), in: self).cascades
  }

  /// The same edit, made to the row as it now is. Nil if that changes nothing.
  func laidOverTop(_ edit: RowChange) -> RowChange? {
    let now = stack.top[edit.address].map(\.current) ?? edit.baseline
    guard edit.isInsert || now != nil else { return nil }
    var result = RowChange(edit.address, from: now, to: edit.current, origin: edit.origin)
    if let now, let goal = edit.current, !edit.isInsert {
      result.current = now.taking(edit.changedColumns, from: goal)
    }
    return result.isChange ? result : nil
  }
}
