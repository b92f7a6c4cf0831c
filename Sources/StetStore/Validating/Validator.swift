import StetDrafts
import StetEngine

/// Keeps the top draft's violations up to date. It judges only what differs from the file, so a
/// fault that was there before never stands in the way of an edit.
struct Validator {
  private let view: StackView

  init(_ view: StackView) {
    self.view = view
  }

  /// Judges the rows of one step, and those that it may have broken or mended from afar.
  func judge(step groups: [ChangeGroup], isFirst: Bool = false) throws -> [Violation] {
    var addresses: [RowAddress] = []
    for group in groups { addresses += group.changes.lazy.map(\.address) }
    let ownCount = addresses.count
    for group in groups where try view.catalog.touchesKeys(group) {
      addresses += try bystanders(of: group)
    }
    let repeatsTable = groups.count > 1 && Set(groups.map(\.table.id)).count < groups.count
    if addresses.count > ownCount || repeatsTable || !isAscendingInEachTable(addresses) {
      var seen: Set<RowAddress> = []
      addresses.removeAll { !seen.insert($0).inserted }
    }
    // A first `set` or import is itself all that differs from the file, so it need not be looked up again.
    let isNet =
      isFirst && groups.count == 1 && addresses.count == ownCount && view.catalog.mapping == nil
      && view.stack.changeCount == ownCount && (groups[0].isUniform || groups[0].hasOnlyInserts)
      && groups[0].changes.first?.origin.retraction == nil
    let violations =
      try isNet ? judge(addresses, as: groups, trustsRowRules: false) : judge(addresses)
    try review()
    return violations
  }

  /// Keeps the prompt's mark right without judging every broken row after every command.
  func review(alsoJudging addresses: [RowAddress] = []) throws {
    if !addresses.isEmpty { _ = try judge(addresses) }
    guard !view.stack.isTopSound, let address = view.stack.top.anyRowBreakingSpanningRule else {
      return
    }
    if try judge([address]).isEmpty { _ = try judge(view.stack.top.rowsBreakingSpanningRules) }
  }

  /// `trustsRowRules` is for rows that are known to keep those, and have not changed since.
  func judge(_ addresses: [RowAddress], trustsRowRules: Bool = false) throws -> [Violation] {
    var changes = view.stack.netChanges(at: addresses)
    if !changes.allSatisfy(\.isChange) { changes = changes.filter(\.isChange) }
    return try judge(
      addresses, as: view.catalog.groups(of: changes), trustsRowRules: trustsRowRules)
  }

  private func judge(_ addresses: [RowAddress], as groups: [ChangeGroup], trustsRowRules: Bool)
    throws -> [Violation]
  {
    let catalog = view.catalog
    var violations: [Violation] = []
    func add(_ found: [Violation]) {
      // What a parent sandbox left wrong in a row is not this one's to mend.
      for violation in found
      where violation.scope != .row || view.stack.top[violation.address]?.isChange == true {
        violations.append(violation)
      }
    }
    for group in groups where !catalog.isOutdated(group.table) {
      if !trustsRowRules {
        let broken = try view.brokenRowRules(in: group)
        add(view.leavesSavingToOthers ? broken.filter { !$0.concernsOnlyThisRole } : broken)
      }
      if try catalog.touchesKeys(group) {
        let spanning = SpanningRules(group, in: view)
        try add(spanning.duplicates() + spanning.brokenReferences(sparingTriggers: true))
        if !group.table.exclusions.isEmpty {
          try add(view.transaction.brokenExclusions(in: group, through: view))
        }
      }
      if !catalog.declarations.all.isEmpty { try add(DeclaredChecks(group, in: view).violations()) }
      if let mapping = catalog.mapping { try add(mapping.violations(in: group, in: view)) }
    }
    view.note(violations, judged: addresses)
    return violations
  }

  private func isAscendingInEachTable(_ addresses: [RowAddress]) -> Bool {
    zip(addresses, addresses.dropFirst()).allSatisfy { $0.table != $1.table || $0.precedes($1) }
  }

  /// Rows whose own changes a step has made wrong.
  private func bystanders(of group: ChangeGroup) throws -> [RowAddress] {
    let table = group.table
    var found: [RowAddress] = []
    func addHeldRows(withKey key: Record, in pattern: KeyPattern) throws {
      found += try view.heldRows(withKey: key, in: pattern).map { RowAddress(pattern.table, $0.id) }
    }
    if group.mayLeaveOrphans {
      for key in try view.catalog.foreignKeys(to: table)
      where view.stack.holdsRows(of: key.child.id) {
        for move in try view.keysVacated(by: group, of: key) {
          try addHeldRows(withKey: move.key, in: key.childKey)
        }
      }
    }
    for pattern in table.uniqueKeys where pattern.columns != nil {
      for key in try restoredKeys(in: pattern, by: group) {
        try addHeldRows(withKey: key, in: pattern)
      }
    }
    for reference in try view.catalog.foreignKeys(from: table)
    where view.stack.holdsRows(of: reference.parent.id) {
      let keys = try restoredKeys(in: reference.childKey, by: group)
      found += try view.savedRecords(withKeys: keys, in: reference.parentKey).joined()
        .map(reference.parent.address)
    }
    return found
  }

  /// The keys that a step put back to what the file has, so that their own rows go unjudged.
  private func restoredKeys(in pattern: KeyPattern, by group: ChangeGroup) throws -> [Record] {
    let changes = group.writing(pattern.inputs)
    let saved = changes.indices.filter { !changes[$0].address.id.isUnsaved }
    let restored = saved.compactMap { position -> Record? in
      let change = changes[position]
      guard let net = view.stack.netChange(at: change.address), net.baseline != nil,
        let record = net.current, !net.changedColumns.intersects(pattern.inputs)
      else { return nil }
      return record
    }
    return try view.keys(of: restored, in: pattern).compactMap(\.self)
  }
}
