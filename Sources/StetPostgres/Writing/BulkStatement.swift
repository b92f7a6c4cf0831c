import StetDrafts
import StetEngine
import StetValues

/// Changes to one table that one statement can make.
struct BulkStatement {
  /// Statements run in this order where they are joined into one.
  enum Kind: Hashable {
    case delete
    case update(ColumnSet)
    case insert(leavingToServer: ColumnSet)

    var rank: Int {
      switch self {
      case .delete: 0
      case .update: 1
      case .insert: 2
      }
    }
  }

  let relation: Relation
  let kind: Kind
  /// With no unsaved key left in them.
  var changes: [RowChange] = []
  private var table: StoredTable { relation.table }

  private static let fewestRowsToCopy: Int = 1000

  /// One for each kind of change in a group, in the order in which those first come.
  static func all(for group: ChangeGroup, in schema: PostgresSchema, findingRowsBy keys: ActualKeys)
    throws -> [BulkStatement]
  {
    let relation = try schema.relation(of: group.table)
    let expressions = SchemaExpressions(of: relation, on: schema.server)
    let writable = ColumnSet(group.table.writableColumns)
    let defaulted = relation.defaultedColumns
    var statements: [BulkStatement] = []
    var places: [Kind: Int] = [:]
    var place = 0
    for change in group.changes {
      let kind: Kind =
        change.isInsert
        ? .insert(
          leavingToServer: try expressions.columnsLeftToServer(by: change, among: defaulted))
        : change.isDelete ? .delete : .update(change.changedColumns.intersection(writable))
      guard kind != .update(ColumnSet()) else { continue }
      // Most rows are of the same kind as the one before.
      if statements.isEmpty || statements[place].kind != kind {
        place = places[kind] ?? statements.count
        places[kind] = place
        if place == statements.count {
          statements.append(BulkStatement(relation: relation, kind: kind))
        }
      }
      statements[place].changes.append(keys.locating(change, in: group.table))
    }
    return statements
  }

  /// Whether the server may have the last word on a row's key, and must tell it.
  var returnsKeys: Bool {
    if case .insert(let left) = kind, !left.isEmpty { return true }
    return kind != .delete && table.hasTriggers && !relation.hasRules
  }

  /// A row that could not be locked is compared as it goes.
  var returnsDeletedRows: Bool { kind == .delete && !relation.mayLock && !relation.hasRules }

  /// A key, then the number that the server gave, and last the row's place. An insert's rows have no
  /// place, but come in their order.
  ///
  /// The statement runs under the connection's own settings. If those differ from stet's, each value is
  /// spelled after a switch, and the last column switches back before any further trigger runs.
  func returning(under settings: Settings) -> String {
    guard returnsKeys || returnsDeletedRows else { return "" }
    let columns =
      returnsDeletedRows
      ? Array(table.columns.indices) : table.primaryKey + [table.rowidColumn ?? table.primaryKey[0]]
    let items = columns.map { column in
      guard table.columns[column].isReadable else { return "NULL" }
      let name = "t." + relation.name(column)
      guard settings.ownCall != nil, relation.types[column].affinity == .text else { return name }
      return
        "CASE WHEN num_nonnulls(\(settings.spellingCall), \(name)) = 2 THEN concat(\(name)) END"
    }
    let place = kind.rank == 2 ? "NULL" : "v.\(RowSource.place)"
    return " RETURNING " + (items + [place] + [settings.ownCall].compactMap(\.self)).commaSeparated
  }

  private var columns: [Int] {
    switch kind {
    case .delete: []
    case .update(let columns): columns.ascending
    case .insert(let left):
      table.writableColumns.filter { !left.contains($0) && table.columns[$0].isReadable }
    }
  }

  func sql(_ bindings: Bindings) -> String {
    let columns = columns
    let values = RowSource(columns, of: relation, isNamed: false).items(
      changes.lazy.compactMap(\.current), count: changes.count, bindings)
    if case .insert = kind {
      let list =
        columns.isEmpty
        ? "" : " (\(columns.map(relation.name).commaSeparated)) OVERRIDING SYSTEM VALUE"
      let items = columns.map(RowSource.name).commaSeparated
      return
        "INSERT INTO \(relation.listed.sql) AS t\(list) SELECT \(items) FROM (\(RowSource.select(values, count: changes.count))) v"
    }
    let slots = table.primaryKey.map {
      RowSource.Slot(
        position: $0, type: relation.types[$0], name: "\"stet key \($0)\"",
        isCast: relation.types[$0].range == nil)
    }
    let keys = RowSource(slots).items(
      changes.lazy.compactMap(\.baseline), count: changes.count, bindings)
    let source = "(\(RowSource.select(keys + values, count: changes.count))) v"
    var matches = slots.map { "t.\(relation.name($0.position)) = v.\($0.name)" }
    if slots.count == 1 && !slots[0].isCast {
      let numbers = changes.indices.compactMap { changes[$0].baseline?[slots[0].position].integer }
      matches.append(TableReader.range(of: numbers, in: "t." + relation.name(slots[0].position)))
    }
    let condition = matches.joined(separator: " AND ")
    guard kind != .delete else {
      return "DELETE FROM \(relation.listed.sql) t USING \(source) WHERE \(condition)"
    }
    let assignments = columns.map { "\(relation.name($0)) = v.\(RowSource.name($0))" }
    return
      "UPDATE \(relation.listed.sql) t SET \(assignments.commaSeparated) FROM \(source) WHERE \(condition)"
  }

  /// COPY takes half the time, but returns nothing and knows neither rules nor row security.
  var copyRequest: Request? {
    guard case .insert = kind, changes.count >= Self.fewestRowsToCopy, !returnsKeys,
      !table.hasTriggers,
      !relation.hasRowSecurity, !columns.isEmpty
    else { return nil }
    return Request(
      "COPY \(relation.listed.sql) (\(columns.map(relation.name).commaSeparated)) FROM STDIN")
  }

  /// The rows as COPY reads them, in pieces.
  func copyText(_ send: ([UInt8]) throws -> Void) rethrows {
    let wanted = ColumnSet(columns)
    var bytes: [UInt8] = []
    for position in changes.indices {
      changes[position].current?.forEachCell { column, cell in
        guard wanted.contains(column) else { return }
        switch cell {
        case .integer(let number): NumberText.append(number, to: &bytes)
        case .text(let text) where text.isPlainASCII && !text.contains(92):
          bytes.append(contentsOf: text)
        case .text(let text):
          for byte in text {
            if byte == 92 || byte < 32 {
              bytes += [92, 48 + byte >> 6, 48 + byte >> 3 & 7, 48 + byte & 7]
            } else {
              bytes.append(byte)
            }
          }
        case .blob(let data):
          bytes += #"\\x"#.utf8
          HexText.append(data, to: &bytes)
        case .null, .real, .unsavedKey: bytes += #"\N"#.utf8
        }
        bytes.append(9)
      }
      bytes[bytes.count - 1] = 10
      guard bytes.count >= 1 << 15 || position == changes.count - 1 else { continue }
      try send(bytes)
      bytes.removeAll(keepingCapacity: true)
    }
  }
}
