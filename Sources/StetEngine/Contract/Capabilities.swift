/// What holds for a whole engine, and changes what stet must do above it.
///
/// Code above the contract asks these questions, and never which engine it has. What can differ
/// between two columns is on `Field` instead: see `isFormGivenByType` and `acceptsOtherTypes`.
package struct Capabilities: Sendable {
  /// Whether a column may store something other than it is given, in ways that only the database can
  /// work out: `1.5` as `1.50` in a `numeric(4,2)`, say, or nothing at all for a text that is too long.
  ///
  /// If so, every value goes through `Transaction.stored(_:in:of:)` before it is staged or looked up.
  /// If not, `Dialect.converting(_:to:)` must be the whole story.
  package let convertsValuesAsItStores: Bool

  /// Whether `"Total"` and `"total"` can be two columns of one table, or two tables of one schema.
  ///
  /// If not, a name that has only changed its letter case since a save or a draft still means the
  /// same column or table.
  package let distinguishesNamesByCase: Bool

  /// Whether a column of text is read as numbers when it is compared with a number that
  /// `Dialect.number(fromText:)` gives, so that `'9.50'` equals 9.5 and is less than 10.
  ///
  /// If not, a program's number is compared with such a column as text, and only for equality.
  package let comparesTextWithNumbers: Bool

  /// Whether a save can switch foreign keys off for a write, so that no action runs and no reference is
  /// checked until stet looks them up at the end.
  ///
  /// If not, every reference must hold after each statement. stet then orders the rows by their
  /// references, and sends those that need each other as one `Batch` of the kind `knot`.
  package let suspendsForeignKeys: Bool

  /// Whether a statement writes one row, and runs all its triggers, before it comes to the next.
  ///
  /// If so, a batch is written in its order, and under triggers stet looks at each row just before it is
  /// written. If not, stet sends as many rows at once as do not depend on each other.
  package let writesRowByRow: Bool

  /// Whether the engine's own client writes files of rows that it reads back exactly, as psql's `\copy` does.
  ///
  /// If so, a file that is laid out just like one of those is read as that client means it.
  package let hasExactTextFiles: Bool

  /// Whether each call of a transaction is a round trip, so that it pays to ask ahead for work that goes
  /// row by row.
  package let answersOverNetwork: Bool

  /// Whether a save keeps every other writer out, who can then only try again until it finds a gap.
  ///
  /// If so, a batched save leaves such gaps even where it has not been asked to pause.
  package let locksWholeDatabase: Bool

  package init(
    convertsValuesAsItStores: Bool, distinguishesNamesByCase: Bool, comparesTextWithNumbers: Bool,
    suspendsForeignKeys: Bool, writesRowByRow: Bool, hasExactTextFiles: Bool,
    answersOverNetwork: Bool, locksWholeDatabase: Bool
  ) {
    self.locksWholeDatabase = locksWholeDatabase
    self.convertsValuesAsItStores = convertsValuesAsItStores
    self.distinguishesNamesByCase = distinguishesNamesByCase
    self.comparesTextWithNumbers = comparesTextWithNumbers
    self.suspendsForeignKeys = suspendsForeignKeys
    self.writesRowByRow = writesRowByRow
    self.hasExactTextFiles = hasExactTextFiles
    self.answersOverNetwork = answersOverNetwork
  }
}
