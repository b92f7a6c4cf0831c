import StetDrafts
import StetEngine

/// Where a save or a draft was made, as the history has it.
package struct StoredProvenance: Sendable {
  package let provenance: Provenance
  /// The identity of the history's file at that time.
  private let historyFile: String?

  /// From the place, the role, the marks and the history's identity. Nil for work of an earlier format.
  init?(_ values: ArraySlice<Value>) throws {
    let values = Array(values)
    guard let place = values[0].string else { return nil }
    provenance = Provenance(
      place: place, role: values[1].string, marks: try Record(stored: values[2]))
    historyFile = values[3].string
  }

  /// The first three of those.
  static func values(of provenance: Provenance?) -> [Value] {
    [
      Value(text: provenance?.place), Value(text: provenance?.role),
      provenance.map { .blob($0.marks.bytes) } ?? .null,
    ]
  }

  /// Where the work was made, unless that is the database of `view`.
  func elsewhere(than view: StackView, in history: any History) throws -> Elsewhere? {
    let hasMoved = historyFile != history.identity
    guard try !view.transaction.recognizes(provenance, hasHistoryMoved: hasMoved) else {
      return nil
    }
    let here = try view.transaction.provenance(ofWorkOn: [])
    return Elsewhere(place: provenance.place, isReplaced: here.place == provenance.place)
  }
}

/// Another database than the one that is open.
package struct Elsewhere: Sendable, CustomStringConvertible {
  package let place: String
  /// Whether the open one has taken its place.
  package let isReplaced: Bool

  package var description: String { isReplaced ? "another database at \(place)" : place }

  package func risk(ofSave number: Int?) -> Risk {
    .madeElsewhere(save: number, place: place, isReplaced: isReplaced)
  }
}
