import StetDrafts
import StetEngine
import StetValues

/// A database's definitions at one time. Each table is read when first asked for.
final class PostgresSchema: Schema {
  /// What outlasts one schema: each name's number, the tables that drafts may still hold rows of, and
  /// which keys are equal.
  final class Memory {
    fileprivate var ids: [String: TableID] = [:]
    fileprivate var relations: [ObjectIdentifier: Relation] = [:]
    fileprivate let equalities: KeyEqualities = KeyEqualities()
  }

  let listing: Listing
  let server: Server
  private let memory: Memory
  private var relations: [Int: Relation] = [:]
  private var namesWithoutBody: Set<String> = []
  private var children: [TableID: [String]] = [:]
  private var hiddenChildren: [TableID: [String]] = [:]

  private static let tablesInOneTrip: Int = 200

  init(on server: Server, memory: Memory = Memory()) throws {
    (self.server, self.memory, listing) = (server, memory, try Listing(on: server))
  }

  /// Finds out whether anything that has been read of it has changed.
  var check: Server.SchemaCheck {
    let ids = relations.keys.map(String.init).commaSeparated
    let stamps = Request(
      "SELECT id, \(RelationReader.versions(of: "id")) FROM unnest('{\(ids)}'::oid[]) id")
    let domains = relations.values.flatMap(\.domainStamps)
    let domainStamps = Request(
      """
      SELECT t.oid, \(ColumnReader.domainStamp) FROM pg_type t \
      WHERE t.oid = ANY('{\(domains.map { String($0.key) }.commaSeparated)}')
      """)
    let requests =
      [Listing.stampRequest] + (relations.isEmpty ? [] : [stamps])
      + (domains.isEmpty ? [] : [domainStamps])
    return Server.SchemaCheck(requests: requests) { [relations, stamp = listing.stamp] replies in
      let lines = replies.map(\.lines)
      let present = Dictionary(lines.dropFirst(2).joined().map { ($0.number(0), $0[1]) }) {
        first, _ in first
      }
      return lines.first?.first?.number(0) == stamp
        && lines.dropFirst().prefix(1).joined().allSatisfy {
          relations[$0.number(0)]?.stamp == RelationReader.stamp(of: $0[1])
        } && domains.allSatisfy { present[$0.key] == $0.value }
    }
  }

  /// This one, or its successor if anything that has been read of it has changed.
  func current() throws -> PostgresSchema {
    let check = check
    return try check.holds(server.read(check.requests)) ? self : successor()
  }

  func successor() throws -> PostgresSchema {
    let next = try PostgresSchema(on: server, memory: memory)
    // Drafts must be able to tell from the entries alone whether their tables are the same.
    try next.readAhead(tablesNamed: relations.values.map(\.listed.fullName))
    return next
  }

  var equalities: KeyEqualities { memory.equalities }

  /// An extension's own tables and views can still be named.
  var entries: [TableEntry] { listing.all.filter { !$0.isOfExtension }.map(entry) }

  /// Citus hands a setting on to its workers only if it is told to, and only in this spelling.
  var settingsForWorkers: [Request] {
    guard listing.hasCitus else { return [] }
    return [
      Request("SET LOCAL citus.propagate_set_commands = 'local'"),
      Request("SET LOCAL lock_timeout = \(Settings.milliseconds(server.timeout))"),
    ]
  }

  func entry(named name: String) -> TableEntry? { listing[name: name].map(entry) }

  private func entry(of listed: Listed) -> TableEntry {
    TableEntry(
      name: listed.name, kind: listed.kind, definition: relations[listed.id]?.table.definition ?? ""
    )
  }

  func table(named name: String) throws -> StoredTable? {
    try listing[name: name].map(relation)?.table
  }

  func relation(_ listed: Listed) throws -> Relation {
    if relations[listed.id] == nil { try read([listed]) }
    guard let relation = relations[listed.id] else { throw Refusal(.schemaChanged) }
    return relation
  }

  func readAhead(tablesNamed names: [String]) throws {
    try read(names.compactMap { listing[name: $0] })
  }

  private func read(_ wanted: [Listed]) throws {
    var seen: Set<Int> = []
    // A partition needs its root.
    let unread = (wanted.compactMap { $0.root.flatMap { listing[id: $0] } } + wanted).filter {
      relations[$0.id] == nil && seen.insert($0.id).inserted
    }
    for start in stride(from: 0, to: unread.count, by: Self.tablesInOneTrip) {
      let readers = unread[start...].prefix(Self.tablesInOneTrip).map { listed in
        let id = memory.ids[listed.fullName] ?? TableID(memory.ids.count)
        memory.ids[listed.fullName] = id
        let reader = RelationReader(
          listed: listed, listing: listing, equalities: equalities, server: server)
        return { try reader.read(as: id) }
      }
      for relation in try server.sharingRoundTrips(readers) {
        // One row must not be in a draft under two names.
        if let root = try keyedRoot(of: relation.listed) {
          relation.table.restriction = .partition(of: root.name)
        }
        relations[relation.listed.id] = relation
        memory.relations[ObjectIdentifier(relation.table)] = relation
      }
    }
  }

  func relation(of table: StoredTable) throws -> Relation {
    guard let relation = memory.relations[ObjectIdentifier(table)] else {
      throw Refusal(.schemaChanged)
    }
    return relation
  }

  /// The table under whose name a partition's rows are edited, unless that has no key.
  func keyedRoot(of listed: Listed) throws -> Listed? {
    guard let root = listed.root.flatMap({ listing[id: $0] }) else { return nil }
    return try relation(root).table.hasIdentity ? root : nil
  }

  func refusal(ofAbsentTable name: String) -> Refusal? {
    let hidden = listing.all.filter { $0.ownName == name.lowercased() }.map(\.name).sorted()
    return hidden.first.map { Refusal(.noSuchTable(name: name, nearest: $0)) }
  }

  func referrers(to table: StoredTable) throws -> [String] {
    if let known = children[table.id] { return known }
    let id = try relation(of: table).listed.id
    let family = ([id] + listing.all.filter { $0.root == id }.map(\.id)).map(String.init)
      .commaSeparated
    let sql = """
      SELECT DISTINCT conrelid, CAST(CAST(conrelid AS regclass) AS text) FROM pg_constraint \
      WHERE confrelid IN (\(family)) ORDER BY 1
      """
    let lines = try server.read(Request(sql)).lines
    hiddenChildren[table.id] = lines.filter { listing[id: $0.number(0)] == nil }.map { $0[1] }
    var names: [String] = []
    for case let listed? in lines.map({ listing[id: $0.number(0)] }) {
      let child = try keyedRoot(of: listed) ?? listed
      // The partitions of a table with no key stand for themselves.
      guard try !child.isPartitioned || relation(child).table.hasIdentity,
        !names.contains(child.fullName)
      else { continue }
      names.append(child.fullName)
    }
    children[table.id] = names
    return names
  }

  func hiddenReferrers(to table: StoredTable) throws -> [String] {
    _ = try referrers(to: table)
    return hiddenChildren[table.id] ?? []
  }

  /// The text of the database's own functions that have these names. A function may be redefined at any
  /// time, so only the names that are none's are remembered.
  func bodies(ofFunctionsNamed names: Set<String>) throws -> [String] {
    let asked = names.subtracting(namesWithoutBody)
    guard !asked.isEmpty else { return [] }
    let bindings = Bindings()
    var array = ArrayArgument(of: TypeID.text, count: asked.count)
    for name in asked { Value(name).withCell { array.append($0) } }
    let sql = """
      SELECT proname, CASE WHEN prosrc = '' THEN pg_get_functiondef(p.oid) ELSE prosrc END
      FROM pg_proc p JOIN pg_language l ON l.oid = prolang
      WHERE proname = ANY(\(array.bind(to: bindings))::name[]) AND p.oid >= \(Listing.firstUserID) AND prokind = 'f'
        AND lanname NOT IN ('c', 'internal')
      """
    let lines = try server.read(Request(sql, bindings)).lines
    namesWithoutBody.formUnion(asked.subtracting(lines.map { $0[0] }))
    return lines.map { $0[1] }
  }

  /// One for each of a foreign key's columns.
  func comparisons(of key: ForeignKey) throws -> [ReferenceComparison] {
    let child = try relation(of: key.child)
    let parent = try relation(of: key.parent)
    return zip(key.childColumns, key.parentColumns).map { column, source in
      ReferenceComparison(
        child: child.types[column], parent: parent.types[source], isInSchema: key.isInSchema)
    }
  }

  func match(
    of childColumn: Int, in child: StoredTable, with parentColumn: Int, in parent: StoredTable,
    isInSchema: Bool
  ) -> ColumnMatch {
    var match = ColumnMatch()
    guard let childType = memory.relations[ObjectIdentifier(child)]?.types[childColumn],
      let parentType = memory.relations[ObjectIdentifier(parent)]?.types[parentColumn]
    else { return match }
    let comparison = ReferenceComparison(
      child: childType, parent: parentType, isInSchema: isInSchema)
    let source = comparison.convertsChild ? childType : nil
    if source != nil { match.childCollation = equalities.collation(of: parentType, from: source) }
    if comparison.searchesByChildCollation {
      match.searchCollations = (
        parent: equalities.collation(of: comparison.searchType),
        child: equalities.collation(of: comparison.searchType, from: source)
      )
    }
    match.childExpression = comparison.spelled(child.columns[childColumn].name.asReadableName)
    match.respellsValues = comparison.respellsValues
    // The server compares a parent's old and new key byte by byte.
    match.actsOnRespelling = true
    return match
  }

  func zone() throws -> Zone? { try server.zone() }

  func fields(of table: StoredTable) throws -> [Field] {
    if let relation = memory.relations[ObjectIdentifier(table)] {
      return try relation.fields(rivalZone: server.settings.zoneName).map { field in
        var field = field
        field.form = try field.form.inZone(server.zone())
        return field
      }
    }
    // A table that only the history knows.
    return table.columns.enumerated().map {
      Field(name: $1.name, column: $0, typeName: "", form: .native(.other), affinity: .text)
    }
  }

  func sample(of table: StoredTable) throws -> [Record] {
    guard table.hasIdentity, entry(named: table.lastingName)?.definition == table.definition else {
      return []
    }
    let relation = try relation(of: table)
    let requests = ["", " DESC"].map { direction in
      let order = table.primaryKey.map { "t." + relation.name($0) + direction }.commaSeparated
      return Request(
        "SELECT \(relation.selectList(of: "t")) FROM \(relation.listed.sql) t ORDER BY \(order) LIMIT 32"
      )
    }
    let ends = try server.read(requests).map(\.records)
    return ends[0] + ends[1].reversed().filter { !ends[0].contains($0) }
  }
}
