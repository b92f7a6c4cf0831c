import StetDrafts

/// How records look to SQL: under which names, and with which affinity and collation.
struct RowShape {
  struct Slot {
    let name: String
    let column: Int
    /// Hidden columns can be named, but `*` leaves them out.
    var isHidden: Bool = false
  }

  static let rowidNames: [String] = ["rowid", "_rowid_", "oid"]
  /// The column after the slots, by which SQL hands a row back to Swift.
  static let handle: String = "`stet row`"
  /// The last column: the identity of a row that a draft holds, and otherwise NULL.
  static let heldID: String = "`stet held`"

  let name: String
  let slots: [Slot]
  let declaration: String

  static func isRowidName(_ name: String) -> Bool {
    rowidNames.contains(name.lowercased())
  }

  init(_ stored: StoredTable) {
    let slots = stored.columns.indices.map { Slot(name: stored.columns[$0].name, column: $0) }
    self.init(name: stored.name, slots: slots, in: stored)
  }

  init(_ table: Table) {
    let slots = table.fields.map { Slot(name: $0.name, column: $0.column) }
    self.init(name: table.name, slots: slots, in: table.stored)
  }

  private init(name: String, slots: [Slot], in stored: StoredTable) {
    var slots = slots.filter { !stored.hasHiddenRowid || $0.column != stored.rowidColumn }
    if let rowid = stored.rowidColumn {
      let free = Self.rowidNames.filter { name in !slots.contains { $0.name.folded == name.folded }
      }
      slots += free.map { Slot(name: $0, column: rowid, isHidden: true) }
    }
    let columns = slots.map { slot in
      let column = stored.columns[slot.column]
      let type = column.affinity.rawValue + (slot.isHidden ? " HIDDEN" : "")
      return "\(slot.name.asName) \(type) \(column.collation.sql)"
    }
    self.name = name
    self.slots = slots
    let own = "\(Self.handle) HIDDEN PRIMARY KEY, \(Self.heldID) HIDDEN"
    declaration = "CREATE TABLE x(\(columns.commaSeparated), \(own)) WITHOUT ROWID"
  }

  /// A name for a virtual table that no table in a file has.
  func uniqueName() -> String {
    "stet_rows_" + String(UInt64.random(in: 0...UInt64.max), radix: 36)
  }
}
