import StetEngine
import StetValues

/// What is asked for only now and then, and is not kept: a comment or an enum can change without a trace
/// in the table's own definition.
extension PostgresSchema {
  func columnNames() throws -> [(table: String, columns: [String])] {
    let sql = """
      SELECT attrelid, attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
      WHERE c.oid >= \(Listing.firstUserID) AND relkind IN ('r', 'p') AND NOT relispartition
        AND attnum > 0 AND NOT attisdropped ORDER BY attnum
      """
    let lines = Dictionary(grouping: try server.read(Request(sql)).lines) { $0.number(0) }
    return listing.all.filter { !$0.isOfExtension }.compactMap { listed in
      lines[listed.id].map { lines in (listed.name, lines.map { $0[1] }) }
    }
  }

  func remarks(on table: StoredTable) throws -> TableRemarks {
    let relation = try relation(of: table)
    let comments = """
      SELECT attname, description FROM pg_description
      LEFT JOIN pg_attribute ON attrelid = objoid AND attnum = objsubid
      WHERE classoid = 'pg_class'::regclass AND objoid = \(relation.listed.id)
      """
    let replies = try server.read([Request(comments), Enums.request(for: relation.types)])
    var remarks = TableRemarks()
    for line in replies[0].lines {
      guard let name = line.texts[0] else {
        remarks.comment = line[1]
        continue
      }
      table.column(named: name).map { remarks.columnComments[$0] = line[1] }
    }
    let labels = Enums.labels(in: replies[1])
    for (column, type) in relation.types.enumerated() { remarks.labels[column] = labels[type.id] }
    return remarks
  }
}
