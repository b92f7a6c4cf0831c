import StetDrafts

/// The primitives from which `StetSaving` makes a save. A writer decides nothing: which rows are
/// written, in which order, and when a save must stop are the same on every engine.
package protocol Writer: AnyObject {
  /// Where the keys of a table's new rows come from. The table has a `rowidColumn`.
  func keySource(of table: StoredTable) throws -> KeySource

  /// Values that no saved row has in a column, for rows to hold while they exchange unique values.
  /// They differ from each other and from `taken`. Nil if the column's type has none to offer.
  func unusedValues(count: Int, in column: Int, of table: StoredTable, besides taken: [Value])
    throws -> [Value]?

  /// Whether the engine's own foreign-key actions would read a whole table for each of many parents.
  func findsChildrenSlowly(in workload: Workload) throws -> Bool

  /// Runs `body`, which writes the workload. If that is tentative and `body` throws a `Rejection`,
  /// all that it wrote is taken back and the transaction goes on. `body` may be run more than once.
  func attempt<Result>(_ workload: Workload, _ body: (any Attempt) throws -> Result) throws
    -> Result

  /// Adds what only the engine knows of a save that is wholly written, such as its receipt.
  /// `groups` are the draft's rows as it shows them.
  func conclude(_ written: inout WrittenChanges, of groups: [ChangeGroup]) throws
}

package enum KeySource {
  /// A new row gets the number after the highest key, which the closure reads. It gives nil for a
  /// table that has had no row. Asking uses up nothing, so these keys can be foretold.
  case highestKey(() throws -> Int64?)
  /// The closure draws so many keys from a sequence, which are then used up.
  case sequence((_ count: Int) throws -> [Int64])
  /// A key is known only once its row is inserted, from `Attempt.takeGivenKeys`.
  case insert
}

/// What an attempt is about to write, so that an engine pays only for the watching that it needs.
package struct Workload {
  /// How far the triggers that the writes fire can reach.
  package enum Triggers {
    case none
    /// They only look at and change the row that fired them, as a time stamp does.
    case ownRowOnly
    case otherRows
  }

  /// A reference that the engine will follow from so many parents to their children.
  package struct Search {
    package let key: ForeignKey
    package var parentCount: Int

    package init(key: ForeignKey, parentCount: Int) {
      self.key = key
      self.parentCount = parentCount
    }
  }

  /// The rows as the draft shows them, cascades included.
  package let groups: [ChangeGroup]
  package var triggers: Triggers = .none
  /// Whether one of them runs code that may do anything.
  package var hasOpaqueTriggers: Bool = false
  /// Empty unless some batch runs foreign-key actions.
  package var searches: [Search] = []
  /// The tables about which `Attempt.sideEffects` will be asked.
  package var watchedTables: [StoredTable] = []
  /// Whether rows that triggers only add to the table of this name are worth no search.
  package var isLog: (_ tableName: String) throws -> Bool = { _ in false }
  /// Whether another attempt may follow if this one is rejected.
  package var isTentative: Bool = false

  package init(groups: [ChangeGroup]) {
    self.groups = groups
  }

  package var firesTriggers: Bool { triggers != .none }
  package var runsActions: Bool { !searches.isEmpty }
}
