import StetDrafts
import StetEngine
import StetSaving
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
  /// The fields of the records themselves that triggers keep up to date, and that are left to those.
  private(set) var fieldsLeftToTriggers: [Field] = []

  private let family: SourceFamily
  private let sides: CopySides
  /// For each member, the row here that has its key.
  private var holders: [Row?]
  /// The members whose holders are other records.
  private var contested: Set<Int> = []
  /// The source's rows that are written whole, and whose parents have yet to be looked for.
  private var unparented: [(table: StoredTable, rows: [Record])] = []
  private var members: [SourceFamily.Member] { family.members }

  init(bringing family: SourceFamily, between sides: CopySides) throws {
    self.family = family
    self.sides = sides
    result = CopyChanges(in: sides.here)
    holders = family.members.map { _ in nil }
    let placesByTable = family.placesByTable
    for places in placesByTable { try findHolders(of: places) }
    try findContested()
    for places in placesByTable { try bring(places) }
    for (key, rows) in family.referrers { try restoreReferences(of: rows, by: key) }
    try bringParents()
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
      let stamps = try crossing.creationStampsUnderReusableKey()
      waiting += places.filter { place in
        guard let holder = holders[place] else { return false }
        guard place >= family.rootCount else {
          let row = members[place].row.record
          let known = stamps.filter {
            !holder.record[$0.here.column].isNull && !row[$0.there.column].isNull
          }
          return !known.agree(here: holder.record, there: row)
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
    let kept = try columnsLeftToTriggers(inRootsAt: roots, by: crossing)
    try result.update(pairs(at: roots), by: crossing, keeping: kept)
    try result.contest(pairs(at: others), by: crossing)
    unparented.append((members[places[0]].table, records(at: missing + roots + others)))

    // A reference with ON DELETE CASCADE may be optional too.
    let staying = places.filter { holders[$0] != nil && !contested.contains($0) }
    var keys: [ForeignKey] = []
    for key in staying.lazy.flatMap({ [members] in members[$0].ownerKeys })
    where !keys.contains(where: { $0 === key }) { keys.append(key) }
    for key in keys {
      let owned = staying.filter { members[$0].ownerKeys.contains { $0 === key } }
      try restoreReferences(in: pairs(at: owned), by: key, crossing)
    }
  }

  private func pairs(at places: [Int]) -> [(holder: Row, row: Record)] {
    places.compactMap { place in holders[place].map { ($0, members[place].row.record) } }
  }

  /// A count of a record's children is right as the source has it only if those are the same on both sides.
  private mutating func columnsLeftToTriggers(inRootsAt places: [Int], by crossing: TableCrossing)
    throws -> ColumnSet
  {
    guard !places.isEmpty else { return ColumnSet() }
    let children = try family.childTables.compactMap { try sides.crossing(from: $0)?.stored }
    let kept = try sides.here.catalog.columns(of: crossing.stored, keptByTriggersOf: children)
    let differing = crossing.carried.filter { field in
      kept.contains(field.here.column)
        && pairs(at: places).contains { ![field].agree(here: $0.holder.record, there: $0.row) }
    }
    guard !differing.isEmpty, try !areChildrenAlike(ofRootsAt: places, by: crossing) else {
      return ColumnSet()
    }
    fieldsLeftToTriggers = differing.map(\.here)
    return kept
  }

  private func areChildrenAlike(ofRootsAt places: [Int], by crossing: TableCrossing) throws -> Bool
  {
    guard !holders.dropFirst(family.rootCount).contains(where: { $0 == nil }) else { return false }
    let roots = pairs(at: places)
    let ownKeys = try sides.here.catalog.foreignKeys(to: crossing.stored)
    return try sides.references(to: crossing.pair.there.stored).allSatisfy { key in
      guard let child = try sides.crossing(from: key.child), child.stored.hasTriggers,
        let columns = child.pair.fields(at: key.childColumns, on: .there)?.map(\.here.column),
        let ownKey = ownKeys.first(where: {
          $0.child === child.stored && $0.childColumns.sorted() == columns.sorted()
        })
      else { return true }
      var surplus: [Record: Int] = [:]
      for row in try sides.here.children(of: roots.map(\.holder.record), by: ownKey).joined() {
        surplus[child.carried.meaning(of: row.record, on: .here), default: 0] += 1
      }
      for row in try sides.there.children(of: roots.map(\.row), by: key).joined() {
        surplus[child.carried.meaning(of: row.record, on: .there), default: 0] -= 1
      }
      return surplus.values.allSatisfy { $0 == 0 }
    }
  }

  // MARK: Optional references

  private mutating func restoreReferences(of rows: [Row], by key: ForeignKey) throws {
    guard let crossing = try sides.crossing(from: key.child) else { return }
    let records = rows.map(\.record)
    let holders =
      try crossing.hasKey
      ? crossing.holders(of: records) : releasedTwins(of: rows, by: key, crossing)
    let pairs = zip(holders, records).compactMap { holder, row in holder.map { ($0, row) } }
    try restoreReferences(in: pairs, by: key, crossing)
  }

  /// Without a key, a row here is taken for the source's only if it has its rowid and all its other values.
  private func releasedTwins(of rows: [Row], by key: ForeignKey, _ crossing: TableCrossing) throws
    -> [Row?]
  {
    guard crossing.stored.isKeyedByRowid, key.child.isKeyedByRowid else {
      throw crossing.pair.keyRefusal
    }
    let others = crossing.carried.filter { !key.childColumns.contains($0.there.column) }
    return try zip(rows, sides.here.records(rows.map(\.id), in: crossing.stored)).map {
      row, record in
      record.flatMap { others.agree(here: $0, there: row.record) ? Row(row.id, $0) : nil }
    }
  }

  private mutating func restoreReferences(
    in pairs: [(holder: Row, row: Record)], by key: ForeignKey, _ crossing: TableCrossing
  ) throws {
    guard !pairs.isEmpty, let fields = crossing.pair.fields(at: key.childColumns, on: .there) else {
      return
    }
    let defaults =
      key.onDelete == .setDefault
      ? try sides.here.transaction.defaults(
        of: fields.map(\.here.column), in: crossing.stored, count: 1
      ).first
      : nil
    let released = pairs.filter { holder, row in
      let differing = fields.indices.filter { ![fields[$0]].agree(here: holder.record, there: row) }
      return !differing.isEmpty
        && differing.allSatisfy { position in
          let value = holder.record[fields[position].here.column]
          return value.isNull || value == defaults?[position]
        }
    }
    for (pair, values) in zip(released, try crossing.values(of: released.map(\.row), in: fields)) {
      try result.set(fields, of: pair.holder, to: values, by: crossing)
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
    let missing = zip(parents, found).filter { $1 == nil }.map(\.0)
    guard !missing.isEmpty else { return }
    // A parent that is referred to by another field than its key may find that key taken.
    let isFoundByKey =
      key.parentColumns.sorted() == crossing.pair.key(of: .here)?.map(\.there.column).sorted()
    let holders =
      try isFoundByKey || !crossing.hasKey
      ? missing.map { _ in nil } : crossing.holders(of: missing)
    try result.insert(
      zip(missing, holders).filter { $1 == nil }.map(\.0), by: crossing, as: .neededAsParent)
    try result.contest(
      zip(holders, missing).compactMap { holder, row in holder.map { ($0, row) } }, by: crossing)
    unparented.append((key.parent, missing))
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

extension Catalog {
  /// The columns that triggers set both when rows of some other tables come and when they go.
  fileprivate func columns(of table: StoredTable, keptByTriggersOf children: [StoredTable]) throws
    -> ColumnSet
  {
    let finder = ReachFinder(self)
    var coming = TriggerWork(finder: finder)
    var going = TriggerWork(finder: finder)
    for child in children {
      let anyRow = RowAddress(child.id, .rowid(0))
      try coming.note([RowChange(anyRow, from: nil, to: Record([]))])
      try going.note([RowChange(anyRow, from: Record([]), to: nil)])
    }
    return ColumnSet(
      coming.columnsSetFromAfar(in: table).ascending.filter(
        going.columnsSetFromAfar(in: table).contains))
  }
}
