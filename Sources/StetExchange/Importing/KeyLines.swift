import StetDrafts

/// The line on which each key was seen. Ascending numbers, the usual case, need no hashing.
struct KeyLines {
  private var ascending: [(key: Int64, line: Int)] = []
  private var others: [Record: Int] = [:]
  private var isAscending: Bool = true

  /// Returns the earlier line if the key is a repeat.
  mutating func insert(_ key: Record, line: Int) -> Int? {
    if isAscending {
      if let number = key.onlyInteger, ascending.last.map({ $0.key < number }) ?? true {
        ascending.append((number, line))
        return nil
      }
      for (number, line) in ascending { others[Record([.integer(number)])] = line }
      (ascending, isAscending) = ([], false)
    }
    return others.updateValue(line, forKey: key)
  }
}

extension Record {
  var onlyInteger: Int64? {
    var found: Int64?
    forEachCell { position, cell in
      if position == 0, case .integer(let number) = cell { found = number } else { found = nil }
    }
    return found
  }
}
