import StetDrafts
import StetEngine
import StetValues

/// How many rows refer to a record by one foreign key.
package struct Referrers {
  package let table: String
  package let fields: String
  package let count: Int
}

/// The way from a table to another through a junction table, for `link` and `unlink`.
package struct Link {
  package let target: Table
  let junction: Table
  let bridge: Bridge
}

/// The rows around a record.
extension Store {
  /// The tables that `links` has to leave out.
  package func unreadableReferrers(to table: Table) throws -> [String] {
    try reading(table) { try catalog.unreadableReferrers(to: $0.stored) }
  }

  /// Warnings of the rows that point at a record by a type and an id, or may, and that `links` has to leave out too.
  package func undeclaredReferences(to row: Row, in table: Table) throws -> [String] {
    try reading(table) { table in
      let search = try PairSearch(in: view)
      return try search.findings(for: [row.record], in: table.stored).map {
        "\($0.cause); the rule is: \($0.line)"
      } + search.doubts(about: [row.record], in: table.stored).map(\.description)
    }
  }

  package func links(to row: Row, in table: Table) throws -> [Referrers] {
    try reading(table) { table in
      try catalog.foreignKeys(to: table.stored).compactMap { key in
        var child = try catalog.table(showing: nil, in: key.child)
        let count: Int
        if child.isPlain && key.condition == nil && !view.stack.holdsRows(of: child.id)
          && !row.record.holdsUnsavedKey
        {
          count = try view.transaction.count(referringTo: row.record, by: key)
        } else {
          count = try view.referrers(of: [row.record], by: key)[0].count
          child =
            catalog.mapping?.tables.first {
              $0.id == child.id && $0.field(at: key.childColumns[0]) != nil
            } ?? child
        }
        return count == 0
          ? nil
          : Referrers(
            table: child.name, fields: child.mention(columns: key.childColumns), count: count)
      }.sorted { ($0.table, $0.fields) < ($1.table, $1.fields) }
    }
  }

  /// The members of a relationship, or the rows of a table that refer to a record, directly or through
  /// another table. The query chooses among just those.
  package func rows(named name: String, of row: Row, in table: Table) throws -> (
    table: Table, query: RowQuery
  ) {
    try reading(table) { table in
      var query = RowQuery()
      let relationships = relationships(of: row, in: table)
      if let named = relationships.first(where: { $0.name.lowercased() == name.lowercased() }) {
        query.candidates = try view.members(of: row.record, in: named).map(\.member)
        query.keepsOrder = true
        return (named.member, query)
      }
      if !table.isPlain, try findTable(named: name) == nil,
        let refusal = try catalog.table(showing: row.record, in: table.stored).refusal(
          ofAbsentField: name)
      {
        throw refusal
      }
      if !relationships.isEmpty, try findTable(named: name) == nil {
        throw Refusal(
          .noSuchRelationship(table: table.name, name: name, choices: relationships.map(\.name)))
      }
      let other = try self.table(named: name)
      var seen: Set<RowID> = []
      query.candidates = try related(other, to: row, in: table).filter {
        other.contains($0.record) && seen.insert($0.id).inserted
      }
      return (other, query)
    }
  }

  private func related(_ other: Table, to row: Row, in table: Table) throws -> [Row] {
    let keys = try catalog.foreignKeys(to: table.stored).filter { $0.child === other.stored }
    let all = try Bridge.all(from: table.stored, in: catalog).filter {
      $0.far.parent === other.stored
    }
    var bridges = all.filter(\.isJunction)
    if !keys.contains(where: \.isInSchema) {
      try PairSearch(in: view) { $0 == other.name }.requireAllDeclared(around: [
        (table.stored, [row.record])
      ])
    }
    if keys.isEmpty && bridges.isEmpty {
      let between = Set(all.map(\.near.child.name)).sorted()
      guard between.count == 1 else {
        throw Refusal(.unrelated(table: other.name, parent: table.name, between: between))
      }
      bridges = all
    }
    return try keys.flatMap { try view.referrers(of: [row.record], by: $0)[0] }
      + bridges.flatMap { bridge in
        let joins = try view.children(of: [row.record], by: bridge.near)[0]
        return try view.parents(of: joins.map(\.record), by: bridge.far).compactMap(\.self)
      }
  }

  /// The names of the tables and relationships that lead on from a table, for completion.
  package func neighbours(of table: Table) throws -> (children: [String], linked: [String]) {
    try reading(table) { table in
      let children = try catalog.foreignKeys(to: table.stored).map {
        try catalog.table(showing: nil, in: $0.child).name
      }
      let bridges =
        table.isPlain ? try Bridge.all(from: table.stored, in: catalog).filter(\.isJunction) : []
      let named = (catalog.mapping?.relationships ?? []).filter {
        $0.owner.id == table.id && table.absentFields[$0.name] != nil
      }.map(\.name)
      let partners = table.oneToOnes.compactMap { table.field(at: $0.childColumns[0])?.name }
      return (
        named.isEmpty && partners.isEmpty ? children : named + partners,
        bridges.map(\.far.parent.name) + named
      )
    }
  }

  /// The table and the field that a field refers to by itself.
  package func parent(of field: Field, in table: Table) throws -> (table: Table, field: Field)? {
    try reading(table) { table in
      guard
        let key = try catalog.foreignKeys(from: table.stored).first(where: {
          $0.childColumns == [field.column] && $0.condition == nil
        })
      else { return nil }
      let parent = try catalog.table(named: table.isPlain ? key.parent.name : field.typeName)
      return parent.flatMap { parent in parent.field(at: key.parentColumns[0]).map { (parent, $0) }
      }
    }
  }

  // MARK: Linking

  /// `name` is the table at the other end. Where that is not enough, it is the junction or its field.
  package func link(named name: String, from table: Table) throws -> Link {
    try reading(table) { table in
      let links = try junctions(from: table)
      let matches = links.filter { $0.names.contains { $0.lowercased() == name.lowercased() } }
      if matches.count == 1 { return matches[0] }
      guard matches.isEmpty else {
        throw Refusal(.severalJunctions(name: name, choices: matches.map(\.names[3])))
      }
      throw Refusal(
        .noJunction(table: table.name, name: name, choices: Set(links.map(\.target.name)).sorted()))
    }
  }

  func junctions(from table: Table) throws -> [Link] {
    try Bridge.all(from: table.stored, in: catalog).filter(\.isJunction).map {
      Link(
        target: try catalog.table(showing: nil, in: $0.far.parent),
        junction: try catalog.table(showing: nil, in: $0.far.child), bridge: $0)
    }
  }

  /// Joins each selected row to `target`, unless it is joined already.
  package func join(_ target: Row, by link: Link) throws -> Step {
    try change(link.junction) { builder in
      let (near, far) = (link.bridge.near, link.bridge.far)
      guard near.condition == nil, far.condition == nil else {
        throw Refusal(.conditionalJunction(table: link.junction.name))
      }
      for (row, joins) in try joins(to: target, by: link) where joins.isEmpty {
        var values: [Int: Value] = [:]
        for (key, record) in [(near, row.record), (far, target.record)] {
          for (column, source) in zip(key.childColumns, key.parentColumns) {
            guard !record[source].isNull, values[column] ?? record[source] == record[source] else {
              let parent = try catalog.table(showing: record, in: key.parent)
              throw Refusal(
                .nothingToReferTo(
                  row: parent.mention(record), field: parent.mention(columns: [source]),
                  table: link.junction.name))
            }
            values[column] = record[source]
          }
        }
        for field in link.junction.fields
        where field.isRequired && field.defaultText == nil && field.isTimeStamp {
          values[field.column] = field.form.date.flatMap {
            $0.value(for: $0.present(at: now))
          }
        }
        let columns = values.keys.sorted()
        try builder.insert(Record(columns.compactMap { values[$0] }), into: columns)
      }
    }
  }

  package func part(_ target: Row, by link: Link) throws -> Step {
    try change(link.junction) { builder in
      let joins = try joins(to: target, by: link).flatMap(\.joins)
      guard !joins.isEmpty else {
        throw Refusal(.notLinked(row: link.target.mention(target.record), table: link.target.name))
      }
      try joins.forEach(builder.delete)
    }
  }

  private func joins(to target: Row, by link: Link) throws -> [(row: Row, joins: [Row])] {
    let (rows, far) = (selectedRows, link.bridge.far)
    guard !rows.isEmpty else { throw Refusal(.selectionDeleted) }
    let wanted = try view.key(of: target.record, in: far.parentKey)
    let families = try view.children(of: rows.map(\.record), by: link.bridge.near)
    try view.askAhead(aboutKeysOf: families.joined().map(\.record), in: far.childKey)
    return try zip(rows, families).map { row, joins in
      (
        row,
        try joins.filter {
          try wanted != nil && view.key(of: $0.record, in: far.childKey) == wanted
        }
      )
    }
  }
}

extension Link {
  /// From the loosest to the one that no other link has.
  var names: [String] {
    let field = bridge.far.childColumns.map { junction.mention(columns: [$0]) }.joined(
      separator: ",")
    return [target.name, junction.name, field, "\(junction.name).\(field)"]
  }
}
