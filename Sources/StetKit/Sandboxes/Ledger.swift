internal import StetDrafts

/// What a sandbox knows of its changes that the draft, which has no models, does not.
struct Ledger {
  /// An editor as it was when it was applied, so that it can be corrected and applied again.
  struct Application {
    let id: RowID
    /// That of the table, whose layout its records have.
    let definition: String
    let value: Snapshot
    /// The row as the editor first saw it.
    let original: Record
    /// That row with the editor's changes.
    let edited: Record
  }

  /// An editor that was turned down, because this very sandbox had changed its fields or deleted its record.
  struct Clash {
    /// Its first edit, by which a later state of it is known.
    let editor: UInt64?
    var conflicts: [EditConflict]
    /// The columns in which the sandbox's value has been chosen.
    var givenUp: Set<String> = []
    /// Applies the editor over the sandbox's own values, in all columns but some.
    let overrule: (_ givenUp: Set<String>, SandboxTree.Node) throws -> Void
  }

  private struct Entry {
    let edit: UInt64
    let application: Application
    /// How many steps the sandbox had once it was made.
    let stepCount: Int
  }

  /// The rows that were added or edited as one model, whose rules they must keep.
  struct Use {
    let model: any Model.Type
    var rows: Set<RowAddress> = []
  }

  /// By the editor's last edit.
  private(set) var applications: [UInt64: Application] = [:]
  /// Oldest first, with those that have been undone at the end.
  private var entries: [Entry] = []
  private var standingCount: Int = 0
  var clashes: [Clash] = []
  private(set) var uses: [Use] = []
  /// What others had changed in a row before an editor that never saw it was applied.
  var unseenChanges: [RowChange] = []
  var warnings: [String] = []
  /// The rows that sheets were opened on.
  var followedRows: Set<RowAddress> = []

  mutating func note(_ rows: some Sequence<RowAddress>, as model: any Model.Type) {
    let place = uses.firstIndex { $0.model == model } ?? uses.count
    if place == uses.count { uses.append(Use(model: model)) }
    uses[place].rows.formUnion(rows)
  }

  mutating func note(_ application: Application, of edit: UInt64, atStep stepCount: Int) {
    dropUndone()
    entries.append(Entry(edit: edit, application: application, stepCount: stepCount))
    standingCount += 1
    applications[edit] = application
  }

  /// After an undo or a redo. An editor whose step has been undone can be applied again.
  mutating func travel(toStep stepCount: Int) {
    while standingCount > 0, entries[standingCount - 1].stepCount > stepCount {
      standingCount -= 1
      applications[entries[standingCount].edit] = nil
    }
    while standingCount < entries.count, entries[standingCount].stepCount <= stepCount {
      applications[entries[standingCount].edit] = entries[standingCount].application
      standingCount += 1
    }
  }

  /// After a new step, which leaves nothing to redo.
  mutating func dropUndone() {
    entries.removeSubrange(standingCount...)
  }

  mutating func takeIn(_ child: Ledger, atStep stepCount: Int) {
    dropUndone()
    for (edit, application) in child.applications { note(application, of: edit, atStep: stepCount) }
    for use in child.uses { note(use.rows, as: use.model) }
    unseenChanges += child.unseenChanges
    warnings += child.warnings
    followedRows.formUnion(child.followedRows)
  }
}
