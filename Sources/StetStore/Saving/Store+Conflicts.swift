import StetDrafts

extension Store {
  public enum Side: Sendable {
    case mine, theirs
  }

  /// The innermost sandbox's conflicts.
  public var conflicts: [RowConflict] { view.conflicts }

  /// Takes what others have saved into every open sandbox, and returns the changes that merged.
  /// Those that did not are now ``conflicts``.
  @discardableResult
  public func refresh() throws -> [RowChange] {
    try requireSandbox()
    guard file?.isStillInPlace != false else { throw Refusal(Self.replacedFile) }
    lease.rest()
    return try lease.reading {
      try adoptNewDefinitions()
      return try Reconciler(view).takeIn(view.stack.heldRows)
    }
  }

  private func adoptNewDefinitions() throws {
    let outdated = catalog.outdatedTables
    guard !outdated.isEmpty else { return }
    let changes = view.stack.openChanges
    let maps = try outdated.map { old in
      guard let entry = catalog.listing.table(named: old.name) else {
        throw Refusal(
          "the table \(old.name) no longer exists; see the changes with diff, and cancel")
      }
      let new = try SchemaReader.read(entry, as: old.id, from: catalog.listing, on: connection)
      let map = try ColumnMap(from: TableLayout(old), to: new)
      try map.requireNothingLost(in: changes.lazy.filter { $0.address.table == old.id })
      return map
    }
    try recovery?.takeInJournal()
    view.forgetSchema()
    try catalog.replace(maps.map(\.table), keeping: view.stack.tables)
    view.rebuild { stack in
      for map in maps { stack.convert(map.table.id, by: map.convert, column: map.column) }
    }
  }

  /// Settles the innermost sandbox's conflicts, or only those in one field. Returns how many.
  @discardableResult
  public func resolve(_ side: Side, field name: String? = nil) throws -> Int {
    try requireSandbox()
    return try lease.reading {
      var changes: [RowChange] = []
      var marks: [(RowAddress, Conflict?)] = []
      var roots: Set<RowAddress> = []
      for item in view.conflicts {
        let (change, address) = (item.change, item.change.address)
        var columns = item.conflict.fields
        if let name {
          guard let column = try table(showing: change).field(named: name)?.column,
            columns.contains(column)
          else { continue }
          columns = [column]
        }
        let rest = item.conflict.fields.filter { !columns.contains($0) }
        marks.append(
          (address, rest.isEmpty ? nil : Conflict(.fields(rest), original: item.conflict.original)))
        guard side == .theirs else { continue }
        if let theirs = change.baseline, let mine = change.current, !columns.isEmpty {
          let record = columns.reduce(mine) { $0.setting($1, to: theirs[$1]) }
          changes.append(RowChange(address, from: mine, to: record))
        } else {
          roots.insert(change.root)
        }
      }
      guard !marks.isEmpty else {
        throw Refusal(
          "there is no conflict\(name.map { " in \($0)" } ?? ""); status shows what is pending")
      }
      // Half a cascade makes no sense, so a row goes back together with all that it belongs to.
      let withdrawn = roots.isEmpty ? [] : view.stack.top.changes.filter { roots.contains($0.root) }
      changes += withdrawn.map { RowChange($0.address, from: $0.current, to: $0.baseline) }
      _ = try stage(changes.filter(\.isChange))
      for (address, conflict) in marks { view.apply(.mark(address, conflict)) }
      // The cascades of rows in conflict have not been looked at yet.
      _ = try Reconciler(view).takeIn([])
      return marks.count
    }
  }
}
