import StetDrafts
import StetEngine

/// Rows of one table that are here already, around a copy.
typealias Neighbours = (crossing: TableCrossing, pairs: [RowPair])

/// Finds the copied rows that a count in one of their parents here includes already. The save undoes what
/// triggers add to the counts of all such a row's parents, so the copy must raise any other parent itself.
struct CountedParents {
  struct Roots {
    let crossing: TableCrossing
    /// Those that get their counts from the source.
    let settled: [RowID]
  }

  struct Parent {
    let crossing: TableCrossing
    let row: Row
    let fields: [FieldPair]
  }

  private(set) var countedRows: Set<RowAddress> = []
  /// The other parents of those rows.
  private(set) var toRaise: [Parent] = []

  init() {}

  init(
    of changes: [RowChange], among neighbours: [Neighbours], roots: Roots?, between sides: CopySides
  ) throws {
    let catalog = sides.here.catalog
    let groups = try catalog.groups(of: changes.filter(\.isChange)).filter(\.table.hasTriggers)
    guard !groups.isEmpty else { return }
    var settled: Set<RowAddress> = []
    var neighbours = neighbours
    if let roots {
      settled.formUnion(roots.settled.map { RowAddress(roots.crossing.stored.id, $0) })
      neighbours.append((roots.crossing, []))
    }
    var counting: [TableID: (crossing: TableCrossing, fields: [FieldPair])] = [:]
    for (id, entries) in Dictionary(grouping: neighbours, by: \.crossing.stored.id) {
      let counts = try KeptCounts(
        in: entries[0].crossing, keptBy: groups.map(\.table), between: sides)
      guard !counts.runningFields.isEmpty else { continue }
      counting[id] = (entries[0].crossing, counts.runningFields)
      let pairs = try counts.countingMissingChildren(among: entries.flatMap(\.pairs))
      settled.formUnion(pairs.map { RowAddress(id, $0.holder.id) })
    }
    guard !settled.isEmpty else { return }

    var links: [(child: RowAddress, address: RowAddress, parent: Parent)] = []
    for group in groups {
      for key in try catalog.foreignKeys(from: group.table) {
        guard let (crossing, fields) = counting[key.parent.id] else { continue }
        let children = group.writing(key.childKey.inputs)
        let parents = try sides.here.parents(of: children.compactMap(\.current), by: key)
        for case (let child, let row?) in zip(children, parents) {
          let parent = Parent(crossing: crossing, row: row, fields: fields)
          links.append((child.address, RowAddress(key.parent.id, row.id), parent))
        }
      }
    }
    countedRows = Set(links.filter { settled.contains($0.address) }.map(\.child))
    var seen = settled
    toRaise = links.filter { countedRows.contains($0.child) && seen.insert($0.address).inserted }
      .map(\.parent)
  }
}
