import StetDrafts

/// One column of a few records. Its cells are borrowed, since every start looks through some.
package struct Sample {
  private let records: [Record]
  private let column: Int

  package init(_ records: [Record] = [], column: Int = 0) {
    (self.records, self.column) = (records, column)
  }

  /// Those that are not NULL.
  var values: [Value] { records.map { $0[column] }.filter { !$0.isNull } }

  /// Stops at the first cell for which `body` returns false.
  func allSatisfy(_ body: (Cell) -> Bool) -> Bool {
    records.allSatisfy { $0.withCell(at: column, body) }
  }
}
