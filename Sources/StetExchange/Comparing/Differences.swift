import StetDrafts
import StetValues

/// How many rows of one table are only on one side, or differ.
package struct DifferenceCounts: CustomStringConvertible {
  package var onlyHere: Int = 0
  package var onlyThere: Int = 0
  package var different: Int = 0

  package var isEmpty: Bool { onlyHere + onlyThere + different == 0 }

  package var description: String {
    let parts = [(onlyHere, "only here"), (onlyThere, "only there"), (different, "different")]
    return isEmpty
      ? "no differences" : parts.filter { $0.0 > 0 }.map { "\($0) \($1)" }.commaSeparated
  }
}

package struct RowDifference {
  package typealias Values = [(field: Field, value: Value)]

  /// As this side has it, if it has the row.
  package let key: Values
  /// Nil on a side that lacks the row. Where both have it, just the fields that differ, in one order.
  package let here: Values?
  package let there: Values?

  package var onlySide: Side? { there == nil ? .here : here == nil ? .there : nil }
}
