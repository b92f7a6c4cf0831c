import StetDrafts
import StetEngine
import StetValues

/// What SQL gave for one row: new values, or nil to delete it. An insert has no row.
struct ComputedRow {
  let row: Row?
  var values: Record?
}

/// Runs SQL more than once, to tell unsaved keys from the data that happens to equal their stand-ins.
extension StandIns {
  private enum Settlement {
    case settled([ComputedRow])
    /// What came out otherwise with other stand-ins.
    case dependent(subject: String)
  }

  private static let mostTries: Int = 3

  // MARK: Reading

  /// Changes the stand-ins until a query gives the same with two sets of them, which shows that it took
  /// no data for a key. `run` hands its argument each row.
  ///
  /// Say that `new1` is 32733, and that a saved row has that number in `n`. The first run of `SELECT n`
  /// reads as `new1`. The second and third, with other stand-ins, both read as 32733, so the third set is
  /// kept. A query that never gives the same, such as one of the clock, ends with a set that none of its
  /// runs has shown.
  func chooseUnmistakable(by run: (_ body: (RowReader) -> Void) throws -> Void) throws {
    let windows = windows
    var digests: Set<Int> = []
    for _ in 0..<Self.mostTries {
      var digest = 0
      var shown: Set<Int64> = []
      try run { row in
        // A sum does not depend on the order of the rows.
        digest &+= hash(of: row)
        for case .integer(let value) in row.cells where windows.contains(where: { $0 ~= value }) {
          shown.insert(value)
        }
      }
      if !digests.insert(digest).inserted { return }
      guard change(avoiding: shown) else { throw Refusal(.tooManyRows) }
    }
  }

  private func hash(of row: RowReader) -> Int {
    var hasher = Hasher()
    for cell in row.cells {
      hasher.combine(Value(number(behind: cell).map(Cell.unsavedKey) ?? cell))
    }
    return hasher.finalize()
  }

  // MARK: Storing

  /// Runs SQL whose results go into a draft. What follows a stand-in becomes that key again, and all else
  /// that depends on one is refused.
  func settling(name: (_ position: Int) -> String, _ run: () throws -> [ComputedRow]) throws
    -> [ComputedRow]
  {
    var triesLeft = Self.mostTries
    while true {
      let first = try run()
      guard let usedNumber else { return first }
      switch try settle(first, name: name, run) {
      case .settled(let rows): return rows
      case .dependent(let subject):
        // A stand-in may only have met a saved number that equals it.
        triesLeft -= 1
        guard triesLeft > 0, mayBeMistaken, change(avoiding: shiftedValues) else {
          throw Refusal(.workedOutFromKey(subject: subject, number: usedNumber))
        }
      }
    }
  }

  private func settle(
    _ first: [ComputedRow], name: (_ position: Int) -> String, _ run: () throws -> [ComputedRow]
  ) throws -> Settlement {
    isShifted = true
    let second = try run()
    isShifted = false
    guard first.map(\.row?.id) == second.map(\.row?.id) else {
      return .dependent(subject: "the choice of rows")
    }
    var settled = first
    var third: [ComputedRow]?
    for place in first.indices {
      guard let one = first[place].values, let other = second[place].values else { continue }
      for position in one.columns(differingFrom: other) {
        if let usual = one[position].numeral, let number = number(behind: .integer(usual)),
          other[position].numeral == shiftedValue(of: number)
        {
          let key = Cell.unsavedKey(number)
          settled[place].values = settled[place].values?.setting(position, to: key)
          continue
        }
        // The clock or a random value also differs with the same stand-ins.
        third = try third ?? run()
        guard third?.count == first.count, third?[place].values?[position] != one[position],
          !spellsStandIn(one[position])
        else { return .dependent(subject: name(position)) }
      }
    }
    return .settled(settled)
  }

  private func spellsStandIn(_ value: Value) -> Bool {
    let numerals = value.string?.split { !$0.isNumber } ?? []
    return numerals.compactMap { Int64($0) }.contains { number(behind: .integer($0)) != nil }
  }
}

extension Value {
  /// An integer, or text that is just the digits of one.
  fileprivate var numeral: Int64? {
    integer ?? string.flatMap { text in Int64(text).flatMap { String($0) == text ? $0 : nil } }
  }
}
