import StetDrafts
import StetValues

/// One row before a save and after it, as the engine found it.
package struct ObservedRow {
  let table: StoredTable
  package let before: Record?
  package let after: Record?

  package init(in table: StoredTable, before: Record?, after: Record?) {
    (self.table, self.before, self.after) = (table, before, after)
  }
}

/// What an engine has seen of a save.
package protocol SaveObserver {
  var catalog: Catalog { get }
  /// Nil for a row of the draft that the save has not touched.
  func row(at address: RowAddress) throws -> ObservedRow?
  /// The rows that changed, but for those whose addresses are `known`.
  func forEachRow(except known: (RowAddress) -> Bool, _ body: (ObservedRow) throws -> Void) throws
}

/// Sets what a save did beside what its draft showed.
package struct Outcome {
  package private(set) var written: WrittenChanges = WrittenChanges()

  private let watch: any SaveObserver
  private let firesTriggers: Bool
  private var catalog: Catalog { watch.catalog }
  /// The draft's rows as they came out, and the other rows that changed.
  private var own: [RowAddress: RowChange] = [:]
  private var others: [RowChange] = []
  private var overruled: Set<String> = []
  /// Cascades that the draft showed and that came out otherwise, and those that it did not show.
  private var missed: [RowChange] = []
  private var unforeseen: [RowChange] = []

  package init(of watch: any SaveObserver, expecting groups: [ChangeGroup], firesTriggers: Bool)
    throws
  {
    (self.watch, self.firesTriggers) = (watch, firesTriggers)
    for expected in groups.lazy.flatMap(\.changes) { try compare(expected) }
    try addOthers()
    let listed =
      groups.contains(where: \.table.hasTriggers)
      ? try WriteOrder.sortedByKind(groups, in: catalog) : groups.changes
    let changes = listed.compactMap { own[$0.address] } + others
    written.all = try catalog.groups(of: changes.filter(\.isChange))
    written.warnings = overruled.sorted().map(Warning.overruled)
    for (table, tally) in try catalog.tallies(of: missed) {
      let first = try missed.first { try catalog.table(showing: $0).name == table }
      written.warnings.append(
        .cascadeMissed(
          table: table, example: try first.map(catalog.mention) ?? table, count: tally.total))
    }
    written.warnings += try catalog.tallies(of: unforeseen).map(Warning.cascadeUnforeseen)
  }

  private mutating func compare(_ expected: RowChange) throws {
    let table = try catalog.stored(expected.address.table)
    guard let entry = try watch.row(at: expected.address) else {
      if expected.origin.isCascade {
        missed.append(expected)
      } else {
        written.staged.append(expected)
      }
      return
    }
    let after = entry.after
    let effect = RowChange(expected.address, from: expected.current, to: after, origin: .trigger)
    let intended = expected.changedColumns
    let columns = effect.changedColumns.ascending.filter { table.columns[$0].generator == nil }
    let isOtherKind = (after == nil) != (expected.current == nil)
    if expected.origin.isCascade && (isOtherKind || columns.contains(where: intended.contains)) {
      return missed.append(expected)
    }
    written.staged.append(expected)
    own[expected.address] = RowChange(
      expected.address, from: entry.before, to: after, origin: expected.origin)
    guard !columns.isEmpty || isOtherKind else { return }
    guard firesTriggers else { return unforeseen.append(effect) }
    written.triggerEffects.append(effect)
    let shown = try catalog.table(showing: after, in: table)
    for field in columns.filter(intended.contains).compactMap(shown.field(at:)) {
      overruled.insert("\(shown.name).\(field.name)")
    }
    let links = expected.isInsert ? ColumnSet() : try linkingColumns(of: table)
    let left = columns.filter { !intended.contains($0) && !links.contains($0) }
    if !left.isEmpty { written.triggerColumns[expected.address] = ColumnSet(left) }
  }

  private mutating func addOthers() throws {
    let rescued = Set(missed.map(\.address))
    var deleted: [RowAddress: Int] = [:]
    try watch.forEachRow(except: { [own] in own[$0] != nil }) { entry in
      let after = entry.after
      guard let record = entry.before ?? after else { return }
      let address = entry.table.address(of: record)
      if entry.before == nil, let replaced = deleted.removeValue(forKey: address) {
        return others[replaced].current = after
      }
      if after == nil { deleted[address] = others.count }
      let origin: Origin = firesTriggers ? .trigger : .cascade(from: address)
      others.append(RowChange(address, from: entry.before, to: after, origin: origin))
    }
    others.removeAll { !$0.isChange }
    guard firesTriggers else {
      written.staged += others
      return unforeseen += others.filter { !rescued.contains($0.address) }
    }
    written.triggerEffects += others
    for change in others where !change.changedColumns.isEmpty {
      if rescued.contains(change.address) {
        written.restorable.insert(change.address)
        continue
      }
      let links = try linkingColumns(of: catalog.stored(change.address.table))
      guard change.changedColumns.intersects(links) else { continue }
      written.restorable.insert(change.address)
      let left = change.changedColumns.ascending.filter { !links.contains($0) }
      if !left.isEmpty { written.triggerColumns[change.address] = ColumnSet(left) }
    }
  }

  /// Keys and references. A revert restores these whoever changed them, or rows would come back apart.
  private func linkingColumns(of table: StoredTable) throws -> ColumnSet {
    ColumnSet(try table.keyColumns + catalog.foreignKeys(from: table).flatMap(\.childColumns))
  }
}
