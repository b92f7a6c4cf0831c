import StetDrafts
import StetEngine
import StetSQL

/// Fills in a table's keys, checks and references, once it has its columns.
struct KeyReader {
  let relation: Relation
  let listing: Listing
  let collations: CollationReader
  let equalities: KeyEqualities
  let server: Server
  private var table: StoredTable { relation.table }

  static func indexSQL(for id: String) -> String {
    """
    SELECT indexrelid, indisprimary, indisunique, indimmediate, indkey, indnkeyatts, pg_get_expr(indpred, indrelid),
      indisexclusion, indcollation, indexrelid::regclass AS name FROM pg_index WHERE indrelid = \(id) AND indisvalid ORDER BY NOT indisprimary, indexrelid
    """
  }

  /// One for each term of an index.
  static func collationIDs(in line: Reply.Line) -> [Int] {
    line[8].split(separator: " ").map { Int($0) ?? 0 }
  }

  static func constraintSQL(for family: String, on server: Server) -> String {
    """
    SELECT conrelid, conname, pg_get_expr(conbin, conrelid), confrelid, conparentid <> 0, confdeltype, confupdtype,
      CASE WHEN contype = 'f' THEN pg_get_constraintdef(oid) END
    FROM pg_constraint WHERE conrelid IN (\(family)) AND contype IN ('c', 'f')
    \(server.majorVersion >= 18 ? "AND conenforced" : "") ORDER BY oid
    """
  }

  func readIndexes(_ lines: [Reply.Line], attributeNumbers: [Int]) throws {
    for line in lines {
      let columns = line[4].split(separator: " ").prefix(line.number(5)).map {
        Int($0).flatMap(attributeNumbers.firstIndex)
      }
      if case let lead?? = columns.first, line.texts[6] == nil {
        table.indexLeads.append((lead, table.columns[lead].collation))
      }
      if line.isTrue(7) { try readExclusion(ofIndex: line.number(0), predicate: line.texts[6]) }
      guard line.isTrue(2), !line.isTrue(7) else { continue }
      let expressions = columns.contains(nil) ? try expressions(ofIndex: line.number(0)) : []
      let types = zip(columns.indices, Self.collationIDs(in: line)).map { place, collationID in
        let type = columns[place].map { relation.types[$0] } ?? expressions[place].type
        return collations.applying(collationID, to: type)
      }
      let terms = types.enumerated().map { place, type in
        let collation = equalities.collation(of: type)
        return columns[place].map { KeyPattern.Term(column: $0, collation: collation) }
          ?? KeyPattern.Term(expression: expressions[place].sql, collation: collation)
      }
      let reads = (terms.map(\.expression) + [line.texts[6]]).flatMap {
        $0.map(relation.inputs(of:)) ?? []
      }
      let pattern = KeyPattern(terms: terms, predicate: line.texts[6], reads: reads, in: table.id)
      guard pattern.inputs.ascending.allSatisfy({ table.columns[$0].isReadable }) else { continue }
      table.uniqueKeys.append(pattern)
      relation.termTypes[ObjectIdentifier(pattern)] = types
      pattern.isDeferrable = !line.isTrue(3)
      let name = SQLTokens(line[9])
      pattern.name = name.name(at: name.count - 1)
    }
    chooseKey()
  }

  /// The primary key, or else the first unique index that every row has a value in.
  private func chooseKey() {
    guard [.table, .partition].contains(table.kind),
      let place = table.uniqueKeys.firstIndex(where: {
        $0.columns?.allSatisfy { table.columns[$0].isNotNull } == true
      })
    else { return }
    table.uniqueKeys.insert(table.uniqueKeys.remove(at: place), at: 0)
    table.primaryKey = table.uniqueKeys[0].columns ?? []
    let integers = (table.primaryKey + relation.readableColumns).filter {
      relation.types[$0].range != nil
    }
    table.rowidColumn = integers.first { column in
      relation.drawsFromSequence(column)
        || (table.primaryKey == [column]
          && table.columns[column].defaultExpression?.hasSuffix("()") == true)
    }
    table.autoincrements = table.rowidColumn != nil
  }

  private func readExclusion(ofIndex id: Int, predicate: String?) throws {
    let sql = """
      SELECT conname, pg_get_constraintdef(c.oid), pg_get_indexdef(conindid, place::int, false), oprnamespace::regnamespace, oprname
      FROM pg_constraint c, unnest(conexclop) WITH ORDINALITY u(id, place), pg_operator o
      WHERE conindid = \(id) AND conrelid = \(relation.listed.id) AND o.oid = id ORDER BY place
      """
    let lines = try server.read(Request(sql)).lines
    let inputs = (lines.map { $0[2] } + [predicate ?? ""]).flatMap(relation.inputs(of:))
    guard let first = lines.first, inputs.allSatisfy({ table.columns[$0].isReadable }) else {
      return
    }
    table.exclusions.append(
      CheckRule(name: first[0], expression: first[1], inputs: ColumnSet(inputs)))
    relation.exclusions.append(
      Exclusion(terms: lines.map { ($0[2], "OPERATOR(\($0[3]).\($0[4]))") }, predicate: predicate))
  }

  private func expressions(ofIndex id: Int) throws -> [(sql: String, type: ColumnType)] {
    let sql = """
      SELECT pg_get_indexdef(attrelid, attnum, false), atttypid, format_type(atttypid, -1)
      FROM pg_attribute WHERE attrelid = \(id) ORDER BY attnum
      """
    let lines = try server.read(Request(sql)).lines
    guard !lines.isEmpty else { throw Refusal(.schemaChanged) }
    return lines.map {
      (
        $0[0],
        ColumnType(id: UInt32(truncatingIfNeeded: $0.number(1)), name: $0[2], bareName: $0[2])
      )
    }
  }

  func readConstraints(_ lines: [Reply.Line]) {
    for line in lines {
      let isOwn = line.number(0) == relation.listed.id
      if isOwn, let tokens = line.texts[2].map(SQLTokens.init) {
        let inputs = relation.inputs(of: tokens)
        guard inputs.allSatisfy({ table.columns[$0].isReadable }) else { continue }
        table.checks.append(
          CheckRule(
            name: line[1], expression: tokens.text(tokens.withoutOuterParentheses),
            inputs: ColumnSet(inputs)))
      }
      // The server copies a foreign key for each partition at either end.
      guard let parent = listing[id: line.number(3)],
        !line.isTrue(4) || (isOwn && parent.root == nil)
      else { continue }
      let root = parent.root.flatMap { listing[id: $0] } ?? parent
      guard let reference = reference(line, to: root) else {
        table.unreadableParents.insert(root.fullName)
        continue
      }
      guard
        !table.references.contains(where: {
          $0.columns == reference.columns && $0.parent == reference.parent
        })
      else { continue }
      table.references.append(reference)
    }
  }

  /// From `FOREIGN KEY (a, b) REFERENCES p(x, y) ON DELETE SET NULL (b)`.
  private func reference(_ line: Reply.Line, to parent: Listed) -> Reference? {
    let tokens = SQLTokens(line[7])
    let lists = tokens.indices.filter { tokens.has("(", at: $0) }.map {
      tokens.group(openingAt: $0).compactMap(tokens.identifier)
    }
    let columns = lists.map { names in
      names.compactMap { name in relation.readableColumns.first { table.columns[$0].name == name } }
    }
    guard lists.count >= 2, columns[0].count == lists[0].count else { return nil }
    let actions: [String: ForeignKey.Action] = ["c": .cascade, "n": .setNull, "d": .setDefault]
    var reference = Reference(columns: columns[0], parent: parent.fullName, parentColumns: lists[1])
    (reference.onDelete, reference.onUpdate) = (
      actions[line[5]] ?? .noAction, actions[line[6]] ?? .noAction
    )
    if lists.count > 2 {
      reference.keptOnDelete = ColumnSet(columns[0].filter { !columns[2].contains($0) })
    }
    return reference
  }
}
