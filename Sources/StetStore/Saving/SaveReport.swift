import StetDrafts
import StetEngine

/// What a save changed, or what it would have changed.
public struct SaveReport: Sendable {
  /// The rows of one table that changed without being asked to.
  public struct Effect: Sendable {
    public let table: String
    public let tally: Tally
  }

  /// The save's number in the history. Nil for a trial, and without history.
  public internal(set) var number: Int?
  /// The draft's rows, those of cascades included.
  public internal(set) var tally: Tally = Tally()
  public internal(set) var cascades: [Effect] = []
  public internal(set) var triggers: [Effect] = []
  /// The inserted rows as they were saved, with their keys. Their addresses are the unsaved ones.
  public package(set) var inserted: [RowChange] = []
  /// What others had changed meanwhile in the saved rows.
  public internal(set) var merged: [RowChange] = []
  public internal(set) var warnings: [String] = []
  /// The risks in spite of which it was saved.
  package var accepted: [String] = []

  /// The names of the stored tables that it changed in any way.
  package var changedTables: Set<String> = []

  /// For a batched save, how many transactions it took, and in how many rows it kept others' changes.
  package var partCount: Int = 0
  package var mergedCount: Int = 0

  package init() {}

  mutating func addTriggers(_ tally: Tally, in table: String) {
    var sum = triggers.first { $0.table == table }?.tally ?? Tally()
    sum.add(tally)
    triggers = (triggers.filter { $0.table != table } + [Effect(table: table, tally: sum)]).sorted {
      $0.table < $1.table
    }
  }
}

extension Catalog {
  func effects(of changes: [RowChange]) throws -> [SaveReport.Effect] {
    try tallies(of: changes).map(SaveReport.Effect.init)
  }
}
