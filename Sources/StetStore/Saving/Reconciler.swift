import StetDrafts
import StetEngine

/// Brings drafts in line with what others have saved since their rows were read.
struct Reconciler {
  private let view: StackView
  private var catalog: Catalog { view.catalog }

  init(_ view: StackView) {
    self.view = view
  }

  /// Those of others' changes that a save would write over or beside.
  func merged(among incoming: [RowChange]) throws -> [RowChange] {
    try incoming.filter { try view.stack.top[$0.address]?.isChange == true || isReordered($0) }
  }

  /// Whether the draft moves one of a row's members. A place only has a meaning among the others.
  private func isReordered(_ owner: RowChange) throws -> Bool {
    guard catalog.mapping != nil else { return false }
    return try catalog.foreignKeys(to: catalog.stored(owner.address.table)).contains { key in
      guard let column = key.placeColumn,
        let value = try view.key(of: owner.current, in: key.parentKey)
      else { return false }
      return try view.heldRows(withKey: value, in: key.childKey).contains { row in
        !row.record[column].isNull
          && view.stack.top[RowAddress(key.child.id, row.id)].map {
            $0.baseline?[column] != row.record[column]
          } == true
      }
    }
  }

  /// Moves the baselines of `held` rows to the file's, and returns what others changed in them.
  func takeIn(_ held: [RowChange], wasJudged: Bool = false) throws -> [RowChange] {
    var updates: [Rebase] = []
    var incoming: [RowChange] = []
    var strangers: [RowChange] = []
    for (change, theirs) in try outdated(among: held) {
      let (id, table) = (change.address.id, try catalog.stored(change.address.table))
      let their = RowChange(change.address, from: change.baseline, to: theirs)
      // VACUUM renumbers rows that have a key of their own, which changes nothing that users see.
      var rules = table.mergeRules(for: id)
      rules.isInvisible =
        table.hasHiddenRowid && their.changedColumns.ascending == [table.columns.count - 1]
      let identity = try catalog.identifyingColumns(of: table).subtracting(change.changedColumns)
      rules.mayBeOtherRecord = their.changedColumns.intersects(identity)
      if rules.mayBeOtherRecord && !change.isChange { strangers.append(their) }
      updates.append(Rebase(change.address, theirs: theirs, rules: rules))
      if !rules.isInvisible { incoming.append(their) }
    }
    // From here on the draft must not be left half done.
    return try Interruption.deferring {
      if !updates.isEmpty { view.apply(.rebase(updates)) }
      for stranger in strangers where try !view.newReferrers(to: [stranger]).isEmpty {
        view.apply(.mark(stranger.address, Conflict(.otherRecord, original: stranger.baseline)))
      }
      try predictAgain(after: updates, trustsRowRules: wasJudged && updates.isEmpty)
      return incoming.filter { view.stack.top.conflicts[$0.address] == nil }
    }
  }

  /// Lays a draft over the stack again. `missed` is what has happened beneath it meanwhile.
  func lay(_ draft: Draft, listedIn indexes: [PendingIndex], after missed: Trail) throws {
    view.lay(draft, listedIn: indexes)
    guard !missed.isEmpty else { return }
    do {
      if try isUnaffected(by: missed) { return try Validator(view).review() }
    } catch {
      view.apply(.drop)
      throw error
    }
    view.apply(.drop)
    try rebase(draft)
  }

  /// Whether the top draft is sure to need no merge, no further cascade and no new violation. It looks only
  /// at the missed rows, so that work in a parent and its child by turns does not cost their size each time.
  private func isUnaffected(by missed: Trail) throws -> Bool {
    guard missed.isComplete, catalog.mapping == nil,
      missed.changes.allSatisfy({ view.stack.top[$0.address] == nil })
    else { return false }
    for group in try catalog.groups(of: missed.changes.filter { !$0.isInsert })
    where try group.hasDeletes || catalog.touchesKeys(group) || !group.table.exclusions.isEmpty {
      return false
    }
    return try catalog.groups(of: missed.changes.filter(\.isInsert)).allSatisfy { group in
      let rules = SpanningRules(group, in: view)
      return try group.table.exclusions.isEmpty && rules.duplicates().isEmpty
        && rules.brokenReferences(sparingTriggers: false).isEmpty && !refersToTopDraftsKeys(group)
    }
  }

  private func refersToTopDraftsKeys(_ group: ChangeGroup) throws -> Bool {
    try catalog.foreignKeys(from: group.table).contains { key in
      try view.parents(of: group.changes.compactMap(\.current), by: key).contains { parent in
        guard let change = parent.flatMap({ view.stack.top[RowAddress(key.parent.id, $0.id)] })
        else { return false }
        return change.isInsert || change.changedColumns.intersects(key.parentKey.inputs)
      }
    }
  }

  /// Lays a draft over the stack, and moves its baselines to what the drafts beneath now hold.
  private func rebase(_ draft: Draft) throws {
    let updates = try draft.heldRows.compactMap { change -> Rebase? in
      guard let beneath = view.stack.netChange(at: change.address),
        beneath.current != change.baseline
      else { return nil }
      let rules = try catalog.stored(change.address.table).mergeRules(for: change.address.id)
      return Rebase(change.address, theirs: beneath.current, rules: rules)
    }
    view.rebuild { $0.lay(draft, rebasedBy: updates) }
    do { try predictAgain(after: updates) } catch {
      view.apply(.drop)
      throw error
    }
  }

  private func predictAgain(after updates: [Rebase], trustsRowRules: Bool = false) throws {
    try regenerate(updates.map(\.address))
    let hasGrown = try findGrownCascades()
    _ = try Validator(view).judge(
      view.stack.top.changes.map(\.address), trustsRowRules: trustsRowRules && !hasGrown)
    try Validator(view).review()
  }

  /// The rows that are no longer saved as they were read, each with what it is now.
  private func outdated(among held: [RowChange]) throws -> [(RowChange, Record?)] {
    try held.batches.flatMap { batch in
      var found: [(place: Int, theirs: Record?)] = []
      let places = batch.indices.filter { !batch[$0].address.id.isUnsaved }
      for (table, places) in Dictionary(grouping: places, by: { batch[$0].address.table }).sorted(
        by: { $0.key.index < $1.key.index })
      {
        let saved = try view.savedRecords(
          places.map { batch[$0].address.id }, in: catalog.stored(table))
        found += zip(places, saved).filter { batch[$0].baseline != $1 }.map { ($0, $1) }
      }
      return found.sorted { $0.place < $1.place }.map { (batch[$0], $1) }
    }
  }

  /// A merged row's generated columns follow from both sides' values.
  private func regenerate(_ addresses: [RowAddress]) throws {
    let merged = addresses.compactMap { address in
      view.stack.top[address].flatMap { $0.isChange && $0.current != nil ? $0 : nil }
    }
    guard !merged.isEmpty else { return }
    _ = try Stager(view).stage(merged)
    view.apply(.finishStep(isUndoable: false))
  }

  private func findGrownCascades() throws -> Bool {
    var settled = view.stack.top.changes
    if !view.stack.top.conflicts.isEmpty {
      settled.removeAll { view.stack.top.conflicts[$0.address] != nil }
    }
    var stager = Stager(view, trustingHeldChildren: true)
    let grown: [RowChange]
    do {
      grown = try stager.follow(catalog.groups(of: settled))
    } catch {
      view.apply(.abandonStep)
      throw error
    }
    view.apply(.finishStep(isUndoable: true))
    view.markRoots(of: grown)
    return !grown.isEmpty
  }
}

extension StackView {
  /// The rows that the top draft has made refer to any of `parents`.
  func newReferrers(to parents: [RowChange]) throws -> [RowAddress] {
    var referrers: [RowAddress] = []
    for group in try catalog.groups(of: parents) {
      for key in try catalog.foreignKeys(to: group.table) where stack.holdsRows(of: key.child.id) {
        for case let value? in try keys(
          of: group.changes.map { $0.baseline ?? $0.current }, in: key.parentKey)
        {
          referrers += try heldRows(withKey: value, in: key.childKey).map {
            RowAddress(key.child.id, $0.id)
          }
          .filter {
            stack.top[$0].map { $0.isInsert || $0.changedColumns.intersects(key.childKey.inputs) }
              == true
          }
        }
      }
    }
    return referrers
  }

  /// Raises a conflict on each row whose cascade has reached these rows unexpectedly.
  func markRoots(of cascades: [RowChange]) {
    for root in Set(cascades.map(\.root)) where stack.top.conflicts[root] == nil {
      guard let change = stack.top[root] else { continue }
      apply(.mark(root, Conflict(.cascadeGrew, original: change.baseline)))
    }
  }
}
