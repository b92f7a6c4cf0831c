import StetDrafts
import StetEngine

extension WriteTarget {
  /// Gives a row a temporary value in place of its key in `pattern`, and returns the row as it then is.
  func park(_ change: RowChange, now: Record?, vacating pattern: KeyPattern) throws
    -> Record?
  {
    let table = try catalog.stored(change.address.table)
    let refusal = { (isSeenByTrigger: Bool) in
      Refusal(.swap(table: table.name, isSeenByTrigger: isSeenByTrigger))
    }
    let candidates = change.changedColumns.ascending.filter { table.columns[$0].generator == nil }
    let inputs = table.withSources(of: pattern.inputs)
    guard let old = now ?? change.baseline, let column = candidates.first(where: inputs.contains)
    else { throw refusal(false) }
    guard try !writer(table).firesTrigger(updating: ColumnSet([column])) else {
      throw refusal(true)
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
      column, to: try table.columns[column].affinity.applied(to: placeholder))
    try connection.execute("PRAGMA ignore_check_constraints = ON")
    defer {
      connection.tidyUp("PRAGMA ignore_check_constraints = OFF")
    }
    do {
      guard try writer(table).write(from: old, to: record) else {
        throw refusal(false)
      }
    } catch let error as DatabaseError where error.isConstraint || error.isAboutSQL {
      throw refusal(false)
    }
    return record
  }
}
