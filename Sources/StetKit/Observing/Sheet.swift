import Observation
internal import StetDrafts
internal import StetStore

/// A sandbox and an editor on one record, for SwiftUI's `.sheet(item:)`. Dropping it cancels.
///
/// Each change to ``value`` is staged in ``sandbox`` at once, and whatever else changes the record there shows in
/// ``value``. So the form always has what ``done(note:acceptingRisks:)`` will save.
@Observable public final class Sheet<Subject: Model>: Identifiable {
  /// Why the sandbox lacks the last change to the value.
  private enum Holdup {
    case databaseBusy
    case valueRefused(RuleViolation)
  }

  /// The record's key when the sheet was opened, and for a new record mostly an unsaved one. In ``sandbox`` it goes
  /// on meaning this record, even if its key is edited.
  public let id: Key<Subject>
  /// For changes to the record's children and links, and for `undo`.
  public let sandbox: Sandbox
  /// Why the last save failed, or the last change to the value. The next such change clears it, and so may an alert.
  public var error: (any Error)?

  private var editor: Editor<Subject>
  /// Rises with each change that the sandbox sees.
  private var revision: Int = 0
  private var holdup: Holdup?
  private let address: RowAddress
  /// The row as the sandbox had it when the editor was last in step with it.
  @ObservationIgnored private var record: Record
  @ObservationIgnored private var isStaging: Bool = false

  fileprivate init(in sandbox: Sandbox, on row: Row) throws {
    let workspace = sandbox.workspace
    let table = try workspace.table(of: Subject.self).table
    self.sandbox = sandbox
    address = RowAddress(table.id, row.id)
    id = Key(
      raw: .following(workspace.key(of: row.record, in: table), row: address, tree: workspace.tree))
    editor = try workspace.editor(on: row)
    record = row.record
    sandbox.node.form = self
    sandbox.node.ledger.followedRows.insert(address)
  }

  deinit { sandbox.cancel() }

  /// The record as it is being edited. It may be invalid for a while, and setting it never waits for a lock.
  public var value: Subject {
    get { editor.value }
    set {
      editor.value = newValue
      error = nil
      do { try sandbox.workspace.store.withoutWaiting(stageValue) } catch StetError.locked {
        // The next change stages it too, and so does `done`.
      } catch {
        self.error = error
      }
    }
  }

  /// Whether the record is new or changed, or anything else in the sandbox is.
  public var hasChanges: Bool {
    _ = revision
    return sandbox.hasChanges || (holdup != nil && sandbox.isOpen)
  }

  /// Whether it has changes, and no record in its sandbox is known to break a rule or to be in conflict. It never
  /// waits for a lock.
  public var canSave: Bool {
    _ = revision
    return switch holdup {
    case nil: sandbox.canSave
    case .valueRefused: false
    case .databaseBusy:
      sandbox.isOpen && editor.violations.isEmpty && sandbox.verdict.isSound(apartFrom: address)
    }
  }

  /// The rules that its records break. While the database is locked, only the model's rules for ``value``.
  public var violations: [RuleViolation] {
    _ = revision
    if case .valueRefused(let violation) = holdup { return [violation] + editor.violations }
    return (holdup == nil ? withoutWaiting(sandbox.violations) : nil) ?? editor.violations
  }

  /// The clashes with other writers that are known so far.
  public var conflicts: [EditConflict] {
    _ = revision
    if let conflicts = withoutWaiting(sandbox.conflicts) { return conflicts }
    if case SaveError.conflicts(let conflicts)? = error { return conflicts }
    return []
  }

  /// Saves, or folds the changes into the sandbox that the sheet was opened on.
  ///
  /// If it throws, the sheet stays open with all its work, and has the ``error``.
  /// - Returns: What was saved, or nil if the sheet was nested or had no changes.
  @discardableResult
  public func done(note: String? = nil, acceptingRisks: Bool = false) throws -> Save? {
    try keepingError { try sandbox.done(note: note, acceptingRisks: acceptingRisks) }
  }

  /// Takes in what others have saved since the sheet was opened, which ``done(note:acceptingRisks:)`` does too.
  public func refresh() throws {
    _ = try keepingError { try sandbox.refresh() }
  }

  /// Settles every conflict for one side. ``value`` then shows the result.
  public func resolve(_ side: EditConflict.Side) throws {
    try keepingError { try sandbox.resolve(side) }
  }

  /// Settles one conflict for one side.
  public func resolve(_ side: EditConflict.Side, for conflict: EditConflict) throws {
    try keepingError { try sandbox.resolve(side, for: conflict) }
  }

  /// Discards its changes, as dropping it does.
  public func cancel() {
    sandbox.cancel()
  }

  // MARK: Keeping the editor and the sandbox in step

  private func stageValue() throws {
    let wasStaging = isStaging
    isStaging = true
    defer { isStaging = wasStaging }
    do {
      try sandbox.staging { try $0.apply(editor, after: sandbox.commons.savedEdits) }
      holdup = nil
      // The column may have cut a date, and generated columns follow from the others.
      try readValue { stored in try !Snapshot(stored).isSame(as: Snapshot(editor.value)) }
    } catch {
      holdup = Self.holdup(for: error)
      throw error
    }
  }

  private static func holdup(for error: any Error) -> Holdup {
    switch error as? StetError {
    case .locked, .database: .databaseBusy
    case .unwritable(let table, let field, let reason):
      .valueRefused(RuleViolation(table: table, key: nil, field: field, message: reason))
    default:
      .valueRefused(RuleViolation(table: Subject.table, key: nil, field: "", message: "\(error)"))
    }
  }

  /// Starts a new editor from the sandbox's record, if that `isWanted`. The old one is kept otherwise, since it
  /// knows the bytes of a value that is typed back as it was.
  private func readValue(if isWanted: (Subject) throws -> Bool = { _ in true }) throws {
    let found: (Row, Editor<Subject>)? = try sandbox.using {
      try currentRow().map { ($0, try sandbox.workspace.editor(on: $0)) }
    }
    guard let (row, fresh) = found else { return }
    record = row.record
    guard try isWanted(fresh.value) else { return }
    editor = fresh
    // An observer of that may have set the value.
    if record != row.record { try readValue() }
  }

  private func currentRow() throws -> Row? {
    let workspace = sandbox.workspace
    return try workspace.store.row(in: workspace.table(of: Subject.self).table, id: address.id)
  }

  private func keepingError<Result>(_ body: () throws -> Result) throws -> Result {
    do {
      let result = try body()
      error = nil
      return result
    } catch {
      self.error = error
      throw error
    }
  }

  private func withoutWaiting<Result>(_ read: () throws -> Result) -> Result? {
    try? sandbox.workspace.store.withoutWaiting(read)
  }
}

extension Sheet: SandboxForm {
  /// A value that is not staged yet is never replaced. It meets the record in a merge once it is.
  func follow(_ trail: Trail) {
    revision += 1
    guard !isStaging, holdup == nil, sandbox.isOpen,
      !trail.isComplete || trail.changes.contains(where: { $0.address == address })
    else { return }
    let known = record
    do { try readValue { _ in record != known } } catch { self.error = error }
  }

  func stageUnstagedValue(evenIfRefused: Bool) throws {
    guard let holdup, !isStaging else { return }
    if case .valueRefused = holdup, !evenIfRefused { return }
    try stageValue()
  }

  func dropUnstagedValue() throws -> Bool {
    guard holdup != nil else { return false }
    try readValue()
    holdup = nil
    error = nil
    return true
  }
}

extension Scope {
  /// Opens a sheet on the record with a key.
  public final func sheet<Subject: Model>(for key: Key<Subject>) throws -> Sheet<Subject> {
    let sandbox = try sandbox()
    return try sandbox.staging { (staging: Staging<Subject>) in
      let row = try sandbox.workspace.requireRow(key.raw, in: staging.table)
      staging.store.hold(row, in: staging.table.table)
      return try Sheet(in: sandbox, on: row)
    }
  }

  /// Opens a sheet on a new record, which can be saved as it is.
  public final func sheet<Subject: Model>(adding model: Subject) throws -> Sheet<Subject> {
    let sandbox = try sandbox()
    return try sandbox.staging { (staging: Staging<Subject>) in
      try Sheet(in: sandbox, on: staging.add(model, isUndoable: false))
    }
  }
}
