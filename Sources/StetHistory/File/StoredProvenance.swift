import StetDrafts
import StetEngine

/// Where a save or a draft was made, as the history has it.
package struct StoredProvenance: Sendable {
  package let provenance: Provenance
  /// The identity of the history's file at that time.
  private let historyFile: String?

  /// From `Format.provenanceColumns`. Nil for work of an earlier format, which has none.
  init?(_ values: ArraySlice<Value>) throws {
    let values = Array(values)
    guard let place = values[0].string else { return nil }
    provenance = Provenance(
      place: place, role: values[1].string, marks: try Record(stored: values[2]))
    historyFile = values[3].string
  }

  /// For `Format.provenanceColumns`, once the history's file exists.
  static func values(of provenance: Provenance?, in history: HistoryFile) -> [Value] {
    guard let provenance else { return Format.provenanceColumns.map { _ in .null } }
    return [
      Value(provenance.place), provenance.role.map(Value.init) ?? .null,
      .blob(provenance.marks.bytes),
      history.identity.map(Value.init) ?? .null,
    ]
  }

  /// Where the work was made, unless that is the database of `view`.
  func elsewhere(than view: StackView, in history: HistoryFile) throws -> Elsewhere? {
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
