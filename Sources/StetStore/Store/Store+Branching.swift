import StetDrafts
import StetEngine

/// A sandbox that has been taken off its stack, so that its parent or a sibling can be used.
package struct SuspendedDraft {
  fileprivate let draft: Draft
  /// The tables that it holds rows of, as they were defined.
  fileprivate let tables: [StoredTable]
  fileprivate let indexes: [PendingIndex]
}

/// A stack is one path through a tree of sandboxes. The others wait until their turn comes.
extension Store {
  /// Takes the innermost sandbox off the stack, which must have another under it.
  package func suspend() throws -> SuspendedDraft {
    let draft = view.stack.top
    let suspended = SuspendedDraft(
      draft: draft, tables: try draft.tables.map(catalog.stored), indexes: view.currentIndexes)
    drop()
    return suspended
  }

  /// Puts a sandbox back on the parent that it had. What it has `missed` there is merged into it, as another
  /// writer's save would be.
  package func resume(_ suspended: SuspendedDraft, after missed: Trail) throws {
    try reading {
      for table in suspended.tables
      where try catalog.stored(named: table.name)?.definition != table.definition {
        throw Refusal(.redefinedTable(name: table.name))
      }
      // No commit has been noted against its rows while it was away.
      mayBeStale = true
      try Reconciler(view).lay(suspended.draft, listedIn: suspended.indexes, after: missed)
    }
  }
}
