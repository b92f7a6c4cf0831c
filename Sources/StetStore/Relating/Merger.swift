import StetDrafts
import StetEngine

/// Points every reference to one row at another, and deletes the first.
struct Merger {
  /// Some rows that are to follow a key to its new values.
  private struct Move {
    let key: ForeignKey
    let rows: [Row]
    let parent: Record
  }

  private(set) var series: CommandSeries
  private var view: StackView { series.view }
  private var catalog: Catalog { view.catalog }

  init(in view: StackView) {
    series = CommandSeries(in: view)
  }

  mutating func merge(_ source: Row, into target: Row, in table: StoredTable) throws {
    let own = RowAddress(table.id, source.id)
    var moves = try catalog.foreignKeys(to: table).map { key in
      let rows = try view.children(of: [source.record], by: key)[0].filter {
        RowAddress(key.child.id, $0.id) != own
      }
      return Move(key: key, rows: rows, parent: target.record)
    }
    var changes = try self.changes(by: moves)
    for group in try catalog.groups(of: changes) {
      let doubles = try doubles(in: group, joining: target, in: table)
      try series.stage(doubles, of: group.table) { _ in nil }
    }
    // A reference may be part of its row's key, to which other rows refer in turn.
    changes = try self.changes(by: moves)
    while !changes.isEmpty {
      moves = try followers(of: changes) { $0.onUpdate != .cascade }
      let cascades = try series.stage(changes).filter(\.origin.isCascade)
      moves += try followers(of: cascades) { $0.onUpdate == .noAction }
      changes = try self.changes(by: moves)
    }
    try series.stage([source], of: table) { _ in nil }
  }

  /// One for each row, however many of its references move.
  private func changes(by moves: [Move]) throws -> [RowChange] {
    var (changes, places): ([RowChange], [RowAddress: Int]) = ([], [:])
    for move in moves where !move.rows.isEmpty {
      let (child, values) = (move.key.child, try values(for: move))
      for row in move.rows {
        let address = RowAddress(child.id, row.id)
        guard let now = view.stack.netChange(at: address).map(\.current) ?? row.record else {
          continue
        }
        let place = places[address] ?? changes.count
        if places.updateValue(place, forKey: address) == nil {
          changes.append(RowChange(address, from: now, to: now))
        }
        changes[place].current = zip(move.key.childColumns, values).reduce(changes[place].current) {
          $0?.setting($1.0, to: $1.1)
        }
      }
    }
    return changes.filter(\.isChange)
  }

  private func values(for move: Move) throws -> [Value] {
    let key = move.key
    return try zip(key.childColumns, key.parentColumns).map { column, source in
      let child = try catalog.table(showing: move.rows[0].record, in: key.child)
      try child.field(at: column)?.requireWritable()
      guard !move.parent[source].isNull else {
        let parent = try catalog.table(showing: move.parent, in: key.parent)
        throw Refusal(
          .nothingToReferTo(
            row: parent.mention(move.parent), field: parent.mention(columns: [source]),
            table: child.name))
      }
      return try view.dialect.stored(move.parent[source], as: key.child.columns[column].affinity)
    }
  }

  private func followers(of changes: [RowChange], by isWanted: (ForeignKey) -> Bool) throws
    -> [Move]
  {
    try catalog.groups(of: changes).filter(\.mayLeaveOrphans).flatMap { group in
      try catalog.foreignKeys(to: group.table).filter(isWanted).flatMap { key in
        let vacated = try view.keysVacated(by: group, of: key)
        guard !vacated.isEmpty else { return [Move]() }
        return try zip(vacated, view.children(of: vacated.map(\.old), by: key)).compactMap {
          vacated, rows in
          vacated.change.current.map { Move(key: key, rows: rows, parent: $0) }
        }
      }
    }
  }

  /// The rows of a junction that would repeat another, and whose loss would lose nothing.
  private func doubles(in group: ChangeGroup, joining target: Row, in table: StoredTable) throws
    -> [Row]
  {
    guard let junction = try Junction(group.table, in: catalog) else { return [] }
    let moving = Set(group.changes.map(\.address.id))
    var kept: [[Record]: Record] = [:]
    for key in try catalog.foreignKeys(to: table) where key.child === group.table {
      for row in try view.children(of: [target.record], by: key)[0] where !moving.contains(row.id) {
        try junction.key(of: row.record, in: view).map { kept[$0] = row.record }
      }
    }
    var doubles: [Row] = []
    for change in group.changes {
      guard let old = change.baseline, let new = change.current,
        let key = try junction.key(of: new, in: view)
      else { continue }
      guard let other = kept[key] else {
        kept[key] = new
        continue
      }
      if junction.adds(nothing: new, to: other) { doubles.append(Row(change.address.id, old)) }
    }
    for key in try catalog.foreignKeys(to: group.table) where !doubles.isEmpty {
      let children = try view.children(of: doubles.map(\.record), by: key)
      doubles = zip(doubles, children).filter(\.1.isEmpty).map(\.0)
    }
    return doubles
  }
}
