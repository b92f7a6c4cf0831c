import StetDrafts
import StetEngine
import StetSaving

/// Where a draft is not just the inverse of the saves that it takes back. Only for the inverse is it known
/// what the triggers' tables should hold afterwards. Say that a save added a customer and two orders, and that
/// triggers keep a stock:
///
///     the draft leaves one of the orders standing     omitted: its share of the stock must not go back
///     another's order goes along with the customer    extra: its share must
struct Deviations {
  /// What the saves, one after the other, did to a row.
  private struct Original {
    let before: Record?
    var after: Record?
    /// Those that they changed themselves, and not through triggers.
    var ownColumns: [Int] = []
    var isOwn: Bool = false
  }

  private let view: StackView
  /// By the last key that each row had.
  private var originals: [RowAddress: Original] = [:]
  private var catalog: Catalog { view.catalog }

  init(in view: StackView) {
    self.view = view
  }

  /// Add the saves in the order in which they were made.
  mutating func add(_ save: PastSave) {
    var next: [RowAddress: Original] = [:]
    for part in save.parts {
      for row in part.rows {
        guard let last = row.after ?? row.before else { continue }
        let earlier = row.before.flatMap {
          originals.removeValue(forKey: part.table.address(of: $0))
        }
        var original = earlier ?? Original(before: row.before)
        original.after = row.after
        if row.source != .trigger {
          original.isOwn = true
          original.ownColumns += row.changedColumns.filter { column in
            part.comparedColumns.contains(column) && !row.triggerColumns.contains(column)
              && !original.ownColumns.contains(column)
          }
        }
        // Where a row has taken a deleted one's key, it is the one that the revert finds there.
        let address = part.table.address(of: last)
        if row.after != nil || next[address] == nil { next[address] = original }
      }
    }
    originals.merge(next) { _, later in later }
  }

  /// The saves' own changes that the draft leaves standing, and the draft's that take none of them back.
  /// `edits` are the reverts' rows, by their keys now.
  func find(among edits: [RowAddress: RowChange]) throws -> (
    omitted: [RowChange], extra: [RowChange]
  ) {
    let commands = view.stack.top.commands
    let reverted = commands.filter { $0.first?.takesBackSave == true }.joined()
    let cascades = reverted.filter(\.origin.isCascade)
    var (omitted, extra) = try amendments(to: Array(reverted), in: commands)
    extra += try cascades.filter { try originals[address(of: $0)] == nil }

    let cascaded = Set(try cascades.map(address))
    let returning = try edits.values.filter { $0.current != nil }.map(address)
    // A row without a key may come back under another rowid.
    let renumbered = Set(returning.filter(\.id.isUnsaved).map(\.table))
    var undeleted: [RowChange] = []
    for (address, original) in originals where original.isOwn && !cascaded.contains(address) {
      let forward = RowChange(address, from: original.before, to: original.after)
      guard forward.isChange else { continue }
      guard let edit = edits[address] else {
        if forward.isInsert {
          undeleted.append(forward)
        } else if !forward.isDelete || !renumbered.contains(address.table) {
          omitted.append(forward)
        }
        continue
      }
      if !restores(original, edit) { omitted.append(forward) }
      if try overrules(original, edit) { extra.append(edit) }
    }
    return (omitted + (try stillThere(undeleted)), extra)
  }

  private func restores(_ original: Original, _ edit: RowChange) -> Bool {
    guard let before = original.before else { return edit.isDelete }
    return original.ownColumns.allSatisfy { edit.current?[$0] == before[$0] }
  }

  /// Whether it writes over what others have done to the row since.
  private func overrules(_ original: Original, _ edit: RowChange) throws -> Bool {
    guard let after = original.after, let baseline = edit.baseline else {
      return (original.after == nil) != edit.isInsert
    }
    let table = try catalog.stored(edit.address.table)
    return baseline.columns(differingFrom: after).contains { column in
      edit.isDelete
        ? !Stamps.isNamedStamp(column, of: table)
          && !(table.hasHiddenRowid && column == table.rowidColumn)
        : original.ownColumns.contains(column)
    }
  }

  /// The later edits that a save makes one write with the revert's own.
  private func amendments(to reverted: [RowChange], in commands: [[RowChange]]) throws -> (
    omitted: [RowChange], extra: [RowChange]
  ) {
    let later = commands.drop { $0.first?.takesBackSave != true }
      .filter { $0.first?.takesBackSave != true }.joined()
    guard !later.isEmpty else { return ([], []) }
    let rows = Set(reverted.map(\.address))
    let edits = later.filter { rows.contains($0.address) }
    return (
      edits.filter { $0.isDelete && $0.address.id.isUnsaved },
      try edits.filter { try !$0.isDelete && catalog.touchesUniqueKey($0) }
    )
  }

  private func stillThere(_ inserts: [RowChange]) throws -> [RowChange] {
    try Dictionary(grouping: inserts, by: \.address.table).flatMap { table, inserts in
      let records = try view.savedRecords(inserts.map(\.address.id), in: catalog.stored(table))
      return zip(inserts, records).filter { $1 != nil }.map(\.0)
    }
  }

  private func address(of change: RowChange) throws -> RowAddress {
    try (change.baseline ?? change.current).map(catalog.stored(change.address.table).address)
      ?? change.address
  }
}
