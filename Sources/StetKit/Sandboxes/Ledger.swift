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

  /// The rows that were added or edited as one model, whose rules they must keep.
  struct Use {
    let model: any Model.Type
    var rows: Set<RowAddress> = []
  }

  /// By the editor's last edit.
  var applications: [UInt64: Application] = [:]
  private(set) var uses: [Use] = []
  /// What others had changed in a row before an editor that never saw it was applied.
  var unseenChanges: [RowChange] = []
  var warnings: [String] = []

  mutating func note(_ rows: some Sequence<RowAddress>, as model: any Model.Type) {
    let place = uses.firstIndex { $0.model == model } ?? uses.count
    if place == uses.count { uses.append(Use(model: model)) }
    uses[place].rows.formUnion(rows)
  }

  mutating func takeIn(_ child: Ledger) {
    applications.merge(child.applications) { $1 }
    for use in child.uses { note(use.rows, as: use.model) }
    unseenChanges += child.unseenChanges
    warnings += child.warnings
  }
}
