import StetDrafts
import StetValues

/// How to tell a record from another that has come to have its key.
extension Catalog {
  private static let labelEndings: [String] = ["name", "title", "email", "emailaddress"]
  private static let creationBeginnings: [String] = [
    "created", "creation", "createtime", "createdate", "datecreated", "insertedat", "datejoined",
  ]

  /// The columns in which a change may mean that the row is another record. There are none unless its
  /// key can be given again, as a rowid without AUTOINCREMENT or a natural key can.
  package func identifyingColumns(of table: StoredTable) throws -> ColumnSet {
    if let known = identities[table.id] { return known }
    let columns = try mayReuseKeys(table) ? Self.descriptiveColumns(of: table) : ColumnSet()
    identities[table.id] = columns
    return columns
  }

  /// Besides the key: the unique columns, a creation stamp, and those named like a name.
  package static func descriptiveColumns(of table: StoredTable) -> ColumnSet {
    if let known = table.knownDescriptiveColumns { return known }
    var columns = self.columns(of: table) { name in labelEndings.contains(where: name.hasSuffix) }
    columns.formUnion(distinguishingColumns(of: table))
    let result = columns.subtracting(ColumnSet(table.keyColumns))
    table.knownDescriptiveColumns = result
    return result
  }

  /// The unique columns and a creation stamp, in which two records hardly ever agree.
  package static func distinguishingColumns(of table: StoredTable) -> ColumnSet {
    var columns = creationColumns(of: table)
    for pattern in table.uniqueKeys { columns.formUnion(ColumnSet(pattern.ownColumns(in: table))) }
    return columns
  }

  package static func creationColumns(of table: StoredTable) -> ColumnSet {
    columns(of: table) { name in creationBeginnings.contains(where: name.hasPrefix) }
  }

  /// `isWanted` gets the letters of each name, in lower case.
  private static func columns(of table: StoredTable, where isWanted: (String) -> Bool) -> ColumnSet
  {
    ColumnSet(
      table.columns.indices.filter {
        isWanted(table.columns[$0].name.lowercased().filter(\.isLetter))
      })
  }

  private func mayReuseKeys(_ table: StoredTable) throws -> Bool {
    guard mapping == nil, !table.primaryKey.isEmpty else { return false }
    if table.autoincrements, table.rowidColumn.map(table.primaryKey.contains) == true {
      return false
    }
    return try !self.table(showing: nil, in: table).keyFields.contains { field in
      field.form.uuid != nil || field.defaultText?.holds("(") == true
    }
  }
}

extension KeyPattern {
  /// Without those that only its predicate reads, as `deleted_at` in `WHERE deleted_at IS NULL`.
  fileprivate func ownColumns(in table: StoredTable) -> [Int] {
    inputs.ascending.filter { column in
      let name = table.columns[column].name.lowercased()
      return terms.contains { term in
        term.column == column || term.expression?.lowercased().holds(name) == true
      }
    }
  }
}
