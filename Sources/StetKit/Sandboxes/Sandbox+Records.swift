internal import StetDrafts
internal import StetStore

/// Changes to a record and to those around it. Each is the shell's command of the same name, and one step for `undo`.
extension Sandbox {
  /// Joins two records, unless they are joined already: by a relationship of an Apple store, by a row of a
  /// junction table, or by pointing one's foreign key at the other. Within one table, the second is pointed at the first.
  /// - Parameter way: The name of one relationship, junction table or foreign key's column, where there are several.
  public func link(_ one: Key<some Model>, to other: Key<some Model>, through way: String? = nil)
    throws
  {
    try changeLink(one, other) { try workspace.store.link($0, to: $1, through: way) }
  }

  /// Parts two records that are joined. Both stay.
  public func unlink(
    _ one: Key<some Model>, from other: Key<some Model>, through way: String? = nil
  ) throws {
    try changeLink(one, other) { try workspace.store.unlink($0, from: $1, through: way) }
  }

  /// Gives a member of an Apple store's ordered relationship another index, from 0.
  public func move(
    _ member: Key<some Model>, in owner: Key<some Model>, to index: Int, through way: String? = nil
  ) throws {
    guard (0..<Int.max).contains(index) else { throw StetError(.indexOutOfRange(count: nil)) }
    try changeLink(member, owner) {
      try workspace.store.move($0, in: $1, to: index + 1, through: way)
    }
  }

  /// Stages the delete of a record and of all that cannot exist without it. Optional references to it become nil.
  public func erase<Subject: Model>(_ key: Key<Subject>) throws {
    try staging { (staging: Staging<Subject>) in
      let record = try workspace.placedRow(key)
      staging.note(
        try workspace.store.erase(Matches(rows: [record.row]), in: record.table), judging: [])
    }
  }

  /// Points every reference to one record at another, and stages the delete of the first.
  public func merge<Subject: Model>(_ duplicate: Key<Subject>, into survivor: Key<Subject>) throws {
    try staging { (staging: Staging<Subject>) in
      let (source, target) = (try workspace.placedRow(duplicate), try workspace.placedRow(survivor))
      staging.note(
        try workspace.store.merge(source.row, into: target.row, in: source.table), judging: [])
    }
  }

  /// Stages a copy of a record, with copies of its records of some other models. Returns the copy's key.
  @discardableResult
  public func clone<Subject: Model>(_ key: Key<Subject>, with children: [any Model.Type] = [])
    throws
    -> Key<Subject>
  {
    try staging { (staging: Staging<Subject>) in
      let copy = try staging.clone(workspace.placedRow(key).row, with: children)
      return Key(raw: staging.key(of: copy.record))
    }
  }

  /// A record whose foreign key changes must keep its model's rules.
  private func changeLink<One: Model, Other: Model>(
    _ one: Key<One>, _ other: Key<Other>, _ change: (PlacedRow, PlacedRow) throws -> Step
  ) throws {
    try changing {
      let ends = [try workspace.placedRow(one), try workspace.placedRow(other)]
      let changed = try change(ends[0], ends[1]).changes.map(\.address)
      for (end, model) in zip(ends, [One.self, Other.self] as [any Model.Type]) {
        node.ledger.note(changed.filter { $0 == RowAddress(end.table.id, end.row.id) }, as: model)
      }
    }
  }
}
