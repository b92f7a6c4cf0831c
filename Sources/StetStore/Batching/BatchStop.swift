import StetDrafts
import StetValues

/// A batched save that has stopped after some of its parts. The other rows are still in the draft.
package struct BatchStop: Error, CustomStringConvertible {
  /// Of the parts that are saved.
  package let report: SaveReport
  package let rowsLeft: Int
  package let cause: any Error

  package var description: String { "\(progress): \(cause)" }

  package var progress: String {
    let number = report.number.map { " as #\($0)" } ?? ""
    let count = report.tally.total
    return "\(counted(count, "row")) \(count == 1 ? "is" : "are") saved\(number), and \(rowsLeft) "
      + "\(rowsLeft == 1 ? "is" : "are") not"
  }
}

extension SaveReport {
  /// Adds the report of a later part.
  mutating func absorb(_ part: SaveReport) {
    number = number ?? part.number
    tally.add(part.tally)
    for effect in part.triggers { addTriggers(effect.tally, in: effect.table) }
    inserted += part.inserted
    mergedCount += part.merged.count
    warnings += part.warnings.filter { !warnings.contains($0) }
    accepted += part.accepted.filter { !accepted.contains($0) }
    partCount += 1
  }
}
