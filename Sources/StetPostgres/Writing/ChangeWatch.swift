import StetDrafts
import StetEngine

/// Keeps account of what an attempt's own statements write, and finds all else that changes meanwhile.
final class ChangeWatch {
  private let workload: Workload
  private let schema: PostgresSchema
  private let catalog: Catalog
  private let budget: ScanBudget
  /// The server's, at the last look or before the first write.
  var counts: ChangeCounts = ChangeCounts()
  private var written: [TableID: [RowChange]] = [:]
  /// How many of those had been written at the last look.
  private var accountedCounts: [TableID: Int] = [:]
  private var hasLooked: Bool = false
  private var searches: [String: TableSearch] = [:]
  private var unseenByName: [String: UnseenChanges] = [:]
  private var server: Server { schema.server }

  init(of workload: Workload, in schema: PostgresSchema, of catalog: Catalog) {
    self.workload = workload
    self.schema = schema
    self.catalog = catalog
    budget = ScanBudget(seconds: schema.server.timeout)
  }

  var rows: [ObservedRow] { searches.sorted { $0.key < $1.key }.flatMap(\.value.rows) }
  var unseen: [UnseenChanges] { unseenByName.sorted { $0.key < $1.key }.map(\.value) }

  func takeInserts() -> [RowChange] { searches.values.flatMap { $0.takeInserts() } }

  func note(_ changes: [RowChange], in table: TableID) {
    written[table, default: []] += changes
  }

  /// Finds what has changed since the last look. `cascades` have come about as predicted, and need no
  /// search unless an earlier look may have found some of them.
  func look(after cascades: [RowChange], findingRowsBy actualKeys: ActualKeys) throws {
    for group in hasLooked ? [] : try catalog.groups(of: cascades) {
      note(group.changes, in: group.table.id)
    }
    let lately = Dictionary(
      uniqueKeysWithValues: written.map { id, changes in
        (id, changes.dropFirst(accountedCounts[id] ?? 0))
      })
    func keys(of changes: some Sequence<RowChange>, in table: StoredTable) -> Set<Record> {
      Set(
        changes.flatMap { change in
          [change.baseline, change.current].compactMap {
            $0.map { actualKeys.key(of: $0, at: change.address, in: table) }
          }
        })
    }

    let replies = try server.read([ChangeCounts.request(), Request("SELECT pg_current_xact_id()")])
    let transactionID = replies[1].lines.first.flatMap { Int64($0[0]) } ?? 0
    let surpluses = try surpluses(
      in: ChangeCounts(replies[0]), over: lately.mapValues { Tally(Array($0)) })
    for search in searches.values {
      try search.refresh(sparing: keys(of: lately[search.table.id] ?? [], in: search.table))
    }
    let count = (surpluses.compactMap(\.tally?.total) + written.values.map(\.count)).reduce(0, +)
    if count > 1000 { _ = try server.write([server.lettingGo(ofRows: count)]).get() }
    for surplus in surpluses {
      guard let (search, relation) = try search(for: surplus, in: transactionID) else { continue }
      let saved =
        try workload.groups
        + written.map { ChangeGroup(table: try catalog.stored($0), changes: $1) }
      let context = TableSearch.Context(
        neighbours: Neighbours(relation: relation, saved: saved, schema: schema, catalog: catalog),
        writtenKeys: keys(of: written[search.table.id] ?? [], in: search.table),
        isLog: { [workload] in
          try workload.isLog(surplus.tableName)
            && !workload.watchedTables.contains { $0 === search.table }
        }, budget: budget)
      if let (tally, cause) = try search.search(for: surplus.tally, in: context) {
        note(tally, unseenIn: surplus.tableName, because: cause)
      }
    }
    accountedCounts = written.mapValues(\.count)
    hasLooked = true
  }

  private func surpluses(in later: ChangeCounts, over known: [TableID: Tally]) throws -> [Surplus] {
    defer { counts = later }
    let locks =
      workload.hasOpaqueTriggers || !later.isCounting || schema.listing.hasCitus
      ? try WriteLocks(in: schema) : WriteLocks()
    for name in try distributedTables(among: locks.written) {
      note(Tally(), unseenIn: name, because: .outsideDatabase)
    }
    for name in locks.truncated { note(Tally(), unseenIn: name, because: .truncated) }
    for name in locks.foreign { note(Tally(), unseenIn: name, because: .outsideDatabase) }
    let managesLargeObjects = workload.groups.contains { group in
      group.table.triggers.contains { $0.mentions.contains("lo_manage".folded) }
    }
    if later.isCounting ? later.losesLargeObjects(since: counts) : managesLargeObjects {
      note(Tally(), unseenIn: "pg_largeobject", because: .largeObjects)
    }
    let surpluses =
      later.isCounting
      ? try later.surplus(since: counts, over: known, in: schema, of: catalog)
      : locks.written.map { Surplus(tableName: $0, tally: nil) }
    return surpluses.filter { !locks.truncated.contains($0.tableName) }
  }

  /// The coordinator of Citus counts nothing that happens on its workers, so there is no telling what
  /// triggers did to such a table, nor what a cascade did to rows that the role cannot see.
  private func distributedTables(among written: [String]) throws -> [String] {
    guard schema.listing.hasCitus else { return [] }
    let cascaded = workload.searches.filter(\.key.acts).map(\.key.child)
    let tables = try written.compactMap(catalog.stored(named:)) + cascaded
    return try tables.filter { table in
      let relation = try schema.relation(of: table)
      return relation.isDistributed
        && (workload.triggers == .otherRows
          || (relation.hasRowSecurity && cascaded.contains { $0 === table }))
    }.map(\.name)
  }

  /// Nil, with the changes noted as unseen, for a table that cannot be searched.
  private func search(for surplus: Surplus, in transactionID: Int64) throws -> (
    TableSearch, Relation
  )? {
    let table = try catalog.stored(named: surplus.tableName)
    guard let table, table.columns.allSatisfy(\.isReadable) else {
      note(surplus.tally ?? Tally(), unseenIn: surplus.tableName, because: .hiddenFromRole)
      return nil
    }
    guard table.hasIdentity else {
      note(surplus.tally ?? Tally(), unseenIn: surplus.tableName, because: .noKey)
      return nil
    }
    let relation = try schema.relation(of: table)
    let search =
      searches[table.name]
      ?? TableSearch(RowVersions(relation: relation, transactionID: transactionID), on: server)
    searches[table.name] = search
    return (search, relation)
  }

  /// A loss is not made harmless by rows that are added later.
  private func note(_ tally: Tally, unseenIn name: String, because cause: Blindness) {
    var unseen = UnseenChanges(
      tableName: name, lastingName: schema.listing[name: name]?.fullName ?? name, tally: tally,
      because: cause)
    if let earlier = unseenByName[name] {
      if !earlier.isAppending { return }
      if unseen.isAppending { unseen.tally.add(earlier.tally) }
    }
    unseenByName[name] = unseen
  }
}
