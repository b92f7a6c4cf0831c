import StetDrafts
import StetEngine
import StetValues

extension Store {
  /// The innermost sandbox's pending work, or nil if none is open.
  public var draft: Draft? { view.stack.depth > 0 ? view.stack.top : nil }
  /// How many sandboxes are open.
  public var depth: Int { view.depth }
  package var stack: DraftStack { view.stack }
  /// It differs once anything has happened to the stack.
  package var stackVersion: Int { view.version }

  /// Opens a sandbox on no record, to group other changes.
  public func edit() throws {
    try push(nil, currentTable: nil)
  }

  /// Opens a sandbox on the row with a key.
  public func edit(_ table: Table, key: [Value]) throws {
    try reading(table) { table in
      try table.requireWritable()
      guard let row = try row(in: table, key: key) else {
        throw Refusal(.noSuchRow(table: table.name, key: key.map(\.mention).commaSeparated))
      }
      try select([row], in: table)
    }
  }

  /// Opens a sandbox on all the rows that match now.
  public func edit(_ table: Table, where condition: String) throws {
    try reading(table) { table in
      let editable = try editableView(table)
      let base = editable?.base ?? table
      try base.requireWritable()
      let matches =
        try editable.map { try self.matches(through: $0, where: condition) }
        ?? self.matches(in: table, where: condition)
      guard !matches.rows.isEmpty else {
        throw Refusal(.noMatch(table: table.name))
      }
      try select(matches.rows, in: base, named: table.name, by: matches.inputs)
      if let recipe = matches.recipe {
        view.apply(.read(recipe))
        view.apply(.finishStep(isUndoable: false))
      }
    }
  }

  /// `rows` must have been read in the current transaction, since they become the baselines. `name` is
  /// that of a view through which they were chosen.
  package func edit(_ table: Table, rows: [Row], named name: String? = nil) throws {
    try reading(table) { try select(rows, in: $0, named: name) }
  }

  private func select(
    _ rows: [Row], in table: Table, named name: String? = nil, by inputs: Inputs? = nil
  ) throws {
    try table.requireWritable()
    try push(
      Selection(
        tableName: name ?? table.name, table: table.id, ids: rows.map(\.id), inputs: inputs),
      currentTable: nil)
    let held = rows.map { RowChange(RowAddress(table.id, $0.id), from: $0.record, to: $0.record) }
    view.apply(.stage(held))
  }

  /// Opens a sandbox on a blank record that has the schema's defaults.
  @discardableResult
  public func new(_ table: Table) throws -> Step {
    try reading(table, openBlankRow)
  }

  private func openBlankRow(in named: Table) throws -> Step {
    let table = try editableView(named)?.base ?? named
    let id = RowID.unsaved(depth == 0 ? 1 : view.stack.lastUnsavedNumber + 1)
    try push(Selection(tableName: named.name, table: table.id, ids: [id]), currentTable: nil)
    do {
      return try change(table, isUndoable: false) { try $0.insert(Record([]), into: []) }
    } catch {
      try cancel()
      throw error
    }
  }

  package func push(_ selection: Selection?, currentTable: String?) throws {
    guard depth < Limits.nestedSandboxes else {
      throw Refusal(.tooManySandboxes)
    }
    view.apply(.push(selection, currentTable: currentTable))
  }

  /// Sets the innermost sandbox's current table.
  package func use(_ name: String?) {
    if name != view.stack.top.currentTable { view.apply(.use(name)) }
  }

  /// Drops the innermost sandbox.
  public func cancel() throws {
    try requireSandbox()
    drop()
    // The sandbox has gone either way, and `done` makes up for a verdict that is missed here.
    _ = try? judgeByNewRules()
  }

  func drop() {
    view.apply(.drop)
    unjudgedDepth = min(unjudgedDepth, depth)
    guard depth == 0 else { return }
    recovery?.discard()
    draftElsewhere = nil
    unansweredSave = nil
    isRenumbered = false
    guard view.stack.tables.isEmpty else { return }
    mayBeStale = false
    if !catalog.outdatedTables.isEmpty { view.catalog = database.catalog }
  }

  /// Folds the innermost sandbox into its parent, or saves it if it is the outermost.
  ///
  /// If this throws, the sandbox stays open with all its work.
  /// - Parameters:
  ///   - note: Shown beside the save in the history.
  ///   - acceptingRisks: Goes past the stops that the shell's `done!` does.
  /// - Returns: What was saved, or nil if the sandbox was nested or had no changes.
  @discardableResult
  public func done(note: String? = nil, acceptingRisks: Bool = false) throws -> SaveReport? {
    try requireSandbox()
    if depth == 1, let report = try settleUnansweredSave() { return report }
    try judgeByNewRules()
    let isOutermost = depth == 1
    if !view.stack.isTopSound {
      if view.stack.top.isBlocked(asOutermost: isOutermost) { try reviewViolations() }
      try view.requireUnblocked(asOutermost: isOutermost)
    }
    if !isOutermost {
      try fold()
      try Interruption.deferring { _ = try judgeByNewRules() }
      return nil
    }
    let report =
      view.stack.top.hasChanges ? try save(note: note, acceptingRisks: acceptingRisks) : nil
    drop()
    return report
  }

  private func fold() throws {
    guard !view.stack.isSoundAfterFold else { return _ = view.apply(.fold) }
    try reading {
      let inherited = view.stack.isTopSound ? [] : view.stack.top.rowsBreakingSpanningRules
      view.apply(.fold)
      try Interruption.deferring { try Validator(view).review(alsoJudging: inherited) }
    }
  }

  /// Judges again every violation that a change to another row may have mended.
  package func reviewViolations() throws {
    let rows = view.stack.top.rowsBreakingSpanningRules
    guard !rows.isEmpty, catalog.outdatedTables.isEmpty else { return }
    try reading { _ = try Validator(view).judge(rows) }
  }

  /// The same only as far as it takes to tell whether any is left.
  package func reviewSoundness() throws {
    guard !view.stack.isTopSound, catalog.outdatedTables.isEmpty else { return }
    try reading { try Validator(view).review() }
  }

  /// Takes back the innermost sandbox's last step, or returns nil if there is none.
  @discardableResult
  public func undo() throws -> Step? {
    try travel(.undo, back: .redo)
  }

  /// Repeats the step that was last taken back, or returns nil if there is none.
  @discardableResult
  public func redo() throws -> Step? {
    try travel(.redo, back: .undo)
  }

  private func travel(_ event: StackEvent, back: StackEvent) throws -> Step? {
    try requireSandbox()
    return try reading {
      let changes = view.apply(event)
      guard !changes.isEmpty else { return nil }
      do {
        let violations = try Validator(view).judge(step: catalog.groups(of: changes))
        return Step(changes: changes.reversed(), violations: violations)
      } catch {
        view.apply(back)
        throw error
      }
    }
  }

  package func requireSandbox() throws {
    guard depth > 0 else { throw Refusal(.noSandbox) }
  }

  /// The table that the innermost sandbox was opened on.
  package func selectedTable() throws -> Table {
    try requireSandbox()
    guard let selection = view.stack.selection else {
      throw Refusal(.noSelection)
    }
    let named = try table(named: selection.tableName)
    return try editableView(named)?.base ?? named
  }

  package var selectedMatches: Matches {
    Matches(rows: selectedRows, inputs: view.stack.selection?.inputs)
  }

  /// The rows that the innermost sandbox was opened on, as they are now, without deleted ones.
  public var selectedRows: [Row] { view.stack.selectedRows }
}
