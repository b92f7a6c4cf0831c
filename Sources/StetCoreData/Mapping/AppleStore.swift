import StetDrafts
import StetEngine
import StetSQLite

/// Recognises the files that SwiftData and Core Data make.
package enum AppleStore {
  /// What derived attributes' triggers call to tell a running app of their work.
  private static let reportingFunctions: [String] = [
    "NSCoreDataDATriggerUpdatedAffectedObjectValue",
    "NSCoreDataDATriggerInsertUpdatedAffectedObjectValue",
    "NSCoreDataTriggerUpdateAffectedObjectValue",
  ]

  /// Nil for any other file, which costs no query.
  package static func mapping(for catalog: Catalog, on connection: Connection) throws -> (
    any Mapping
  )? {
    guard catalog.holdsTable("Z_PRIMARYKEY"), catalog.holdsTable("Z_METADATA") else { return nil }
    do {
      let model = try ObjectModel(cache: modelCache(in: catalog, on: connection))
      let placement = try Placement(model, on: physicalSchema(of: catalog, on: connection))
      let isMirrored = catalog.schema.entries.contains { $0.name.hasPrefix("ANSCK") }
      let mapping = try EntityMapping(
        placement, in: catalog, isMirrored: isMirrored, tallied: talliedColumns(on: connection))
      for name in reportingFunctions { connection.define(silentFunction: name) }
      return mapping
    } catch let refusal as Refusal {
      return try UndecodedStore(in: catalog, cause: refusal.description)
    } catch let error as DatabaseError where error.isAboutSQL {
      return try UndecodedStore(in: catalog, cause: error.message)
    }
  }

  /// What would harm the store's app if a save that has been written were committed. That holds for its
  /// raw tables too.
  package static func risks(
    of written: WrittenChanges, in saved: StackView, on connection: Connection
  )
    throws -> [Risk]
  {
    let catalog = saved.catalog
    guard catalog.holdsTable("Z_PRIMARYKEY"), catalog.holdsTable("Z_METADATA") else { return [] }
    let raw = catalog.mapping == nil ? written.all : []
    return try (connection.isOpenElsewhere ? [.storeInUse] : [])
      + raw.filter { try passesCounter($0, on: connection) }.map {
        .pastCounter(table: $0.table.name)
      }
  }

  /// A table has its root entity's name, and that entity's row holds its counter.
  private static func passesCounter(_ group: ChangeGroup, on connection: Connection) throws -> Bool
  {
    guard let key = group.table.column(named: "Z_PK"), group.table.column(named: "Z_ENT") != nil,
      let highest = group.writing(ColumnSet([key])).compactMap({ $0.current?[key].integer }).max()
    else { return false }
    let sql = "SELECT 1 FROM main.Z_PRIMARYKEY WHERE 'Z' || upper(Z_NAME) = ? AND Z_MAX >= ?"
    return try connection.rows(sql, [Value(group.table.name.uppercased()), .integer(highest)])
      .isEmpty
  }

  /// As `TABLE.COLUMN`, those to which Core Data's counting triggers add. The model has them as plain attributes.
  private static func talliedColumns(on connection: Connection) throws -> Set<String> {
    let sql = "SELECT sql FROM main.sqlite_schema WHERE type = 'trigger' AND name GLOB 'ZT_*'"
    return Set(
      try connection.rows(sql).flatMap { row in
        let words = (row[0].string ?? "").split(separator: " ")
        return words.indices.dropFirst().dropLast().filter { words[$0] == "SET" }.map {
          "\(words[$0 - 1]).\(words[$0 + 1])"
        }
      })
  }

  private static func modelCache(in catalog: Catalog, on connection: Connection) throws -> [UInt8] {
    let limit = ObjectModel.archiveByteLimit
    let sql = """
      SELECT iif(length(Z_CONTENT) <= \(limit), Z_CONTENT, NULL)
      FROM main.Z_MODELCACHE WHERE typeof(Z_CONTENT) = 'blob' LIMIT 1
      """
    guard catalog.holdsTable("Z_MODELCACHE"), let row = try connection.rows(sql).first
    else { throw Refusal(.noCopy) }
    guard case .blob(let bytes) = row[0] else {
      throw Refusal(.tooLarge(bytes: limit))
    }
    return bytes
  }

  private static func physicalSchema(of catalog: Catalog, on connection: Connection) throws
    -> PhysicalSchema
  {
    let rows = try connection.rows("SELECT Z_ENT, Z_NAME, Z_SUPER FROM main.Z_PRIMARYKEY")
    let registrations = rows.map {
      PhysicalSchema.Registration(
        number: $0[0].integer ?? 0, name: $0[1].string ?? "", parentNumber: $0[2].integer ?? 0)
    }
    var columns: [String: [String]] = [:]
    for name in catalog.schema.entries.map(\.name)
    where name.hasPrefix("Z") && catalog.holdsTable(name) {
      guard let table = try catalog.stored(named: name) else { continue }
      columns[name] = table.columns.dropLast(table.hasHiddenRowid ? 1 : 0).map(\.name)
    }
    return PhysicalSchema(registrations: registrations, columns: columns)
  }
}

extension Catalog {
  /// Whether the name is that of an ordinary table, and not of a view or a virtual table.
  func holdsTable(_ name: String) -> Bool {
    schema.entry(named: name)?.kind == .table
  }
}
