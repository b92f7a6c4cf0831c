internal import StetDrafts
internal import StetStore

/// Pending changes, which only this sandbox and those inside it see.
///
/// ``done(note:acceptingRisks:)`` folds them into its parent, or saves them if that is the context. Dropping the last
/// reference to a sandbox discards it, as ``cancel()`` does. Either way it is then closed, and so are
/// the sandboxes inside it: using one throws ``StetError/closed``. A call that throws leaves it open.
///
/// It sees later changes of its parent, and those merge with its own as another writer's would.
public final class Sandbox: Scope {
  let tree: SandboxTree
  let node: SandboxTree.Node
  /// False in the one by which a context takes back a save.
  var isUndoable: Bool = true
  var review: Review { Review(workspace, node) }

  init(in tree: SandboxTree) throws {
    (self.tree, node) = (tree, try tree.open())
    super.init(tree.workspace, sharing: tree.commons)
  }

  deinit { cancel() }

  override func enter() throws {
    try tree.use(node)
  }

  /// Opens a sandbox inside this one, which must be kept for as long as that is in use.
  public override func sandbox() throws -> Sandbox {
    try node.form?.stageUnstagedValue(evenIfRefused: false)
    return try StetError.translating {
      try enter()
      return try Sandbox(in: tree)
    }
  }

  // MARK: Changing

  /// Stages a new record, and returns its key, which is unsaved if the save is to assign it.
  ///
  /// Columns that the model leaves out get their defaults, and so does a nil where there can be no NULL.
  @discardableResult
  public func add<Subject: Model>(_ model: Subject) throws -> Key<Subject> {
    try staging { Key(raw: try $0.key(of: $0.add(model).record)) }
  }

  /// Stages the properties in which an editor differs from its baseline, and no others.
  ///
  /// If someone else has changed one of them since, or deleted the record, the sandbox gets a conflict. If
  /// this very sandbox has, nothing is staged and ``SaveError/conflicts(_:)`` is thrown; ``resolve(_:)`` can then
  /// stage it after all. An editor can be changed further and applied again.
  public func apply<Subject: Model>(_ editor: Editor<Subject>) throws {
    try staging { try $0.apply(editor, after: commons.savedEdits) }
  }

  /// Stages the delete of the record with a key, and all that its foreign keys call for.
  public func delete<Subject: Model>(_ key: Key<Subject>) throws {
    try staging { (staging: Staging<Subject>) in
      try staging.delete([workspace.requireRow(key.raw, in: staging.table)])
    }
  }

  /// The same for a record that was read earlier. If it has changed since, the sandbox gets a conflict.
  public func delete<Subject: Model>(_ model: Subject) throws {
    try staging { try $0.delete(model) }
  }

  /// The same for the records that match now. Returns how many did.
  @discardableResult
  public func delete<Subject: Model>(_ model: Subject.Type, where condition: SQL) throws -> Int {
    try staging { (staging: Staging<Subject>) in
      let rows = try workspace.binding(Query(where: condition), over: staging.table) {
        try workspace.store.rows(in: staging.table.table, $0)
      }
      try staging.delete(rows)
      return rows.count
    }
  }

  /// Stages the inverse of a save. Later work that is in the way becomes conflicts.
  public func revert(_ number: Int) throws {
    try changing {
      node.ledger.warnings += try workspace.store.revert(workspace.store.logEntry(number)).warnings
    }
  }

  /// Takes back its last change. A nested sandbox's `done` is one change. Returns false if there was none.
  @discardableResult
  public func undo() throws -> Bool {
    try node.form?.dropUnstagedValue() == true || travel(by: workspace.store.undo)
  }

  /// Repeats the change that was last taken back. Returns false if there is none.
  @discardableResult
  public func redo() throws -> Bool {
    try travel(by: workspace.store.redo)
  }

  private func travel(by move: () throws -> Step?) throws -> Bool {
    try changing(isTravel: true) {
      defer { node.ledger.travel(toStep: workspace.store.stack.topStepCount) }
      return try move() != nil
    }
  }

  func staging<Subject: Model, Result>(_ body: (Staging<Subject>) throws -> Result) throws -> Result
  {
    try changing { try body(Staging(in: workspace, node)) }
  }

  /// Runs `body` in one short transaction, and then tells those who watch.
  func changing<Result>(isTravel: Bool = false, _ body: () throws -> Result) throws -> Result {
    try node.form?.stageUnstagedValue(evenIfRefused: false)
    var news: SandboxTree.News?
    defer { tree.announce(news) }
    return try using {
      let stepCount = workspace.store.stack.topStepCount
      defer {
        if !isTravel, workspace.store.stack.topStepCount > stepCount { node.ledger.dropUndone() }
        news = tree.settle()
      }
      return try body()
    }
  }

  // MARK: Reviewing

  /// Whether it can still be used.
  public var isOpen: Bool { node.isOpen }

  /// Whether it has changes of its own. False once it is closed.
  public var hasChanges: Bool { isOpen && verdict.hasChanges }

  /// Whether it has changes, and no violation or conflict that is known so far. It never waits for a lock.
  public var canSave: Bool {
    let verdict = verdict
    return isOpen && verdict.hasChanges && verdict.isSound
  }

  /// While the database is locked, the last one stands.
  var verdict: Verdict {
    // Someone else's save may have mended what was broken.
    if !node.verdict.isCurrent || !node.verdict.isSound { try? tree.renewVerdict(of: node) }
    return node.verdict
  }

  /// Its own changes with their cascades, in the order in which their records were first touched.
  public func changes() throws -> [RecordChange] {
    try using { try review.changes(workspace.store.stack.top.changes) }
  }

  /// The rules that its records break: first those of the models that staged them, then the database's.
  public func violations() throws -> [RuleViolation] {
    try using { try review.brokenModelRules() + review.brokenDatabaseRules(isFolding: false) }
  }

  /// The clashes that are known so far. ``done(note:acceptingRisks:)`` and ``refresh()`` find those with saves of others.
  public func conflicts() throws -> [EditConflict] {
    try using { try review.conflicts() + node.ledger.clashes.flatMap(\.conflicts) }
  }

  // MARK: Other writers

  /// Takes what others have saved into the records that are held here, and a changed schema too.
  /// Returns the changes that merged. Those that did not are now ``conflicts()``.
  @discardableResult
  public func refresh() throws -> [RecordChange] {
    try StetError.translating {
      try enter()
      let merged: [RowChange]
      do {
        defer { tree.announce(tree.settle()) }
        merged = try workspace.store.refresh()
      }
      try commons.catchUp(through: workspace.store)
      try enter()
      return try review.changes(takeUnseenChanges() + merged)
    }
  }

  /// Settles every conflict for one side.
  public func resolve(_ side: EditConflict.Side) throws {
    try changing {
      if !workspace.store.stack.top.conflicts.isEmpty {
        try workspace.store.resolve(side == .mine ? .mine : .theirs)
      }
      for conflict in node.ledger.clashes.flatMap(\.conflicts) {
        _ = try settleClash(conflict, for: side)
      }
    }
  }

  /// Settles one conflict for one side.
  public func resolve(_ side: EditConflict.Side, for conflict: EditConflict) throws {
    try changing {
      guard try !settleClash(conflict, for: side) else { return }
      _ = try workspace.store.resolve(
        side == .mine ? .mine : .theirs, field: conflict.columnName, at: conflict.address)
    }
  }

  /// Returns false unless the conflict is that of an editor which was turned down. With its last conflict
  /// settled, that editor is applied.
  private func settleClash(_ conflict: EditConflict, for side: EditConflict.Side) throws -> Bool {
    guard let place = node.ledger.clashes.firstIndex(where: { $0.conflicts.contains(conflict) })
    else { return false }
    var clash = node.ledger.clashes[place]
    clash.conflicts.removeAll { $0 == conflict }
    if side == .theirs, let column = conflict.columnName { clash.givenUp.insert(column) }
    guard clash.conflicts.isEmpty else {
      node.ledger.clashes[place] = clash
      return true
    }
    if side == .mine || conflict.kind == .field { try clash.overrule(clash.givenUp, node) }
    node.ledger.clashes.remove(at: place)
    return true
  }

  // MARK: Closing

  /// Discards its changes, and closes it. It does nothing to one that is closed, so it suits a `defer`.
  public func cancel() {
    tree.close(node)
  }
}
