import StetDrafts
import StetEngine
import StetSaving

/// Finds out whether each row of a draft could be saved without the others, and the database be valid and
/// the same in the end.
struct Independence {
  private let view: StackView
  private let draft: Draft
  private let groups: [ChangeGroup]
  private var catalog: Catalog { view.catalog }

  init(ofTopDraftIn view: StackView) throws {
    self.view = view
    draft = view.stack.top
    groups = try view.catalog.groups(of: draft.changes)
  }

  /// Nil if they are independent.
  func obstacle() throws -> BatchProblem? {
    if catalog.mapping != nil { return .appleStore }
    if draft.reviewedProposal != nil { return .proposal }
    if let obstacle = try obstacleInEdits() { return obstacle }
    for group in groups where try catalog.touchesKeys(group) {
      if let obstacle = try reference(from: group) ?? passingValue(in: group) { return obstacle }
    }
    return try obstacleInSQL() ?? obstacleInTriggers()
  }

  private func obstacleInEdits() throws -> BatchProblem? {
    for edit in draft.commands.joined() {
      if edit.origin.isCascade { return .cascade(row: try catalog.mention(edit)) }
      if edit.isCopied { return .copy }
      if edit.takesBackTrigger { return .revertOfTriggersWork }
      var holdsOthersKey = false
      edit.current?.forEachUnsavedKey { _, number in
        if edit.address.id != .unsaved(number) { holdsOthersKey = true }
      }
      if holdsOthersKey { return .unsavedKey(row: try catalog.mention(edit)) }
      // Only the history can tell whether those have come back already, and it goes by whole saves.
      if edit.takesBackSave, edit.isInsert, let record = edit.current,
        case let table = try catalog.stored(edit.address.table),
        !table.hasStableKey(table.id(of: record))
      {
        return .revertOfKeylessRows(table: table.name)
      }
    }
    return nil
  }

  private func keys(
    of changes: [RowChange], _ version: KeyPath<RowChange, Record?>, in pattern: KeyPattern
  )
    throws -> [Record?]
  {
    try view.keys(of: changes.map { $0[keyPath: version] }, in: pattern)
  }

  /// A row that takes up or lets go of a reference to a key which comes or goes.
  private func reference(from group: ChangeGroup) throws -> BatchProblem? {
    for key in try catalog.foreignKeys(from: group.table) {
      guard let parents = groups.first(where: { $0.table === key.parent }) else { continue }
      let inputs = key.parentKey.inputs
      var moving: [Record: RowAddress] = [:]
      for (changes, version) in [
        (parents.writing(inputs), \RowChange.current), (parents.vacating(inputs), \.baseline),
      ] {
        for case (let change, let value?) in zip(
          changes, try keys(of: changes, version, in: key.parentKey))
        {
          moving[value] = change.address
        }
      }
      guard !moving.isEmpty else { continue }
      let own = key.childKey.inputs
      for (changes, version) in [
        (group.writing(own), \RowChange.current), (group.vacating(own), \.baseline),
      ] {
        for case (let change, let value?) in zip(
          changes, try keys(of: changes, version, in: key.childKey))
        where moving[value] ?? change.address != change.address {
          return .reference(row: try catalog.mention(change), parent: key.parent.name)
        }
      }
    }
    return nil
  }

  private func passingValue(in group: ChangeGroup) throws -> BatchProblem? {
    for pattern in group.table.uniqueKeys {
      let (leaving, arriving) = (group.vacating(pattern.inputs), group.writing(pattern.inputs))
      guard !leaving.isEmpty, !arriving.isEmpty else { continue }
      var holders: [Record: RowAddress] = [:]
      for case (let change, let value?) in zip(
        leaving, try keys(of: leaving, \.baseline, in: pattern))
      {
        holders[value] = change.address
      }
      for case (let change, let value?) in zip(
        arriving, try keys(of: arriving, \.current, in: pattern))
      where holders[value] ?? change.address != change.address {
        return .passingValue(
          row: try catalog.mention(change),
          fields: try catalog.table(showing: change).mention(pattern))
      }
    }
    return nil
  }

  /// Each part runs such SQL again, and would find the work of the parts before it.
  private func obstacleInSQL() throws -> BatchProblem? {
    for recipe in draft.readings.map(\.recipe) {
      for (name, columns) in recipe.reads.tables {
        guard let group = groups.first(where: { $0.table.name == name }),
          name != recipe.tableName || readsOtherRows(of: group.table, recipe)
        else { continue }
        let read = ColumnSet(columns.compactMap(group.table.column(calledInSQL:)))
        // `INSERT … WHERE NOT EXISTS` is how a backfill is made safe to run again, and each part only asks
        // whether its own rows still come out.
        let mindsInserts = group.hasInserts && recipe.witness == nil
        if mindsInserts || group.hasDeletes || read.intersects(group.updatedColumns)
          || (columns.contains("*") && !group.updatedColumns.isEmpty)
        {
          return .readsChangedRows(table: name)
        }
      }
    }
    return nil
  }

  /// Once SQL reads any other table, an engine may count what it reads of the changed row itself too.
  private func readsOtherRows(of table: StoredTable, _ recipe: Recipe) -> Bool {
    let (reader, sql) = (view.dialect.reader, recipe.source.sql)
    let ownMentions = if case .statement = recipe.work { 1 } else { 0 }
    return reader.mentionCount(ofTable: table.ownName ?? table.name, in: sql) > ownMentions
      || reader.names(in: sql, after: nil).contains {
        catalog.schema.entry(named: $0)?.kind == .view
      }
  }

  private func obstacleInTriggers() throws -> BatchProblem? {
    guard groups.contains(where: \.table.hasTriggers) else { return nil }
    var work = TriggerWork(finder: ReachFinder(catalog))
    try work.note(draft.changes)
    let written = work.updatedTables.union(work.deletedTables).union(work.insertedTables)
    return groups.first { written.contains($0.table.id) }.map {
      .triggersWrite(table: $0.table.name)
    }
  }
}
