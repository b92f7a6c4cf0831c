import StetDrafts
import StetEngine
import StetHistory

/// Follows one record through the history: under each key that it has had and, once it has been deleted,
/// with all that went with it.
///
/// Say that save 1 edits invoice 7, save 2 deletes invoice 8, and save 3 erases their customer, and so
/// invoice 7. Save 3 leads to invoice 7 and that to save 1. Invoice 8 belonged to the customer when it was
/// deleted, which leads to save 2.
struct RowTrail {
  private let log: SaveLog
  private let view: StackView
  private let table: StoredTable
  private(set) var own: RowKeys
  /// The record and its dependants.
  private(set) var all: RowKeys
  private var found: [Int: LogEntry] = [:]
  /// The last version under each key that has been given up, by a delete or for another key.
  private var deleted: [RowAddress: RowChange] = [:]
  /// The last save that deleted the record. After it, a dependant's key may have passed to another row.
  private var horizon: Int = 0

  init(of key: [Value], in table: StoredTable, through log: SaveLog, view: StackView) throws {
    self.log = log
    self.view = view
    self.table = table
    own = try RowKeys(key, of: table, in: view)
    all = own
    var known = 0
    while own.count > known {
      known = own.count
      try followOwnKeys()
    }
    known = 0
    while horizon > 0, all.count + deleted.count > known {
      known = all.count + deleted.count
      try followDependants()
    }
  }

  /// Oldest first.
  var saves: [LogEntry] { found.sorted { $0.key < $1.key }.map(\.value) }

  private mutating func followOwnKeys() throws {
    let log = log
    try log.forEachSave(changing: table.lastingName) { entry, tables in
      var isDeleted = false
      for var saved in tables {
        saved.rows = try own.rows(among: saved)
        guard !saved.rows.isEmpty else { continue }
        found[entry.number] = entry
        try own.add(saved)
        try all.add(saved)
        let columns = saved.layout.keyColumns
        let renamed = saved.rows.filter {
          $0.after != nil && $0.changedColumns.contains(where: columns.contains)
        }
        for change in try presentDeletes(among: saved.with(renamed)) ?? [] {
          deleted[change.address] = change
        }
        isDeleted = isDeleted || saved.rows.contains { $0.after == nil }
      }
      if isDeleted { try addCompanions(in: entry) }
    }
  }

  /// All that a save deleted along with the record, but for other records of its table and what is theirs
  /// alone. A reference that was only declared at the time cannot be followed now, so the rest counts.
  private mutating func addCompanions(in entry: LogEntry) throws {
    horizon = max(horizon, entry.number)
    var deletes: [(saved: LoggedRows, change: RowChange)] = []
    for var saved in try log.rows(of: entry) {
      saved.rows.removeAll { $0.after != nil || $0.source == .bookkeeping }
      guard let changes = try presentDeletes(among: saved) else {
        try all.add(saved)
        continue
      }
      deletes += zip(saved.rows, changes).map { row, change in (saved.with([row]), change) }
    }
    let changes = deletes.map(\.change)
    let records = try changes.indices.filter { changes[$0].address.table == table.id }.map {
      index in
      (index: index, isOwn: try !own.rows(among: deletes[index].saved).isEmpty)
    }
    func family(isOwn: Bool, sparing spared: Set<Int> = []) throws -> Set<Int> {
      let roots = records.filter { $0.isOwn == isOwn && !spared.contains($0.index) }.map(\.index)
      return try view.dependants(among: changes, of: roots.map { changes[$0] }).union(roots)
    }
    let mine = try family(isOwn: true)
    let others = try family(isOwn: false, sparing: mine)
    for index in changes.indices where mine.contains(index) || !others.contains(index) {
      try all.add(deletes[index].saved)
      deleted[changes[index].address] = changes[index]
    }
  }

  private mutating func followDependants() throws {
    var names = Set(all.tableNames)
    var owning: [ForeignKey] = []
    for id in Set(deleted.keys.map(\.table)) {
      owning += try view.catalog.foreignKeys(to: view.catalog.stored(id)).filter(\.ownsItsRows)
    }
    names.formUnion(owning.map(\.child.lastingName))
    let owners = try owning.map { key in
      let parents = deleted.values.filter { $0.address.table == key.parent.id }.map(\.baseline)
      return (
        key: key, parents: Set(try view.keys(of: parents, in: key.parentKey).compactMap(\.self))
      )
    }
    let log = log
    for name in names {
      try log.forEachSave(changing: name) { entry, tables in
        for saved in tables where entry.number <= horizon {
          try addFormerChildren(among: saved, of: owners)
          let rows = try all.rows(among: saved)
          guard !rows.isEmpty else { continue }
          found[entry.number] = entry
          try all.add(saved.with(rows))
        }
      }
    }
  }

  /// Rows that were deleted before their parents were.
  private mutating func addFormerChildren(
    among saved: LoggedRows, of owners: [(key: ForeignKey, parents: Set<Record>)]
  ) throws {
    let gone = saved.with(saved.rows.filter { $0.after == nil })
    guard let changes = try presentDeletes(among: gone), let child = changes.first?.address.table
    else { return }
    for (key, parents) in owners where key.child.id == child {
      let references = try view.keys(of: changes.map(\.baseline), in: key.childKey)
      for index in changes.indices where references[index].map(parents.contains) == true {
        try all.add(gone.with([gone.rows[index]]))
        deleted[changes[index].address] = changes[index]
      }
    }
  }

  /// Nil if the table has gone, or has another key now.
  private func presentDeletes(among saved: LoggedRows) throws -> [RowChange]? {
    guard let (map, rows) = try saved.convertedIfPossible(in: view) else { return nil }
    return rows.compactMap(\.before).map { RowChange(map.table.address(of: $0), from: $0, to: nil) }
  }
}

extension LoggedRows {
  fileprivate func with(_ rows: [LoggedRow]) -> LoggedRows {
    var part = self
    part.rows = rows
    return part
  }
}

extension ForeignKey {
  /// Whether a row that refers by it cannot outlive its parent.
  fileprivate var ownsItsRows: Bool {
    onDelete == .cascade || isRequired
      || childColumns.allSatisfy { child.columns[$0].isNotNull || child.keyColumns.contains($0) }
  }
}
