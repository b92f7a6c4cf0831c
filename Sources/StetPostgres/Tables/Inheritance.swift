import StetDrafts
import StetEngine

/// A table shows the rows of those that inherit from it, as SELECT does. stet knows such a row only by the
/// parent's columns, so under that name it takes just the changes that need no more than those.
struct Inheritance {
  private let schema: PostgresSchema

  init(in schema: PostgresSchema) {
    self.schema = schema
  }

  /// Refuses a change to a row whose key is not unique, and one to an inheritor's row that a revert could not
  /// take back through the parent.
  func requireRecordable(_ group: ChangeGroup) throws {
    let relation = try schema.relation(of: group.table)
    guard !relation.inheritors.isEmpty, let pattern = group.table.uniqueKeys.first else { return }
    let changes = group.changes.filter { $0.baseline != nil && !$0.address.id.isUnsaved }
    let keys = changes.map { TableReader.key(of: $0.address.id) }
    let bindings = Bindings()
    let source = TableReader(relation: relation, server: schema.server)
      .source(matching: keys, in: pattern, bindings)
    let sql = "SELECT k.\(RowSource.place), t.tableoid \(source)"
    let lines = keys.isEmpty ? [] : try schema.server.read(Request(sql, bindings)).lines
    for (place, holders) in Dictionary(grouping: lines, by: { $0.number(0) }).sorted(by: {
      $0.key < $1.key
    }) {
      let change = changes[place]
      let row = "\(group.table.name) " + keys[place].values.map(\.mention).joined(separator: ",")
      guard holders.count == 1, let line = holders.first else {
        throw Refusal(.sharedKey(row: row))
      }
      guard line.number(1) != relation.listed.id else { continue }
      let listed = schema.listing[id: line.number(1)]
      guard let listed, try isPlain(change, of: group.table, in: schema.relation(listed).table)
      else {
        throw Refusal(
          .rowOfInheritor(row: row, inheritor: listed?.name ?? "a table that this role cannot see"))
      }
    }
  }

  /// Whether it is an update that sets nothing off in the inheritor.
  private func isPlain(_ change: RowChange, of parent: StoredTable, in inheritor: StoredTable)
    throws -> Bool
  {
    guard !change.isDelete, !inheritor.hasTriggers, inheritor.kind == .table,
      !change.changedColumns.intersects(ColumnSet(parent.primaryKey))
    else { return false }
    let changed = ColumnSet(
      change.changedColumns.ascending.compactMap {
        inheritor.column(named: parent.columns[$0].name)
      })
    return try !inheritor.uniqueKeys.contains { $0.inputs.intersects(changed) }
      || schema.referrers(to: inheritor).isEmpty
  }

  /// One row must not be in a save under two names.
  func requireOneName(for groups: [ChangeGroup]) throws {
    let relations = try groups.map { try schema.relation(of: $0.table) }
    for (group, parent) in zip(groups, relations) where !parent.inheritors.isEmpty {
      let keys = Set(
        group.changes.compactMap { $0.baseline?.projected(onto: group.table.primaryKey) })
      for (other, relation) in zip(groups, relations)
      where parent.inheritors.contains(relation.listed.id) {
        let columns = group.table.primaryKey.compactMap {
          other.table.column(named: group.table.columns[$0].name)
        }
        guard
          other.changes.contains(where: {
            $0.baseline.map { keys.contains($0.projected(onto: columns)) } == true
          })
        else { continue }
        throw Refusal(.twoNames(table: group.table.name, inheritor: other.table.name))
      }
    }
  }
}
