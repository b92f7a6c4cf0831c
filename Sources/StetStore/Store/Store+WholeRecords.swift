import StetDrafts
import StetEngine
import StetValues

/// Changes to a record and to the rows around it, each as one step.
extension Store {
  package func erase(_ matches: Matches, in table: Table) throws -> Step {
    var doubts: [Warning] = []
    var step = try wholeRecordStep(in: table) { stored in
      if let recipe = matches.recipe { view.apply(.read(recipe)) }
      let series = try stageErasure(of: matches, in: table, to: .dependants)
      let search = try requireDeclaredPairs(after: series)
      doubts = try search.doubts(about: matches.rows.map(\.record), in: stored)
      return series
    }
    step.warnings += doubts.map(\.description)
    return step
  }

  func stageErasure(of matches: Matches, in table: Table, to scope: Recipe.Scope) throws
    -> CommandSeries
  {
    let recipe = Recipe(.erase(roots: matches.rows.map(\.id), scope), in: table.name)
    view.apply(.read(recipe))
    var eraser = Eraser(in: view, following: recipe, to: scope, choice: matches.inputs)
    try eraser.erase(matches.rows, in: catalog.stored(table.id))
    return eraser.series
  }

  private func requireDeclaredPairs(after series: CommandSeries) throws -> PairSearch {
    let search = try PairSearch(in: view)
    let gone = try catalog.groups(of: series.all.filter(\.isDelete))
    try search.requireAllDeclared(
      around: gone.map { ($0.table, $0.changes.compactMap(\.baseline)) })
    return search
  }

  package func ties(among step: Step) throws -> [Tie] {
    step.changes.first?.origin.startsSeries == nil
      ? [] : try ties(among: step.changes + step.cascades)
  }

  /// By which references an `erase` or a `merge` among these changes has reached its rows.
  package func ties(among changes: [RowChange]) throws -> [Tie] {
    guard changes.contains(where: { $0.origin.startsSeries != nil && $0.isDelete }) else {
      return []
    }
    return try reading { try Tie.all(among: changes, in: view) }
  }

  package func merge(_ source: Row, into target: Row, in table: Table) throws -> Step {
    let name = table.mention(target.record)
    guard source.id != target.id else { throw Refusal(.mergeIntoItself(row: name)) }
    var merger = Merger(in: view)
    var doubts: [Warning] = []
    var step = try wholeRecordStep(in: table) { stored in
      try merger.merge(source, into: target, in: stored)
      let search = try requireDeclaredPairs(after: merger.series)
      doubts = try search.doubts(about: [source.record], in: stored)
      return merger.series
    }
    step.warnings += (merger.warnings + doubts).map(\.description)
    return step
  }

  /// The copy becomes the sandbox's selection, until the step is undone.
  package func clone(
    _ row: Row, in table: Table, with children: [Table], and relationships: [Relationship] = []
  ) throws -> Step {
    let id = RowID.unsaved(view.stack.lastUnsavedNumber + 1)
    let step = try wholeRecordStep(in: table) { stored in
      var (cloner, series) = (Cloner(in: view), CommandSeries(in: view))
      // The schema may have been read anew since the caller looked the children up.
      let children = try children.map { try reading($0) { $0 } }
      let named = Set(children.map(\.name))
      if !named.isEmpty {
        try PairSearch(in: view, among: named.contains).requireAllDeclared(around: [
          (stored, [row.record])
        ])
      }
      view.apply(.read(Recipe(.copy, in: table.name)))
      try series.stage(cloner.clone(row, in: stored, with: children, and: relationships))
      return series
    }
    let name = try catalog.table(showing: row.record, in: table.stored).name
    view.apply(.select(Selection(tableName: name, table: table.id, ids: [id])))
    return step
  }

  private func wholeRecordStep(in table: Table, _ stage: (StoredTable) throws -> CommandSeries)
    throws -> Step
  {
    try requireSandbox()
    return try reading(table) { table in
      try table.requireWritable()
      return try view.step { try stage(table.stored).outcome() }
    }
  }

  /// Makes one step of all that `body` stages, or leaves nothing of it.
  package func asOneStep(_ body: () throws -> Void) throws -> Step {
    try requireSandbox()
    let outer = depth
    try push(nil, currentTable: view.stack.currentTable)
    do {
      try body()
      return try reading {
        try reviewViolations()
        let violations = view.stack.top.violations
        let changes = view.apply(.fold)
        try Interruption.deferring {
          try Validator(view).review(alsoJudging: violations.map(\.address))
        }
        return Step(
          changes: changes.filter { !$0.origin.isCascade },
          cascades: changes.filter(\.origin.isCascade), violations: violations)
      }
    } catch {
      if depth > outer { drop() }
      throw error
    }
  }
}
