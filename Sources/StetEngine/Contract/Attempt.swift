import StetDrafts

/// One try at writing a draft, inside the save's transaction.
///
/// An engine may hold calls back and send many in one round trip. They take effect in their order,
/// and so do the closures that receive their answers, but perhaps only during a later call. That
/// call then throws what they throw.
package protocol Attempt: AnyObject {
  /// Throws a `Rejection` if the engine does not take a row.
  func apply(_ batch: Batch) throws

  /// Tells where some rows are by now. Each is given as the save last saw or wrote it.
  func locate(
    _ rows: [Row], in table: StoredTable, then receive: @escaping ([Whereabouts]) throws -> Void
  ) throws

  /// Tells what has changed in the workload's watched tables since this was last asked. `edits` are
  /// the changes to them that were written or predicted in that time.
  func sideEffects(after edits: [RowChange], then receive: @escaping (SideEffects) throws -> Void)
    throws

  /// The rows that triggers have inserted since this was last asked, as far as the engine sees them.
  /// It waits, and the transaction can be read afterwards.
  func rowsInsertedByTriggers() throws -> [RowChange]

  /// Returns once every earlier call has taken effect, so that the transaction can be read.
  func wait() throws

  /// The keys that rows inserted without one have got since this was last asked, by the rows' unsaved
  /// numbers. It does not wait.
  func takeGivenKeys() -> [Int: Int64]

  /// Runs whatever the engine has put off until the commit, so that nothing is left to happen there.
  /// More may be written afterwards.
  func finish() throws

  /// All that the attempt has changed so far. Nil if that is certain to be just the `expected` rows.
  /// `cascades` are edits that were left to the engine's actions, and spare it a search.
  func observe(expecting expected: [ChangeGroup], leftToActions cascades: [RowChange]) throws
    -> Observation?
}

/// Rows to write. No unsaved key is left in them: a new row whose key is NULL gets one from the engine.
///
/// An engine that `writesRowByRow` keeps their order. For any other, they do not depend on each other.
/// An update sets only the columns that it changes. A row that has already gone needs no deleting.
package struct Batch {
  package enum Kind: Equatable {
    case plain
    /// The rows refer to each other, so their references can only hold once all are written.
    case knot
    /// The rows get temporary values, which CHECK constraints should let pass if they can.
    case temporary
  }

  package let groups: [ChangeGroup]
  package let kind: Kind
  /// False where no foreign-key action is expected, or the save writes those rows itself. An engine
  /// that `suspendsForeignKeys` then runs none.
  package let runsActions: Bool

  package init(_ groups: [ChangeGroup], kind: Kind = .plain, runsActions: Bool = false) {
    self.groups = groups
    self.kind = kind
    self.runsActions = runsActions
  }
}

package enum Whereabouts {
  case found(Record)
  /// This row has its key, and the engine cannot tell whether it is the same one.
  case keyed(Record)
  case gone
  /// It has gone, and another row has its key.
  case replaced

  package var record: Record? {
    switch self {
    case .found(let record), .keyed(let record): record
    case .gone, .replaced: nil
    }
  }
}

/// What triggers and foreign-key actions may have done to some tables, part of the way through a save.
package struct SideEffects {
  /// Rows from before such a change to now. Rows that have not changed may be among them.
  package var rows: [ObservedRow] = []
  /// Changes that the engine could count but not see, less the edits that it was told of. A number
  /// below zero means that a predicted edit was not made.
  package var unseen: [TableID: Tally] = [:]
  /// False if the engine could not even count.
  package var isComplete: Bool = true

  package init() {}
}
