import StetDrafts
import StetEngine
import StetStore

/// Some records of the source, with all that `erase` would do there: the rows that it would delete with
/// them, and those whose references it would empty.
struct SourceFamily {
  struct Member {
    let table: StoredTable
    let row: Row
    /// The references by which it cannot exist without another member. None for the records themselves.
    var ownerKeys: [ForeignKey] = []
    /// The places of the members that cannot exist without it.
    var dependants: [Int] = []
  }

  /// The records themselves come first, and each other member after one that it belongs to.
  private(set) var members: [Member]
  let rootCount: Int
  /// Rows with an optional reference to a member.
  private(set) var referrers: [(key: ForeignKey, rows: [Row])] = []
  /// All that could hold such rows or members, in the order in which they were met.
  private(set) var childTables: [StoredTable] = []
  private var places: [RowAddress: Int] = [:]

  init(of roots: [Row], in table: StoredTable, between sides: CopySides) throws {
    members = roots.map { Member(table: table, row: $0) }
    rootCount = roots.count
    for (place, root) in roots.enumerated() { places[RowAddress(table.id, root.id)] = place }
    var waiting = [members.indices][...]
    while let generation = waiting.popFirst() {
      for key in try sides.references(to: members[generation.lowerBound].table) {
        try Interruption.check()
        let countBefore = members.count
        try addChildren(of: generation, by: key, in: sides.there)
        if members.count > countBefore { waiting.append(countBefore..<members.count) }
      }
    }
  }

  func contains(_ address: RowAddress) -> Bool { places[address] != nil }

  /// The members' places, table by table.
  var placesByTable: [[Int]] {
    Dictionary(grouping: members.indices) { members[$0].table.id }.values.sorted { $0[0] < $1[0] }
  }

  private mutating func addChildren(of parents: Range<Int>, by key: ForeignKey, in view: StackView)
    throws
  {
    if !childTables.contains(where: { $0 === key.child }) { childTables.append(key.child) }
    let families = try inSource {
      try view.children(of: members[parents].map(\.row.record), by: key)
    }
    guard try view.catalog.fateOfChildren(by: key) == .deleted else {
      let rows = Array(families.joined())
      guard !rows.isEmpty else { return }
      if let known = referrers.firstIndex(where: { $0.key === key }) {
        return referrers[known].rows += rows
      }
      return referrers.append((key, rows))
    }
    for (parent, rows) in zip(parents, families) {
      for row in rows {
        let place = try place(of: row, in: key.child)
        guard place >= rootCount else { continue }
        members[place].ownerKeys.append(key)
        members[parent].dependants.append(place)
      }
    }
  }

  private mutating func place(of row: Row, in table: StoredTable) throws -> Int {
    let address = RowAddress(table.id, row.id)
    // Where an engine has no way to tell a table's rows apart, they all have one address.
    if table.hasIdentity, let known = places[address] { return known }
    guard members.count < Limits.pendingRows else { throw Refusal(.tooManyRows) }
    try Memory.hold(row.record)
    places[address] = members.count
    members.append(Member(table: table, row: row))
    return members.count - 1
  }
}
