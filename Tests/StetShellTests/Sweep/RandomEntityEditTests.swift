import StetDrafts
import StetValues
import TestSupport
import Testing

@testable import StetCoreData
@testable import StetEngine
@testable import StetShell
@testable import StetStore

/// Seeded edits of relationships. Each save must keep the store's invariants, give what the sandbox showed and what
/// its patch gives on a twin, also by way of a proposal, and be revertible.
struct RandomEntityEditTests {
  @Test(arguments: Dice.seeds(count: 6))
  func onAStoreWithOneOfEverything(seed: Int) throws {
    let folder = try TemporaryFolder()
    let halves = ["", "UPDATE ZPASSPORT SET ZHOLDER = NULL", "UPDATE ZPERSON SET ZPASSPORT = NULL"]
    try ClubStore.make(
      at: folder.path("club"),
      rules: seed % 2 == 0 ? ["Person.pets": .cascade, "Team.members": .nullify] : [:],
      then: "UPDATE ZPERSON SET ZAVATAR = NULL; DELETE FROM Z_6FRIENDS WHERE \(seed % 4);"
        + halves[seed % 3])
    try check(folder.path("club"), seed: seed, rounds: 25)
  }

  @Test(
    .enabled(if: Project.shared != nil),
    arguments: PublicDatabase.names.filter { name in
      ["Books.", "Bookmarks", "Contentful", "Photos"].contains(where: name.contains)
    }, Dice.seeds(count: 1))
  func onPublicStores(file: String, seed: Int) throws {
    // Most of these stores have no rows.
    var sweep = Sweep(database: try PublicDatabase(file))
    let photos = [
      "Album", "Asset", "DetectedFace", "ExtendedAttributes", "Person", "PhotosHighlight",
      "Suggestion",
    ]
    for _ in 0..<3 {
      _ = try sweep.insertEverywhere { !file.contains("Photos") || photos.contains($0.name) }
    }
    if file.contains("Photos") {
      try sweep.database.shell.run(
        "sql update DetectedFace set centerX = 0.5, person = (select max(Z_PK) from Person), asset = (select max(Z_PK) from Asset)",
        "done")
    }
    try sweep.database.plain.execute("VACUUM main INTO '\(sweep.database.folder.path("seeded"))'")
    try check(sweep.database.folder.path("seeded"), seed: seed, rounds: 15)
  }

  private func check(_ path: String, seed: Int, rounds: Int) throws {
    let (database, twin) = try (PublicDatabase(copying: path), PublicDatabase(copying: path))
    let mapping = try #require(database.store.catalog.mapping as? EntityMapping)
    let invariants = StoreInvariants(placement: mapping.placement)
    let known = try invariants.faults(in: database.plain)
    var edits = RandomEdits(
      store: database.store, mapping: mapping, random: SeededGenerator(seed: seed))
    let (shell, patch) = (database.shell, database.folder.path("patch"))
    var (saves, isTwinInStep) = (0, true)
    for _ in 0..<rounds {
      defer { shell.session.dropSandboxes() }
      try shell.run("edit")
      var lines: [String] = []
      for _ in 0..<4 {
        let next = try edits.next()
        if next.allSatisfy({ shell.error($0).isEmpty }) { lines += next }
        while database.store.depth > 1 { try shell.run("cancel") }
      }
      guard shell.session.hasPendingChanges, shell.error("check").isEmpty else { continue }
      let story = Comment(rawValue: lines.joined(separator: "; "))
      let shown = try edits.graph(among: edits.savedRows())
      let refusal = shell.error("patch " + patch)
      try #require(refusal.isEmpty || refusal.contains("no script can set"), "\(refusal) \(story)")
      let rows = try edits.savedRows()
      // Every other save is that of a proposal.
      if saves.isMultiple(of: 2) {
        let outcome = shell.outcome(of: "propose it")
        let number = try #require(outcome.firstMatch(of: /^proposal (\d+)/), "\(outcome) \(story)")
          .1
        try shell.run("review \(number)")
      }
      try shell.run("done")
      saves += 1
      try #require(try invariants.faults(in: database.plain).subtracting(known) == [], story)
      try #require(try edits.graph(among: rows).symmetricDifference(shown) == [], story)
      isTwinInStep = isTwinInStep && refusal.isEmpty
      guard isTwinInStep else { continue }
      try #require(twin.shell.error("source " + patch) == "", story)
      let copy = RandomEdits(
        store: twin.store, mapping: try #require(twin.store.catalog.mapping as? EntityMapping),
        random: edits.random)
      try #require(try copy.graph().symmetricDifference(edits.graph()) == [], story)
    }
    #expect(saves > 2)
    for number in stride(from: saves, to: 0, by: -1) { try shell.run("revert \(number)", "done") }
    #expect(try database.changedTables() == [])
  }
}

private struct RandomEdits {
  let store: Store
  let mapping: EntityMapping
  var random: SeededGenerator

  private func rows(of table: Table) throws -> [Row] { try store.rows(in: table, RowQuery()) }

  private func key(of row: Row) -> String {
    if case .unsaved(let number) = row.id {
      "new\(number)"
    } else {
      "\(row.id.packed.integer ?? 0)"
    }
  }

  private mutating func key(in table: Table) throws -> String {
    try rows(of: table).randomElement(using: &random).map(key(of:)) ?? "0"
  }

  mutating func next() throws -> [String] {
    let usable = try mapping.relationships.filter {
      try store.count($0.owner) > 0 && store.count($0.member) > 0
    }
    guard let relationship = usable.randomElement(using: &random),
      let row = try rows(of: relationship.owner).randomElement(using: &random)
    else { return [] }
    let (owner, name) = ("\(relationship.owner.name) \(key(of: row))", relationship.name)
    let members =
      try store.collections(of: row, in: relationship.owner).first { $0.name == name }?.rows ?? []
    let member = members.randomElement(using: &random).map(key(of:)) ?? "0"
    let table = Bool.random(using: &random) ? relationship.owner : relationship.member
    let record = "\(table.name) \(try key(in: table))"
    switch Int.random(in: 0..<14, using: &random) {
    case 0...3:
      return ["edit " + owner, "link \(name) \(try key(in: relationship.member))", "done"]
    case 4: return ["edit " + owner, "unlink \(name) \(member)", "done"]
    case 5...7:
      return [
        "edit " + owner,
        "move \(name) \(member) to \(Int.random(in: 1...max(members.count, 1), using: &random))",
        "done",
      ]
    case 8: return [(Bool.random(using: &random) ? "erase " : "delete ") + record]
    case 9: return ["merge \(record) into \(try key(in: table))"]
    case 10: return ["clone \(owner) with \(name)"]
    default:
      guard
        let link = mapping.toOnes.filter({ $0.holder.name == table.name }).randomElement(
          using: &random)
      else { return [] }
      let target =
        Int.random(in: 0..<4, using: &random) == 0
        ? "null" : try key(in: store.table(named: link.target.name))
      return ["edit " + record, "set \(Spelling.name(link.name)) \(target)", "done"]
    }
  }

  func savedRows() throws -> Set<RowAddress> {
    Set(
      try mapping.tables.flatMap { table in
        try rows(of: table).filter { !$0.id.isUnsaved }.map { RowAddress(table.id, $0.id) }
      })
  }

  /// Each record's members in their order, and its one-to-one partners. Those not `among` go unnamed.
  func graph(among known: Set<RowAddress>? = nil) throws -> Set<String> {
    var lines: Set<String> = []
    for table in mapping.tables {
      let named = { (id: RowID, table: TableID) in known?.contains(RowAddress(table, id)) ?? true }
      for row in try store.shown(rows(of: table), in: table) where named(row.id, table.id) {
        for collection in try store.collections(of: row, in: table) where !collection.rows.isEmpty {
          let keys = collection.rows.map { named($0.id, collection.table.id) ? key(of: $0) : "new" }
          lines.insert("\(table.name) \(key(of: row)) \(collection.name): \(keys)")
        }
        for link in table.oneToOnes {
          guard case let value = row.record[link.childColumns[0]], !value.isNull else { continue }
          let partner =
            value.integer.flatMap { named(.rowid($0), link.parent.id) ? "\($0)" : nil } ?? "new"
          lines.insert(
            "\(table.name) \(key(of: row)) \(table.mention(columns: link.childColumns)): \(partner)"
          )
        }
      }
    }
    return lines
  }
}
