import StetDrafts
import StetValues

/// One open database. An engine is whatever implements this folder and passes the conformance suite.
///
/// It keeps its handles and caches to itself, knows nothing of sandboxes between calls, and has at
/// most one transaction open.
package protocol Engine: AnyObject {
  var dialect: any Dialect { get }

  /// Whether nothing of it outlasts the process.
  var isInMemory: Bool { get }
  /// Whether the database that was opened has since been replaced or removed.
  var isReplaced: Bool { get }

  /// While it is false, a read that meets a lock fails at once.
  var waitsForLocks: Bool { get set }

  func begin(_ purpose: Purpose) throws -> any Transaction

  /// No transaction is open, and none is about to be: the time for upkeep.
  func idle()

  /// Whether a path leads to a file that only the engine may open.
  func ownsFile(at path: String) -> Bool
}

package enum Purpose {
  case reading
  /// Reading even a database that has been replaced, so that a draft of it can still be handed over.
  case readingForDraft
  /// Reading under the schema that was last seen. An engine may put off asking whether that has changed
  /// until its first read, which then throws if it has.
  case readingOnTrust
  /// All that the transaction reads is as it was at one moment, whatever others commit meanwhile.
  case readingOneMoment
  /// What the transaction reads cannot be changed by others until it ends.
  case writing
}

/// The definitions of a database at one time. It may be asked outside a transaction, and gives the
/// same object for a table each time. A name keeps its `TableID` for as long as the engine is open.
package protocol Schema: AnyObject {
  /// The tables and views that users see.
  var entries: [TableEntry] { get }

  func entry(named name: String) -> TableEntry?
  func table(named name: String) throws -> StoredTable?

  /// Lets an engine read the definitions of many tables at once, where each would be a round trip.
  func readAhead(tablesNamed names: [String]) throws

  /// The columns of each table that holds rows of its own, without the cost of reading its definition.
  func columnNames() throws -> [(table: String, columns: [String])]

  /// What only people need to know of a table. It is read afresh each time.
  func remarks(on table: StoredTable) throws -> TableRemarks

  /// Why a name that the database does have is not a table for users.
  func refusal(ofAbsentTable name: String) -> Refusal?

  /// The names of the tables that declare a reference to this one.
  func referrers(to table: StoredTable) throws -> [String]

  /// The same for the tables that this role may not even name.
  func hiddenReferrers(to table: StoredTable) throws -> [String]

  /// How a column of a foreign key is compared with its parent's.
  func match(
    of childColumn: Int, in child: StoredTable, with parentColumn: Int, in parent: StoredTable,
    isInSchema: Bool
  ) -> ColumnMatch

  /// Its columns as users see them, each with the form that its own type, default and values establish.
  func fields(of table: StoredTable) throws -> [Field]

  /// The zone in which the engine reads a time that has no offset. Nil if it has no such setting.
  func zone() throws -> Zone?

  /// A few rows from each end of a table, and none of a view. It never scans.
  func sample(of table: StoredTable) throws -> [Record]
}
