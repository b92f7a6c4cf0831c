import StetDrafts
import StetStore
import Testing

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// The untyped library, used as a program that follows the manual would: it imports only `StetDrafts`
/// and `StetStore`, and names the types.
@Suite struct ReleasedAPITests {
  private static let schema: String = """
    CREATE TABLE person(id INTEGER PRIMARY KEY, name TEXT NOT NULL);
    CREATE TABLE pet(id INTEGER PRIMARY KEY, owner INTEGER REFERENCES person ON DELETE CASCADE, age);
    INSERT INTO person VALUES (1, 'Ada'); INSERT INTO pet VALUES (1, 1, 3)
    """

  @Test func valuesAndRecords() {
    let values: [Value] = [.null, .integer(1), .real(1), .text([97]), .blob([97])]
    let record: Record = Record(values)
    let kinds: [Int] = record.values.map {
      switch $0 {
      case .null: 0
      case .integer: 1
      case .real: 2
      case .text: 3
      case .blob: 4
      }
    }
    #expect(
      kinds == [0, 1, 2, 3, 4] && Set(values).count == 5 && Set([record, record]).count == 1)
    #expect(record[0].isNull && record[1].integer == 1 && record[3].string == "a")
    #expect(record.setting(1, to: Value("b")).columns(differingFrom: record) == [1])
  }

  @Test func reading() throws {
    let store: StetStore.Store = try Store(schema: Self.schema)
    #expect(try store.tableNames() == ["person", "pet"])
    let pets: StetStore.Table = try store.table(named: "PET")
    let age: StetStore.Field = try pets.requireField(named: "age")
    #expect(pets.name == "pet" && pets.fields.count == 3 && pets.keyFields.map(\.name) == ["id"])
    #expect(pets.field(named: "none") == nil)
    var query: StetStore.RowQuery = RowQuery(where: "age > 9", orderBy: "age", limit: 0)
    (query.condition, query.order, query.limit) = (nil, nil, nil)
    let rows: [Row] = try store.rows(in: pets, query)
    #expect(rows.map(\.id) == [RowID.rowid(1)] && rows[0].record[age.column] == .integer(3))
    #expect(
      try store.row(in: pets, key: [.integer(2)]) == nil && store.count(pets, where: "age") == 1)
  }

  @Test func editingSavingAndReverting() throws {
    let store = try Store(schema: Self.schema)
    let (people, pets) = (try store.table(named: "person"), try store.table(named: "pet"))
    let blank: Step = try store.new(people)
    let violation: Violation = try #require(blank.violations.first)
    let address: RowAddress = violation.address
    let _: TableID = address.table
    #expect(violation.message == "name is required" && address.id == .unsaved(1))
    #expect(store.selectedRows.map { $0.record[0] } == [Value("new1")])
    try store.set("name", to: Value("Bo"))
    try store.add(to: pets, ["owner": Value("new1")])
    let step = try store.delete(store.rows(in: people, RowQuery(where: "id = 1")), from: people)
    #expect(step.changes.count == 1 && step.cascades.count == 1 && step.warnings.isEmpty)
    #expect(try store.undo() != nil && store.redo() != nil)
    let draft: Draft = try #require(store.draft)
    let change: RowChange = draft.changes[0]
    #expect(draft.hasChanges && draft.canSave && draft.violations.isEmpty && store.depth == 1)
    #expect(change.isChange && change.baseline == nil && change.current?[1] == Value("Bo"))
    #expect(try store.check().number == nil)

    let report: SaveReport = try #require(try store.done(note: "why"))
    let (tally, effect): (Tally, SaveReport.Effect) = (report.tally, report.cascades[0])
    #expect([tally.inserted, tally.updated, tally.deleted, tally.total] == [2, 0, 2, 4])
    #expect("\(effect.table): \(effect.tally)" == "pet: 1 deleted" && report.triggers.isEmpty)
    #expect(report.inserted.map { $0.current?[0] } == [.integer(2), .integer(2)])
    #expect(report.merged.isEmpty && report.warnings.isEmpty)

    let entry: StetStore.LogEntry = try store.lastRevertibleSave()
    #expect(
      entry.number == 1 && entry.note == "why" && entry.reverts == nil && entry.tally == tally)
    #expect(!entry.user.isEmpty && !entry.isUncertain && !entry.isForgotten)
    try store.edit()
    try store.revert(store.logEntry(1))
    try store.done()
    #expect(
      try store.log().map(\.reverts) == [nil, 1] && store.count(people, where: "name = 'Ada'") == 1)
  }

  @Test func otherWritersAndErrors() throws {
    let path = "/tmp/stet-client-\(getpid()).db"
    defer { for suffix in ["", "-stet", "-stet-wal", "-stet-shm"] { unlink(path + suffix) } }
    var options: Store.Options = Store.Options()
    (options.isReadOnly, options.isDryRun, options.merges) = (false, false, true)
    (options.timeout, options.keepsHistory, options.isPlain) = (1, true, true)
    options.historyPath = nil
    options.extensions = []
    let mine = try Store(creating: path, schema: Self.schema, options: options)
    let theirs = try Store(path: path)
    try mine.edit(mine.table(named: "pet"), key: [.integer(1)])
    try theirs.edit(theirs.table(named: "pet"), where: "age = 3")
    for store in [mine, theirs] { try store.set("age", toExpression: "age + 1") }
    try theirs.done()
    let stop = try #require(#expect(throws: SaveStop.self) { try mine.done() })
    let conflict: RowConflict = stop.conflicts[0]
    #expect(stop.isContention && stop.violations.isEmpty && stop.incoming.isEmpty)
    #expect(
      stop.description.hasPrefix("not saved: 1 conflict")
        && conflict.change.baseline?[2] == .integer(4))
    #expect(try mine.refresh().isEmpty && mine.conflicts.count == 1)
    #expect(try mine.resolve(Store.Side.theirs, field: "age") == 1)
    try mine.cancel()

    let refusal = try #require(#expect(throws: Refusal.self) { try mine.cancel() })
    #expect(refusal.description == "no sandbox is open; open one with edit or new")
    #expect(throws: refusal) { try mine.undo() }
    let error = try #require(
      #expect(throws: StetStore.DatabaseError.self) { try Store(path: #filePath) })
    #expect(error.code == 26 && error.message == "file is not a database" && !error.isLocked)
    #expect(error.sqlState == nil)
    #expect(error.statement != nil && error.description.hasPrefix("not a SQLite database"))
  }
}
