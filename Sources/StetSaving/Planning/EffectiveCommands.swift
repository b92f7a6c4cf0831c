import StetDrafts
import StetEngine

/// Takes out of a draft's commands what no save needs to write.
extension [[RowChange]] {
  /// A row that was added and deleted again is not written, unless it left a trace in another row.
  func withoutPassingRows(in catalog: Catalog) throws -> [[RowChange]] {
    let passing = passingRows
    guard !passing.isEmpty else { return self }
    let tableNames = try Set(passing.map(\.table)).map { try catalog.stored($0).name }
    let ids = Set(passing.map(\.id))
    let leavesTrace = contains { command in
      let lasting = command.filter { !passing.contains($0.address) }
      let readsTheirTable = tableNames.contains { name in
        lasting.first?.origin.inputs?.tables[name] != nil
      }
      let cascadesFromThem =
        lasting.count < command.count && lasting.contains(where: \.origin.isCascade)
      return readsTheirTable || cascadesFromThem || lasting.contains { $0.holdsKey(ofAny: ids) }
    }
    guard !leavesTrace else { return self }
    return map { command in command.filter { !passing.contains($0.address) } }
  }

  private var passingRows: Set<RowAddress> {
    guard count > 1 else { return [] }
    let inserted = Set(joined().lazy.filter(\.isInsert).map(\.address))
    guard !inserted.isEmpty else { return [] }
    let isDeletedAgain = { (edit: RowChange) in edit.isDelete && inserted.contains(edit.address) }
    guard joined().contains(where: isDeletedAgain) else { return [] }
    let net = [RowChange](joined()).netted
    return Set(net.filter { $0.baseline == nil && $0.current == nil }.map(\.address))
  }

  /// Reverts that follow each other are one set of rows, and so are copies. The others keep their places, empty.
  var joiningReverts: [[RowChange]] {
    var joined: [[RowChange]] = []
    var isAfterRevert = false
    for command in self {
      let isRevert = command.first?.origin.retraction != nil
      if isRevert, isAfterRevert, let last = joined.last, last.allSatisfy({ !$0.origin.isCascade }),
        command.allSatisfy({ !$0.origin.isCascade }),
        last.first?.isCopied == command.first?.isCopied
      {
        joined[joined.count - 1] = []
        joined.append((last + command).netted.filter(\.isChange))
      } else {
        joined.append(command)
      }
      isAfterRevert = isRevert
    }
    return joined
  }
}

extension RowChange {
  fileprivate func holdsKey(ofAny ids: Set<RowID>) -> Bool {
    unsavedKeyNumbers.contains { number in ids.contains(.unsaved(number)) }
  }

  /// The unsaved rows whose keys this row holds after the change, its own included.
  var unsavedKeyNumbers: [Int] {
    var numbers: [Int] = []
    current?.forEachUnsavedKey { _, number in numbers.append(number) }
    return numbers
  }
}
