import StetDrafts

extension StackView {
  /// Whether SQL must read a table through its overlay, and not straight from the file.
  func needsOverlay(_ table: Table) -> Bool {
    !table.isPlain || table.stored.usesMissingCollation || stack.holdsRows(of: table.id)
  }

  /// Runs `body` while the tables and views among `names` show pending rows.
  ///
  /// SQLite looks for a name in `temp` before `main`, so an overlay there hides its table. A stored
  /// view only reads `main`, and is made again in `temp`.
  func shadowing<Result>(
    _ names: [String], including target: Table? = nil, _ body: () throws -> Result
  ) throws -> Result {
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
        shadows.append(("VIEW", name, "CREATE TEMP " + tokens.text(1..<tokens.count)))
      } else {
        guard entry != nil || catalog.mapping != nil, let table = try usableTable(named: name),
          table === target || needsOverlay(table)
        else { return false }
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

  /// A word may only happen to name a virtual table whose module is missing.
  private func usableTable(named name: String) throws -> Table? {
    do {
      return try catalog.table(named: name).flatMap { $0.name.folded == name.folded ? $0 : nil }
    } catch let error as DatabaseError where error.isAboutSQL {
      return nil
    }
  }
}
