import StetDrafts
import StetEngine

/// What a proposal would change: each row once, before and after. It is data, and holds nothing to run.
package struct ProposedChanges {
  /// What the proposer typed, only to be shown.
  package var typedLines: [String] = []
  /// The ids of the patches whose changes it holds.
  package var patches: [String] = []
  /// If there are any, it has no rows of its own, and the history says what taking them back means.
  package var revertedSaves: [Int] = []
  /// Whether its tables are an Apple store's entities.
  package var isMapped: Bool = false
  package var tables: [ProposedTable] = []
  /// In their order. Inside one, stet chooses the order of the rows.
  package var commands: [[ProposedRow]] = []

  package init() {}

  package var holdsCopy: Bool { commands.contains { $0.contains { $0.copyMarks != nil } } }
}

/// A table as the proposer saw it.
package struct ProposedTable {
  /// As the history knows it, and as users do.
  package let storedName: String
  package let name: String
  package let keyColumns: [String]
  /// The columns of the fields that the proposer could read, but for generated ones.
  package let columns: [String]

  package init(storedName: String, name: String, keyColumns: [String], columns: [String]) {
    self.storedName = storedName
    self.name = name
    self.keyColumns = keyColumns
    self.columns = columns
  }
}

package struct ProposedRow {
  /// The values are part of the history's format.
  package enum Kind: Int64 {
    case insert = 1
    case update = 2
    case delete = 3
  }

  package struct Edit {
    /// A place in the table's `columns`.
    package let column: Int
    package let old: Value
    package let new: Value

    package init(column: Int, old: Value, new: Value) {
      self.column = column
      self.old = old
      self.new = new
    }
  }

  package let kind: Kind
  /// A place in the proposal's `tables`.
  package let table: Int
  package let id: RowID
  /// Whether it only follows from another row's change.
  package var isCascade: Bool = false
  /// Nil unless it comes from a second database.
  package var copyMarks: Retraction?
  /// For each of the table's `columns`, the digest of the value that the proposer saw. So a value that the
  /// proposal does not change, such as a password's hash, stays out of it. An insert has none.
  package var seen: [Int32] = []
  package var edits: [Edit] = []

  /// The other marks are for a revert or a trial, and would let a row past checks.
  package static let marksOfCopies: Retraction = [
    .copied, .neededAsParent, .takesDefaults, .countedAlready,
  ]

  package init(_ kind: Kind, table: Int, id: RowID) {
    self.kind = kind
    self.table = table
    self.id = id
  }

  package static func digest(of value: Value) -> Int32 {
    let whole = value.withCell(\.digest)
    return Int32(truncatingIfNeeded: whole ^ (whole >> 32))
  }
}
