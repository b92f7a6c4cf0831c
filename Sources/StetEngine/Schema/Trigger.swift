import StetDrafts

/// When a trigger runs and what it can touch, by name. In doubt it tells too much, never too little.
package struct Trigger {
  package enum Event: Equatable {
    case insert, delete
    /// With no names, of any column.
    case update([String])
  }

  package struct Touch {
    package let table: String
    package let event: Event
    /// For `UPDATE … WHERE k = new.k`, the name `k`.
    package var ownRowColumn: String?
    /// The columns that an UPDATE works out afresh from many rows, as it may a sum or a count.
    package var summaries: [String] = []

    package init(table: String, event: Event) {
      (self.table, self.event) = (table, event)
    }
  }

  package let name: String
  package var event: Event = .insert
  /// Whether it runs before its row is written, and so also for one that an upsert then does not insert.
  package var isBefore: Bool = false
  package var writes: [Touch] = []
  package var reads: [String] = []
  /// Every name in its body, folded.
  package var mentions: Set<[UInt8]> = []

  /// The names that follow `old.`, in its WHEN clause too, folded.
  package var oldColumns: Set<[UInt8]> = []

  /// The columns to which it gives values as its own row is written, with no statement of its own.
  package var assignedColumns: ColumnSet = ColumnSet()

  /// Whether what it does may depend on the values: it has a WHEN clause, an IF or a CASE.
  package var isConditional: Bool = false

  /// Whether it runs code that may read and write any table.
  package var isOpaque: Bool = false

  /// Whether it is seen to write to another database, which no rollback takes back.
  package var hasOutsideEffects: Bool = false

  package init(name: String) {
    self.name = name
  }
}
