import StetDrafts
import StetEngine
import StetValues

/// What a save has done to references and declared rules, looked up once it is written.
extension StackView {
  func requireWholeReferences(after groups: [ChangeGroup]) throws {
    for group in groups {
      try reject(SpanningRules(group, in: self).brokenReferences(sparingTriggers: false), in: group)
    }
  }

  /// Only now do the rows have their keys, and what was merged into them.
  func requireDeclaredChecks(of changes: [RowChange]) throws {
    guard !catalog.declarations.all.isEmpty else { return }
    for group in try catalog.groups(of: changes) {
      try reject(DeclaredChecks(group, in: self).violations(), in: group)
    }
  }

  private func reject(_ violations: [Violation], in group: ChangeGroup) throws {
    guard let first = violations.first,
      let change = group.changes.first(where: { $0.address == first.address })
    else { return }
    throw Rejection.brokenRule(row: try catalog.mention(change), message: first.message).refusal
  }

  /// The changed rows that referred to nothing before the save.
  func earlierOrphans(among groups: [ChangeGroup]) throws -> Set<RowAddress> {
    var orphans: Set<RowAddress> = []
    for group in groups {
      for key in try catalog.foreignKeys(from: group.table) {
        let changes = group.vacating(key.childKey.inputs)
        guard !changes.isEmpty else { continue }
        let existed = try changedKeys(of: key, in: groups)
        // A cascade's rows come in long runs that refer to one parent.
        var runs: [ArraySlice<RowChange>] = []
        var rest = changes[...]
        let inputs = key.childKey.inputs.ascending
        while let first = rest.first?.baseline {
          let values = inputs.map { (column: $0, value: first[$0]) }
          let count = rest.dropFirst().prefix { change in
            values.allSatisfy { change.baseline?[$0.column] == $0.value }
          }.count
          runs.append(rest.prefix(count + 1))
          rest = rest.dropFirst(count + 1)
        }
        let references = try keys(of: runs.map { $0.first?.baseline }, in: key.childKey)
        let missing = try missingParents(
          among: references.filter { $0.flatMap { existed[$0] } == nil }, by: key)
        for case (let run, let reference?) in zip(runs, references)
        where existed[reference] == false || missing.contains(reference) {
          orphans.formUnion(run.map(\.address))
        }
      }
    }
    return orphans
  }

  /// The parents' keys that came or went, each with whether it was there before.
  private func changedKeys(of key: ForeignKey, in groups: [ChangeGroup]) throws -> [Record: Bool] {
    guard let parents = groups.first(where: { $0.table === key.parent }) else { return [:] }
    func keys(_ records: [Record?]) throws -> [Record] {
      try self.keys(of: records, in: key.parentKey).compactMap(\.self)
    }
    var existed: [Record: Bool] = [:]
    for came in try keys(parents.writing(key.parentKey.inputs).map(\.current)) {
      existed[came] = false
    }
    for went in try keys(parents.vacating(key.parentKey.inputs).map(\.baseline)) {
      existed[went] = true
    }
    return existed
  }

  /// The rows that a save left alone although their parent's key passed to another
  /// row. Only the history can tell them from children that the new parent gets later.
  func keptChildren(after groups: [ChangeGroup]) throws -> [ChangeGroup] {
    var kept: [RowChange] = []
    for group in groups where group.mayLeaveOrphans {
      for key in try catalog.foreignKeys(to: group.table) where key.acts {
        let arriving = group.writing(key.parentKey.inputs).map(\.current)
        let arrivals = try keys(of: arriving, in: key.parentKey).compactMap(\.self)
        guard !arrivals.isEmpty else { continue }
        let taken = Set(arrivals)
        let passed = try self.keysVacated(by: group, of: key).filter { taken.contains($0.key) }
        guard !passed.isEmpty else { continue }
        let written = groups.filter { $0.table === key.child }.changes
        let changed = Set(written.compactMap { $0.current.map(key.child.id) })
        kept += try children(of: passed.map(\.old), by: key).joined()
          .filter { !changed.contains($0.id) }
          .map { RowChange(RowAddress(key.child.id, $0.id), from: $0.record, to: $0.record) }
      }
    }
    return try catalog.groups(of: kept)
  }
}
