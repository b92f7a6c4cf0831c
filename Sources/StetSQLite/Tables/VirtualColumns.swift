import StetDrafts
import StetEngine
import StetValues

/// How records look to SQL: under which names, and with which affinity and collation.
final class VirtualColumns {
  struct Slot {
    let name: String
    let column: Int
    /// Hidden columns can be named, but `*` leaves them out.
    var isHidden: Bool = false
  }

  static let rowidNames: [String] = ["rowid", "_rowid_", "oid"]

  let name: String
  let stored: StoredTable
  let slots: [Slot]
  let declaration: String
  /// The column by which SQL hands a row back to Swift. It follows the slots, but where SQLite's limit
  /// on columns leaves no room, it is the virtual table's own rowid.
  let handle: String
  let isWide: Bool
  private let fitsSQLite: Bool

  static func isRowidName(_ name: String) -> Bool {
    rowidNames.contains(name.lowercased())
  }

  convenience init(_ stored: StoredTable, on connection: Connection) {
    let slots = stored.columns.indices.map { Slot(name: stored.columns[$0].name, column: $0) }
    self.init(name: stored.name, slots: slots, in: stored, limit: connection.columnLimit)
  }

  convenience init(_ table: Table, on connection: Connection) {
    let slots = table.fields.map { Slot(name: $0.name, column: $0.column) }
    self.init(name: table.name, slots: slots, in: table.stored, limit: connection.columnLimit)
  }

  private init(name: String, slots: [Slot], in stored: StoredTable, limit: Int) {
    fitsSQLite = stored.columns.count <= limit
    var slots = slots.filter { !stored.hasHiddenRowid || $0.column != stored.rowidColumn }
    let free = Self.rowidNames.filter { name in !slots.contains { $0.name.folded == name.folded } }
    let aliases =
      stored.rowidColumn.map { rowid in free.map { Slot(name: $0, column: rowid, isHidden: true) } }
      ?? []
    isWide = slots.count + aliases.count >= limit && free.count > 1
    slots += isWide ? aliases.prefix(stored.hasHiddenRowid ? 1 : 0) : aliases[...]
    let columns = slots.map { slot in
      let column = stored.columns[slot.column]
      let type = column.affinity.rawValue + (slot.isHidden ? " HIDDEN" : "")
      return "\(slot.name.asName) \(type) \(column.collation.sql)"
    }.commaSeparated
    (self.name, self.stored, self.slots) = (name, stored, slots)
    handle = isWide ? free[free.count - 1] : "`stet row`"
    declaration =
      isWide
      ? "CREATE TABLE x(\(columns))"
      : "CREATE TABLE x(\(columns), \(handle) HIDDEN PRIMARY KEY) WITHOUT ROWID"
  }

  /// In a wide table these names would give the handle, and not the row's own rowid.
  func refuseRowid(among names: [String]) throws {
    guard fitsSQLite else {
      throw Refusal(.noRoomForRowid(table: name))
    }
    guard isWide,
      let word = names.first(where: { word in
        Self.isRowidName(word) && !slots.contains { $0.name.folded == word.folded }
      })
    else { return }
    throw Refusal(.noRoomForRowidName(table: name, name: word))
  }
}
