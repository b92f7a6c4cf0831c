import StetDrafts
import StetEngine

extension EntityMapping {
  /// Only what a change writes is judged, so that a fault in other fields does not block a fix.
  func violations(in group: ChangeGroup, in view: StackView) throws -> [Violation] {
    var found: [Violation] = []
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
          let fault = attribute.model.fault(in: record[attribute.column])
        else { continue }
        found.append(Violation(change.address, fault, field: attribute.model.name))
      }
    }
    for link in toOnes where link.holder.stored === group.table {
      found += try group.writing(ColumnSet([link.column])).compactMap {
        try link.violation(in: $0, in: view)
      }
      found += try link.deniedDeletes(in: group, in: view)
    }
    for toMany in toManys {
      found += try toMany.miscounts(in: group, in: view) + toMany.deniedDeletes(in: group, in: view)
    }
    return found
  }
}

extension ToOne {
  /// A key that leads nowhere is reported as any foreign key's is.
  fileprivate func violation(in change: RowChange, in view: StackView) throws -> Violation? {
    guard let record = change.current, holder.includes(record) else { return nil }
    if record[column].isNull {
      return isRequired ? Violation(change.address, "\(name) is required", field: name) : nil
    }
    guard let other = try view.parent(of: record, by: key)?.record else { return nil }
    guard target.includes(other) else {
      let message = "\(name) refers to \(record[column].mention), which is no \(target.name)"
      return Violation(change.address, message, scope: .reference)
    }
    guard let inverseColumn, other[inverseColumn] != record[holder.keyColumn] else { return nil }
    let message = "\(name) is one-to-one, and \(target.mention(other)) does not lead back here"
    return Violation(change.address, message, scope: .reference)
  }

  /// In a one-to-one, the other side's foreign key denies the delete.
  fileprivate func deniedDeletes(in group: ChangeGroup, in view: StackView) throws -> [Violation] {
    guard placement.forward?.deleteRule == .deny, inverseColumn == nil else { return [] }
    return try group.deletes.compactMap { change, record in
      try view.parent(of: record, by: key).map {
        let message = "\(name) denies the delete while \(target.mention($0.record)) exists"
        return Violation(change.address, message, scope: .reference)
      }
    }
  }
}

extension ToMany {
  /// Without a join table, the members' foreign key denies the delete.
  fileprivate func deniedDeletes(in group: ChangeGroup, in view: StackView) throws -> [Violation] {
    guard model.deleteRule == .deny, let memberKey, owner.stored === group.table else { return [] }
    return try group.deletes.compactMap { change, record in
      let joins = try view.transaction.records(referringTo: [record], by: ownerKey)
      let count = try joins.compactMap { try view.parent(of: $0, by: memberKey) }.count
      let message = "\(model.name) denies the delete while it has \(counted(count, "member"))"
      return count == 0 ? nil : Violation(change.address, message, scope: .reference)
    }
  }

  /// Owners that have too few or too many members, each blamed on one change that concerns it.
  fileprivate func miscounts(in group: ChangeGroup, in view: StackView) throws -> [Violation] {
    guard model.minimumCount > 0 || model.maximumCount != nil else { return [] }
    var suspects: [(key: Value, blamed: RowAddress)] = []
    if owner.stored === group.table {
      for change in group.writing(ColumnSet()) {
        suspects.append((change.current?[owner.keyColumn] ?? .null, change.address))
      }
    }
    if ownerKey.child === group.table {
      for change in group.changes {
        suspects += ownerKeys(touchedBy: change).map { ($0, change.address) }
      }
    }
    var seen: Set<Value> = []
    let owners = try suspects.filter { seen.insert($0.key).inserted }.compactMap { suspect in
      try owner.row(withKey: suspect.key, in: view).map { (record: $0.record, suspect.blamed) }
    }.filter { owner.includes($0.record) }
    return try zip(owners, view.children(of: owners.map(\.record), by: ownerKey)).compactMap {
      guard let limit = limit(brokenBy: Int64($1.count)) else { return nil }
      let message = "\(owner.mention($0.0)) must have \(limit) \(model.name), not \($1.count)"
      return Violation($0.1, message, scope: .reference)
    }
  }

  /// SwiftData marks a plain array as required, and saves it empty: only a minimum forbids that.
  private func limit(brokenBy count: Int64) -> String? {
    if let maximum = model.maximumCount, count > maximum { return "at most \(maximum)" }
    let isShort = count < model.minimumCount && !(count == 0 && model.isOptional)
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
