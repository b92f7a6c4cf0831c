import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// What SQL needs to see the tables of one view.
final class Overlays {
  unowned let view: StackView
  let tables: OpenTables
  let catalog: Catalog
  /// Whether the SQL that is running names a collation.
  private(set) var runsSQLWithCollate: Bool = false
  private var overlays: [ObjectIdentifier: Overlay] = [:]
  private var batches: [ObjectIdentifier: (table: Table, batch: RowBatch)] = [:]
  private var scopeTables: [[String]: Table] = [:]
  var connection: Connection { tables.connection }

  init(of view: StackView, with tables: OpenTables) {
    (self.view, self.tables, catalog) = (view, tables, view.catalog)
  }

  func overlay(of table: Table) -> Overlay {
    if let overlay = overlays[ObjectIdentifier(table)] { return overlay }
    let overlay = Overlay(table, of: self)
    overlays[ObjectIdentifier(table)] = overlay
    return overlay
  }

  /// For records under the names of a table's fields.
  func batch(of table: Table) -> RowBatch {
    if table.isPlain { return tables[table.stored].batch }
    if let known = batches[ObjectIdentifier(table)] { return known.batch }
    let batch = RowBatch(VirtualColumns(table, on: connection), on: connection)
    batches[ObjectIdentifier(table)] = (table, batch)
    return batch
  }

  /// A table of just these fields, under the scope's alias. It is kept, since its batch is a module of SQLite's.
  func table(of fields: [Field], in scope: RowScope) -> Table {
    let own = scope.table.stored
    let signature =
      [own.name, scope.alias, "\(scope.excluded != nil)"]
      + fields.map { "\($0.column) \($0.name) \($0.form)" }
    if let known = scopeTables[signature] { return known }
    var stored = own
    if scope.excluded != nil {
      stored = StoredTable(
        TableEntry(name: own.name, kind: own.kind, definition: own.definition), id: own.id)
      stored.columns = own.columns + own.columns
      stored.generated = own.generated
      stored.rowidColumn = own.rowidColumn
      stored.hasHiddenRowid = own.hasHiddenRowid
    }
    let table = Table(name: scope.alias, fields: fields, stored: stored)
    scopeTables[signature] = table
    return table
  }

  /// Whether SQL must read a table through its overlay, and not straight from the file.
  func needsOverlay(_ table: Table) -> Bool {
    !table.isPlain || table.stored.usesMissingCollation || view.stack.holdsRows(of: table.id)
  }

  /// Runs `body` while the tables and views that some SQL names show pending rows.
  ///
  /// SQLite looks for a name in `temp` before `main`, so an overlay there hides its table. A stored
  /// view only reads `main`, and is made again in `temp`.
  func shadowing<Result>(
    _ names: [String], namesCollation: Bool, including target: Table? = nil,
    _ body: () throws -> Result
  ) throws -> Result {
    runsSQLWithCollate = namesCollation
    defer {
      runsSQLWithCollate = false
      for overlay in overlays.values { overlay.endStatement() }
    }
    guard !names.isEmpty else { return try body() }
    var shadows: [(kind: String, name: String, definition: String)] = []
    var verdicts: [[UInt8]: Bool] = [:]
    func visit(_ name: String) throws -> Bool {
      if let verdict = verdicts[name.folded] { return verdict }
      verdicts[name.folded] = false
      let entry = catalog.schema.entry(named: name)
      if let entry, entry.kind == .virtualTable { try requireCurrent(index: entry) }
      if let entry, entry.kind == .view {
        let tokens = SQLTokens(entry.definition)
        guard try tokens.indices.compactMap(tokens.name).map(visit).contains(true) else {
          return false
        }
        try requireSafe(view: entry.name)
        runsSQLWithCollate = runsSQLWithCollate || tokens.namesCollation
        let sql = tokens.replacing(tokens.overlayReplacements.merging([0: "CREATE TEMP"]) { $1 })
        shadows.append(("VIEW", name, sql))
      } else {
        guard entry != nil || catalog.mapping != nil, let table = try usableTable(named: name),
          table === target || needsOverlay(table)
        else { return false }
        try overlay(of: table).virtualColumns.refuseRowid(among: names)
        let sql = "CREATE VIRTUAL TABLE temp.\(table.name.asName) USING \(overlay(of: table).name)"
        shadows.append(("TABLE", table.name, sql))
      }
      verdicts[name.folded] = true
      return true
    }
    for name in names { _ = try visit(name) }

    defer {
      for shadow in shadows.reversed() {
        Interruption.deferring {
          try? connection.execute("DROP \(shadow.kind) IF EXISTS temp.\(shadow.name.asName)")
        }
      }
    }
    for shadow in shadows { try connection.execute(shadow.definition) }
    return try body()
  }

  /// A full-text index, or any virtual table that follows a table, knows nothing of pending changes.
  private func requireCurrent(index: TableEntry) throws {
    for table in try view.stack.tables.map(catalog.stored) {
      let feeders = table.triggers.filter { $0.mentions.contains(index.name.folded) }
      guard !feeders.isEmpty || table.unkeptIndexes.contains(index.name) else { continue }
      let names = Set(SQLTokens(index.definition).names.map(\.folded)).union(
        feeders.flatMap(\.mentions))
      let read = table.columns.indices.filter { names.contains(table.columns[$0].name.folded) }
      let indexed = ColumnSet(read + table.keyColumns)
      let matters = view.stack.allVersions(in: table.id).contains { change in
        change.isInsert || change.isDelete || change.changedColumns.intersects(indexed)
      }
      if matters { throw Refusal(.blindToSandbox(name: index.name, table: table.name)) }
    }
  }

  /// SQLite trusts a view in `temp` with what it denies to the file's own.
  private func requireSafe(view name: String) throws {
    do {
      _ = try Statement("SELECT * FROM main.\(name.asName)", on: connection)
    } catch let error as DatabaseError where error.isAboutSQL {
      if error.isAboutUnsafeUse { throw Refusal(.unsafeSchema(cause: error.message)) }
    }
  }

  /// A word may only happen to name a virtual table whose module is missing.
  func usableTable(named name: String) throws -> Table? {
    do {
      return try catalog.table(named: name).flatMap { $0.name.folded == name.folded ? $0 : nil }
    } catch let error as DatabaseError where error.isAboutSQL {
      return nil
    }
  }
}
