import StetDrafts
import StetEngine

/// The order in which an engine accepts the rows of one command, or of a draft taken as a whole.
/// The given order is kept as far as unique keys and foreign keys allow.
struct Schedule {
  struct Rules {
    enum Grouping {
      /// The rows of a stage are to be written one after the other.
      case sequence
      /// The rows of a stage do not depend on each other, so a few statements can write them all.
      case rounds
    }

    var grouping: Grouping
    var followsReferences: Bool
    /// False while the engine is yet to give keys that some rows hold.
    var knowsAllKeys: Bool = true
    /// For `diff sql`, where each row is a statement and the engine checks everything after each.
    var isForPeople: Bool = false

    init(for capabilities: Capabilities) {
      grouping = capabilities.writesRowByRow ? .sequence : .rounds
      followsReferences = !capabilities.suspendsForeignKeys
    }
  }

  struct Stage: Equatable {
    /// Places in the list of changes.
    var rows: [Int]
    /// Whether its rows need each other, so that their references hold only once all are written.
    var isKnot: Bool = false
  }

  private(set) var stages: [Stage]
  /// Rows that must give up a unique value for a temporary one before the first stage.
  private(set) var circularWaits: [UniqueOrder.Wait] = []
  /// Whether a row takes a unique value from another.
  private(set) var passesUniqueValues: Bool = false
  private(set) var endangeredTables: Set<TableID> = []
  /// Whether it is one plain stage with the rows as they were given.
  private(set) var isAsGiven: Bool = true

  var isPlain: Bool { circularWaits.isEmpty && !stages.contains(where: \.isKnot) }

  /// `groups` are the same changes by table.
  init(_ changes: [RowChange], groups: [ChangeGroup], by rules: Rules, in saved: StackView) throws {
    stages = [Stage(rows: Array(changes.indices))]
    guard changes.count > 1, try !Self.takesAnyOrder(groups, by: rules, in: saved.catalog) else {
      return
    }

    let rows = try IndexedRows(changes, in: saved)
    let unique = try UniqueOrder(rows, defersWhatItCan: !rules.isForPeople)
    circularWaits = unique.circularWaits
    passesUniqueValues = !unique.waits.isEmpty
    var dependencies = Dependencies(rowCount: changes.count)
    for wait in unique.lastingWaits { dependencies.require(wait.holder, before: wait.taker) }
    if rules.followsReferences {
      let references = try ReferenceOrder(rows, adding: dependencies, by: rules, in: saved)
      dependencies = references.dependencies
      endangeredTables = references.endangeredTables
    }
    if rules.grouping == .rounds || !dependencies.isEmpty {
      Self.keepEditsOfOneRowInOrder(changes, in: &dependencies)
    }

    isAsGiven = dependencies.isEmpty && circularWaits.isEmpty
    guard !isAsGiven else { return }
    let units = dependencies.units(keeping: unique.order)
    stages =
      rules.grouping == .sequence
      ? Self.sequence(of: units) : Self.rounds(of: units, joiningKnots: !rules.isForPeople)
  }

  init(_ changes: [RowChange], by rules: Rules, in saved: StackView) throws {
    try self.init(changes, groups: saved.catalog.groups(of: changes), by: rules, in: saved)
  }

  /// The common bulk cases, which need no look at single rows.
  private static func takesAnyOrder(_ groups: [ChangeGroup], by rules: Rules, in catalog: Catalog)
    throws -> Bool
  {
    if groups.count == 1, !rules.isForPeople, rules.knowsAllKeys,
      groups[0].hasOnlyInserts || groups[0].hasOnlyDeletes
    {
      return true
    }
    guard !rules.followsReferences else { return try !groups.contains(where: catalog.touchesKeys) }
    return !groups.contains { group in group.table.uniqueKeys.contains(where: group.mayPassKeys) }
  }

  /// `erase` and `merge` can change one row twice.
  private static func keepEditsOfOneRowInOrder(
    _ changes: [RowChange], in dependencies: inout Dependencies
  ) {
    var latest: [RowAddress: Int] = [:]
    for row in changes.indices {
      if let earlier = latest.updateValue(row, forKey: changes[row].address) {
        dependencies.require(earlier, before: row)
      }
    }
  }

  private static func sequence(of units: [Dependencies.Unit]) -> [Stage] {
    var stages: [Stage] = []
    for unit in units {
      if unit.rows.count == 1, stages.last?.isKnot == false {
        stages[stages.count - 1].rows += unit.rows
      } else {
        stages.append(Stage(rows: unit.rows, isKnot: unit.rows.count > 1))
      }
    }
    return stages
  }

  private static func rounds(of units: [Dependencies.Unit], joiningKnots: Bool) -> [Stage] {
    Dictionary(grouping: units, by: \.round).sorted { $0.key < $1.key }.flatMap { _, units in
      let single = units.filter { $0.rows.count == 1 }.flatMap(\.rows).sorted()
      var knots = units.filter { $0.rows.count > 1 }.map(\.rows)
      if joiningKnots { knots = [Array(knots.joined())] }
      let stages = [Stage(rows: single)] + knots.map { Stage(rows: $0, isKnot: true) }
      return stages.filter { !$0.rows.isEmpty }
    }
  }
}
