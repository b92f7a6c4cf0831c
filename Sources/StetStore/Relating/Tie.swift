import StetDrafts
import StetEngine

/// What ties some rows of an `erase` or a `merge` to a parent. It is read off the changes, so it is as
/// right for a resumed draft, or after `resolve`, as when the command was given.
package struct Tie {
  package enum Kind {
    /// The parent goes, and that is why these rows change.
    case reason
    /// The parent stays, although these rows could not exist without it either.
    case otherOwner
  }

  package let kind: Kind
  package let table: Table
  package let parent: Table
  package let key: ForeignKey
  package let changes: [RowChange]

  package var fields: String { table.mention(columns: key.childColumns) }

  /// The key of a row's parent, as that row has it.
  package func parentKey(of change: RowChange) -> [Value] {
    key.childColumns.compactMap { change.baseline?[$0] }
  }

  /// Table by table, with the reasons first.
  static func all(among changes: [RowChange], in view: StackView) throws -> [Tie] {
    let roots = Set(changes.lazy.filter { $0.origin.startsSeries != nil }.map(\.address))
    let groups = try view.catalog.groups(
      of: changes.filter { $0.baseline != nil && roots.contains($0.root) })
    return try groups.flatMap { try all(of: $0, among: groups, in: view) }
  }

  private static func all(of group: ChangeGroup, among groups: [ChangeGroup], in view: StackView)
    throws -> [Tie]
  {
    let catalog = view.catalog
    var reasons: [(key: ForeignKey, places: [Int])] = []
    var owners: [(key: ForeignKey, places: [Int])] = []
    for key in try catalog.foreignKeys(from: group.table) {
      let vacated = try groups.filter { $0.table === key.parent }.flatMap {
        try view.keysVacated(by: $0, of: key).map(\.key)
      }
      let gone = Set(vacated)
      let isOwner = try catalog.fateOfChildren(by: key) == .deleted
      guard isOwner || !gone.isEmpty else { continue }
      var (reached, owned): ([Int], [Int]) = ([], [])
      let references = try view.keys(of: group.changes.map(\.baseline), in: key.childKey)
      for case (let place, let reference?) in references.enumerated() {
        let change = group.changes[place]
        if gone.contains(reference) {
          let follows =
            change.isDelete ? isOwner : change.changedColumns.intersects(key.childKey.inputs)
          if follows { reached.append(place) }
        } else if isOwner && (change.isDelete || !gone.isEmpty) {
          owned.append(place)
        }
      }
      reasons.append((key, reached))
      // Django's table of models says what kind of record a row points at, and owns nothing.
      if !key.parent.name.hasSuffix(TypedPairFinder.contentTypes) { owners.append((key, owned)) }
    }
    let reached = Set(reasons.flatMap(\.places))
    return try reasons.flatMap { try ties(.reason, by: $0.key, $0.places, in: group, catalog) }
      + owners.flatMap {
        try ties(.otherOwner, by: $0.key, $0.places.filter(reached.contains), in: group, catalog)
      }
  }

  /// One for each name under which users know the rows. A mapping's join rows have no field to name.
  private static func ties(
    _ kind: Kind, by key: ForeignKey, _ places: [Int], in group: ChangeGroup, _ catalog: Catalog
  ) throws -> [Tie] {
    let changes = places.map { group.changes[$0] }
    let parts =
      catalog.mapping == nil
      ? [changes]
      : try Dictionary(grouping: changes) { try catalog.table(showing: $0).name }
        .sorted { $0.key < $1.key }.map(\.value)
    return try parts.compactMap { changes in
      guard let table = try changes.first.map(catalog.table(showing:)),
        table.field(at: key.childColumns[0]) != nil
      else { return nil }
      let parent = try catalog.table(showing: nil, in: key.parent)
      return Tie(kind: kind, table: table, parent: parent, key: key, changes: changes)
    }
  }
}
