import StetEngine
import StetStore

/// A table that one database has, or both.
package struct TableMatch {
  package let name: String
  /// Nil if both have it.
  package let onlySide: Side?
  /// As the source spells it.
  package let nameThere: String
  /// Whether it is a virtual table here, such as a full-text index, and so has no key.
  package var isVirtual: Bool = false
}

extension Store {
  /// All the tables of this database and of a second, by name.
  package func tableMatches(with source: Store) throws -> [TableMatch] {
    let own = try comparedTableNames()
    var others = try inSource(source.comparedTableNames)
    var matches: [TableMatch] = []
    for name in own {
      let place =
        others.firstIndex(of: name)
        ?? others.firstIndex { $0.lowercased() == name.lowercased() && !own.contains($0) }
      matches.append(
        TableMatch(
          name: name, onlySide: place == nil ? .here : nil,
          nameThere: place.map { others.remove(at: $0) } ?? name))
    }
    let virtual = try tableSummaries().filter { $0.kind == TableEntry.Kind.virtualTable.rawValue }
    for place in matches.indices where virtual.contains(where: { $0.name == matches[place].name }) {
      matches[place].isVirtual = true
    }
    matches += others.map { TableMatch(name: $0, onlySide: .there, nameThere: $0) }
    return matches.sorted { $0.name.lowercased() < $1.name.lowercased() }
  }

  /// A view only repeats its tables. So does a partition, unless it has to stand for itself.
  private func comparedTableNames() throws -> [String] {
    try tableSummaries().filter { summary in
      guard summary.kind == TableEntry.Kind.partition.rawValue else {
        return ["table", "virtual table", "entity"].contains(summary.kind)
      }
      return try table(named: summary.name).restriction == nil
    }.map(\.name)
  }
}
