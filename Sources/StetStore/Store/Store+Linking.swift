import StetDrafts
import StetEngine
import StetValues

/// A row, with the table under which its user knows it.
package struct PlacedRow {
  package let row: Row
  package let table: Table

  package init(_ row: Row, in table: Table) {
    self.row = row
    self.table = table
  }
}

/// For a program, which gives two records and leaves it to the schema how they are joined.
extension Store {
  private enum Way {
    case relationship(Relationship)
    case junction(Link)
    /// From the member to its owner.
    case reference(ForeignKey, field: String)

    /// The last is the one that no other way has.
    var names: [String] {
      switch self {
      case .relationship(let relationship): [relationship.name]
      case .junction(let link): link.names
      case .reference(_, let field): [field]
      }
    }

    var kind: Int {
      switch self {
      case .relationship: 0
      case .junction: 1
      case .reference: 2
      }
    }
  }

  /// The rows of `other` that belong to a record: by one way, or else by all, as `list … of` has them.
  package func rows(in other: Table, of owner: PlacedRow, through name: String?) throws -> RowQuery
  {
    try reading {
      let all = try ways(from: owner, to: other)
      var query = RowQuery()
      let relationships = all.filter { $0.kind == 0 }
      guard name != nil || relationships.count == 1 else {
        return try rows(named: other.name, of: owner.row, in: owner.table).query
      }
      let records = [owner.row.record]
      let members: [Row]
      switch try only(of: name == nil ? relationships : all, named: name, owner.table, other) {
      case .relationship(let relationship):
        members = try view.members(of: records[0], in: relationship).map(\.member)
        query.keepsOrder = true
      case .junction(let link):
        let joins = try view.children(of: records, by: link.bridge.near)[0]
        members = try view.parents(of: joins.map(\.record), by: link.bridge.far).compactMap(\.self)
      case .reference(let key, _): members = try view.referrers(of: records, by: key)[0]
      }
      var seen: Set<RowID> = []
      query.candidates = members.filter { other.contains($0.record) && seen.insert($0.id).inserted }
      return query
    }
  }

  /// The names of the stored tables whose rows say which those are.
  package func tables(joining table: Table, to other: Table) throws -> [String] {
    try reading(table) { table in
      try [table.stored.name]
        + Bridge.all(from: table.stored, in: catalog).filter { $0.far.parent === other.stored }
        .map(\.near.child.name)
    }
  }

  /// Does nothing if they are linked already.
  package func link(_ one: PlacedRow, to other: PlacedRow, through name: String?) throws -> Step {
    try changeLink(between: one, other, through: name) { way, owner, member in
      switch way {
      case .relationship(let relationship): try link(member.row, named: relationship.name)
      case .junction(let link): try join(member.row, by: link)
      case .reference(let key, _):
        try change(member.table) { builder in
          let values = owner.row.record.projected(onto: key.parentColumns)
          _ = try builder.update(member.row, with: values, in: key.childColumns)
        }
      }
    }
  }

  package func unlink(_ one: PlacedRow, from other: PlacedRow, through name: String?) throws -> Step
  {
    try changeLink(between: one, other, through: name) { way, owner, member in
      switch way {
      case .relationship(let relationship): try unlink(member.row, named: relationship.name)
      case .junction(let link): try part(member.row, by: link)
      case .reference(let key, _): try detach(member, from: owner, by: key)
      }
    }
  }

  /// `position` counts from 1.
  package func move(
    _ member: PlacedRow, in owner: PlacedRow, to position: Int, through name: String?
  ) throws -> Step {
    try selecting(owner) {
      let way = try only(
        of: ways(from: owner, to: member.table), named: name, owner.table, member.table)
      guard case .relationship(let relationship) = way else {
        throw Refusal(.unordered(name: way.names[0]))
      }
      return try move(member.row, named: relationship.name, to: position)
    }
  }

  /// Of a key of several fields, those stay that cannot be NULL, since they are mostly another key's too.
  private func detach(_ member: PlacedRow, from owner: PlacedRow, by key: ForeignKey) throws -> Step
  {
    guard
      try view.referrers(of: [owner.row.record], by: key)[0].contains(where: {
        $0.id == member.row.id
      })
    else {
      throw Refusal(
        .notLinked(row: member.table.mention(member.row.record), table: owner.table.name))
    }
    let columns = key.childColumns.filter { member.table.field(at: $0)?.isRequired != true }
    guard !columns.isEmpty else {
      throw Refusal(
        cause: LinkProblem.required(
          row: member.table.mention(member.row.record),
          field: member.table.mention(columns: key.childColumns)))
    }
    return try change(member.table) { builder in
      _ = try builder.update(member.row, with: Record(columns.map { _ in Value.null }), in: columns)
    }
  }

  // MARK: Finding the way

  /// Either record may be the owner. Where both could, as in one table, the first is.
  private func changeLink(
    between one: PlacedRow, _ other: PlacedRow, through name: String?,
    _ body: (Way, _ owner: PlacedRow, _ member: PlacedRow) throws -> Step
  ) throws -> Step {
    try reading {
      let (forward, back) = (
        try ways(from: one, to: other.table), try ways(from: other, to: one.table)
      )
      let rank = { (ways: [Way]) in self.ways(ways, named: name).map(\.kind).min() ?? .max }
      let isForward = rank(forward) <= rank(back)
      let (owner, member) = isForward ? (one, other) : (other, one)
      let way = try only(
        of: rank(forward) == .max && isForward ? forward + back : isForward ? forward : back,
        named: name, owner.table, member.table)
      return try selecting(owner) { try body(way, owner, member) }
    }
  }

  private func ways(from owner: PlacedRow, to other: Table) throws -> [Way] {
    let stored = owner.table.stored
    let relationships = relationships(of: owner.row, in: owner.table).filter {
      $0.member.stored === other.stored
    }
    let junctions = owner.table.isPlain ? try junctions(from: owner.table) : []
    let keys = try catalog.foreignKeys(to: stored).filter { key in
      key.child === other.stored && key.condition == nil
        && key.childColumns.allSatisfy { other.field(at: $0) != nil }
    }
    return relationships.map(Way.relationship)
      + junctions.filter { $0.target.stored === other.stored }.map(Way.junction)
      + keys.map { .reference($0, field: other.mention(columns: $0.childColumns)) }
  }

  private func ways(_ ways: [Way], named name: String?) -> [Way] {
    func plain(_ name: String) -> String { name.lowercased().filter { $0 != "_" } }
    return name.map { name in ways.filter { $0.names.map(plain).contains(plain(name)) } } ?? ways
  }

  /// A relationship goes before the reference behind it, and a junction table before a reference beside it.
  private func only(of all: [Way], named name: String?, _ table: Table, _ other: Table) throws
    -> Way
  {
    let matches = ways(all, named: name)
    let best = matches.filter { $0.kind == matches.map(\.kind).min() }
    if best.count == 1 { return best[0] }
    let choices = (best.isEmpty ? all : best).compactMap(\.names.last)
    throw Refusal(
      cause: best.isEmpty
        ? LinkProblem.noWay(from: table.name, to: other.name, name: name, choices: choices)
        : .severalWays(from: table.name, to: other.name, choices: choices))
  }

  /// Runs one of the shell's commands on a record, as one step of the innermost sandbox.
  private func selecting(_ owner: PlacedRow, _ command: () throws -> Step) throws -> Step {
    try asOneStep {
      let (table, row) = (owner.table, owner.row)
      view.apply(.select(Selection(tableName: table.name, table: table.id, ids: [row.id])))
      hold(row, in: table)
      _ = try command()
    }
  }
}
