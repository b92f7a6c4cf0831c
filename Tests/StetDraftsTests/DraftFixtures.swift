import StetDrafts

func address(_ rowid: Int) -> RowAddress {
  RowAddress(TableID(0), .rowid(Int64(rowid)))
}

func record(_ numbers: Int...) -> Record {
  Record(numbers.map { .integer(Int64($0)) })
}

func change(_ rowid: Int, _ old: Record?, _ new: Record?) -> RowChange {
  RowChange(address(rowid), from: old, to: new)
}

extension Draft {
  mutating func step(_ changes: RowChange...) {
    stage(changes)
    finishStep()
  }
}

extension DraftStack {
  mutating func open() {
    apply(.push(nil, currentTable: nil))
  }

  mutating func step(_ changes: RowChange...) {
    apply(.stage(changes))
    apply(.finishStep(isUndoable: true))
  }
}
