internal import StetDrafts
internal import StetEngine
internal import StetStore
internal import StetValues

/// Tells of the sandbox that is in use in its models' terms.
struct Review {
  private let workspace: Workspace
  private let node: SandboxTree.Node
  /// Those that it and the sandboxes around it have staged, which give columns their names.
  private let models: [any Model.Type]
  private var store: Store { workspace.store }

  init(_ workspace: Workspace, _ node: SandboxTree.Node, adding model: (any Model.Type)? = nil) {
    (self.workspace, self.node) = (workspace, node)
    models = [model].compactMap(\.self) + node.lineage.flatMap { $0.ledger.uses.map(\.model) }
  }

  func changes(_ changes: [RowChange]) throws -> [RecordChange] {
    try changes.filter { !$0.origin.isBookkeeping }.map { change in
      let (table, changed) = (try store.table(showing: change), change.changedColumns)
      let kind: RecordChange.Kind =
        change.isInsert ? .inserted : change.isDelete ? .deleted : .updated
      let fields = table.fields.filter { kind != .updated || changed.contains($0.column) }.map {
        RecordChange.Field(
          name: name(of: $0, in: table), old: text(of: $0, in: change.baseline),
          new: text(of: $0, in: change.current))
      }
      return RecordChange(
        table: table.name, key: key(of: change, in: table), kind: kind,
        isCascade: change.origin.isCascade, fields: fields)
    }
  }

  // MARK: Violations

  /// The models' rules that its rows break.
  func brokenModelRules() throws -> [RuleViolation] {
    try node.ledger.uses.flatMap { use in
      try brokenRules(
        of: use.model, in: store.stack.top.changes.filter { use.rows.contains($0.address) })
    }
  }

  /// A record that cannot be read as its model counts as breaking them.
  func breaksModelRules(at row: RowAddress) throws -> Bool {
    try node.ledger.uses.contains { use in
      guard use.rows.contains(row), let change = store.stack.top[row], change.isChange else {
        return false
      }
      do { return try !brokenRules(of: use.model, in: [change]).isEmpty } catch is StetError {
        return true
      }
    }
  }

  /// The database's rules. Those that span rows wait for the outermost sandbox if `isFolding`.
  func brokenDatabaseRules(isFolding: Bool) throws -> [RuleViolation] {
    try store.reviewViolations()
    return try violations(store.stack.top.violations.filter { !isFolding || $0.scope == .row })
  }

  func violations(_ violations: [Violation]) throws -> [RuleViolation] {
    try violations.map { violation in
      let change =
        store.stack.netChange(at: violation.address)
        ?? RowChange(violation.address, from: nil, to: nil)
      let table = try store.table(showing: change)
      let field = violation.field.flatMap(table.field(named:))
      return RuleViolation(
        table: table.name, key: key(of: change, in: table),
        field: field.map { name(of: $0, in: table) } ?? "", message: violation.message)
    }
  }

  private func brokenRules<Subject: Model>(of model: Subject.Type, in changes: [RowChange]) throws
    -> [RuleViolation]
  {
    let rules = model.rules
    guard !rules.isEmpty else { return [] }
    let table = try workspace.table(of: model)
    try store.requireCurrent(table.table)
    let decoder = RowDecoder(table, tree: workspace.tree)
    return try changes.flatMap { change -> [RuleViolation] in
      guard let record = change.current else { return [] }
      let subject = try decoder.decode(model, from: record)
      return rules.compactMap { $0.violation(by: subject, key: key(of: change, in: table.table)) }
    }
  }

  // MARK: Conflicts

  func conflicts() throws -> [EditConflict] {
    try store.conflicts.flatMap { try conflicts($0.conflict, in: $0.change) }
  }

  /// One for each field that clashed, or one for the row. `change` leads from their row to mine.
  func conflicts(_ conflict: Conflict, in change: RowChange) throws -> [EditConflict] {
    var shown = change
    if change.baseline == nil && change.current == nil { shown.baseline = conflict.original }
    let table = try store.table(showing: shown)
    let kind: EditConflict.Kind =
      switch conflict.kind {
      case .fields, .changedWhileDeleting, .changedSinceProposed, .changedWithoutKey, .otherRecord,
        .staleInputs,
        .uncertain, .unanswered:
        .changed
      case .gone: .deleted
      case .keyTaken: .keyTaken
      case .cascadeGrew: .cascadeGrew
      }
    let key = key(of: shown, in: table)
    let fields = conflict.fields.compactMap(table.field(at:)).map { field in
      EditConflict(
        table: table.name, key: key, kind: .field, field: name(of: field, in: table),
        original: text(of: field, in: conflict.original), mine: text(of: field, in: change.current),
        theirs: text(of: field, in: change.baseline), address: change.address,
        columnName: field.name)
    }
    return fields.isEmpty
      ? [EditConflict(table: table.name, key: key, kind: kind, address: change.address)] : fields
  }

  // MARK: Names

  private func key(of change: RowChange, in table: Table) -> String {
    (change.current ?? change.baseline).map { workspace.key(of: $0, in: table).description } ?? ""
  }

  private func name(of field: Field, in table: Table) -> String {
    // A model whose table has gone since names nothing.
    models.lazy.compactMap { try? workspace.table(of: $0) }.filter { $0.table.id == table.id }
      .compactMap { $0.property(in: field.column) }.first ?? field.name
  }

  private func text(of field: Field, in record: Record?) -> String? {
    record.map { ValueText.text($0[field.column], as: field.form) }
  }
}
