import StetDrafts

/// The tables of a file, each read when first needed.
final class Catalog {
  let connection: Connection
  private(set) var listing: SchemaListing
  private(set) var mapping: (any Mapping)?
  /// One for each collation that has a stand-in.
  private(set) var tripwires: [String: Tripwire] = [:]

  private let isPlain: Bool
  private var ids: [[UInt8]: TableID] = [:]
  private var storedTables: [StoredTable?] = []
  private var plainTables: [Table?] = []
  private var recentTable: Table?
  private var keysFrom: [TableID: [ForeignKey]] = [:]
  private var keysTo: [TableID: [ForeignKey]] = [:]

  init(on connection: Connection, isPlain: Bool) throws {
    self.connection = connection
    self.isPlain = isPlain
    listing = try SchemaListing(on: connection)
    connection.encoding = try connection.rows("PRAGMA encoding").first?.first?.string ?? "UTF-8"
    try findMapping()
  }

  private func findMapping() throws {
    mapping = isPlain ? nil : try AppleStore.mapping(for: self)
  }

  /// Reads the schema again. A `held` table whose definition changed keeps its old one, marked as
  /// outdated, because drafts hold records in that layout.
  func reload(keeping held: Set<TableID>) throws {
    listing = try SchemaListing(on: connection)
    (keysFrom, keysTo, recentTable) = ([:], [:], nil)
    for (index, table) in storedTables.enumerated() {
      guard let table else { continue }
      table.isOutdated = listing.table(named: table.name)?.sql != table.entry.sql
      if table.isOutdated && held.contains(table.id) { continue }
      (storedTables[index], plainTables[index]) = (nil, nil)
    }
    for (name, id) in ids where held.contains(id) {
      _ = try stored(named: String(decoding: name, as: UTF8.self))
    }
    try findMapping()
  }

  /// The held tables whose definitions have changed.
  var outdatedTables: [StoredTable] {
    storedTables.compactMap { $0?.isOutdated == true ? $0 : nil }
  }

  /// Puts today's definitions in the place of outdated ones.
  func replace(_ tables: [StoredTable], keeping held: Set<TableID>) throws {
    for table in tables { storedTables[table.id.index] = table }
    try reload(keeping: held)
  }

  // MARK: Stored tables

  func stored(named name: String) throws -> StoredTable? {
    if let id = ids[name.folded], let table = storedTables[id.index] { return table }
    guard let entry = listing.table(named: name), !listing.isInternal(name) else { return nil }
    let id = ids[name.folded] ?? TableID(storedTables.count)
    let table = try SchemaReader.read(entry, as: id, from: listing, on: connection)
    if ids.updateValue(id, forKey: name.folded) == nil {
      storedTables.append(nil)
      plainTables.append(nil)
    }
    storedTables[id.index] = table
    if table.rowidColumn == nil {
      let collations = table.uniqueKeys.first?.terms.compactMap(\.collation.missingName) ?? []
      for name in collations where tripwires[name] == nil {
        let tripwire = Tripwire()
        tripwires[name] = tripwire
        connection.defineStandIn(collation: name, tripwire: tripwire)
      }
    }
    return table
  }

  func stored(_ id: TableID) throws -> StoredTable {
    guard storedTables.indices.contains(id.index), let table = storedTables[id.index] else {
      throw Refusal("the schema has changed meanwhile; run the command again")
    }
    return table
  }

  // MARK: Tables as users see them

  var tableNames: [String] {
    mapping?.tables.map(\.name) ?? listing.visible.map(\.name)
  }

  /// The table with this name in any letter case.
  func table(named name: String) throws -> Table? {
    if let recentTable, recentTable.name == name {
      return recentTable
    }
    recentTable = try lookUpTable(named: name)
    return recentTable
  }

  private func lookUpTable(named name: String) throws -> Table? {
    if let mapping {
      return mapping.tables.first { $0.name == name }
        ?? mapping.tables.first { $0.name.lowercased() == name.lowercased() }
    }
    if let table = try stored(named: name) { return try plain(table) }
    let lowercased = name.lowercased()
    return try tableNames.first { $0.lowercased() == lowercased }.flatMap(stored).map(plain)
  }

  func table(showing record: Record?, in stored: StoredTable) throws -> Table {
    try mapping?.table(showing: record, in: stored) ?? plain(stored)
  }

  private func plain(_ stored: StoredTable) throws -> Table {
    if let table = plainTables[stored.id.index] { return table }
    let referring = try declaredKeys(of: stored.name).joined().compactMap {
      $0[3].string.flatMap(stored.column(named:))
    }
    let table = Table(plain: stored, referringColumns: ColumnSet(referring))
    plainTables[stored.id.index] = table
    return table
  }

  // MARK: Foreign keys

  func foreignKeys(from child: StoredTable) throws -> [ForeignKey] {
    if let keys = keysFrom[child.id] { return keys }
    let declared = try declaredKeys(of: child.name).compactMap { try resolve($0, from: child) }
    let keys = declared + (mapping?.foreignKeys.filter { $0.child === child } ?? [])
    keysFrom[child.id] = keys
    return keys
  }

  func foreignKeys(to parent: StoredTable) throws -> [ForeignKey] {
    if let keys = keysTo[parent.id] { return keys }
    var keys = mapping?.foreignKeys.filter { $0.parent === parent } ?? []
    for entry in listing.visible where entry.type == "table" && !entry.isVirtual {
      let targets = try declaredKeys(of: entry.name).map { $0[0][2].string?.folded }
      guard targets.contains(parent.name.folded), let child = try stored(named: entry.name) else {
        continue
      }
      keys += try foreignKeys(from: child).filter { key in
        key.parent === parent && !keys.contains { $0 === key }
      }
    }
    keysTo[parent.id] = keys
    return keys
  }

  /// The rows of `PRAGMA foreign_key_list`, key by key, in the order of their declaration.
  private func declaredKeys(of table: String) throws -> [[[Value]]] {
    let rows = try connection.pragma("foreign_key_list", table)
    return Dictionary(grouping: rows) { $0[0].integer ?? 0 }.sorted { $0.key > $1.key }.map(\.value)
  }

  private func resolve(_ parts: [[Value]], from child: StoredTable) throws -> ForeignKey? {
    guard let name = parts[0][2].string, listing.table(named: name)?.isVirtual == false,
      let parent = try stored(named: name)
    else { return nil }
    let named = parts.compactMap { $0[4].string.flatMap(parent.column(named:)) }
    let action = { (value: Value) in value.string.flatMap(ForeignKey.Action.init) ?? .noAction }
    let key = ForeignKey(
      from: child, parts.compactMap { $0[3].string.flatMap(child.column(named:)) },
      to: parent, parts[0][4].isNull ? parent.primaryKey : named,
      onDelete: action(parts[0][6]), onUpdate: action(parts[0][5]),
      namesParentColumns: !parts[0][4].isNull)
    key?.isDeclared = true
    return key
  }

  /// The tables whose assigned keys a column holds: as their rowid, or through references to it.
  func keySources(of column: Int, in table: StoredTable) throws -> Set<TableID> {
    var (sources, seen): (Set<TableID>, Set<[Int]>) = ([], [])
    var waiting = [(table: table, column: column)]
    while let (table, column) = waiting.popLast() {
      guard seen.insert([table.id.index, column]).inserted else { continue }
      if column == table.rowidColumn { sources.insert(table.id) }
      for key in try foreignKeys(from: table) {
        guard let place = key.childColumns.firstIndex(of: column) else { continue }
        waiting.append((key.parent, key.parentColumns[place]))
      }
    }
    return sources
  }

  /// Whether the text `new1`, from a program or a file, names the key of that row of `source` and
  /// is no data: in a reference to it, or in an integer column that refers to nothing.
  func takesName(ofKeyIn source: TableID, column: Int, of table: StoredTable) throws -> Bool {
    if try keySources(of: column, in: table).contains(source) { return true }
    return try table.columns[column].affinity == .integer && !table.primaryKey.contains(column)
      && !foreignKeys(from: table).contains { $0.childColumns.contains(column) }
  }
}
