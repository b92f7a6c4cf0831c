import StetDrafts
import StetEngine

/// Sets what a save did beside what its draft showed, and sorts each difference into what the history
/// and the user must know of it.
struct Outcome {
  private(set) var written: WrittenChanges = WrittenChanges()

  private let observation: Observation
  private let firesTriggers: Bool
  private let catalog: Catalog
  /// The draft's rows as they came out, and the other rows that changed.
  private var own: [RowAddress: RowChange] = [:]
  private var others: [RowChange] = []
  private var overruled: Set<String> = []
  /// Cascades that the draft showed and that came out otherwise.
  private var missed: [RowChange] = []
  /// The draft's rows to which a cascade did more.
  private var disturbed: [RowChange] = []

  init(of observation: Observation, firesTriggers: Bool, in catalog: Catalog) throws {
    self.observation = observation
    self.firesTriggers = firesTriggers
    self.catalog = catalog

    var places: [RowAddress: Int] = [:]
    for (place, row) in observation.rows.enumerated() {
      if let address = row.address { places[address] = place }
    }
    let groups = observation.expected
    for expected in groups.lazy.flatMap(\.changes) {
      try compare(expected, with: places[expected.address].map { observation.rows[$0] })
    }
    collectOthers()
    if firesTriggers { written.triggerEffects += others } else { written.staged += others }

    let hasTriggers = groups.contains(where: \.table.hasTriggers)
    let listed = hasTriggers ? try catalog.sortedByKind(groups) : groups.changes
    let changes = listed.compactMap { own[$0.address] } + others
    written.all = try catalog.groups(of: changes.filter(\.isChange))
    try tellDifferences()
  }

  // MARK: The draft's rows

  /// `row` is nil if the save has not touched it.
  private mutating func compare(_ expected: RowChange, with row: ObservedRow?) throws {
    guard let row else {
      if expected.origin.isCascade {
        missed.append(expected)
      } else {
        written.staged.append(expected)
      }
      return
    }
    let effect = RowChange(
      expected.address, from: expected.current, to: row.after, origin: .trigger)
    let intended = expected.changedColumns
    let columns = effect.changedColumns.ascending.filter { row.table.columns[$0].generator == nil }
    let isOtherKind = (row.after == nil) != (expected.current == nil)
    if expected.origin.isCascade && (isOtherKind || columns.contains(where: intended.contains)) {
      return missed.append(expected)
    }
    written.staged.append(expected)
    // To a revert of this revert, a balance or a made row is again the triggers' work.
    let isTriggers = expected.takesBackTrigger && (expected.isDelete || !intended.isEmpty)
    own[expected.address] = RowChange(
      expected.address, from: row.before, to: row.after,
      origin: isTriggers ? .trigger : expected.origin)
    guard !columns.isEmpty || isOtherKind else { return }
    guard firesTriggers else { return disturbed.append(effect) }

    written.triggerEffects.append(effect)
    let shown = try catalog.table(showing: row.after, in: row.table)
    for field in columns.filter(intended.contains).compactMap(shown.field(at:))
    where expected.origin.retraction == nil {
      overruled.insert("\(shown.name).\(field.name)")
    }
    let links = expected.isInsert ? ColumnSet() : try catalog.linkingColumns(of: row.table)
    let left = columns.filter { !intended.contains($0) && !links.contains($0) }
    if !left.isEmpty { written.triggerColumns[expected.address] = ColumnSet(left) }
  }

  // MARK: Other rows

  /// A row that was deleted and then inserted under the same key counts as updated.
  private mutating func collectOthers() {
    var deleted: [RowAddress: Int] = [:]
    for row in observation.rows where row.address.flatMap({ own[$0] }) == nil {
      guard let record = row.before ?? row.after else { continue }
      let address = row.table.address(of: record)
      if row.before == nil, let replaced = deleted.removeValue(forKey: address) {
        others[replaced].current = row.after
        continue
      }
      if row.after == nil { deleted[address] = others.count }
      let origin: Origin = firesTriggers ? .trigger : .cascade(from: address)
      others.append(RowChange(address, from: row.before, to: row.after, origin: origin))
    }
    others.removeAll { !$0.isChange }
  }

  /// With triggers, the engine's result is the right one and is recorded. Without, `diff` was wrong.
  private mutating func tellDifferences() throws {
    guard firesTriggers else {
      let tables = try catalog.tallies(of: missed + disturbed + others).map(\.table)
      return written.risks = tables.map(Risk.unshownCascade)
    }
    written.warnings = overruled.sorted().map(Warning.overruled)
    for (table, tally) in try catalog.tallies(of: missed) {
      let first = try missed.first { try catalog.table(showing: $0).name == table }
      let example = try first.map(catalog.mention) ?? table
      written.warnings.append(.cascadeMissed(table: table, example: example, count: tally.total))
    }
  }
}

extension Catalog {
  /// Keys and references. A revert writes these whoever changed them, or rows would come back apart.
  package func linkingColumns(of table: StoredTable) throws -> ColumnSet {
    ColumnSet(try table.keyColumns + foreignKeys(from: table).flatMap(\.childColumns))
  }
}
