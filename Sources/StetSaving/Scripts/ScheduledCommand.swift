import StetDrafts
import StetEngine

/// One command's edits in an order that the engine accepts, with the temporary values that this needs.
struct ScheduledCommand {
  struct Stage {
    let edits: [Write]
    let isKnot: Bool
  }

  /// The updates that give rows their temporary values, before the first stage.
  private(set) var temporaries: [Write] = []
  private(set) var stages: [Stage] = []
  let schedule: Schedule
  private var edits: [Write]

  init(_ edits: [Write], by rules: Schedule.Rules, in saved: StackView) throws {
    self.edits = edits
    schedule = try Schedule(edits.map(\.change), by: rules, in: saved)
    fillStages()
  }

  /// A cascaded row needs none of its own, since it follows its parent to one.
  var needsTemporaryValues: Bool { !circularWaits.isEmpty }

  private var circularWaits: [UniqueOrder.Wait] {
    schedule.circularWaits.filter { !edits[$0.holder].isPredicted }
  }

  /// Throws a `Rejection` if no temporary value will do.
  mutating func takeTemporaryValues(
    from parking: Parking, foreignKeys: (Write) throws -> Parking.ForeignKeys
  ) throws {
    guard needsTemporaryValues else { return }
    var changes = edits.map(\.change)
    let modes = try edits.map(foreignKeys)
    for (row, change) in try parking.park(
      circularWaits, among: &changes, foreignKeys: { modes[$0] })
    {
      var temporary = edits[row]
      temporary.change = change
      temporaries.append(temporary)
      edits[row].change = changes[row]
    }
    fillStages()
  }

  private mutating func fillStages() {
    stages = schedule.stages.map { stage in
      Stage(edits: schedule.isAsGiven ? edits : stage.rows.map { edits[$0] }, isKnot: stage.isKnot)
    }
  }
}
