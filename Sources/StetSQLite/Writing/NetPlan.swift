import StetDrafts
import StetEngine

/// For a draft that the engine cannot take as it was made, such as a swap of unique values: each row
/// is written once, as the draft shows it and cascades included, at the place of its last change.
struct NetPlan {
  let writes: [Write]
  /// Whether a trigger could tell this from the changes as they were made.
  private(set) var isNoticeable: Bool = false

  init(_ plan: WritePlan, changes: [RowChange]) throws {
    var last: [RowAddress: (position: Int, write: Write)] = [:]
    for (position, write) in plan.writes.enumerated() {
      last[write.change.address] = (position, write)
      let acts = try !write.isLiteral && plan.finder.vacatesReferencedKey(write.change)
      if try write.isObserved || (acts && plan.finder.reach(of: write.change).watchesActions) {
        isNoticeable = true
      }
    }
    let placed = changes.map { change in
      let own = last[change.address].map { (command: $0.write.command, position: $0.position) }
      let predicted = plan.predictions[change.address].map { (command: $0, position: Int.max) }
      return (
        change: change, place: [own, predicted].compactMap(\.self).max(by: <) ?? (.max, .max)
      )
    }
    let inputs = Dictionary(grouping: plan.writes, by: \.change.address).mapValues(\.inputs)
    writes = try placed.sorted { $0.place < $1.place }.map { change, place in
      var write = Write(change: change, command: place.command)
      write.isLiteral = try plan.finder.vacatesReferencedKey(change)
      if let inputs = inputs[change.address] ?? nil { write.change.origin = .computed(inputs) }
      return write
    }
    if !isNoticeable { isNoticeable = try reordersTriggers(of: plan) }
  }

  /// Whether a unique value makes one command's row go before an earlier's that it has to do with.
  private func reordersTriggers(of plan: WritePlan) throws -> Bool {
    var (written, reached): ([TableID: Int], [TableID: Int]) = ([:], [:])
    var found = false
    try WriteOrder(writes.map(\.change), in: plan.view).forEachMove { move in
      guard case .write(let index) = move else { return }
      let (change, command) = (writes[index].change, writes[index].command)
      let tables = try plan.finder.reach(of: change).triggerTables
      let rivals = tables.flatMap { [written[$0], reached[$0]] } + [reached[change.address.table]]
      found = found || rivals.contains { $0 ?? -1 > command }
      written[change.address.table] = max(command, written[change.address.table] ?? -1)
      for table in tables { reached[table] = max(command, reached[table] ?? -1) }
    }
    return found
  }
}

extension [Write] {
  fileprivate var inputs: Inputs? {
    reduce(into: nil) { all, write in
      guard case .computed(var inputs) = write.change.origin else { return }
      all.map { inputs.formUnion($0) }
      all = inputs
    }
  }
}
