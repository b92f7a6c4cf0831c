import StetDrafts
import StetEngine
import StetValues

/// Tells the fields that a revert leaves alone: those that a trigger sets to the clock, and versions that
/// it raises, on the row being written. It goes by what the triggers can do and by what a value has done.
///
/// A `paid_at` that is set on some condition, or a count of failed logins, moves as a stamp does and is
/// data. So a field whose name does not say that it is a stamp is one only if no condition is attached.
package struct Stamps {
  /// When the triggers ran.
  private let times: [Moment]

  /// Clocks differ, and a stamp may be in any zone.
  private static let tolerance: Int64 = 26 * Moment.hour
  private static let units: [TimeUnit] = [
    .unixSeconds, .unixMilliseconds, .unixMicroseconds, .appleSeconds, .julianDay,
  ]
  private static let timeWords: [String] = ["updat", "modif", "changed", "touched", "mtime"]
  private static let versionWords: [String] = ["version", "revision"]

  package init(around times: [Moment]) {
    self.times = times
  }

  package func isStamp(_ column: Int, of table: StoredTable, from old: Value, to new: Value) -> Bool
  {
    guard table.mayStamp(column) else { return false }
    let triggers = table.updateTriggers(setting: column).filter { !$0.isConditional }
    guard let before = old.integer, let after = new.integer, !isClock(new) else {
      return isClock(new) && (Self.isNamedStamp(column, of: table) || !triggers.isEmpty)
    }
    guard !Self.isNamedVersion(column, of: table) else { return after > before }
    return after == before &+ 1 && triggers.contains { $0.event == .update([]) }
  }

  /// The same for a value that a trigger has just overwritten, so that it cannot be put back. If the
  /// reverted save had that trigger do likewise, its condition is taken for a guard against needless stamps.
  func isStampedOver(
    _ column: Int, of table: StoredTable, from old: Value, to new: Value, asInSave: Bool
  ) -> Bool {
    guard !isStamp(column, of: table, from: old, to: new) else { return true }
    guard table.mayStamp(column) else { return false }
    let isUnconditional = table.updateTriggers(setting: column).contains { !$0.isConditional }
    guard asInSave || isUnconditional || Self.isNamedStamp(column, of: table) else { return false }
    guard let before = old.integer, let after = new.integer, !isClock(new) else {
      return isClock(new) || new.string.flatMap(Moment.init(iso:)) != nil
    }
    return after == before &+ 1
  }

  /// Whether a column is a stamp by its name, whatever it holds.
  package static func isNamedStamp(_ column: Int, of table: StoredTable) -> Bool {
    let name = table.columns[column].name.lowercased()
    let isTime =
      timeWords.contains(where: name.holds) && !name.hasSuffix("by") && !name.hasSuffix("id")
    return table.mayStamp(column) && (isTime || isNamedVersion(column, of: table))
  }

  func isClock(_ value: Value) -> Bool {
    let moments =
      value.string.map { text in [Moment(iso: text)] } ?? Self.units.map { $0.moment(of: value) }
    return moments.compactMap(\.self).contains { moment in
      times.contains { abs($0.unixMicroseconds - moment.unixMicroseconds) <= Self.tolerance }
    }
  }

  private static func isNamedVersion(_ column: Int, of table: StoredTable) -> Bool {
    let name = table.columns[column].name.lowercased()
    return name == "rev" || name.hasSuffix("_rev") || versionWords.contains(where: name.hasSuffix)
  }
}

extension StoredTable {
  /// Whether one of its own triggers may set a column.
  fileprivate func mayStamp(_ column: Int) -> Bool {
    triggers.contains { trigger in
      trigger.isOpaque || trigger.assignedColumns.contains(column)
        || trigger.writes.contains { write in updates(column, by: write) }
    }
  }

  /// Those that set it in the very row that fired them, and not as a count in a neighbour.
  fileprivate func updateTriggers(setting column: Int) -> [Trigger] {
    triggers.filter { trigger in
      guard case .update = trigger.event else { return false }
      return trigger.assignedColumns.contains(column)
        || trigger.writes.contains { write in
          updates(column, by: write) && write.ownRowColumn.map(identifiesRow) == true
        }
    }
  }

  private func updates(_ column: Int, by write: Trigger.Touch) -> Bool {
    guard write.table.folded == lastingName.folded, case .update(let names) = write.event else {
      return false
    }
    return names.isEmpty || names.contains { self.column(calledInSQL: $0) == column }
  }
}
