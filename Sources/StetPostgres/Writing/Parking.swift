import StetDrafts
import StetEngine
import StetValues

/// Finds temporary values for rows that exchange unique ones.
struct Parking {
  let schema: PostgresSchema
  let catalog: Catalog
  /// How many it has given, which keeps them apart.
  private var count: Int64 = 0
  private var highest: [[Int]: Int64] = [:]

  init(in schema: PostgresSchema, of catalog: Catalog) {
    (self.schema, self.catalog) = (schema, catalog)
  }

  /// The change that takes a row out of a unique index's way.
  mutating func change(parking change: RowChange, outOf pattern: KeyPattern) throws -> RowChange {
    let relation = try schema.relation(of: catalog.stored(pattern.table))
    let table = relation.table
    let referred = ColumnSet(
      try catalog.foreignKeys(to: table).filter { $0.onUpdate != .noAction }.flatMap(
        \.parentColumns))
    let referring = ColumnSet(table.references.flatMap(\.columns))
    let isSeen = table.triggers.contains { $0.isOpaque && $0.event == .update([]) }
    let columns = table.withSources(of: pattern.inputs).intersection(change.changedColumns)
      .ascending
      .filter { !isSeen && !referred.contains($0) && table.columns[$0].generator == nil }
    for column in columns {
      let value =
        try table.columns[column].isNotNull
        ? (referring.contains(column) ? nil : unusedValue(column, of: relation)) : .null
      if let value {
        return RowChange(
          change.address, from: change.baseline, to: change.baseline?.setting(column, to: value))
      }
    }
    throw Refusal(.swap(table: table.name, isSeenByTrigger: isSeen))
  }

  private mutating func unusedValue(_ column: Int, of relation: Relation) throws -> Value? {
    let type = relation.types[column]
    let random = (0..<16).map { _ in UInt8.random(in: 0...255) }.hexDigits.lowercased()
    if type.isText || type.id == TypeID.uuid {
      return Value(String(random.prefix(type.length ?? 32)))
    }
    guard type.range != nil || type.form == .native(.number) else { return nil }
    let place = [relation.listed.id, column]
    if highest[place] == nil {
      let sql =
        "SELECT ceil(CAST(max(\(relation.name(column))) AS numeric)) FROM \(relation.listed.sql)"
      highest[place] = try schema.server.read(Request(sql)).lines.first.flatMap { Int64($0[0]) }
    }
    count += 1
    return highest[place].flatMap {
      $0 < .max - count ? type.affinity.converting(.integer($0 + count)) : nil
    }
  }
}
