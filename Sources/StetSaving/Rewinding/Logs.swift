import StetDrafts
import StetEngine

/// Tells the tables in which a revert is expected to leave what triggers have added, so that a save need
/// not search for those rows.
final class Logs {
  private let groups: [ChangeGroup]
  private let rewinding: Rewinding?
  private let finder: ReachFinder
  private var wayBack: Reach?
  private lazy var hasCopies: Bool = groups.contains { $0.changes.contains(where: \.isCopied) }

  init(
    afterWriting groups: [ChangeGroup], reverting rewinding: Rewinding?, with finder: ReachFinder
  ) {
    self.groups = groups
    self.rewinding = rewinding
    self.finder = finder
  }

  func includes(_ tableName: String) throws -> Bool {
    guard let table = try finder.catalog.stored(named: tableName) else { return true }
    // A copy removes the children that triggers make for its rows, so those must be found.
    if hasCopies, try !finder.catalog.foreignKeys(from: table).isEmpty {
      return finder.catalog.declarations.isLog(table.name)
    }
    if let rewinding { return rewinding.isLog(table, in: finder.catalog) }
    let inverse = groups.lazy.flatMap(\.changes).map {
      RowChange($0.address, from: $0.current, to: $0.baseline)
    }
    let reach = try wayBack ?? finder.reach(ofAll: inverse)
    wayBack = reach
    return reach.isOpaque || reach.insertedTables.contains(table.id)
      || finder.catalog.declarations.isLog(table.name)
  }
}

extension StackView {
  /// Whether some changes are a copy whose triggers may change other rows.
  func copyNeedsMending(_ changes: [RowChange]) throws -> Bool {
    try ReachFinder(catalog).reach(ofAll: changes.filter(\.isCopied)).triggers == .otherRows
  }

  /// Whether some changes take a save back, and their own triggers may then do more than stamp and log.
  package func revertNeedsMending(_ changes: [RowChange]) throws -> Bool {
    let retractions = changes.filter(\.takesBackSave)
    let reach = try ReachFinder(catalog).reach(ofAll: retractions)
    guard reach.triggers == .otherRows else { return false }
    if reach.isOpaque || retractions.contains(where: \.takesBackTrigger)
      || stack.drafts.flatMap(\.revertedSaves).contains(where: { !$0.clearedTables.isEmpty })
      || reach.updatedColumns.keys.contains(where: reach.triggerTables.contains)
      || !reach.deletedTables.isSubset(of: reach.insertedTables)
    {
      return true
    }
    return try reach.insertedTables.contains {
      try !catalog.foreignKeys(from: catalog.stored($0)).isEmpty
    }
  }
}
