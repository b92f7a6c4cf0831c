import StetDrafts
import StetEngine

/// What is left of a draft's copies once some of their rows are given up, because other rows have their keys.
///
/// The rows that cannot exist without those go too, or they would be attached to the other rows. So do
/// optional references to them, and the parents that were brought only for their sake.
struct CopyRemainder {
  private var dropped: Set<RowAddress> = []
  private var released: [RowAddress: ColumnSet] = [:]
  private var copies: [RowAddress: RowChange] = [:]
  private let view: StackView
  private var catalog: Catalog { view.catalog }

  init(of edits: [RowChange], without givenUp: [RowChange], in view: StackView) throws {
    self.view = view
    for copy in edits.filter(\.isCopied).netted { copies[copy.address] = copy }
    guard !copies.isEmpty, !givenUp.isEmpty else { return }
    dropped = Set(givenUp.map(\.address))
    var parents = givenUp
    while !parents.isEmpty {
      parents = try catalog.groups(of: parents).flatMap { try dropOrRelease(referrersTo: $0) }
    }
    try dropUnneededParents(among: edits)
  }

  /// Nil if nothing is left of it.
  func keeping(_ edit: RowChange) -> RowChange? {
    guard edit.isCopied else { return edit }
    guard !dropped.contains(edit.address) else { return nil }
    guard let columns = released[edit.address] else { return edit }
    guard edit.isInsert else { return edit.without(columns) }
    var edit = edit
    for column in columns.ascending { edit.current = edit.current?.setting(column, to: Value.null) }
    return edit
  }

  /// Returns those that are dropped.
  private mutating func dropOrRelease(referrersTo parents: ChangeGroup) throws -> [RowChange] {
    var gone: [RowChange] = []
    for key in try catalog.foreignKeys(to: parents.table) {
      let isRequired = try catalog.fateOfChildren(by: key) == .deleted
      let nullable = try catalog.nullableColumns(of: key)
      for case let value? in try view.keys(of: parents.changes.map(\.current), in: key.parentKey) {
        for row in try view.heldRows(withKey: value, in: key.childKey) {
          guard let copy = copies[RowAddress(key.child.id, row.id)] else { continue }
          if copy.isInsert && isRequired {
            if dropped.insert(copy.address).inserted { gone.append(copy) }
          } else {
            released[copy.address, default: ColumnSet()].formUnion(
              ColumnSet(copy.isInsert ? nullable : key.childColumns))
          }
        }
      }
    }
    return gone
  }

  private mutating func dropUnneededParents(among edits: [RowChange]) throws {
    var unneeded = Set(
      copies.values.filter { $0.origin.retraction?.contains(.neededAsParent) == true }.map(
        \.address))
    var children = edits.filter { !unneeded.contains($0.address) }.compactMap(keeping)
    while !children.isEmpty, !unneeded.isEmpty {
      var parents: [RowChange] = []
      for group in try catalog.groups(of: children) {
        for key in try catalog.foreignKeys(from: group.table) {
          for case let row? in try view.parents(of: group.changes.compactMap(\.current), by: key) {
            let needed = unneeded.remove(RowAddress(key.parent.id, row.id))
            if let parent = needed.flatMap({ copies[$0] }).flatMap(keeping) {
              parents.append(parent)
            }
          }
        }
      }
      children = parents
    }
    dropped.formUnion(unneeded)
  }
}
