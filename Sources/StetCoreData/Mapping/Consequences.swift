import StetDrafts
import StetEngine

extension EntityMapping {
  /// What foreign-key actions cannot say: the other side of a one-to-one, and cascades that run
  /// from the row that refers to the row referred to.
  func consequences(of group: ChangeGroup, in view: StackView) throws -> [RowChange] {
    var followUps = FollowUps(view: view)
    for link in toOnes where link.holder.stored === group.table {
      try followUps.mirror(link, after: group.writing(ColumnSet([link.column])))
      guard link.placement.forward?.deleteRule == .cascade, link.inverseColumn == nil else {
        continue
      }
      for (change, record) in group.deletes {
        try followUps.edit(record[link.column], of: link.target, after: change) { _ in nil }
      }
    }
    for toMany in toManys where toMany.ownerKey.child === group.table {
      guard toMany.model.deleteRule == .cascade, let memberKey = toMany.memberKey else { continue }
      for (change, join) in group.deletes
      where try view.parent(of: join, by: toMany.ownerKey) == nil {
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

  /// Frees the old partner in a one-to-one and claims the new, whose own old partner is freed in
  /// the next round. Where two rows claim one partner, the second is left invalid.
  mutating func mirror(_ link: ToOne, after causes: [RowChange]) throws {
    guard let inverse = link.inverseColumn else { return }
    var claimed: Set<Value> = []
    for cause in causes {
      guard let record = try view.record(cause.address.id, in: link.holder.stored) else { continue }
      let (key, partner) = (record[link.holder.keyColumn], record[link.column])
      if let old = cause.baseline?[link.column], old != partner {
        try edit(old, of: link.target, after: cause) {
          $0[inverse] == key ? $0.setting(inverse, to: Value.null) : $0
        }
      }
      guard claimed.insert(partner).inserted else { continue }
      try edit(partner, of: link.target, after: cause) { $0.setting(inverse, to: key) }
    }
  }
}
