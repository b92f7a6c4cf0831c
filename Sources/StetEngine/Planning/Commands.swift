import StetDrafts

extension [[RowChange]] {
  /// A row that was added and deleted again is not written, unless it left a trace in another.
  func withoutPassingRows(in catalog: Catalog) throws -> [[RowChange]] {
    let inserted = Set(joined().lazy.filter(\.isInsert).map(\.address))
    guard !inserted.isEmpty,
      joined().contains(where: { $0.isDelete && inserted.contains($0.address) })
    else { return self }
    let net = [RowChange](joined()).netted
    let passing = Set(net.filter { $0.baseline == nil && $0.current == nil }.map(\.address))
    let numbers = Set(passing.map(\.id))
    let tables = try Set(passing.map(\.table)).map { try catalog.stored($0).name }
    let leavesTrace = contains { command in
      let lasting = command.filter { !passing.contains($0.address) }
      var holdsKey = false
      for edit in lasting {
        edit.current?.forEachUnsavedKey { holdsKey = holdsKey || numbers.contains(.unsaved($1)) }
      }
      if case .computed(let inputs) = lasting.first?.origin,
        tables.contains(where: inputs.tables.keys.contains)
      {
        return true
      }
      return holdsKey
        || (lasting.count < command.count && lasting.contains(where: \.origin.isCascade))
    }
    return leavesTrace ? self : map { $0.filter { !passing.contains($0.address) } }
  }

  /// Reverts that follow each other are one set of rows.
  var joiningReverts: [[RowChange]] {
    let isRevert = { (command: [RowChange]) in command.allSatisfy { $0.origin.retraction != nil } }
    return reduce(into: []) { joined, command in
      guard isRevert(command), let last = joined.last, isRevert(last) else {
        return joined.append(command)
      }
      joined[joined.count - 1] = (last + command).netted.filter(\.isChange)
    }
  }
}
