/// A clash with another writer. The draft's baseline is then their row, and its current row mine.
package struct Conflict: Equatable, Sendable {
  package var kind: Kind
  /// The row before either side changed it.
  package let original: Record?

  package enum Kind: Equatable, Sendable {
    /// Both sides changed these columns, even if to the same value.
    case fields([Int])
    case gone
    case changedWhileDeleting
    /// Without a key, a changed row may be a different row.
    case changedWithoutKey
    /// Under a key that can pass to another record, a field that identifies the record has changed.
    case otherRecord
    /// Others have changed these columns since the row was proposed, which the proposal itself does not.
    case changedSinceProposed([Int])
    /// Something that its change was worked out from has changed, and stet cannot work it out afresh.
    case staleInputs
    case keyTaken
    case cascadeGrew
    /// A crash during a save left it unknown whether this change is in the file.
    case uncertain
    /// So did a connection that was lost.
    case unanswered
  }

  package init(_ kind: Kind, original: Record?) {
    self.kind = kind
    self.original = original
  }

  /// The same conflict in a table whose columns have changed. Nil if its fields have all gone.
  package func converted(by convert: (Record) -> Record, column: (Int) -> Int?) -> Conflict? {
    if case .changedSinceProposed(let columns) = kind {
      return Conflict(.changedSinceProposed(columns.compactMap(column)), original: nil)
    }
    guard case .fields(let columns) = kind else {
      return Conflict(kind, original: original.map(convert))
    }
    let kept = columns.compactMap(column)
    return kept.isEmpty ? nil : Conflict(.fields(kept), original: original.map(convert))
  }

  /// The columns that its kind names, whether they clash or not.
  package var namedColumns: [Int] {
    if case .changedSinceProposed(let columns) = kind { columns } else { fields }
  }

  package var fields: [Int] {
    if case .fields(let columns) = kind { columns } else { [] }
  }
}

/// A row that no longer is what a draft read.
package struct Rebase: Sendable {
  package let address: RowAddress
  package var theirs: Record?
  package let rules: Merge.Rules

  package init(_ address: RowAddress, theirs: Record?, rules: Merge.Rules) {
    self.address = address
    self.theirs = theirs
    self.rules = rules
  }
}
