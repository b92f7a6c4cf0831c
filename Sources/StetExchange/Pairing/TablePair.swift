import StetDrafts
import StetEngine
import StetStore
import StetValues

/// One table as each of two databases has it. Fields are paired by name.
package struct TablePair {
  package let here: Table
  package let there: Table
  package private(set) var fields: [FieldPair] = []
  package private(set) var onlyHere: [Field] = []
  package private(set) var onlyThere: [Field]

  package init(here: Table, there: Table, isInOneEngine: Bool) {
    self.here = here
    self.there = there
    onlyThere = there.dataFields
    let ownNames = Set(here.dataFields.map(\.name))
    for field in here.dataFields {
      // Where `Total` and `total` are two fields, each has its own partner.
      let place =
        onlyThere.firstIndex { $0.name == field.name }
        ?? onlyThere.firstIndex {
          $0.name.lowercased() == field.name.lowercased() && !ownNames.contains($0.name)
        }
      guard let place else {
        onlyHere.append(field)
        continue
      }
      let partner = onlyThere.remove(at: place)
      let collations = [here.collation(of: field), there.collation(of: partner)]
      let areTyped = [field.isFormGivenByType, partner.isFormGivenByType]
      fields.append(
        FieldPair(
          here: field, there: partner, isInOneEngine: isInOneEngine,
          ignoresPadding: zip(collations, areTyped).contains { $0 == .rtrim && $1 }))
    }
  }

  package subscript(side: Side) -> Table { side == .here ? here : there }

  package func fields(onlyOn side: Side) -> [Field] { side == .here ? onlyHere : onlyThere }

  /// Whether a field that seems to be on one side only is on the other too, where it cannot be read.
  package func isUnreadable(_ field: Field, on side: Side) -> Bool {
    let stored = self[side].stored
    return stored.column(named: field.name).map { !stored.columns[$0].isReadable } == true
  }

  /// Refuses a table whose key one side may not read.
  package func requireReadableKey() throws {
    for side in [Side.here, .there] {
      let table = self[side]
      guard let field = table.keyFields.first(where: { isUnreadable($0, on: side.other) }) else {
        continue
      }
      throw Refusal(.unreadableKey(field: "\(table.name).\(field.name)", side: side.other.rawValue))
    }
  }

  /// Nil unless both sides have all of them.
  func fields(at columns: [Int], on side: Side) -> [FieldPair]? {
    let found = columns.compactMap { column in fields.first { $0[side].column == column } }
    return found.count == columns.count && !found.isEmpty ? found : nil
  }

  /// One side's primary key. A rowid that no column stands for is none, since it can differ in a backup.
  func key(of side: Side) -> [FieldPair]? {
    fields(at: self[side].stored.primaryKey, on: side)
  }

  package var hasSharedKey: Bool { key(of: .here) != nil || key(of: .there) != nil }

  var keyRefusal: Refusal {
    let hasKey = !here.stored.primaryKey.isEmpty || !there.stored.primaryKey.isEmpty
    return Refusal(hasKey ? .noSharedKey(table: here.name) : .noKey(table: here.name))
  }

  /// Treats some of the source's fields as if it did not have them.
  mutating func leaveOut(columnsThere columns: ColumnSet) {
    onlyHere += fields.filter { columns.contains($0.there.column) }.map(\.here)
    fields.removeAll { columns.contains($0.there.column) }
    onlyThere.removeAll { columns.contains($0.column) }
  }
}

extension [FieldPair] {
  /// Whether two whole records mean the same in these fields.
  func agree(here: Record, there: Record) -> Bool {
    allSatisfy { $0.agree(here: here[$0.here.column], there: there[$0.there.column]) }
  }

  /// What a whole record means in these fields.
  func meaning(of record: Record, on side: Side) -> Record {
    Record(
      map { pair in record.withCell(at: pair[side].column) { pair.meaning(of: $0, on: side) } })
  }
}

extension Table {
  fileprivate var dataFields: [Field] { fields.filter { !stored.hasHiddenRowid || !isRowid($0) } }

  func collation(of field: Field) -> Collation { stored.columns[field.column].collation }
}

extension Store {
  /// In a second database, the table that has the name of one here.
  package func counterpart(ofTable name: String) throws -> Table {
    if let table = try inSource({ try findTable(named: name) }) { return table }
    throw Refusal(
      SourceProblem.noSuchTable(name: name, nearest: try nearest(to: name, among: tableNames())))
  }
}
