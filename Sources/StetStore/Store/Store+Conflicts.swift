import StetDrafts
import StetEngine
import StetHistory
import StetSaving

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
    guard !database.engine.isReplaced else { throw Refusal(.databaseReplaced) }
    database.rest()
    return try reading {
      try adoptNewDefinitions()
      return try Reconciler(view).takeIn(view.stack.heldRows)
    }
  }

  private func adoptNewDefinitions() throws {
    let outdated = catalog.outdatedTables
    guard !outdated.isEmpty else { return }
    let edits = view.stack.commands.joined()
    let maps = try outdated.map { old in
      guard let new = try database.catalog.stored(named: old.name) else {
        throw Refusal(.draftsTableGone(name: old.name))
      }

      let map = try ColumnMap(from: Layout(old, in: catalog), to: new, in: view)
      let versions =
        view.stack.allVersions(in: old.id) + edits.filter { $0.address.table == old.id }
      try map.prepare(for: versions.flatMap { [$0.baseline, $0.current] }.compactMap(\.self))
      try map.requireNothingLost(
        in: view.stack.openChanges.lazy.filter { $0.address.table == old.id })
      return map
    }
    try recovery?.takeInJournal()
    view.catalog = try database.catalog(
      for: view.stack.tables.subtracting(outdated.map(\.id)), after: catalog)
    view.rebuild { stack in
      for map in maps { stack.convert(map.table.id, by: map.convert, column: map.column) }
    }
  }

  /// Settles the innermost sandbox's conflicts, or only those in one field. Returns how many.
  @discardableResult
  public func resolve(_ side: Side, field name: String? = nil) throws -> Int {
    try resolve(side, field: name, at: nil)
  }

  /// With a `row`, only the conflicts of that row.
  package func resolve(_ side: Side, field name: String?, at row: RowAddress?) throws -> Int {
    try requireSandbox()
    try requireNotSavedAfterAll()
    return try reading {
      var settled: [(item: RowConflict, columns: [Int])] = []
      var marks: [(RowAddress, Conflict?)] = []
      for item in view.conflicts where row == nil || item.change.address == row {
        let (change, address) = (item.change, item.change.address)
        var columns = item.conflict.fields
        if let name {
          guard let column = try table(showing: change).field(named: name)?.column,
            columns.contains(column)
          else { continue }
          columns = [column]
        }
        if catalog.mapping != nil && !columns.isEmpty {
          columns += try table(showing: change).places.filter { columns.contains($0.ownerColumn) }
            .map(\.field.column)
        }
        let rest = item.conflict.fields.filter { !columns.contains($0) }
        marks.append(
          (address, rest.isEmpty ? nil : Conflict(.fields(rest), original: item.conflict.original)))
        settled.append((item, columns))
      }
      guard !marks.isEmpty else {
        throw Refusal(.noConflict(field: name))
      }
      let marked = view.stack.top.conflicts
      try side == .theirs ? giveUp(settled) : insist(on: settled.map(\.item.change))
      for (item, columns) in settled where side == .mine {
        let known = view.stack.top.insisted[item.change.address]?.ascending ?? []
        view.apply(.insist(item.change.address, ColumnSet(known + columns + item.reviewedColumns)))
      }
      for (address, conflict) in marks where view.stack.top.conflicts[address] == marked[address] {
        view.apply(.mark(address, conflict))
      }
      // The cascades of rows in conflict have not been looked at yet.
      _ = try Reconciler(view).takeIn([])
      return marks.count
    }
  }

  /// A field that triggers changed in a reverted save, and others since, is no conflict: it is left to the
  /// revert's own triggers, and the save looks at what they make of it.
  func leaveMovedOnFieldsToTriggers() throws {
    let conflicts = try view.conflicts.filter { item in
      let links = try catalog.linkingColumns(of: catalog.stored(item.change.address.table))
      let fields = item.conflict.fields
      return item.change.takesBackTrigger && !fields.isEmpty
        && !fields.contains(where: links.contains)
    }
    guard !conflicts.isEmpty else { return }
    try giveUp(conflicts.map { ($0, $0.conflict.fields) })
    for item in conflicts { view.apply(.mark(item.change.address, nil)) }
  }

  private func giveUp(_ conflicts: [(item: RowConflict, columns: [Int])]) throws {
    var (fields, rows, roots): ([RowAddress: ColumnSet], Set<RowAddress>, Set<RowAddress>) = (
      [:], [], []
    )
    for (item, columns) in conflicts {
      let change = item.change
      if !columns.isEmpty, change.baseline != nil, change.current != nil {
        fields[change.address] = ColumnSet(columns)
        continue
      }
      // Half a cascade makes no sense, so what set it off goes too.
      roots.insert(change.root)
      if item.conflict.kind != .cascadeGrew && !change.origin.isCascade {
        rows.insert(change.address)
      }
    }
    let gone = Set(conflicts.lazy.map(\.item.change).filter { $0.baseline == nil }.map(\.address))
    let strangers = conflicts.filter { $0.item.conflict.kind == .otherRecord }.map(\.item.change)
    rows.formUnion(try view.newReferrers(to: strangers))
    let givenUp = rows.union(roots).union(fields.keys)
    let edits = Array(view.stack.top.commands.joined())
    rows.formUnion(try triggersShare(of: givenUp, among: edits))
    let erasures = edits.filter { $0.origin.startsSeries != nil && givenUp.contains($0.address) }
    let brokenSeries = Set(erasures.flatMap(\.origin.recipes).map(ObjectIdentifier.init))
    let spared = try dependants(ofSpared: erasures.filter(\.isDelete), among: edits)
    let takenKeys = conflicts.filter { $0.item.conflict.kind == .keyTaken }.map(\.item.change)
    let remainder = try CopyRemainder(of: edits, without: takenKeys, in: view)
    _ = try restage(own: conflicts.map(\.item.change.address)) { edit in
      guard var edit = remainder.keeping(edit) else { return nil }
      if edit.origin.startsSeries != nil, spared.contains(edit.address) { return nil }
      // Worked out again, an erase would take back in what has just been given up.
      if let isFirstPart = edit.origin.startsSeries,
        edit.origin.recipes.contains(where: { brokenSeries.contains(ObjectIdentifier($0)) })
      {
        edit.origin = .series(isFirstPart: isFirstPart, nil)
      }
      guard !rows.contains(edit.address), !gone.contains(edit.address) else { return nil }
      guard roots.contains(edit.address) else {
        return edit.without(fields[edit.address] ?? ColumnSet())
      }
      guard !edit.changedColumns.isEmpty else { return nil }
      let table = try catalog.stored(edit.address.table)
      let keys = try catalog.foreignKeys(to: table).flatMap(\.parentColumns)
      return catalog.mapping == nil ? edit.without(table.withSources(of: ColumnSet(keys))) : nil
    } then: {
      fields.sorted { $0.key.precedes($1.key) }.compactMap { address, columns in
        guard let held = view.stack.top[address] else { return nil }
        return RowChange(address, from: held.current, to: held.without(columns).current)
      }
    }
  }

  /// A row that an `erase` or a `merge` no longer deletes keeps what belongs to it.
  private func dependants(ofSpared rows: [RowChange], among edits: [RowChange]) throws -> Set<
    RowAddress
  > {
    guard !rows.isEmpty else { return [] }
    let parts = edits.filter { $0.origin.startsSeries != nil && !$0.isInsert }
    let deletes = parts.filter(\.isDelete)
    let kept = try view.dependants(among: deletes, of: rows).map { deletes[$0] }
    // A row that was only to lose its reference is known by the one that it had.
    let unlinked = parts.filter { !$0.isDelete }.map {
      RowChange($0.address, from: $0.baseline, to: nil)
    }
    let linked = try view.dependants(among: unlinked, of: rows + kept).map { unlinked[$0] }
    return Set((kept + linked).map(\.address))
  }

  /// Once a row of a revert is given up, there is no telling how much of the triggers' work was for that
  /// row. So all of it goes, but for the children of rows that are still taken back.
  private func triggersShare(of givenUp: Set<RowAddress>, among edits: [RowChange]) throws
    -> [RowAddress]
  {
    let own = edits.filter { $0.takesBackSave && !$0.takesBackTrigger }
    guard own.contains(where: { givenUp.contains($0.address) }) else { return [] }
    let triggers = edits.filter(\.takesBackTrigger)
    let owners = own.filter { !givenUp.contains($0.address) && $0.changedColumns.isEmpty }
    let children = try view.dependants(among: triggers, of: owners)
    return triggers.indices.filter { !children.contains($0) }.map { triggers[$0].address }
  }

  /// A cascade does not reach a row that others have moved away or deleted, so it is worked out afresh.
  /// A row that has gone comes back only if a command edited it.
  private func insist(on changes: [RowChange]) throws {
    let moved = try changes.filter { change in
      guard let original = view.stack.top.conflicts[change.address]?.original
      else { return false }
      let keys = try catalog.foreignKeys(from: catalog.stored(change.address.table)).filter(\.acts)
      let theirs = change.baseline.map { ColumnSet($0.columns(differingFrom: original)) }
      return keys.contains { theirs?.intersects($0.childKey.inputs) ?? true }
    }
    guard !moved.isEmpty else { return }
    let edits = view.stack.top.commands.joined()
    let predicted = Set(edits.filter(\.origin.isCascade).map(\.address))
    let edited = Set(edits.filter { !$0.origin.isCascade }.map(\.address))
    let missed = moved.filter { predicted.contains($0.address) }
    guard !missed.isEmpty else { return }
    _ = try restage(own: missed.map(\.address)) {
      $0
    } then: {
      missed.filter { $0.baseline == nil && edited.contains($0.address) }.map {
        RowChange($0.address, from: view.stack.top[$0.address]?.current, to: $0.current)
      }
    }
  }
}

extension RowConflict {
  /// The columns whose values the user has seen beside others' and may insist on.
  fileprivate var reviewedColumns: [Int] {
    guard conflict.kind != .staleInputs else { return change.changedColumns.ascending }
    guard conflict.fields.isEmpty, let original = conflict.original, let theirs = change.baseline
    else {
      return []
    }
    return theirs.columns(differingFrom: original).filter(change.changedColumns.contains)
  }
}
