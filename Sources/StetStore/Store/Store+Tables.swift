import StetDrafts
import StetEngine
import StetValues

/// A table's name, and what `tables` says about it.
package struct TableSummary {
  package let name: String
  /// "table", "view", "virtual table" or "entity".
  package let kind: String
}

/// The rules and relationships of a table, as `describe` shows them.
package struct TableRules {
  package struct Reference {
    package let table: String
    package let fields: String
    package let parent: String
    package let parentFields: String
    /// Such as "on delete cascade".
    package let actions: [String]
  }

  package var checks: [String] = []
  package var uniqueKeys: [String] = []
  package var references: [Reference] = []
  package var referrers: [Reference] = []
  package var triggers: [String] = []
  /// What a mapping adds, a line each.
  package var others: [String] = []
  package var restriction: Restriction?
  package var remarks: TableRemarks = TableRemarks()
}

extension Store {
  /// The tables and views that users see, by name.
  public func tableNames() throws -> [String] {
    try reading { catalog.tableNames.sorted { $0.lowercased() < $1.lowercased() } }
  }

  package func tableSummaries() throws -> [TableSummary] {
    try tableNames().map { name in
      let isMapped = try catalog.mapping != nil && catalog.table(named: name)?.isPlain == false
      guard !isMapped, let entry = catalog.schema.entry(named: name) else {
        return TableSummary(name: name, kind: "entity")
      }
      return TableSummary(name: name, kind: entry.kind.rawValue)
    }
  }

  /// The table with this name, in any letter case.
  public func table(named name: String) throws -> Table {
    if let table = try findTable(named: name) { return table }
    if let refusal = catalog.schema.refusal(ofAbsentTable: name) { throw refusal }
    if let refusal = catalog.mapping?.refusal(ofAbsentTable: name, in: catalog) { throw refusal }
    let near = nearest(to: name, among: catalog.tableNames)
    throw Refusal(.noSuchTable(name: name, nearest: near))
  }

  /// It reads no table, so it also knows those that cannot be read.
  package func hasTable(named name: String) throws -> Bool {
    try tableNames().contains { $0.lowercased() == name.lowercased() }
  }

  package func findTable(named name: String) throws -> Table? {
    do {
      return try reading { try catalog.table(named: name) }
    } catch let error as DatabaseError where error.isAboutSQL {
      throw Refusal(.unreadableTable(name: name, cause: error.message))
    }
  }

  /// The table under which users know a changed row.
  package func table(showing change: RowChange) throws -> Table {
    try catalog.table(showing: change)
  }

  /// Changes counted by table.
  package func effects(of changes: [RowChange]) throws -> [SaveReport.Effect] {
    try catalog.effects(of: changes)
  }

  /// The database's table, if it has just one. Views do not count beside a table.
  package var onlyTableName: String? {
    let all = catalog.tableNames
    let tables = all.filter {
      catalog.mapping != nil || catalog.schema.entry(named: $0)?.kind == .table
    }
    return all.count == 1 ? all.first : tables.count == 1 ? tables.first : nil
  }

  package func rules(of table: Table) throws -> TableRules {
    try reading(table) { table in
      let stored = table.stored
      var rules = TableRules(restriction: table.restriction)
      rules.checks = stored.checks.map(\.expression.flattened)
      for case .check(table.name, let expression) in declarations {
        rules.checks.append(expression + " (declared)")
      }
      let hasKey = stored.isKeyedByRowid || !stored.primaryKey.isEmpty
      let shown = ColumnSet(table.fields.map(\.column))
      let keys = stored.uniqueKeys.dropFirst(hasKey ? 1 : 0)
      rules.uniqueKeys = keys.filter { table.isPlain || $0.inputs.intersects(shown) }.map { key in
        table.mention(key) + (key.predicate.map { " where \($0.flattened)" } ?? "")
      }
      rules.others = table.ruleLines + stored.exclusions.map(\.expression)
      guard table.isPlain else { return rules }
      rules.remarks = try catalog.schema.remarks(on: stored)
      rules.references = try catalog.foreignKeys(from: stored).map(reference)
      rules.referrers = try catalog.foreignKeys(to: stored).map(reference)
      var seen: Set<String> = []
      rules.triggers = stored.triggers.map(\.name).filter { seen.insert($0).inserted }
      return rules
    }
  }

  /// The values of a field's enum. None for any other field.
  package func labels(of field: Field, in table: Table) throws -> [String] {
    guard field.form == .native(.other) else { return [] }
    return try reading(table) {
      try catalog.schema.remarks(on: $0.stored).labels[field.column] ?? []
    }
  }

  private func reference(_ key: ForeignKey) -> TableRules.Reference {
    let actions = [("delete", key.onDelete), ("update", key.onUpdate)].filter { $0.1 != .noAction }
    return TableRules.Reference(
      table: key.child.name,
      fields: key.childColumns.map { key.child.columns[$0].name }.commaSeparated,
      parent: key.parent.name,
      parentFields: key.parentColumns.map { key.parent.columns[$0].name }.commaSeparated,
      actions: actions.map { "on \($0.0) \($0.1.rawValue.lowercased())" }
        + [
          key.declaredAction.map { "on delete " + $0.rawValue },
          key.condition.map { "where " + $0.declared.expression },
          key.isInSchema && key.declaredAction == nil ? nil : "declared",
        ].compactMap(\.self))
  }
}
