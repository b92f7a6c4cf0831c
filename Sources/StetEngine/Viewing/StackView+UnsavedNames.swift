import StetDrafts
import StetValues

/// What `new1` stands for.
extension StackView {
  package var hasUnsavedKeys: Bool {
    stack.depth > 0 && (stack.lastUnsavedNumber > 0 || stack.lastUnnamedNumber > RowID.unnamedBase)
  }

  /// The row that a typed name such as `new1` stands for, and its table.
  package func unsavedRow(named name: String) throws -> (table: Table, row: Row)? {
    guard hasUnsavedKeys,
      let typed = UnsavedName.number(in: name.folded),
      typed <= stack.lastUnsavedNumber - unsavedNumberOffset
    else { return nil }
    let id = RowID.unsaved(typed + unsavedNumberOffset)
    for table in stack.tables {
      guard let change = stack.netChange(at: RowAddress(table, id)),
        let record = change.current
      else { continue }
      return (try catalog.table(showing: change), Row(id, record))
    }
    return nil
  }

  /// What a field must hold to refer to an unsaved row, or nil if `name` is not one's.
  package func reference(to name: String, from field: Field?, in table: Table?) throws -> Value? {
    guard let (parent, row) = try unsavedRow(named: name) else { return nil }
    var column = parent.stored.keyColumns.count == 1 ? parent.stored.keyColumns.first : nil
    if let field, let table {
      let keys = try catalog.foreignKeys(from: table.stored)
        .filter { $0.childColumns.contains(field.column) }
      // A field may hold the row's key by way of another table's.
      let sources = try catalog.sources(of: field.column, in: table.stored).dropFirst()
      if let source = sources.first(where: { $0.table.id == parent.id }) {
        column = source.column
      } else if let key = keys.first {
        let wanted = try catalog.table(showing: nil, in: key.parent).name
        throw Refusal(
          .unsavedRowOfOtherTable(name: name, table: parent.name, field: field.name, wanted: wanted)
        )
      }
    }
    guard let column else {
      throw Refusal(.unsavedKeyIsComposite(name: name))
    }
    guard !row.record[column].isNull else {
      throw Refusal(.unsavedKeyIsNull(name: name, field: parent.mention(columns: [column])))
    }
    return row.record[column]
  }

  /// Programs and files have only the text `new1` for an unsaved row's key. This makes it that key in
  /// the columns where it can mean nothing else.
  package func resolvingNames(in values: [Value], for columns: [Int], of stored: StoredTable) throws
    -> [Value]
  {
    guard hasUnsavedKeys else { return values }
    return try zip(values, columns).map { value, column in
      guard UnsavedName.number(spelledBy: value) != nil, let name = value.string,
        let (source, row) = try unsavedRow(named: name), let rowid = source.stored.rowidColumn,
        try catalog.takesName(ofKeyIn: source.id, column: column, of: stored)
      else { return value }
      return row.record[rowid]
    }
  }
}
