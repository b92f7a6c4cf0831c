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

  /// Whether every cell is NULL.
  package var isBlank: Bool { allSatisfy(\.isNull) }

  /// Stops at the first cell for which `body` returns false.
  func allSatisfy(_ body: (Cell) -> Bool) -> Bool {
    records.allSatisfy { $0.withCell(at: column, body) }
  }

  /// How many cells are neither NULL nor empty, or nil once one of those fails `test`.
  func count(ifAll test: (Cell) -> Bool) -> Int? {
    var count = 0
    let holds = allSatisfy { cell in
      guard !cell.isBlank else { return true }
      count += 1
      return test(cell)
    }
    return holds ? count : nil
  }

  /// Whether at least two thirds of those cells pass. It gives up after a few that all fail.
  func mostlySatisfies(_ test: (Cell) -> Bool) -> Bool {
    var (passed, failed) = (0, 0)
    _ = allSatisfy { cell in
      guard !cell.isBlank else { return true }
      if test(cell) { passed += 1 } else { failed += 1 }
      return failed < passed + 4 && passed < failed + 16
    }
    return passed > 0 && passed >= failed * 2
  }
}

extension Cell {
  fileprivate var isBlank: Bool {
    switch self {
    case .null, .unsavedKey: true
    case .text(let bytes), .blob(let bytes): bytes.isEmpty
    case .integer, .real: false
    }
  }
}
