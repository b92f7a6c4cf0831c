import StetDrafts

/// SQLite did not take one write. That need not end the save: a draft may have been invalid at that
/// point and mended since.
struct Rejection: Error {
  let cause: String
  var advice: String = "correct that, or cancel"
  /// False where no order of the changes would help.
  var isAboutOrder: Bool = true

  var refusal: Refusal { Refusal("not saved: \(cause); \(advice)") }

  var refusalOfOtherOrder: Refusal {
    guard isAboutOrder else { return refusal }
    return Refusal(
      "not saved: made in their order, the changes break a rule on the way (\(cause)), and triggers "
        + "would notice another order; undo, and make them so that each step is valid")
  }
}

extension Catalog {
  /// Runs `body`, which writes one change and returns whether SQLite changed its row.
  func writing(_ change: RowChange, _ body: () throws -> Bool) throws {
    try Interruption.check()
    do {
      guard try !body() else { return }
    } catch let error as DatabaseError where error.isConstraint {
      let rejection = Rejection(cause: "\(try mention(change)): \(error.message)")
      throw error.isRaisedByTrigger ? rejection.refusal : rejection
    }
    throw Rejection(
      cause: "a trigger or a conflict clause dropped the change to \(try mention(change))",
      advice: "take that change back")
  }

  /// "person 3", or "person new1", for a message.
  func mention(_ change: RowChange) throws -> String {
    let record = change.baseline ?? change.current
    let table = try table(showing: record, in: stored(change.address.table))
    if case .unsaved(let number) = change.address.id { return "\(table.name) new\(number)" }
    return record.map(table.mention) ?? table.name
  }
}
