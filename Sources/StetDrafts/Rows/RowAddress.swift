/// Names a stored table for as long as its store is open.
public struct TableID: Hashable, Sendable {
  package let index: Int

  package init(_ index: Int) {
    self.index = index
  }
}

/// What identifies a row in its table. It stays the same while a draft changes the row's key.
public enum RowID: Hashable, Sendable {
  case rowid(Int64)
  /// The primary key, where that is not the rowid, which VACUUM may then change.
  case key(Record)
  /// The row known as `new1`, `new2`, and so on.
  case unsaved(Int)

  package var isUnsaved: Bool {
    if case .unsaved = self { true } else { false }
  }
}

/// A row among all tables.
public struct RowAddress: Hashable, Sendable {
  public let table: TableID
  public let id: RowID

  package init(_ table: TableID, _ id: RowID) {
    self.table = table
    self.id = id
  }

  /// An arbitrary but stable order, which follows the rowid where there is one.
  package func precedes(_ other: RowAddress) -> Bool {
    guard table == other.table else { return table.index < other.table.index }
    switch (id, other.id) {
    case (.rowid(let left), .rowid(let right)): return left < right
    case (.unsaved(let left), .unsaved(let right)): return left < right
    case (.key(let left), .key(let right)): return left.bytes.lexicographicallyPrecedes(right.bytes)
    case (.rowid, _), (.key, .unsaved): return true
    default: return false
    }
  }
}

/// A row as a sandbox sees it.
public struct Row: Sendable {
  public let id: RowID
  public let record: Record

  package init(_ id: RowID, _ record: Record) {
    self.id = id
    self.record = record
  }
}

/// As one value, for the history and for SQL to hand back.
extension RowID {
  package var packed: Value {
    switch self {
    case .rowid(let rowid): .integer(rowid)
    case .key(let key): .blob(key.bytes)
    case .unsaved(let number): .unsavedKey(number)
    }
  }

  package init?(packed value: Value) {
    if let rowid = value.integer {
      self = .rowid(rowid)
    } else if let number = value.unsavedNumber {
      self = .unsaved(number)
    } else if case .blob(let bytes) = value, let key = Record(packed: bytes) {
      self = .key(key)
    } else {
      return nil
    }
  }
}

extension RowID {
  /// An unsaved row that only joins two others is numbered from here on, so that it takes no name such as `new1`.
  package static let unnamedBase: Int = 1 << 29

  /// The number in such a name, if it has one.
  package var nameNumber: Int? {
    if case .unsaved(let number) = self, number <= Self.unnamedBase { number } else { nil }
  }
}
