import StetDrafts
import StetEngine

extension EntityMapping {
  func highestKey(in stored: StoredTable, of saved: StackView) throws -> Int64 {
    guard let root = root(of: stored) else { return 0 }
    return try saved.record(.rowid(root.placement.number), in: counters)?[counterColumn].integer
      ?? 0
  }

  /// Triggers keep derived attributes, and would count a rewound one twice.
  func neverRewound(in stored: StoredTable) -> ColumnSet {
    guard let root = root(of: stored) else { return ColumnSet() }
    let derived = attributes.filter { $0.holder.stored === stored && $0.isDerived }
    return ColumnSet([root.versionColumn] + derived.map(\.column))
  }

  func addingBookkeeping(to changes: [RowChange], in file: StackView) throws -> [RowChange] {
    var save = Ledger(changes, in: file)
    for link in toOnes {
      try save.noteTargetEntities(of: link)
    }
    for key in foreignKeys { try save.placeMembers(by: key) }
    for attribute in attributes where attribute.isTallied { save.restartTally(attribute) }
    let withInverse = Set(
      (toOnes.filter { $0.placement.backward != nil }.map(\.key)
        + toManys.flatMap { [$0.ownerKey, $0.memberKey].compactMap(\.self) }).map(
          ObjectIdentifier.init))
    for root in entities where root.placement.number == root.placement.rootNumber {
      let owners = foreignKeys.filter {
        $0.parent === root.stored && withInverse.contains(ObjectIdentifier($0))
      }
      .flatMap { key in
        let ends = foreignKeys.filter { $0.child === key.child && self.root(of: key.child) == nil }
        return save.changes(in: key.child).flatMap { key.parentKeys(touchedBy: $0, ends: ends) }
      }
      let places = foreignKeys.filter { $0.child === root.stored }.compactMap(\.placeColumn)
      try save.raiseVersions(in: root, andOf: owners, ignoring: places)
      try save.raiseCounter(of: root, in: counters, column: counterColumn)
    }
    return save.changes
  }
}

/// A save's changes, while what the app expects beside them is filled in.
private struct Ledger {

  private(set) var changes: [RowChange]
  private let file: StackView
  /// Where each table's own changes stand, without the rows that are added here.
  private let positions: [TableID: [Int]]

  init(_ changes: [RowChange], in file: StackView) {
    self.changes = changes
    self.file = file
    positions = Dictionary(grouping: changes.indices.filter { changes[$0].isChange }) {
      changes[$0].address.table
    }
  }

  private func positions(in table: StoredTable) -> [Int] { positions[table.id] ?? [] }

  func changes(in table: StoredTable) -> [RowChange] { positions(in: table).map { changes[$0] } }

  private mutating func set(_ column: Int, to value: Value, at position: Int) {
    changes[position].current = changes[position].current?.setting(column, to: value)
  }

  /// A reference to an entity that has subentities also says which of them it leads to.
  mutating func noteTargetEntities(of link: ToOne) throws {
    guard let column = link.entityColumn else { return }
    let moved = positions(in: link.holder.stored).filter {
      changes[$0].sets(link.column) && !changes[$0].restoresNull(in: column)
    }
    guard !moved.isEmpty else { return }
    let target = link.target
    var numbers: [Value: Value] = [:]
    for record in changes(in: target.stored).compactMap(\.current) {
      numbers[record[target.keyColumn]] = record[target.entityColumn]
    }
    for position in moved {
      let key = changes[position].current?[link.column] ?? .null
      let number =
        try numbers[key] ?? target.row(withKey: key, in: file)?.record[target.entityColumn] ?? .null
      numbers[key] = number
      set(column, to: number, at: position)
    }
  }

  /// The triggers count a row's members again as they come back.
  mutating func restartTally(_ attribute: MappedAttribute) {
    for position in positions(in: attribute.holder.stored)
    where changes[position].isInsert && changes[position].origin.retraction != nil
      && changes[position].current?[attribute.column].integer ?? 0 != 0
    {
      set(attribute.column, to: .integer(0), at: position)
    }
  }

  /// Keeps each owner's places distinct. A member that has none, or whose own is taken, goes last.
  mutating func placeMembers(by key: ForeignKey) throws {
    guard let column = key.placeColumn else { return }
    let ownerColumn = key.childColumns[0]
    let leaving = positions(in: key.child).filter {
      changes[$0].current == nil || changes[$0].sets(ownerColumn) || changes[$0].sets(column)
    }
    let absent = Set(leaving.map { changes[$0].address.id })
    let families = Dictionary(grouping: leaving) { changes[$0].current?[ownerColumn] }
    for case (let owner?, let members) in families {
      guard !owner.isNull else {
        for position in members
        where changes[position].origin.retraction == nil || !changes[position].sets(column) {
          set(column, to: .null, at: position)
        }
        continue
      }
      let owners = try file.row(in: key.parent, key: [owner]).map { [$0.record] } ?? []
      let others = try file.children(of: owners, by: key).joined().filter {
        !absent.contains($0.id)
      }
      place(
        members, in: column, under: ownerColumn,
        beside: Set(others.compactMap { $0.record[column].integer }))
    }
  }

  private mutating func place(
    _ members: [Int], in column: Int, under ownerColumn: Int, beside others: Set<Int64>
  ) {
    var (taken, displaced, unplaced): (Set<Int64>, [(place: Int64, position: Int)], [Int]) = (
      others, [], []
    )
    // Members that arrive together stay in their order, so those after a displaced one follow it.
    let firstClash =
      members.filter { changes[$0].sets(ownerColumn) && changes[$0].origin.retraction == nil }
      .compactMap { changes[$0].current?[column].integer }.filter(others.contains).min() ?? .max
    for position in members where !changes[position].restoresNull(in: column) {
      let change = changes[position]
      guard var place = change.current?[column].integer else {
        unplaced.append(position)
        continue
      }
      if change.origin.retraction != nil
        ? others.contains(place)
        : (taken.contains(place) || place > firstClash) && change.sets(ownerColumn)
      {
        displaced.append((place, position))
        continue
      }
      // Another writer has moved a member to the very same place.
      while change.origin.retraction == nil && taken.contains(place) { place &+= 1 }
      set(column, to: .integer(place), at: position)
      taken.insert(place)
    }
    var last = taken.max()
    for position in displaced.sorted(by: <).map(\.position) + unplaced {
      let next = Places.after(last)
      set(column, to: .integer(next), at: position)
      last = next
    }
  }

  /// `Z_OPT` rises once for a row that changes, and for one whose relationships do. A member's place belongs to its owner.
  mutating func raiseVersions(in root: MappedEntity, andOf owners: [Value], ignoring places: [Int])
    throws
  {
    func next(after record: Record) -> Value {
      .integer((record[root.versionColumn].integer ?? 0) &+ 1)
    }
    var settled: Set<Value> = []
    let isOwner = Set(owners).contains
    for position in positions(in: root.stored) {
      let change = changes[position]
      if !owners.isEmpty, let record = change.current ?? change.baseline {
        settled.insert(record[root.keyColumn])
      }
      guard let old = change.baseline,
        isOwner(old[root.keyColumn]) || change.without(ColumnSet(places)).isChange
      else { continue }
      set(root.versionColumn, to: next(after: old), at: position)
    }
    for key in owners where settled.insert(key).inserted {
      guard let row = try root.row(withKey: key, in: file) else { continue }
      add(row, of: root.stored, setting: root.versionColumn, to: next(after: row.record))
    }
  }

  /// `Z_MAX` is the last key handed out. The app's next insert fails if a row has passed it.
  mutating func raiseCounter(of root: MappedEntity, in counters: StoredTable, column: Int) throws {
    let inserted = changes(in: root.stored).filter { $0.baseline == nil }
    guard let highest = inserted.compactMap({ $0.current?[root.keyColumn].integer }).max() else {
      return
    }
    let id = RowID.rowid(root.placement.number)
    guard let record = try file.record(id, in: counters) else {
      throw Refusal(.lostRegistration(entity: root.name))
    }
    guard record[column].integer ?? 0 < highest else { return }
    add(Row(id, record), of: counters, setting: column, to: .integer(highest))
  }

  private mutating func add(_ row: Row, of table: StoredTable, setting column: Int, to value: Value)
  {
    changes.append(
      RowChange(
        RowAddress(table.id, row.id), from: row.record, to: row.record.setting(column, to: value),
        origin: .bookkeeping))
  }
}
