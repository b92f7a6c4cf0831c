import StetDrafts
import StetEngine

/// Sets what a save did beside what its draft showed.
struct Outcome {
  private(set) var written: WrittenChanges = WrittenChanges()

  private let watch: SaveWatch
  private let firesTriggers: Bool
  private var catalog: Catalog { watch.target.catalog }
  /// The draft's rows as they came out, and the other rows that changed.
  private var own: [RowAddress: RowChange] = [:]
  private var others: [RowChange] = []
  private var overruled: Set<String> = []
  /// Cascades that the draft showed and that came out otherwise, and those that it did not show.
  private var missed: [RowChange] = []
  private var unforeseen: [RowChange] = []

  init(of watch: SaveWatch, expecting groups: [ChangeGroup], firesTriggers: Bool) throws {
    (self.watch, self.firesTriggers) = (watch, firesTriggers)
    for expected in groups.lazy.flatMap(\.changes) { try compare(expected) }
    try addOthers()
    let listed =
      groups.contains(where: \.table.hasTriggers)
      ? try WriteOrder.sortedByKind(groups, in: catalog) : groups.flatMap(\.changes)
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
    guard let entry = watch.entry(at: expected.address) else {
      if expected.origin.isCascade {
        missed.append(expected)
      } else {
        written.staged.append(expected)
      }
      return
    }
    let after = try watch.record(of: entry)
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
    for entry in watch.entries where entry.address.flatMap({ own[$0] }) == nil {
      let after = try watch.record(of: entry)
      guard let record = entry.before ?? after else { continue }
      let address = entry.table.address(of: record)
      if entry.before == nil, let replaced = deleted.removeValue(forKey: address) {
        others[replaced].current = after
        continue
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
