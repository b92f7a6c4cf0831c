import StetDrafts
import StetEngine

/// One command that is staged in parts, each with its cascades before the next is worked out. The save
/// takes the parts together, and chooses an order for their rows that the engine accepts.
struct CommandSeries {
  let view: StackView
  /// What all its rows rest on, and what some of them were chosen by besides.
  var inputs: Inputs?
  var chosen: (rows: Set<RowAddress>, inputs: Inputs)?
  /// Each part's own changes.
  private(set) var parts: [[RowChange]] = []
  private var direct: [RowChange] = []
  private var cascades: [RowChange] = []

  init(in view: StackView) {
    self.view = view
  }

  /// Every edit so far, those of cascades too.
  var all: [RowChange] { direct + cascades }

  /// A row that was read earlier in the step, as it is by now. Nil if it has gone.
  func current(_ row: Row, at address: RowAddress) -> Record? {
    view.stack.netChange(at: address).map(\.current) ?? row.record
  }

  /// Stages what `edit` makes of each row as it is by now, or with nil deletes it. Rows that have gone
  /// meanwhile are left out. Returns all that changed.
  @discardableResult
  mutating func stage(_ rows: [Row], of table: StoredTable, _ edit: (Row) throws -> Record?) throws
    -> [RowChange]
  {
    try stage(
      rows.compactMap { row in
        let address = RowAddress(table.id, row.id)
        guard let now = current(row, at: address) else { return nil }
        return RowChange(address, from: now, to: try edit(Row(row.id, now)))
      })
  }

  @discardableResult
  mutating func stage(_ changes: [RowChange]) throws -> [RowChange] {
    var changes = changes.filter(\.isChange)
    guard !changes.isEmpty else { return [] }
    var chosenInputs = inputs ?? Inputs()
    chosenInputs.formUnion(chosen?.inputs ?? Inputs())
    let usual = Origin.series(isFirstPart: direct.isEmpty, inputs)
    let ofChosen = Origin.series(isFirstPart: direct.isEmpty, chosenInputs)
    for position in changes.indices where changes[position].origin == .direct {
      changes[position].origin =
        chosen?.rows.contains(changes[position].address) == true ? ofChosen : usual
    }
    try Interruption.check()
    guard direct.count + cascades.count + changes.count <= Limits.pendingRows else {
      throw Refusal(.tooManyRows)
    }
    for group in try view.catalog.groups(of: changes) {
      try view.catalog.table(showing: group.changes[0]).requireWritable()
    }
    let staged = try Stager.stage(command: changes, in: view)
    let own = staged.direct.changes
    parts.append(own)
    direct += own
    cascades += staged.cascades
    return own + staged.cascades
  }

  /// Each row once, under the cause of its last change.
  func outcome() throws -> (direct: [ChangeGroup], cascades: [RowChange]) {
    let net = all.netted.map { change in
      var change = change
      if let held = view.stack.netChange(at: change.address) {
        (change.current, change.origin) = (held.current, held.origin)
      }
      return change
    }
    return (
      try view.catalog.groups(of: net.filter { !$0.origin.isCascade }),
      net.filter(\.origin.isCascade)
    )
  }
}
