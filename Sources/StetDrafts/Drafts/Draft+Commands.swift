/// The order in which a draft's changes were made. It is read off the undo log, so `undo`, a merge
/// and a change of columns keep it right at no cost.
extension Draft {
  /// Each command's own changes and then its cascades, every one from the row as it was just before.
  package var commands: [[RowChange]] {
    var commands: [[RowChange]] = []
    var command: [RowChange] = []
    forEachEditLatestFirst { edit, startsCommand in
      if edit.isChange { command.append(edit) }
      if startsCommand && !command.isEmpty {
        commands.append(command.reversed())
        command = []
      }
      return true
    }
    return commands.reversed()
  }

  /// The latest edit of any row that `isWanted`.
  package func lastEdit(where isWanted: (RowChange) throws -> Bool) rethrows -> RowChange? {
    var found: RowChange?
    try forEachEditLatestFirst { edit, _ in
      if try isWanted(edit) { found = edit }
      return found == nil
    }
    return found
  }

  /// For a draft of deletes, whether some row was changed in another way first.
  package var deletesEditedRow: Bool {
    steps.opening.count + steps.done.reduce(0) { $0 + $1.count } != changeCount
  }

  /// Whether `changes` is all that `commands` would tell.
  package var isOneCommand: Bool {
    guard steps.opening.isEmpty, steps.done.count == 1, steps.done[0].count == changeCount else {
      return false
    }
    return zip(steps.done[0], steps.done[0].dropFirst()).allSatisfy {
      $0.slot < $1.slot && $1.mark == .none
    }
  }

  /// Goes on while `body` returns true.
  private func forEachEditLatestFirst(_ body: (RowChange, _ startsCommand: Bool) throws -> Bool)
    rethrows
  {
    // A step that is still open has not made these edits what they are.
    var later = Dictionary(steps.open.map { ($0.slot, $0) }) { first, _ in first }
    for index in (-1..<steps.done.count).reversed() {
      let step = index < 0 ? steps.opening : steps.done[index]
      for (position, delta) in zip(step.indices, step).reversed() {
        guard delta.mark != .rewinds else { return }
        let entry = rows.entries[delta.slot]
        let result =
          later.updateValue(delta, forKey: delta.slot)
          ?? Delta(delta.slot, entry.current, entry.origin)
        let edit = RowChange(
          entry.address, from: delta.record, to: result.record, origin: result.origin)
        guard try body(edit, position == 0 || delta.mark == .startsCommand) else { return }
      }
    }
  }
}

extension [RowChange] {
  /// One change for each row, from before its first edit to after its last, in the order of the first.
  package var netted: [RowChange] {
    var net = RowMap()
    for edit in self {
      if let slot = net.slot(of: edit.address) {
        (net.entries[slot].current, net.entries[slot].origin) = (edit.current, edit.origin)
      } else {
        _ = net.append(edit)
      }
    }
    return net.entries
  }
}
