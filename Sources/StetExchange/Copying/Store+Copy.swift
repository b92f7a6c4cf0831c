import StetDrafts
import StetEngine
import StetStore
import StetValues

/// What a person should know of a copy that `diff` does not show.
package enum CopyRemark: CustomStringConvertible {
  case leftToTriggers(Field)
  case countOfParent(Field)

  package var description: String {
    switch self {
    case .leftToTriggers(let field):
      "\(field.tableName).\(field.name) is kept by triggers, and is left to them"
    case .countOfParent(let field):
      "\(field.tableName).\(field.name) is as the source has it, and may count rows that are not copied"
    }
  }
}

extension Store {
  /// Stages records of a second database as one step, with all that belongs to them. `choose` gives them, and
  /// reads the source at the same moment as all else does.
  package func copy(
    from source: Store, _ table: Table, skipping skipped: Skipped, choose: () throws -> [Row]
  ) throws -> (step: Step, remarks: [CopyRemark]) {
    try requireSandbox()
    guard !skipped.tables.contains(table.name) else {
      throw Refusal(.skippedRoot(table: table.name))
    }
    let (plan, uncounted) = try source.withSnapshot { there in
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
        if let name = sides.unmetHiddenTables.min() { throw Refusal(.nothingToSkip(name: name)) }
        try sides.requireDeclaredPairs(around: family)
        let plan = try CopyPlanner(bringing: family, between: sides)
        return (plan, try UncountedWork(of: plan, in: here.catalog))
      }
    }
    var result = plan.result
    if let field = uncounted.fieldInDoubt {
      do {
        try uncounted.add(to: &result, after: outcome(ofCopying: result.changes))
      } catch  where (error as? DatabaseError)?.isInterrupted != true {
        throw Refusal(.noTrial(field: field, cause: error))
      }
    }
    let step = try stage(
      copies: result.changes, takenKeys: result.takenKeys, readUnder: plan.catalog)
    return (step, plan.remarks)
  }
}
