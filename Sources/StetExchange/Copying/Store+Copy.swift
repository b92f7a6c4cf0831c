import StetDrafts
import StetEngine
import StetStore
import StetValues

extension Store {
  /// Stages records of a second database as one step, with all that belongs to them. `choose` gives them, and
  /// reads the source at the same moment as all else does.
  package func copy(
    from source: Store, _ table: Table, skipping skipped: Skipped, choose: () throws -> [Row]
  ) throws -> (step: Step, fieldsLeftToTriggers: [Field]) {
    try requireSandbox()
    guard !skipped.tables.contains(table.name) else {
      throw Refusal(.skippedRoot(table: table.name))
    }
    return try source.withSnapshot { there in
      let roots = try inSource(choose)
      guard !roots.isEmpty else { throw Refusal(SourceProblem.noMatch(table: table.name)) }
      guard there.catalog.has(table.stored) else { throw Refusal(.schemaChanged) }
      return try withView { here in
        guard here.catalog.mapping == nil, there.catalog.mapping == nil else {
          throw Refusal(SourceProblem.appleStore)
        }
        let sides = CopySides(
          here: here, there: there, of: source, isInOneEngine: hasSameEngine(as: source),
          skipping: skipped)
        let family = try SourceFamily(of: roots, in: table.stored, between: sides)
        let plan = try CopyPlanner(bringing: family, between: sides)
        let step = try stage(copies: plan.result.changes, takenKeys: plan.result.takenKeys)
        return (step, plan.fieldsLeftToTriggers)
      }
    }
  }
}
