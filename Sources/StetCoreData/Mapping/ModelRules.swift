import StetDrafts
import StetEngine
import StetValues

extension EntityMapping {
  /// Only what a change writes is judged, so that a fault in other fields does not block a fix.
  func violations(in group: ChangeGroup, in view: StackView) throws -> [Violation] {
    var found: [Violation] = []
    let edited = EditedColumns(in: view)
    if root(of: group.table) != nil {
      for change in group.writing(ColumnSet()) {
        guard let record = change.current, entity(of: record, in: group.table) == nil else {
          continue
        }
        found.append(Violation(change.address, "the store's model no longer has its entity"))
      }
    }
    for attribute in attributes where attribute.holder.stored === group.table {
      for change in group.writing(ColumnSet([attribute.column])) {
        guard let record = change.current, attribute.holder.includes(record),
          let fault = attribute.model.fault(in: record[attribute.column]),
          !edited.isRestored(attribute.column, by: change)
        else { continue }
        found.append(Violation(change.address, fault, field: attribute.model.name))
      }
    }
    for link in toOnes where link.holder.stored === group.table {
      found += try group.writing(ColumnSet([link.column])).compactMap {
        try link.violation(in: $0, after: edited, in: view)
      }
      found +=
        try link.deniedDeletes(in: group, after: edited, in: view)
        + link.abandonedPartners(in: group, in: view)
    }
    for toMany in toManys {
      found += try toMany.miscounts(in: group, in: view) + toMany.deniedDeletes(in: group, in: view)
    }
    return found
  }
}

extension ToOne {
  /// A key that leads nowhere is reported as any foreign key's is.
  fileprivate func violation(in change: RowChange, after edited: EditedColumns, in view: StackView)
    throws -> Violation?
  {
    guard let record = change.current, holder.includes(record) else { return nil }
    if record[column].isNull {
      return isRequired && !edited.isRestored(column, by: change)
        ? Violation(change.address, "\(name) is required", field: name) : nil
    }
    guard let other = try view.parent(of: record, by: key)?.record else { return nil }
    guard target.includes(other) else {
      let message = "\(name) refers to \(record[column].mention), which is no \(target.name)"
      return Violation(change.address, message, scope: .reference)
    }
    guard key.isOneToOne else { return nil }
    let back = inverseColumn.map { other[$0] } ?? .null
    guard
      try back.isNull
        ? view.children(of: [other], by: key)[0].count > 1 : back != record[holder.keyColumn]
    else {
      let isLinked = !back.isNull || inverseColumn == nil || change.origin.retraction != nil
      return isLinked ? nil : mismatch(change, other)
    }
    return mismatch(change, other)
  }

  private func mismatch(_ change: RowChange, _ other: Record) -> Violation {
    let message = "\(name) is one-to-one, and \(target.mention(other)) does not lead back here"
    return Violation(change.address, message, scope: .reference)
  }

  fileprivate func deniedDeletes(
    in group: ChangeGroup, after edited: EditedColumns, in view: StackView
  ) throws -> [Violation] {
    guard placement.forward?.deleteRule == .deny else { return [] }
    return try group.deletes.compactMap { change, record in
      guard let other = try silentTarget(of: record, in: view),
        !edited.holds(column, at: change.address)
      else { return nil }
      let message = "\(name) denies the delete while \(target.mention(other.record)) exists"
      return Violation(change.address, message, scope: .reference)
    }
  }

  /// Partners that need one, and had it by this side's column alone.
  fileprivate func abandonedPartners(in group: ChangeGroup, in view: StackView) throws
    -> [Violation]
  {
    guard let backward = placement.backward, backward.isToOne, !backward.isOptional else {
      return []
    }
    return try group.vacating(ColumnSet([column])).compactMap { change in
      guard change.origin.retraction == nil, let old = change.baseline,
        let other = try silentTarget(of: old, in: view),
        try view.children(of: [other.record], by: key)[0].isEmpty,
        inverseColumn == nil
          || view.stack.netChange(at: RowAddress(target.stored.id, other.id))?.sets(
            inverseColumn ?? 0) != true
      else { return nil }
      return Violation(
        change.address, "\(target.mention(other.record)) requires its \(backward.name)",
        scope: .reference)
    }
  }
}

extension ToMany {
  /// Without a join table, the members' foreign key denies the delete.
  fileprivate func deniedDeletes(in group: ChangeGroup, in view: StackView) throws -> [Violation] {
    guard model.deleteRule == .deny, let memberKey, owner.stored === group.table else { return [] }
    return try group.deletes.compactMap { change, record in
      let joins = try view.transaction.records(referringTo: [record], by: ownerKey)
      // What was unlinked before the delete is no cascade of it.
      let count = try joins.filter {
        view.stack.netChange(at: ownerKey.child.address(of: $0))?.origin.isCascade != false
      }
      .compactMap { try view.parent(of: $0, by: memberKey) }.count
      let message = "\(model.name) denies the delete while it has \(counted(count, "member"))"
      return count == 0 ? nil : Violation(change.address, message, scope: .reference)
    }
  }

  /// Owners that have too few or too many members, each blamed on one change that concerns it.
  fileprivate func miscounts(in group: ChangeGroup, in view: StackView) throws -> [Violation] {
    guard !model.isToOne, model.minimumCount > 0 || model.maximumCount != nil else { return [] }
    var suspects: [(key: Value, blamed: RowAddress)] = []
    if owner.stored === group.table {
      for change in group.writing(ColumnSet()) {
        suspects.append((change.current?[owner.keyColumn] ?? .null, change.address))
      }
    }
    if ownerKey.child === group.table {
      for change in group.changes {
        suspects += ownerKey.parentKeys(touchedBy: change, ends: []).map { ($0, change.address) }
      }
    }
    var seen: Set<Value> = []
    let owners = try suspects.filter { seen.insert($0.key).inserted }.compactMap { suspect in
      try owner.row(withKey: suspect.key, in: view).map { (record: $0.record, suspect.blamed) }
    }.filter { owner.includes($0.record) }
    return try zip(owners, view.children(of: owners.map(\.record), by: ownerKey)).compactMap {
      let isRevert = view.stack.netChange(at: $0.1)?.origin.retraction != nil
      guard let limit = limit(brokenBy: Int64($1.count), isRevert: isRevert) else { return nil }
      let message = "\(owner.mention($0.0)) must have \(limit) \(model.name), not \($1.count)"
      return Violation($0.1, message, scope: .reference)
    }
  }

  /// SwiftData marks a plain array as required, and saves it empty: only a minimum forbids that.
  /// A revert may bring back a record that had too few.
  private func limit(brokenBy count: Int64, isRevert: Bool) -> String? {
    if let maximum = model.maximumCount, count > maximum { return "at most \(maximum)" }
    let isShort = !isRevert && count < model.minimumCount && !(count == 0 && model.isOptional)
    return isShort ? "at least \(model.minimumCount)" : nil
  }
}

extension ChangeGroup {
  /// The deletes to which delete rules apply, each with the record that it removes.
  var deletes: [(change: RowChange, record: Record)] {
    vacating(ColumnSet()).filter { $0.origin.retraction == nil }.compactMap { change in
      change.baseline.map { (change, $0) }
    }
  }
}
