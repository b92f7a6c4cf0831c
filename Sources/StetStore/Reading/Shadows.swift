import StetDrafts

extension StackView {
  /// Whether SQL must read a table through its overlay, and not straight from the file.
  func needsOverlay(_ table: Table) -> Bool {
    !table.isPlain || table.stored.usesMissingCollation || stack.holdsRows(of: table.id)
  }

  /// Runs `body` while the tables and views that some SQL names show pending rows.
  ///
  /// SQLite looks for a name in `temp` before `main`, so an overlay there hides its table. A stored
  /// view only reads `main`, and is made again in `temp`.
  func shadowing<Result>(
    _ pieces: [UserSQL], and others: [String] = [], including target: Table? = nil,
    _ body: () throws -> Result
  ) throws -> Result {
    runsSQLWithCollate = pieces.contains(where: \.namesCollation)
    defer { endStatement() }
    let names = pieces.flatMap(\.names) + others
    guard !names.isEmpty else { return try body() }
    var shadows: [(kind: String, name: String, definition: String)] = []
    var verdicts: [[UInt8]: Bool] = [:]
    func visit(_ name: String) throws -> Bool {
      if let verdict = verdicts[name.folded] { return verdict }
      verdicts[name.folded] = false
      let entry = catalog.listing.table(named: name)
      if let entry, entry.type == "view" {
        let tokens = SQLTokens(entry.sql)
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
        try overlay(of: table).shape.refuseRowid(among: names)
        let sql = "CREATE VIRTUAL TABLE temp.\(table.name.asName) USING \(overlay(of: table).name)"
        shadows.append(("TABLE", table.name, sql))
      }
      verdicts[name.folded] = true
      return true
    }
    for name in names { _ = try visit(name) }
    let connection = catalog.connection
    defer {
      for shadow in shadows.reversed() {
        connection.uninterrupted {
          try? connection.execute("DROP \(shadow.kind) IF EXISTS temp.\(shadow.name.asName)")
        }
      }
    }
    for shadow in shadows { try connection.execute(shadow.definition) }
    return try body()
  }

  /// SQLite trusts a view in `temp` with what it denies to the file's own.
  private func requireSafe(view name: String) throws {
    do {
      _ = try Statement("SELECT * FROM main.\(name.asName)", on: catalog.connection)
    } catch let error as DatabaseError where error.isAboutSQL {
      if error.message.hasPrefix("unsafe use") { throw Refusal.unsafeSchema(error.message) }
    }
  }

  /// A word may only happen to name a virtual table whose module is missing.
  private func usableTable(named name: String) throws -> Table? {
    do {
      return try catalog.table(named: name).flatMap { $0.name.folded == name.folded ? $0 : nil }
    } catch let error as DatabaseError where error.isAboutSQL {
      return nil
    }
  }
}
