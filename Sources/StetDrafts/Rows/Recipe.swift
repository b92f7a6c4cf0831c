/// How a command chose its rows or worked out their values, so that a save can do that again on the
/// data as it is by then. All of one command's rows share one, and two are equal only if they are that one.
package final class Recipe: Equatable, Sendable {
  package enum Work: Sendable {
    /// `sql` is a condition that chose the rows.
    case choice
    /// `sql` is the expression that gave a field its values.
    case value(field: String)
    /// The same, in a command that does more, and that so can be checked but not repeated.
    case part(field: String)
    /// `sql` is an INSERT, UPDATE or DELETE.
    case statement
    case erase(roots: [RowID], Scope)
    case copy
  }

  /// How far a deletion reaches. The names are part of the history's format.
  package enum Scope: String, Sendable {
    /// To all that cannot exist without the rows.
    case dependants = "erase"
    /// Only as far as ON DELETE says, in the schema or in a declaration.
    case actions = "delete"
  }

  /// SQL as a user typed it, with all that it takes to read it again.
  package struct Source: Sendable {
    package var sql: String
    package var parameters: [String: Parameter] = [:]
    package var unsavedNumberOffset: Int = 0

    package init(sql: String) {
      self.sql = sql
    }
  }

  /// Stands in for SQL that gives something else each time. Its results show whether the data behind
  /// the real ones has changed.
  ///
  ///     typed      price * (1 + random() % 2)
  ///     steady     price * (1 + 0 % 2)
  package struct Witness: Sendable {
    package let sql: String
    /// Of what it gave for each row when the command was staged.
    package let digests: [RowID: Int64]

    package init(sql: String, digests: [RowID: Int64]) {
      self.sql = sql
      self.digests = digests
    }
  }

  package let work: Work
  /// As users know it.
  package let tableName: String
  package let source: Source
  /// It has no recipes of its own.
  package let reads: Inputs
  package let witness: Witness?
  /// How many rows a condition chose, or a statement changed.
  package let rowCount: Int
  /// How often others' work has made it give other values.
  package let reworkCount: Int

  package init(
    _ work: Work, in tableName: String, source: Source = Source(sql: ""), reads: Inputs = Inputs(),
    witness: Witness? = nil, rowCount: Int = 0, reworkCount: Int = 0
  ) {
    self.work = work
    self.tableName = tableName
    self.source = source
    self.reads = reads
    self.witness = witness
    self.rowCount = rowCount
    self.reworkCount = reworkCount
  }

  package static func == (left: Recipe, right: Recipe) -> Bool { left === right }

  /// The SQL that gives the same for as long as the data is the same.
  package var steadySource: Source {
    var steady = source
    steady.sql = witness?.sql ?? source.sql
    return steady
  }

  /// Whether it rests on more than the rows that it changes.
  package var readsOtherRows: Bool {
    switch work {
    case .erase, .copy: true
    case .choice, .value, .part, .statement: !reads.tables.isEmpty
    }
  }
}

/// The moment at which a recipe was first followed. A draft keeps these even where nothing came of it.
package struct Reading: Sendable {
  package let recipe: Recipe
  /// How many commands came before it.
  package var position: Int
}
