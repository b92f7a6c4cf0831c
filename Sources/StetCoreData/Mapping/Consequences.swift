import StetDrafts
import StetEngine
import StetValues

extension EntityMapping {
  /// What foreign-key actions cannot say: the other side of a one-to-one, and cascades that run
  /// from the row that refers to the row referred to.
  func consequences(of group: ChangeGroup, isNet: Bool, in view: StackView) throws -> [RowChange] {
    try requireDeletable(group, in: view)
    var followUps = FollowUps(view: view)
    let edited = EditedColumns(in: view)
    for link in toOnes where link.holder.stored === group.table {
      try followUps.mirror(link, after: group.writing(ColumnSet([link.column])))
      guard link.placement.forward?.deleteRule == .cascade else { continue }
      for (change, record) in group.deletes where try link.silentTarget(of: record, in: view) != nil
      {
        if isNet && edited.holds(link.column, at: change.address) { continue }
        try followUps.edit(record[link.column], of: link.target, after: change) { _ in nil }
      }
    }
    for toMany in toManys where toMany.ownerKey.child === group.table {
      guard toMany.model.deleteRule == .cascade, let memberKey = toMany.memberKey else { continue }
      for (change, join) in group.deletes
      where try change.origin.isCascade && view.parent(of: join, by: toMany.ownerKey) == nil {
        let member = join[memberKey.childColumns[0]]
        try followUps.edit(member, of: toMany.member, after: change) { _ in nil }
      }
    }
    return followUps.changes.filter(\.isChange)
  }
}

/// Changes that are not staged yet, at most one for a row.
private struct FollowUps {
  let view: StackView
  private(set) var changes: [RowChange] = []
  private var positions: [RowAddress: Int] = [:]

  init(view: StackView) {
    self.view = view
  }

  /// Replaces or deletes the record that has `key`, if there is one.
  mutating func edit(
    _ key: Value, of entity: MappedEntity, after cause: RowChange, _ replace: (Record) -> Record?
  ) throws {
    guard let row = try entity.row(withKey: key, in: view), entity.includes(row.record) else {
      return
    }
    let address = RowAddress(entity.stored.id, row.id)
    if let position = positions[address] {
      changes[position].current = changes[position].current.flatMap(replace)
    } else {
      positions[address] = changes.count
      let origin = Origin.cascade(from: cause.root)
      changes.append(RowChange(address, from: row.record, to: replace(row.record), origin: origin))
    }
  }

  /// Frees the old partners in a one-to-one, whichever side's column names them, and claims the new.
  /// Where two rows claim one partner, the second is left invalid. A revert fills no empty side.
  mutating func mirror(_ link: ToOne, after causes: [RowChange]) throws {
    guard link.key.isOneToOne else { return }
    let own = Set(causes.map(\.address.id))
    var claimed: Set<Value> = []
    for cause in causes {
      guard let record = try view.record(cause.address.id, in: link.holder.stored) else { continue }
      let (key, partner) = (record[link.holder.keyColumn], record[link.column])
      let isRevert = cause.origin.retraction != nil
      if let back = link.key.inverse, !(partner.isNull && (isRevert || cause.isInsert)) {
        for old in try view.children(of: [record], by: back)[0] {
          // One that has just been set to lead here is a second claimant, and no old partner.
          let pending = view.stack.netChange(at: RowAddress(back.child.id, old.id))
          let isClaimant = pending.map {
            $0.sets(back.childColumns[0]) && $0.origin.retraction == nil
          }
          guard
            old.record[link.target.keyColumn] == cause.baseline?[link.column]
              || (!partner.isNull && isClaimant != true)
          else { continue }
          try free(old.record, of: link.target, in: back, unless: partner, after: cause)
        }
      }
      guard claimed.insert(partner).inserted, let new = try view.parent(of: record, by: link.key)
      else { continue }
      for rival in try view.children(of: [new.record], by: link.key)[0]
      where !own.contains(rival.id) {
        try free(rival.record, of: link.holder, in: link.key, unless: key, after: cause)
      }
      guard let column = link.inverseColumn, !(isRevert && new.record[column].isNull) else {
        continue
      }
      try edit(partner, of: link.target, after: cause) { $0.setting(column, to: key) }
    }
  }

  private mutating func free(
    _ record: Record, of entity: MappedEntity, in key: ForeignKey, unless kept: Value,
    after cause: RowChange
  ) throws {
    guard record[entity.keyColumn] != kept else { return }
    let column = key.childColumns[0]
    try edit(record[entity.keyColumn], of: entity, after: cause) {
      $0[column] == record[column] ? $0.setting(column, to: Value.null) : $0
    }
  }
}
