import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Works out what brings a family of the source's rows here. For a customer who was erased:
///
///     customer 5          missing here         insert
///     rental 76           belongs to 5 there   insert, or a conflict if its key is another customer's here
///     review 3            refers to 5 there    update, since its reference is NULL here
///     address 9           parent of 5 there    insert if it is missing, but not its other customers
struct CopyPlanner {
  private(set) var result: CopyChanges
  /// This side's, in whose layouts the changes are.
  let catalog: Catalog
  private(set) var counts: CountedParents = CountedParents()
  private(set) var remarks: [CopyRemark] = []
  /// The rows around the copy that are here already, and that its triggers may change.
  private(set) var neighbours: [Neighbours] = []

  private let family: SourceFamily
  private let sides: CopySides
  /// For each member, the row here that has its key.
  private var holders: [Row?]
  /// The members whose holders are other records.
  private var contested: Set<Int> = []
  /// The records themselves that are here, where triggers keep counts in them.
  private var roots: CountedParents.Roots?
  /// The source's rows that are written whole, and whose parents have yet to be looked for.
  private var unparented: [(table: StoredTable, rows: [Record])] = []
  private var members: [SourceFamily.Member] { family.members }

  init(bringing family: SourceFamily, between sides: CopySides) throws {
    self.family = family
    self.sides = sides
    result = CopyChanges(in: sides.here)
    catalog = sides.here.catalog
    holders = family.members.map { _ in nil }
    let placesByTable = family.placesByTable
    for places in placesByTable { try findHolders(of: places) }
    try findContested()
    for places in placesByTable { try bring(places) }
    for (key, rows) in family.referrers {
      guard let crossing = try sides.crossing(from: key.child) else { continue }
      let references = ReleasedReferences(by: key, in: crossing, of: sides.here)
      try references.restore(references.pairs(for: rows), in: &result)
    }
    try bringParents()
    counts = try CountedParents(of: result.changes, among: neighbours, roots: roots, between: sides)
    result.markAsCounted(where: counts.countedRows.contains)
  }

  private func crossing(for table: StoredTable, holding row: Record) throws -> TableCrossing {
    if let crossing = try sides.crossing(from: table) { return crossing }
    let mention = try sides.there.catalog.table(showing: row, in: table).mention(row)
    throw Refusal(.tableOnlyThere(table: table.name, row: mention))
  }

  private func crossing(forMemberAt place: Int) throws -> TableCrossing {
    try crossing(for: members[place].table, holding: members[place].row.record)
  }

  private func records(at places: [Int]) -> [Record] { places.map { members[$0].row.record } }

  // MARK: The family

  private mutating func findHolders(of places: [Int]) throws {
    let crossing = try crossing(forMemberAt: places[0])
    guard !crossing.hasKey else {
      for (place, row) in zip(places, try crossing.holders(of: records(at: places))) {
        holders[place] = row
      }
      return
    }
    let byOwner = Dictionary(grouping: places) {
      members[$0].ownerKeys.first.map(ObjectIdentifier.init)
    }
    for places in byOwner.values {
      guard let key = members[places[0]].ownerKeys.first else { throw crossing.pair.keyRefusal }
      for (place, row) in zip(places, try crossing.doubles(of: records(at: places), among: key)) {
        holders[place] = row
      }
    }
  }

  /// A dependant is another record here if it has another parent, and one of the records themselves if it was
  /// created at another time. So is what belongs here to such a row, however alike it looks.
  private mutating func findContested() throws {
    var waiting: [Int] = []
    for places in family.placesByTable {
      let crossing = try crossing(forMemberAt: places[0])
      let identity = try crossing.identity()
      waiting += places.filter { place in
        guard let holder = holders[place] else { return false }
        guard place >= family.rootCount else {
          return identity.wasCreatedAtOtherTime((holder, members[place].row.record))
        }
        return members[place].ownerKeys.contains { key in
          let fields = crossing.pair.fields(at: key.childColumns, on: .there) ?? []
          return !fields.filter { !holder.record[$0.here.column].isNull }
            .agree(here: holder.record, there: members[place].row.record)
        }
      }
    }
    while let place = waiting.popLast() {
      guard holders[place] != nil, contested.insert(place).inserted else { continue }
      waiting += members[place].dependants
    }
  }

  private mutating func bring(_ places: [Int]) throws {
    let crossing = try crossing(forMemberAt: places[0])
    let missing = places.filter { holders[$0] == nil }
    let roots = places.filter {
      $0 < family.rootCount && holders[$0] != nil && !contested.contains($0)
    }
    let others = places.filter(contested.contains)
    try result.insert(records(at: missing), by: crossing)
    try update(roots: pairs(at: roots), by: crossing)
    try result.contest(pairs(at: others), by: crossing)
    unparented.append((members[places[0]].table, records(at: missing + roots + others)))

    let staying = places.filter { holders[$0] != nil && !contested.contains($0) }
    neighbours.append((crossing, pairs(at: staying.filter { $0 >= family.rootCount })))
    // A reference with ON DELETE CASCADE may be optional too.
    var keys: [ForeignKey] = []
    for key in staying.lazy.flatMap({ [members] in members[$0].ownerKeys })
    where !keys.contains(where: { $0 === key }) { keys.append(key) }
    for key in keys {
      let owned = staying.filter { members[$0].ownerKeys.contains { $0 === key } }
      try ReleasedReferences(by: key, in: crossing, of: sides.here).restore(
        pairs(at: owned), in: &result)
    }
  }

  private func pairs(at places: [Int]) -> [RowPair] {
    places.compactMap { place in holders[place].map { ($0, members[place].row.record) } }
  }

  // MARK: Counts

  /// A count of a record's children is right as the source has it only if it ends up with just those.
  private mutating func update(roots: [RowPair], by crossing: TableCrossing) throws {
    guard !roots.isEmpty else { return }
    let tables = try family.childTables.compactMap { try sides.crossing(from: $0)?.stored }
    let counts = try KeptCounts(in: crossing, keptBy: tables, between: sides)
    guard !counts.fields.isEmpty else {
      return try result.update(roots, by: crossing, keeping: ColumnSet())
    }
    let verdicts = try zip(roots, counts.children(of: roots))
    let whole = verdicts.filter { $1 <= .missingDependants }.map(\.0)
    let others = verdicts.filter { $1 > .missingDependants }.map(\.0)
    try result.update(whole, by: crossing, keeping: ColumnSet())
    try result.update(others, by: crossing, keeping: ColumnSet(counts.fields.map(\.here.column)))
    self.roots = CountedParents.Roots(crossing: crossing, settled: whole.map(\.holder.id))
    for field in counts.fields
    where others.contains(where: { ![field].agree(here: $0.holder.record, there: $0.row) }) {
      remarks.append(.leftToTriggers(field.here))
    }
  }

  // MARK: Parents

  private mutating func bringParents() throws {
    var seen: Set<RowAddress> = []
    var next = 0
    while next < unparented.count {
      let (table, rows) = unparented[next]
      next += 1
      guard !rows.isEmpty, let child = try sides.crossing(from: table) else { continue }
      for key in try sides.references(from: table)
      where child.pair.fields(at: key.childColumns, on: .there) != nil {
        try Interruption.check()
        let parents = try inSource { try sides.there.distinctParents(of: rows, by: key) }.filter {
          row in
          let address = RowAddress(key.parent.id, row.id)
          return !family.contains(address) && seen.insert(address).inserted
        }
        try bring(parents: parents.map(\.record), referredToBy: key)
      }
    }
  }

  private mutating func bring(parents: [Record], referredToBy key: ForeignKey) throws {
    guard !parents.isEmpty else { return }
    let crossing = try crossing(for: key.parent, holding: parents[0])
    let found =
      try crossing.holders(of: parents, inColumns: key.parentColumns)
      ?? crossing.holders(of: parents)
    let identity = try crossing.identity()
    var (present, strangers): ([RowPair], [RowPair]) = ([], [])
    for case (let holder?, let row) in zip(found, parents) {
      if identity.isOtherRecord((holder, row)) {
        strangers.append((holder, row))
      } else {
        present.append((holder, row))
      }
    }
    neighbours.append((crossing, present))

    // A parent that is referred to by another field than its key may find that key taken.
    var missing = zip(parents, found).filter { $1 == nil }.map(\.0)
    let keyColumns = crossing.pair.key(of: .here)?.map(\.there.column).sorted()
    if !missing.isEmpty, keyColumns != nil, keyColumns != key.parentColumns.sorted() {
      let holders = try crossing.holders(of: missing)
      for case (let holder?, let row) in zip(holders, missing) { strangers.append((holder, row)) }
      missing = zip(missing, holders).filter { $1 == nil }.map(\.0)
    }
    try result.insert(missing, by: crossing, as: .neededAsParent)
    try result.contest(strangers, by: crossing)
    unparented.append((key.parent, missing + strangers.map(\.row)))

    guard !missing.isEmpty, let child = try sides.crossing(from: key.child)?.stored else { return }
    let counts = try KeptCounts(in: crossing, keptBy: [child], between: sides).runningFields
    for remark in counts.map({ CopyRemark.countOfParent($0.here) })
    where !remarks.contains(where: { $0.description == remark.description }) {
      remarks.append(remark)
    }
  }
}

extension StackView {
  fileprivate func distinctParents(of children: [Record], by key: ForeignKey) throws -> [Row] {
    var seen: Set<Record> = []
    let references = try keys(of: children, in: key.childKey).filter { reference in
      reference.map { seen.insert($0).inserted } == true
    }
    return try rows(withKeys: references, in: key.parentKey).compactMap(\.self)
  }
}
