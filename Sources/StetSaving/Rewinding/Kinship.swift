import StetDrafts
import StetEngine

extension StackView {
  /// The places of those `rows` that have a foreign key to one of the `owners`, or to another such row.
  /// Each change stands for the one version of a row that it has, or for its later one.
  package func dependants(among rows: [RowChange], of owners: [RowChange]) throws -> Set<Int> {
    let version = { (change: RowChange) in change.current ?? change.baseline }
    let places = Dictionary(grouping: rows.indices) { rows[$0].address.table }
    var found: Set<Int> = []
    var parents = owners
    while !parents.isEmpty {
      let parentsByTable = Dictionary(grouping: parents, by: \.address.table)
      parents = []
      for (table, places) in places {
        for key in try catalog.foreignKeys(from: catalog.stored(table)) {
          guard let family = parentsByTable[key.parent.id] else { continue }
          let wanted = Set(try keys(of: family.map(version), in: key.parentKey).compactMap(\.self))
          let references = try keys(of: places.map { version(rows[$0]) }, in: key.childKey)
          for case (let place, let reference?) in zip(places, references)
          where wanted.contains(reference) && found.insert(place).inserted {
            parents.append(rows[place])
          }
        }
      }
    }
    return found
  }
}
