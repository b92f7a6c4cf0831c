import StetDrafts

/// One change of one row, at its place in a save.
package struct Write {
  package var change: RowChange
  /// The number of the command that it belongs to. Within one, stet chooses the order of the rows.
  package var command: Int
  /// Whether the engine's foreign-key actions stay off, because the plan lists their rows itself.
  var isLiteral: Bool = false
  /// Whether a trigger can see this version of a row that a later write changes again.
  var isObserved: Bool = false
  /// Whether a foreign-key action is to make it. It is then only there so that others are ordered by it.
  var isPredicted: Bool = false

  init(change: RowChange, command: Int, isLiteral: Bool = false) {
    self.change = change
    self.command = command
    self.isLiteral = isLiteral
  }

  /// What was read to work it out.
  package var inputs: Inputs? { change.origin.inputs }
}

/// The writes of one command, and the edits that the engine's actions are expected to make after them.
struct PlannedCommand {
  struct Cascade {
    let command: Int
    /// How many of the command's writes were staged before it.
    var writeCount: Int
    let edits: [RowChange]
  }

  var writes: [Write] = []
  var cascades: [Cascade] = []

  var cascadedEdits: [RowChange] {
    cascades.count == 1 ? cascades[0].edits : cascades.flatMap(\.edits)
  }

  /// Its writes, and its cascades as predicted ones, in the order in which they were staged.
  var edits: [Write] {
    var edits: [Write] = []
    var next = 0
    for cascade in cascades {
      edits += writes[next..<cascade.writeCount]
      edits += cascade.edits.map { change in
        var edit = Write(change: change, command: cascade.command)
        edit.isPredicted = true
        return edit
      }
      next = cascade.writeCount
    }
    return edits + writes[next...]
  }

  /// Makes a later command part of this one.
  mutating func absorb(_ later: PlannedCommand) {
    for var cascade in later.cascades {
      cascade.writeCount += writes.count
      cascades.append(cascade)
    }
    writes += later.writes
  }
}
