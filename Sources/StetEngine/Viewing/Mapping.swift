import StetDrafts

/// Shows a database whose real schema lives somewhere other than in SQL, and keeps that format's rules.
package protocol Mapping: AnyObject {
  /// Every table that users see.
  var tables: [Table] { get }
  /// References that SQL does not declare. Their actions are staged like any others.
  var foreignKeys: [ForeignKey] { get }
  /// In the order of their names.
  var relationships: [Relationship] { get }
  /// Why nothing can be saved, if so.
  var saveRefusal: Refusal? { get }
  /// What a person should be told once.
  var notice: String? { get }

  /// What the numbers that rows hold stand for, where a migration may deal them out afresh.
  var numbering: [Int64: String] { get }

  /// The most specific table that shows a stored row, or without one the most general. Nil for
  /// rows that users never see.
  func table(showing record: Record?, in stored: StoredTable) -> Table?

  /// Why a name that users know is no table, if it is such a name.
  func refusal(ofAbsentTable name: String, in catalog: Catalog) -> Refusal?

  /// Further changes that just-staged ones call for. It is called again with those, until none follow.
  /// `isNet` is for changes that may each sum up several commands.
  func consequences(of group: ChangeGroup, isNet: Bool, in view: StackView) throws -> [RowChange]
  /// Rules that changed rows break. Their baselines are the saved rows.
  func violations(in group: ChangeGroup, in view: StackView) throws -> [Violation]
  /// The highest key that was ever handed out for a table.
  func highestKey(in stored: StoredTable, of saved: StackView) throws -> Int64
  /// Under the write lock, once keys are assigned: the changes to write, with counters kept right.
  /// The given changes stay in their places; rows that are added have the origin `bookkeeping`.
  func addingBookkeeping(to changes: [RowChange], in saved: StackView) throws -> [RowChange]
  /// Columns that `revert` neither compares nor rewinds.
  func neverRewound(in stored: StoredTable) -> ColumnSet
}

extension Mapping {
  /// Whether no number of an earlier `numbering` has come to stand for something else, or changed.
  package func keeps(_ earlier: [Int64: String]) -> Bool {
    let now = numbering
    return earlier.allSatisfy { number, name in
      now[number] == name || !now.values.contains(name) && now[number] == nil
    }
  }
}
