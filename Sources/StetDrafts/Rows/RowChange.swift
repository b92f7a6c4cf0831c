/// One row before and after. An insert has no baseline, and a delete has no current record.
///
/// What is called for every row is inlined, because a call would first copy the whole change.
public struct RowChange: Sendable {
  public let address: RowAddress
  public package(set) var baseline: Record?
  public package(set) var current: Record?
  package var origin: Origin

  package init(
    _ address: RowAddress, from baseline: Record?, to current: Record?, origin: Origin = .direct
  ) {
    self.address = address
    self.baseline = baseline
    self.current = current
    self.origin = origin
  }

  /// False for a row that was only read, or was changed and put back.
  @inline(__always) public var isChange: Bool {
    switch (baseline, current) {
    case (let old?, let new?): old != new
    case (.none, .none): false
    default: true
    }
  }

  @inlinable @inline(__always) package var isInsert: Bool {
    if case (.none, .some) = (baseline, current) { true } else { false }
  }

  @inlinable @inline(__always) package var isDelete: Bool {
    if case (.some, .none) = (baseline, current) { true } else { false }
  }

  /// The columns that an update changes. Empty for an insert or a delete.
  @inlinable @inline(__always) package var changedColumns: ColumnSet {
    guard let baseline, let current else { return ColumnSet() }
    return ColumnSet(inWhich: current, differsFrom: baseline)
  }

  /// The row whose change led to this one, which may be this row.
  package var root: RowAddress {
    if case .cascade(let root) = origin { root } else { address }
  }

  package var isUnsavedUpdate: Bool {
    guard case (.unsaved, .unsaved) = (address.id, root.id) else { return false }
    return baseline != nil && current != nil
  }

  package var takesBackTrigger: Bool { origin.retraction?.contains(.ofTrigger) == true }
  package var isCopied: Bool { origin.retraction?.contains(.copied) == true }
  package var takesBackSave: Bool { origin.retraction?.contains(.copied) == false }
  /// Whether all its values are given, so that the save fills in none.
  package var isWhollyGiven: Bool { origin.retraction?.contains(.takesDefaults) == false }

  /// The number of a new row whose rowid is yet to be assigned.
  package func numberAwaitingKey(in rowidColumn: Int) -> Int? {
    guard isInsert, case .unsaved(let number) = address.id else { return nil }
    return current?[rowidColumn].unsavedNumber == number ? number : nil
  }

  /// The same change, but an update leaves these columns alone.
  package func without(_ columns: ColumnSet) -> RowChange {
    guard let baseline, let current, !columns.isEmpty else { return self }
    return RowChange(
      address, from: baseline, to: current.taking(columns, from: baseline), origin: origin)
  }
}

/// How many rows are inserted, updated and deleted.
public struct Tally: Equatable, Sendable {
  public package(set) var inserted: Int = 0
  public package(set) var updated: Int = 0
  public package(set) var deleted: Int = 0

  package init(inserted: Int = 0, updated: Int = 0, deleted: Int = 0) {
    self.inserted = inserted
    self.updated = updated
    self.deleted = deleted
  }

  package init(_ changes: [RowChange]) {
    for position in changes.indices where !changes[position].origin.isBookkeeping {
      add(changes[position])
    }
  }

  public var total: Int { inserted + updated + deleted }

  package mutating func add(_ other: Tally, times factor: Int = 1) {
    inserted += other.inserted * factor
    updated += other.updated * factor
    deleted += other.deleted * factor
  }

  @inline(__always) package mutating func add(_ change: RowChange) {
    if change.isInsert {
      inserted += 1
    } else if change.isDelete {
      deleted += 1
    } else {
      updated += 1
    }
  }
}

extension Tally: CustomStringConvertible {
  public var description: String {
    if updated > 0 && updated == total { return String(updated) + " updated" }
    var text = inserted > 0 ? "\(inserted) inserted" : ""
    if updated > 0 { text += "\(text.isEmpty ? "" : ", ")\(updated) updated" }
    if deleted > 0 { text += "\(text.isEmpty ? "" : ", ")\(deleted) deleted" }
    return text.isEmpty ? "no changes" : text
  }
}
