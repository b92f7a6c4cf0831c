import StetDrafts
import StetEngine
import StetStore
import StetValues

/// BEGIN, COMMIT and ROLLBACK around pasted SQL. A sandbox stands in for the transaction.
extension Session {
  func follow(_ control: TransactionControl) throws {
    switch control {
    case .begin:
      if isAtTopLevel { try openGroup() }
      let stepCount = store.stack.topStepCount
      transactionStart = stepCount > 0 ? (store.depth, stepCount) : nil
    case .commit: throw Refusal(.commit(hasSandbox: !isAtTopLevel))
    case .rollback: try rollBack()
    case .timeout(let name):
      try say("\(name) is left out; done waits for a lock as long as --timeout says", style: .faint)
    case .implied: break
    }
  }

  /// Work from before the BEGIN stays.
  private func rollBack() throws {
    try requireSandbox()
    guard let start = transactionStart.take(), start.depth == store.depth else {
      return try cancel(to: store.depth - 1)
    }
    var rows: Set<RowAddress> = []
    while store.stack.topStepCount > start.stepCount, let step = try store.undo() {
      rows.formUnion(step.changes.map(\.address))
    }
    try say("undone: \(counted(rows.count, "row")); what came before BEGIN is still pending")
  }

  func cancel(to depth: Int) throws {
    let count = store.stack.drafts.dropFirst(depth).reduce(0) { $0 + $1.changeCount }
    dropSandboxes(above: depth)
    try say(count == 0 ? "cancelled" : "cancelled: \(counted(count, "change")) dropped")
  }
}
