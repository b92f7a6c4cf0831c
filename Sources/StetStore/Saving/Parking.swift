import StetDrafts

extension StoredTable {
  /// Gives a row a temporary value in place of its key in `pattern`, and returns the row as it then is.
  func park(_ change: RowChange, now: Record?, vacating pattern: KeyPattern) throws
    -> Record?
  {
    let refusal = { [name] (reason: String) in
      Refusal(
        "not saved: rows of \(name) exchange unique values, and \(reason); save it in two steps"
      )
    }
    let candidates = change.changedColumns.ascending.filter { columns[$0].generator == nil }
    let inputs = withSources(of: pattern.inputs)
    guard let old = now ?? change.baseline, let column = candidates.first(where: inputs.contains)
    else { throw refusal("no temporary value fits") }
    guard try !writer.firesTrigger(updating: ColumnSet([column])) else {
      throw refusal("an UPDATE trigger would see the temporary value that this needs")
    }
    // Below zero, so that a rowid leaves no trace in AUTOINCREMENT's counter.
    let number = Int64.random(in: -(1 << 52)..<(-(1 << 40)))
    let placeholder: Value =
      switch old[column] {
      case .text: Value("stet\(number)")
      case .blob: .blob(Array("stet\(number)".utf8))
      default: .integer(number)
      }
    let record = old.setting(
      column, to: try columns[column].affinity.applied(to: placeholder))
    try connection.execute("PRAGMA ignore_check_constraints = ON")
    defer {
      connection.uninterrupted { try? connection.execute("PRAGMA ignore_check_constraints = OFF") }
    }
    do {
      guard try writer.write(from: old, to: record) else {
        throw refusal("no temporary value fits")
      }
    } catch let error as DatabaseError where error.isConstraint || error.isAboutSQL {
      throw refusal("no temporary value fits")
    }
    return record
  }
}
