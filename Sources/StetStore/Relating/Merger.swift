import StetDrafts
import StetEngine
import StetValues

/// Points every reference to one row at another, and deletes the first.
struct Merger {
  /// Some rows that are to follow a key to its new values.
  private struct Move {
    let key: ForeignKey
    let rows: [Row]
    let parent: Record
    /// In an ordered relationship, the place that they follow.
    var lastPlace: Int64?
  }

  private(set) var series: CommandSeries
  private(set) var warnings: [Warning] = []
  private var view: StackView { series.view }
  private var catalog: Catalog { view.catalog }

  init(in view: StackView) {
    series = CommandSeries(in: view)
  }

  mutating func merge(_ source: Row, into target: Row, in table: StoredTable) throws {
    let own = RowAddress(table.id, source.id)
    for relationship in view.relationships(of: source.record, in: table)
    where try relationship.isOwnInverse
      && !view.members(of: source.record, in: relationship).isEmpty
    {
      try relationship.requireChangeable()
    }
    var moves = try catalog.foreignKeys(to: table).map { key in
      let rows = try view.referrers(of: [source.record], by: key)[0].filter {
        RowAddress(key.child.id, $0.id) != own
      }
      if key.isOneToOne, let first = rows.first,
        try view.referrers(of: [target.record], by: key)[0].contains(where: {
          RowAddress(key.child.id, $0.id) != own
        })
      {
        let shown = try catalog.table(showing: source.record, in: table)
        throw Refusal(
          .twoPartners(
            row: shown.mention(source.record), other: shown.mention(target.record),
            table: try catalog.table(showing: first.record, in: key.child).name))
      }
      return Move(key: key, rows: rows, parent: target.record)
    }
    for index in moves.indices where !moves[index].rows.isEmpty {
      let (changes, last) = try view.settlingPlaces(of: target.record, by: moves[index].key)
      try series.stage(changes)
      moves[index].lastPlace = last
    }
    let moved = Set(moves.filter { $0.key.child === table }.flatMap(\.rows).map(\.id))
    var changes = try self.changes(by: moves)
    for group in try catalog.groups(of: changes) {
      let doubles = try doubles(in: group, joining: target, in: table)
      try series.stage(doubles, of: group.table) { _ in nil }
    }
    // A reference may be part of its row's key, to which other rows refer in turn.
    changes = try self.changes(by: moves)
    while !changes.isEmpty {
      try requireDependantsApart(after: changes)
      moves = try followers(of: changes) { $0.onUpdate != .cascade }
      let cascades = try series.stage(changes).filter(\.origin.isCascade)
      moves += try followers(of: cascades) { $0.onUpdate == .noAction }
      changes = try self.changes(by: moves)
    }
    try series.stage([source], of: table) { _ in nil }
    try warnOfCycles(through: target.id, in: table, movedRows: moved)
    try warnOfLoops(at: target, in: table)
  }

  /// A row that joined the two records now joins one to itself, as a friendship would.
  private mutating func warnOfLoops(at target: Row, in table: StoredTable) throws {
    for group in try series.outcome().direct {
      let keys = try catalog.foreignKeys(from: group.table).filter { $0.parent === table }
      guard keys.count > 1 else { continue }
      func ends(of version: KeyPath<RowChange, Record?>) throws -> [[Bool]] {
        try keys.map { key in
          let wanted = try view.key(of: target.record, in: key.parentKey)
          return try view.keys(of: group.changes.map { $0[keyPath: version] }, in: key.childKey)
            .map { $0 != nil && $0 == wanted }
        }
      }
      let (before, after) = (try ends(of: \.baseline), try ends(of: \.current))
      let loops = group.changes.indices.filter { place in
        let earlier = before.count { $0[place] }
        return earlier > 0 && after.count { $0[place] } > earlier
      }
      guard let first = loops.first, let record = group.changes[first].current else { continue }
      let shown = try catalog.table(showing: record, in: group.table)
      let fields = zip(keys, after).filter { $1[first] }.map {
        shown.mention(columns: $0.0.childColumns)
      }
      warnings.append(
        .joinsItself(
          row: shown.mention(record), others: loops.count - 1,
          parent: try catalog.table(showing: target.record, in: table).mention(target.record),
          fields: fields.joined(separator: " and ")))
    }
  }

  /// Two rows with one key are a violation to mend, but their dependants could not be sorted out again.
  private func requireDependantsApart(after changes: [RowChange]) throws {
    for group in try catalog.groups(of: changes) where group.mayLeaveOrphans {
      for key in try catalog.foreignKeys(to: group.table) {
        let moves = try view.keysVacated(by: group, of: key)
        let arrivals = try view.keys(of: moves.map(\.change.current), in: key.parentKey)
        var holders: [Record: Record] = [:]
        var clashes: [Record] = []
        for (move, (arrival, rival)) in zip(
          moves, zip(arrivals, try view.rows(withKeys: arrivals, in: key.parentKey)))
        {
          guard let arrival,
            let other = rival?.record ?? holders.updateValue(move.old, forKey: arrival)
          else { continue }
          clashes += [move.old, other]
        }
        guard !clashes.isEmpty,
          let place = try view.children(of: clashes, by: key).firstIndex(where: { !$0.isEmpty })
        else { continue }
        let table = try catalog.table(showing: clashes[place], in: group.table)
        throw Refusal(
          .dependantsWouldMix(
            row: table.mention(clashes[place & ~1]), other: table.mention(clashes[place | 1]),
            table: try catalog.table(showing: nil, in: key.child).name))
      }
    }
  }

  /// Merging a row into one below it closes a tree into a ring.
  private mutating func warnOfCycles(
    through target: RowID, in table: StoredTable, movedRows: Set<RowID>
  ) throws {
    guard !movedRows.isEmpty, let start = try view.record(target, in: table) else { return }
    for key in try catalog.foreignKeys(from: table) where key.parent === table {
      var (record, path): (Record, Set<RowID>) = (start, [])
      while let parent = try view.parents(of: [record], by: key)[0], path.insert(parent.id).inserted
      { record = parent.record }
      guard path.contains(target), !path.isDisjoint(with: movedRows),
        !key.isOneToOne || path.count == 1
      else { continue }
      let shown = try catalog.table(showing: start, in: table)
      warnings.append(
        .refersToItself(
          row: shown.mention(start), fields: shown.mention(columns: key.childColumns),
          through: path.count - 1))
    }
  }

  /// One for each row, however many of its references move.
  private func changes(by moves: [Move]) throws -> [RowChange] {
    var (changes, places): ([RowChange], [RowAddress: Int]) = ([], [:])
    for move in moves where !move.rows.isEmpty {
      let (child, values) = (move.key.child, try values(for: move))
      var last = move.lastPlace
      for row in move.rows {
        let address = RowAddress(child.id, row.id)
        guard let now = series.current(row, at: address) else { continue }
        let place = places[address] ?? changes.count
        if places.updateValue(place, forKey: address) == nil {
          changes.append(RowChange(address, from: now, to: now))
        }
        changes[place].current = zip(move.key.childColumns, values).reduce(changes[place].current) {
          $0?.setting($1.0, to: $1.1)
        }
        if let column = move.key.placeColumn {
          let next = Places.after(last)
          changes[place].current = changes[place].current?.setting(column, to: Value.integer(next))
          last = next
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
      return try view.dialect.stored(
        key.respelling(move.parent[source], like: move.rows[0].record[column]),
        as: key.child.columns[column].affinity)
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
  private mutating func doubles(in group: ChangeGroup, joining target: Row, in table: StoredTable)
    throws
    -> [Row]
  {
    guard let junction = try Junction(group.table, in: catalog) else { return [] }
    let moving = Set(group.changes.map(\.address.id))
    for pattern in junction.identity {
      try view.askAhead(
        aboutKeysOf: group.changes.flatMap { [$0.baseline, $0.current] }, in: pattern)
    }
    var kept: [[Record]: Record] = [:]
    var earlier = group.changes.compactMap(\.baseline)
    for key in try catalog.foreignKeys(to: table) where key.child === group.table {
      let rows = try view.children(of: [target.record], by: key)[0]
      for pattern in junction.identity {
        try view.askAhead(aboutKeysOf: rows.map(\.record), in: pattern)
      }
      for row in rows where !moving.contains(row.id) {
        try junction.key(of: row.record, in: view).map { kept[$0] = row.record }
        earlier.append(row.record)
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
    // With no rule against repeats, time stamps or earlier repeats say that each row counts.
    let keys = try earlier.compactMap { try junction.key(of: $0, in: view) }
    if !junction.isUnique && !doubles.isEmpty
      && (!junction.extras.isEmpty || Set(keys).count < keys.count)
    {
      warnings.append(.repeats(count: doubles.count, table: group.table.name))
      return []
    }
    for key in try catalog.foreignKeys(to: group.table) where !doubles.isEmpty {
      let children = try view.children(of: doubles.map(\.record), by: key)
      doubles = zip(doubles, children).filter(\.1.isEmpty).map(\.0)
    }
    return doubles
  }
}
