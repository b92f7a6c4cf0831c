import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// Fills in a table's columns. A domain's rules become those of each column that has it.
struct ColumnReader {
  let relation: Relation
  let collations: CollationReader
  let equalities: KeyEqualities
  let server: Server
  private var table: StoredTable { relation.table }

  /// From version 18 a NOT NULL can be NOT VALID, and rows may then break it. Given a table, `pg_get_expr`
  /// first goes through all its columns, so it gets none for a default, which can name none.
  static func sql(for id: String, on server: Server) -> String {
    let isValid = """
      AND NOT EXISTS (SELECT FROM pg_constraint
        WHERE conrelid = attrelid AND contype = 'n' AND conkey = ARRAY[attnum] AND NOT convalidated)
      """
    return """
      SELECT attnum, attname, format_type(atttypid, atttypmod), attnotnull \(server.majorVersion >= 18 ? isValid : ""), attidentity, attgenerated,
        has_column_privilege(attrelid, attnum, 'SELECT'), atttypid, atttypmod, format_type(atttypid, -1), attcollation,
        (SELECT pg_get_expr(adbin, CASE attgenerated WHEN '' THEN 0 ELSE adrelid END) FROM pg_attrdef WHERE adrelid = attrelid AND adnum = attnum),
        CASE WHEN attidentity <> '' OR atthasdef AND attnum = ANY(ARRAY(
          SELECT refobjsubid FROM pg_depend WHERE refclassid = 1259 AND refobjid = \(id) AND classid = 1259)) THEN (
          SELECT s FROM pg_get_serial_sequence(attrelid::regclass::text, attname) s WHERE has_sequence_privilege(s, 'USAGE')) END
      FROM pg_attribute WHERE attrelid = \(id) AND attnum > 0 AND NOT attisdropped ORDER BY attnum
      """
  }

  static func collationID(in line: Reply.Line) -> Int { line.number(10) }

  func read(_ lines: [Reply.Line]) throws {
    let ownTypes = try layers(of: lines.map { $0.number(7) }.filter { $0 >= TypeID.firstOwn })
    for (position, line) in lines.enumerated() {
      // From the column's own domain down to the one that lies on a plain type.
      let layers = ownTypes[line.number(7)]?.filter { $0[9] == "d" } ?? []
      for layer in layers { relation.domainStamps[layer.number(12)] = layer[13] }
      var type =
        layers.last.map { Self.type(in: $0, from: 1, name: $0[4]) }
        ?? Self.type(in: line, from: 7, name: line[2])
      type.isDomain = !layers.isEmpty
      if let plain = ownTypes[line.number(7)]?.last, type.id >= TypeID.firstOwn {
        type.hasMembers = ["A", "C"].contains(plain[10])
        if !plain.isTrue(11) { type.holder = (relation.listed.sql, line[1]) }
      }
      type = collations.applying(Self.collationID(in: line), to: type)
      relation.types.append(type)

      var column = Column(name: line[1], declaredType: line[2], affinity: type.affinity)
      column.collation = equalities.collation(of: type)
      column.isReadable = line.isTrue(6)
      column.isNotNull = line.isTrue(3) || layers.contains { $0.isTrue(5) }
      if line[5].isEmpty {
        column.defaultExpression =
          column.isReadable ? line.texts[11] ?? layers.first?.texts[6] : nil
      } else {
        column.generator = line[11]
      }
      table.columns.append(column)
      if !line[4].isEmpty { relation.identityColumns.insert(position) }
      if line[4] == "a" { relation.closedIdentityColumns.insert(position) }
      relation.sequences[position] = line.texts[12]
      table.checks += layers.compactMap { check(ofDomain: $0, on: position) }
    }
    table.generated = table.columns.indices.compactMap { position in
      let column = table.columns[position]
      return column.isReadable
        ? column.generator.map { (position, ColumnSet(relation.inputs(of: $0))) } : nil
    }
  }

  private static func type(in line: Reply.Line, from start: Int, name: String) -> ColumnType {
    ColumnType(
      id: UInt32(truncatingIfNeeded: line.number(start)), modifier: line.number(start + 1),
      name: name, bareName: line[start + 2])
  }

  /// SQL for what changes whenever the domain `t` does.
  static let domainStamp: String =
    "concat(t.xmin, ARRAY(SELECT oid FROM pg_constraint WHERE contypid = t.oid ORDER BY 1))"

  /// By type, a line for each check of each domain on the way to a plain type, or one if it has none. The
  /// last line is the plain type's.
  private func layers(of types: [Int]) throws -> [Int: [Reply.Line]] {
    guard !types.isEmpty else { return [:] }
    let sql = """
      WITH RECURSIVE layer(top, id, depth) AS (
        SELECT oid, oid, 0 FROM pg_type WHERE oid IN (\(types.map(String.init).commaSeparated))
        UNION ALL SELECT top, typbasetype, depth + 1 FROM layer JOIN pg_type ON oid = id AND typtype = 'd')
      SELECT top, typbasetype, typtypmod, format_type(typbasetype, -1), format_type(typbasetype, typtypmod),
        typnotnull, pg_get_expr(typdefaultbin, 0), conname, pg_get_expr(conbin, 0), typtype, typcategory,
        has_schema_privilege(typnamespace, 'USAGE'), t.oid, \(Self.domainStamp)
      FROM layer JOIN pg_type t ON t.oid = id
      LEFT JOIN pg_constraint ON contypid = id AND contype = 'c' ORDER BY depth, conname
      """
    return Dictionary(grouping: try server.read(Request(sql)).lines) { $0.number(0) }
  }

  private func check(ofDomain line: Reply.Line, on position: Int) -> CheckRule? {
    guard let tokens = line.texts[8].map(SQLTokens.init) else { return nil }
    let name = table.columns[position].name.asReadableName
    let values = tokens.indices.filter { tokens.keyword(at: $0) == "value" }.map { ($0, name) }
    let expression = tokens.text(
      tokens.withoutOuterParentheses, replacing: Dictionary(uniqueKeysWithValues: values))
    return CheckRule(name: line[7], expression: expression, inputs: ColumnSet([position]))
  }
}

extension SQLTokens {
  /// The server puts a pair around each expression that it prints.
  var withoutOuterParentheses: Range<Int> {
    has("(", at: 0) && group(openingAt: 0).upperBound == count - 1 ? group(openingAt: 0) : indices
  }
}
