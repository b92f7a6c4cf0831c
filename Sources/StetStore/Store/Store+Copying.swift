import StetDrafts
import StetEngine
import StetValues

/// A store's part in work with a second database, on either side.
extension Store {
  /// Which file this is, or which server's database and role.
  package func provenance() throws -> Provenance {
    try reading { try view.transaction.provenance(ofWorkOn: []) }
  }

  package func isSameDatabase(as other: Store) throws -> Bool {
    let provenance = try other.provenance()
    return try !isInMemory
      && reading { try view.transaction.recognizes(provenance, hasHistoryMoved: false) }
  }

  /// Whether a type's name means the same in both.
  package func hasSameEngine(as other: Store) -> Bool {
    type(of: dialect) == type(of: other.dialect)
  }

  /// Every call on this store inside `body` sees the database as it was at one moment.
  package func withSnapshot<Result>(_ body: (StackView) throws -> Result) throws -> Result {
    try database.holding(.readingOneMoment) { try withView(body) }
  }

  /// A form is declared where the values mislead, and they would do so in a backup too. But `unix-ms` says nothing
  /// of a source that has its dates as text.
  package func adoptForms(declaredIn other: Store) throws {
    guard hasSameEngine(as: other) else { return }
    for case .form(let tableName, let fieldName, let form) in other.declarations {
      guard let table = try findTable(named: tableName), let field = table.field(named: fieldName),
        field.declaredForm == nil,
        let declared = try other.findTable(named: tableName)?.field(named: fieldName),
        field.typeName == declared.typeName,
        field.isBlank || !field.form.storesOtherClass(than: declared.form)
      else { continue }
      _ = try declare(field, in: table, as: form)
    }
  }

  /// Tries to save some copies with all their triggers' work, rolls that back, and gives the rows as they
  /// came out.
  package func outcome(ofCopying copies: [RowChange]) throws -> [RowAddress: Record] {
    let trial = rehearsal()
    let unchecked = copies.map { copy in
      let marks = copy.origin.retraction?.subtracting(.countedAlready) ?? []
      let origin = Origin.retraction([marks, .keepsTriggersWork])
      return RowChange(copy.address, from: copy.baseline, to: copy.current, origin: origin)
    }
    _ = try trial.reading { try trial.stage(unchecked) }
    var outcome: [RowAddress: Record] = [:]
    for change in try trial.trySaving(.rehearsal).written?.all.changes ?? [] {
      outcome[change.address] = change.current
    }
    return outcome
  }

  /// Stages rows that a second database has given as one step. Other rows have the `takenKeys` here.
  package func stage(copies: [RowChange], takenKeys: [RowAddress], readUnder earlier: Catalog)
    throws -> Step
  {
    try requireSandbox()
    return try reading {
      for id in Set(copies.map(\.address.table)) {
        let table = try earlier.stored(id)
        guard try catalog.stored(named: table.name)?.definition == table.definition else {
          throw Refusal(.redefinedTable(name: table.name))
        }
      }
      // The baselines may be from an earlier transaction than this one.
      if copies.contains(where: { $0.baseline != nil }) { mayBeStale = true }
      let step = try stage(copies)
      for address in takenKeys { view.apply(.mark(address, Conflict(.keyTaken, original: nil))) }
      return step
    }
  }

  /// Makes one copy of all that the innermost sandbox holds, for a patch that was written from one.
  package func restage(asCopyWith marks: Retraction) throws {
    try requireSandbox()
    try reading {
      let origin = Origin.retraction(marks)
      let copies = view.stack.top.changes.filter { !$0.origin.isCascade }.map { change in
        RowChange(change.address, from: change.baseline, to: change.current, origin: origin)
      }
      _ = try restage([copies], own: copies.map(\.address))
    }
  }
}
