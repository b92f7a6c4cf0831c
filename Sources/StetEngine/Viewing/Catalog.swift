import StetDrafts
import StetValues

/// One schema's tables as users see them and as they refer to each other, each worked out when first
/// needed. All the stacks on a database share one, unless a draft holds rows of an older definition.
package final class Catalog {
  package let schema: any Schema
  package let capabilities: Capabilities
  package let declarations: Declarations
  package var mapping: (any Mapping)?
  /// Earlier definitions that stand in for the schema's, because drafts hold records in their layouts.
  package let outdatedTables: [StoredTable]
  private var storedTables: [StoredTable?] = []
  private var plainTables: [TableID: Table] = [:]
  /// By table and column.
  var datedFields: [[Int]: Field] = [:]
  var identities: [TableID: ColumnSet] = [:]
  /// By table and column. A view keeps its index of pending rows for as long as the pattern is the same.
  var columnPatterns: [[Int]: KeyPattern] = [:]

  /// Looking the current table up afresh costs a twentieth of a small command.
  private var recentTable: Table?
  private var keysFrom: [TableID: [ForeignKey]] = [:]
  private var keysTo: [TableID: [ForeignKey]] = [:]
  /// By the index of a table's id.
  private var keyInputs: [ColumnSet?] = []

  package init(
    _ schema: any Schema, capabilities: Capabilities, declarations: Declarations = Declarations(),
    keeping outdated: [StoredTable] = [], of earlier: Catalog? = nil
  ) {
    self.schema = schema
    self.capabilities = capabilities
    self.declarations = declarations
    outdatedTables = outdated
    for table in outdated {
      register(table)
      plainTables[table.id] = earlier?.plainTables[table.id]
    }
  }

  /// Drops what was worked out from the declarations, which have changed.
  package func takeInDeclarations() {
    (datedFields, recentTable) = ([:], nil)
    (keysFrom, keysTo, keyInputs) = ([:], [:], [])
  }

  // MARK: Stored tables

  package func stored(named name: String) throws -> StoredTable? {
    if !outdatedTables.isEmpty {
      let listed = schema.entry(named: name)?.name ?? name
      let old = outdatedTables.first { table in
        capabilities.distinguishesNamesByCase
          ? table.name == listed : table.name.folded == name.folded
      }
      if let old { return old }
    }
    let table = try schema.table(named: name)
    table.map(register)
    return table
  }

  package func stored(_ id: TableID) throws -> StoredTable {
    guard storedTables.indices.contains(id.index), let table = storedTables[id.index] else {
      throw Refusal(.schemaChanged)
    }
    return table
  }

  /// False for a table of another database, or of an earlier schema.
  package func has(_ table: StoredTable) -> Bool {
    storedTables.indices.contains(table.id.index) && storedTables[table.id.index] === table
  }

  package func isOutdated(_ table: StoredTable) -> Bool {
    outdatedTables.contains { $0 === table }
  }

  private func register(_ table: StoredTable) {
    while storedTables.count <= table.id.index { storedTables.append(nil) }
    storedTables[table.id.index] = table
  }

  /// Tables stand in the order of their first change.
  package func groups(of changes: [RowChange]) throws -> [ChangeGroup] {
    guard let first = changes.first?.address.table else { return [] }
    if changes.indices.allSatisfy({ changes[$0].address.table == first }) {
      return [ChangeGroup(table: try stored(first), changes: changes)]
    }
    // A run of one table's rows is looked up once.
    var (parts, rest): ([(table: TableID, changes: [RowChange])], ArraySlice<RowChange>) = (
      [], changes[...]
    )
    var places: [TableID: Int] = [:]
    while let table = rest.first?.address.table {
      let run = rest.prefix { $0.address.table == table }
      if places[table] == nil {
        places[table] = parts.count
        parts.append((table, []))
      }
      parts[places[table, default: 0]].changes += run
      rest = rest.dropFirst(run.count)
    }
    return try parts.map { ChangeGroup(table: try stored($0.table), changes: $0.changes) }
  }

  // MARK: Tables as users see them

  package var tableNames: [String] {
    mapping?.tables.map(\.name) ?? schema.entries.map(\.name)
  }

  /// The table with this name in any letter case.
  package func table(named name: String) throws -> Table? {
    if let recentTable, recentTable.name == name { return recentTable }
    recentTable = try lookUpTable(named: name).map(settled)
    return recentTable
  }

  private func lookUpTable(named name: String) throws -> Table? {
    if let mapping {
      return mapping.tables.first { $0.name == name }
        ?? mapping.tables.first { $0.name.lowercased() == name.lowercased() }
    }
    if let table = try stored(named: name) { return try unsettledTable(table) }
    let lowercased = name.lowercased()
    return try tableNames.first { $0.lowercased() == lowercased }.flatMap(stored).map(
      unsettledTable)
  }

  package func table(showing record: Record?, in stored: StoredTable) throws -> Table {
    try settled(mapping?.table(showing: record, in: stored) ?? unsettledTable(stored))
  }

  package func table(showing change: RowChange) throws -> Table {
    try table(showing: change.current ?? change.baseline, in: stored(change.address.table))
  }

  private func settled(_ table: Table) throws -> Table {
    if table.declarationsVersion != declarations.version { try settleForms(of: table) }
    return table
  }

  func unsettledTable(_ stored: StoredTable) throws -> Table {
    if let table = plainTables[stored.id] { return table }
    let table = Table(
      name: stored.name, fields: try schema.fields(of: stored), stored: stored, isPlain: true)
    plainTables[stored.id] = table
    return table
  }

  /// "person 3", or "person new1", for a message.
  package func mention(_ change: RowChange) throws -> String {
    let record = change.baseline ?? change.current
    let table = try table(showing: record, in: stored(change.address.table))
    if let number = change.address.id.nameNumber { return "\(table.name) new\(number)" }
    return record.map(table.mention) ?? table.name
  }

  /// Changes counted by the table that users know them under, in the order of those names.
  package func tallies(of changes: [RowChange]) throws -> [(table: String, tally: Tally)] {
    if mapping == nil, let id = changes.first?.address.table,
      changes.allSatisfy({ $0.address.table == id })
    {
      return [(try stored(id).name, Tally(changes))]
    }
    var tallies: [String: Tally] = [:]
    for change in changes { tallies[try table(showing: change).name, default: Tally()].add(change) }
    return tallies.sorted { $0.key < $1.key }.map { ($0.key, $0.value) }
  }

  // MARK: Foreign keys

  package func foreignKeys(from child: StoredTable) throws -> [ForeignKey] {
    if let keys = keysFrom[child.id] { return keys }
    var keys = try child.references.compactMap { try resolve($0, from: child) }
    keys += mapping?.foreignKeys.filter { $0.child === child } ?? []
    for declared in declarations.references where declared.table == child.name {
      // A log outlives the records that it points at by a type and an id.
      guard declared.condition == nil || !declarations.isLog(child.name) else { continue }
      guard let key = try foreignKey(for: declared, from: child) else { continue }
      // The schema may have it already, with actions of its own.
      let known = keys.first {
        $0.childColumns == key.childColumns && $0.parentKey === key.parentKey && $0.condition == nil
      }
      if known == nil { keys.append(key) }
      if known?.onDelete == .noAction && key.condition == nil {
        known?.declaredAction = declared.onDelete
      }
    }
    keysFrom[child.id] = keys
    return keys
  }

  package func foreignKeys(to parent: StoredTable) throws -> [ForeignKey] {
    if let keys = keysTo[parent.id] { return keys }
    var keys = mapping?.foreignKeys.filter { $0.parent === parent } ?? []
    var children = try schema.referrers(to: parent)
    children += declarations.references.filter { $0.parent == parent.name }.map(\.table)
    try schema.readAhead(tablesNamed: children)
    for child in try children.compactMap(stored) {
      keys += try foreignKeys(from: child).filter { key in
        key.parent === parent && !keys.contains { $0 === key }
      }
    }
    keysTo[parent.id] = keys
    return keys
  }

  /// The names of the tables whose references to this one the role cannot follow.
  package func unreadableReferrers(to parent: StoredTable) throws -> [String] {
    try schema.hiddenReferrers(to: parent)
      + schema.referrers(to: parent).compactMap(stored).filter {
        $0.unreadableParents.contains(parent.lastingName)
      }.map(\.name)
  }

  /// Whether or not the declaration is in force. Nil if it does not fit the tables.
  package func foreignKey(for declared: DeclaredReference, from child: StoredTable) throws
    -> ForeignKey?
  {
    guard let column = child.column(named: declared.field) else { return nil }
    let reference = Reference(
      columns: [column], parent: declared.parent, parentColumns: declared.parentField.map { [$0] })
    let condition = declared.condition.flatMap { RowCondition($0, on: child) }
    guard condition != nil || declared.condition == nil else { return nil }
    let key = try resolve(reference, from: child, isInSchema: false, where: condition)
    key?.declaredAction = declared.onDelete
    return key
  }

  private func resolve(
    _ reference: Reference, from child: StoredTable, isInSchema: Bool = true,
    where condition: RowCondition? = nil
  ) throws -> ForeignKey? {
    guard let entry = schema.entry(named: reference.parent), entry.kind != .virtualTable,
      let parent = try stored(named: entry.name)
    else { return nil }
    let parentColumns =
      reference.parentColumns?.compactMap(parent.column(named:)) ?? parent.primaryKey
    // A field that serves several parents cannot have the form of each one's key.
    let parentFields = condition == nil ? [] : try unsettledTable(parent).ownFields
    let key = ForeignKey(
      from: child, reference.columns, to: parent, parentColumns, onDelete: reference.onDelete,
      onUpdate: reference.onUpdate, namesParentColumns: reference.parentColumns != nil,
      where: condition, parentUUIDs: parentFields.first { [$0.column] == parentColumns }?.form.uuid
    ) { childColumn, parentColumn in
      schema.match(
        of: childColumn, in: child, with: parentColumn, in: parent, isInSchema: isInSchema)
    }
    key?.isInSchema = isInSchema
    key?.keptOnDelete = reference.keptOnDelete
    return key
  }

  /// Whether a group could break or mend a rule that spans rows.
  package func touchesKeys(_ group: ChangeGroup) throws -> Bool {
    if group.hasInserts || group.hasDeletes { return true }
    let place = group.table.id.index
    while keyInputs.count <= place { keyInputs.append(nil) }
    if let inputs = keyInputs[place] { return inputs.intersects(group.updatedColumns) }
    let patterns = try group.table.uniqueKeys + foreignKeys(from: group.table).map(\.childKey)
    keyInputs[place] = (patterns.map(\.inputs) + group.table.exclusions.map(\.inputs)).reduce(
      into: ColumnSet()
    ) { $0.formUnion($1) }
    return try touchesKeys(group)
  }

  /// A column, and then each one whose values it holds through references, once.
  package func sources(of column: Int, in table: StoredTable) throws
    -> [(table: StoredTable, column: Int)]
  {
    var (sources, next) = ([(table: table, column: column)], 0)
    while next < sources.count {
      let (table, column) = sources[next]
      next += 1
      for key in try foreignKeys(from: table) {
        guard let place = key.childColumns.firstIndex(of: column),
          !sources.contains(where: {
            $0.table.id == key.parent.id && $0.column == key.parentColumns[place]
          })
        else { continue }
        sources.append((key.parent, key.parentColumns[place]))
      }
    }
    return sources
  }

  /// The tables whose assigned keys a column holds: as their rowid, or through references to it.
  package func keySources(of column: Int, in table: StoredTable) throws -> Set<TableID> {
    Set(try sources(of: column, in: table).filter { $1 == $0.rowidColumn }.map(\.table.id))
  }

  /// Whether the text `new1`, from a program or a file, names the key of that row of `source` and
  /// is no data: in a reference to it, or in an integer column that refers to nothing.
  package func takesName(ofKeyIn source: TableID, column: Int, of table: StoredTable) throws -> Bool
  {
    if try keySources(of: column, in: table).contains(source) { return true }
    return try table.columns[column].affinity == .integer && !table.primaryKey.contains(column)
      && !foreignKeys(from: table).contains { $0.childColumns.contains(column) }
  }
}
