import StetDrafts

/// A row here, and the row of the source's that has the same key.
typealias RowPair = (holder: Row, row: Record)

/// Tells whether a key has passed to another record since the source was made. A table that gives no key
/// twice has no fields here.
struct RecordIdentity {
  /// The unique fields, a creation time, and those named like a name.
  let fields: [FieldPair]
  /// The creation times among them.
  let stamps: [FieldPair]

  /// For a record that is to be updated, in which any other field may be just what has gone wrong.
  func wasCreatedAtOtherTime(_ pair: RowPair) -> Bool {
    !known(stamps, in: pair).agree(here: pair.holder.record, there: pair.row)
  }

  /// A record may have been renamed, but hardly in each of several fields.
  func isOtherRecord(_ pair: RowPair) -> Bool {
    let known = known(fields, in: pair)
    return wasCreatedAtOtherTime(pair)
      || (known.count > 1
        && !known.contains { [$0].agree(here: pair.holder.record, there: pair.row) })
  }

  private func known(_ fields: [FieldPair], in pair: RowPair) -> [FieldPair] {
    fields.filter {
      !pair.holder.record[$0.here.column].isNull && !pair.row[$0.there.column].isNull
    }
  }
}
