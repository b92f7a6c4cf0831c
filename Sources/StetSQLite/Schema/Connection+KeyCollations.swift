import StetDrafts
import StetValues

extension Connection {
  /// Gives a stand-in for each missing collation that the key of a WITHOUT ROWID table uses.
  ///
  /// It must come before any statement that names such a table. If SQLite once finds the collation
  /// missing, it stops using the key's index, which is the table itself. From then on it finds no way
  /// to read the table or, if that has a second index, reads it as empty.
  func defineStandIns(forKeysOf entries: [SchemaEntry]) throws {
    // Options such as WITHOUT ROWID follow the last parenthesis, and few tables have any.
    for entry in entries where entry.type == "table" && entry.sql.utf8.last != UInt8(ascii: ")") {
      guard entry.sql.lowercased().holds("collate"), !TableText(entry.sql).hasRowid else {
        continue
      }
      for name in try missingKeyCollations(of: entry.name) where tripwires[name] == nil {
        let tripwire = Tripwire()
        tripwires[name] = tripwire
        defineStandIn(collation: name, tripwire: tripwire)
      }
    }
  }

  private func missingKeyCollations(of table: String) throws -> [String] {
    let key = try pragma("index_list", table).first { $0[3] == Value("pk") }
    guard let index = key?[1].string else { return [] }
    let keyParts = try pragma("index_xinfo", index).filter { $0[5].integer == 1 }
    return try keyParts.compactMap { try collation(named: $0[4].string).missingName }
  }
}
