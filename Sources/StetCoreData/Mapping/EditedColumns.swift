import StetDrafts
import StetEngine

/// The columns that the open sandboxes' commands have changed, reverts aside. A row's net change cannot
/// tell: a delete forgets what was set before it, and a revert covers the origin of earlier edits.
final class EditedColumns {
  private let view: StackView
  private lazy var columns: [RowAddress: ColumnSet] = view.stack.commands.joined().reduce(into: [:])
  {
    if $1.origin.retraction == nil {
      $0[$1.address, default: ColumnSet()].formUnion($1.changedColumns)
    }
  }

  init(in view: StackView) {
    self.view = view
  }

  func holds(_ column: Int, at address: RowAddress) -> Bool {
    columns[address]?.contains(column) == true
  }

  /// Whether a revert has put the value back, which is then right whatever the model says.
  func isRestored(_ column: Int, by change: RowChange) -> Bool {
    change.origin.retraction != nil && !holds(column, at: change.address)
  }
}
