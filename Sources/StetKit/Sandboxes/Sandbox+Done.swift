internal import StetDrafts
internal import StetStore

extension Sandbox {
  /// With `merges`, how often a save starts again because others keep changing its records.
  private static let mergeAttempts: Int = 100

  /// Folds its changes into its parent, or saves them all together if that is the context. Then it is closed.
  ///
  /// Rules that span records, such as UNIQUE, need only hold at the save.
  /// - Parameters:
  ///   - note: Shown beside the save in the history.
  ///   - acceptingRisks: Saves what could not be wholly reverted, and goes past the other stops that the shell's `done!` does.
  /// - Returns: What was saved, or nil if the sandbox was nested or had no changes.
  /// - Throws: ``SaveError``, and then the sandbox stays open with all its work.
  @discardableResult
  public func done(note: String? = nil, acceptingRisks: Bool = false) throws -> Save? {
    // The store never merges by itself, since the models' rules must hold of the merged records too.
    for _ in 1..<(workspace.merges ? Self.mergeAttempts : 1) {
      do { return try tryDone(note: note, acceptingRisks: acceptingRisks) } catch SaveError
        .changedMeanwhile
      { continue }
    }
    return try tryDone(note: note, acceptingRisks: acceptingRisks)
  }

  func takeUnseenChanges() -> [RowChange] {
    defer { node.ledger.unseenChanges = [] }
    return node.ledger.unseenChanges.filter {
      workspace.store.stack.top[$0.address]?.isChange == true
    }
  }

  private func tryDone(note: String?, acceptingRisks: Bool) throws -> Save? {
    do {
      try node.form?.stageUnstagedValue(evenIfRefused: true)
      try changing { try requireSound() }
      try StetError.translating(enter)
      return try StetError.translating { try finish(note: note, acceptingRisks: acceptingRisks) }
    } catch StetError.locked {
      throw SaveError.locked
    } catch StetError.refused(let reason), StetError.database(_, let reason) {
      throw SaveError.rejected(reason: reason)
    }
  }

  private func requireSound() throws {
    let review = review
    let conflicts = try review.conflicts()
    guard conflicts.isEmpty else { throw SaveError.conflicts(conflicts) }
    let broken = try review.brokenModelRules()
    guard broken.isEmpty else {
      throw SaveError.violations(
        try broken + review.brokenDatabaseRules(isFolding: node.parent != nil))
    }
    let unseen = node.parent == nil ? takeUnseenChanges() : []
    guard unseen.isEmpty else { throw SaveError.changedMeanwhile(try review.changes(unseen)) }
  }

  private func finish(note: String?, acceptingRisks: Bool) throws -> Save? {
    let (store, depth) = (workspace.store, workspace.store.depth)
    var changedTables: Set<String> = []
    var followedKeys: [RowAddress: RawKey] = [:]
    for row in node.ledger.followedRows { followedKeys[row] = try workspace.key(ofRow: row) }
    // A fold can have happened even if judging the parent then fails.
    defer {
      if store.depth < depth {
        node.parent?.ledger.takeIn(node.ledger, atStep: store.stack.topStepCount)
        tree.close(node, isDone: true)
      } else {
        tree.announce(tree.settle())
      }
      commons.watchers.reload(readersOf: changedTables)
    }
    do {
      guard let report = try store.done(note: note, acceptingRisks: acceptingRisks),
        report.number != nil || report.tally.total > 0
      else { return nil }
      changedTables = report.changedTables
      commons.savedEdits.note(node.ledger)
      if let number = report.number, isUndoable { commons.undoableSaves.append(number) }
      return Save(report, warnings: node.ledger.warnings, followedKeys: followedKeys, in: workspace)
    } catch let stop as SaveStop {
      throw try error(for: stop)
    }
  }

  private func error(for stop: SaveStop) throws -> SaveError {
    switch stop.problem {
    case .conflicts: .conflicts(try review.conflicts())
    case .rulesBroken: .violations(try review.violations(stop.violations))
    case .othersChanged: .changedMeanwhile(try review.changes(stop.incoming))
    case .staleInputs: .changedMeanwhile(try review.changes(stop.incoming))
    case .lockOutlasted: .locked
    case .notSaved(let cause): throw Refusal(cause: cause)
    default: .rejected(reason: stop.description)
    }
  }
}
