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
    let derived = attributes.filter { $0.holder.stored === stored && $0.model.isDerived }
    return ColumnSet([root.versionColumn] + derived.map(\.column))
  }

  func addingBookkeeping(to changes: [RowChange], in file: StackView) throws -> [RowChange] {
    var save = Ledger(changes, in: file)
    for link in toOnes {
      try save.noteTargetEntities(of: link)
      try save.placeMembers(of: link)
    }
    for root in entities where root.placement.number == root.placement.rootNumber {
      let owners = toManys.filter { $0.owner.stored === root.stored }.flatMap { toMany in
        save.changes(in: toMany.ownerKey.child).flatMap(toMany.ownerKeys)
      }
      try save.raiseVersions(in: root, andOf: owners)
      try save.raiseCounter(of: root, in: counters, column: counterColumn)
    }
    return save.changes
  }
}

/// A save's changes, while what the app expects beside them is filled in.
private struct Ledger {
  private static let firstPlace: Int64 = 2048
  private static let placeStep: Int64 = 1024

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
    let moved = positions(in: link.holder.stored).filter { changes[$0].sets(link.column) }
    guard let column = link.entityColumn, !moved.isEmpty else { return }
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

  /// A row that joins an ordered relationship goes last. One that `revert` puts back brings its
  /// old place, and keeps it if that is still free.
  mutating func placeMembers(of link: ToOne) throws {
    guard let column = link.orderColumn else { return }
    let all = positions(in: link.holder.stored)
    let leaving = all.filter { changes[$0].current == nil || changes[$0].sets(link.column) }
    let absent = Set(leaving.map { changes[$0].address.id })
    var places: [Value: (taken: Set<Int64>, last: Int64)] = [:]
    for position in leaving {
      guard let record = changes[position].current else { continue }
      let owner = record[link.column]
      guard !owner.isNull else {
        set(column, to: .null, at: position)
        continue
      }
      var (taken, last) = try places.removeValue(forKey: owner) ?? savedPlaces(under: owner)
      var place = record[column].integer ?? 0
      if !changes[position].sets(column) || taken.contains(place) {
        // Never the place it had under its last owner, or `revert` could not tell that it moved.
        place = last &+ Self.placeStep == place ? place &+ Self.placeStep : last &+ Self.placeStep
      }
      set(column, to: .integer(place), at: position)
      taken.insert(place)
      last = max(last, place)
      places[owner] = (taken, last)
    }

    func savedPlaces(under owner: Value) throws -> (taken: Set<Int64>, last: Int64) {
      let owners = try link.target.row(withKey: owner, in: file).map { [$0.record] } ?? []
      let members = try file.children(of: owners, by: link.key).joined()
      let taken = members.filter { !absent.contains($0.id) }.compactMap {
        $0.record[column].integer
      }
      return (Set(taken), taken.max() ?? Self.firstPlace - Self.placeStep)
    }
  }

  /// `Z_OPT` rises once for a row that changes, and for one whose to-many relationships do.
  mutating func raiseVersions(in root: MappedEntity, andOf owners: [Value]) throws {
    func next(after record: Record) -> Value {
      .integer((record[root.versionColumn].integer ?? 0) &+ 1)
    }
    var settled: Set<Value> = []
    for position in positions(in: root.stored) {
      let change = changes[position]
      if !owners.isEmpty, let record = change.current ?? change.baseline {
        settled.insert(record[root.keyColumn])
      }
      if let old = change.baseline { set(root.versionColumn, to: next(after: old), at: position) }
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
