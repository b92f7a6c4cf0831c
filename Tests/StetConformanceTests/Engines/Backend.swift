import TestSupport
import Testing

/// The engines that must keep the promises.
///
/// To add one, add a case here and a `TestDatabase`. The failures then say what the engine lacks.
enum Backend: Sendable {
  case sqlite
  case sqliteWithLog
  case postgres
  /// With the history in a PostgreSQL database of its own.
  case sqliteWithSharedHistory
  case postgresWithSharedHistory
  /// With the history in the edited database.
  case postgresWithHistoryInside

  /// Each engine once.
  static let engines: [Backend] = [.sqlite, .postgres]
  /// For tests in which the journal could matter.
  static let allCases: [Backend] = [.sqlite, .sqliteWithLog, .postgres]
  static let sharedHistories: [Backend] = [
    .sqliteWithSharedHistory, .postgresWithSharedHistory, .postgresWithHistoryInside,
  ]
  /// For tests in which the place of the history could matter.
  static let histories: [Backend] = engines + sharedHistories

  /// Each tuple once for each engine, for a test that takes the members as its parameters.
  static func each<each Member>(with tuples: [(repeat each Member)]) -> [(
    Backend, repeat each Member
  )] {
    var cases: [(Backend, repeat each Member)] = []
    for backend in engines {
      for tuple in tuples { cases.append((backend, repeat each tuple)) }
    }
    return cases
  }

  private var databaseType: any TestDatabase.Type {
    switch self {
    case .sqlite, .sqliteWithLog, .sqliteWithSharedHistory: SQLiteDatabase.self
    case .postgres, .postgresWithSharedHistory, .postgresWithHistoryInside: ServerDatabase.self
    }
  }

  /// A new database, or the end of the test case if the engine is not there or lacks what it needs.
  func makeDatabase(_ setup: Setup) throws -> any TestDatabase {
    if let reason = databaseType.reasonForAbsence {
      try Test.cancel("\(self) is not there: \(reason)")
    }
    try require(setup.needs)
    let database = try databaseType.init(setup.sql, on: self)
    for trigger in setup.triggers { try database.add(trigger) }
    return database
  }

  /// Nil where the history is a file.
  func makeHistoryServer(for database: any TestDatabase) throws -> ServerDatabase? {
    guard Self.sharedHistories.contains(self) else { return nil }
    let server =
      try self == .postgresWithHistoryInside ? database : Backend.postgres.makeDatabase("")
    return server as? ServerDatabase
  }

  func has(_ capability: Capability) -> Bool {
    databaseType.capabilities.contains(capability)
  }

  /// Skips the rest of the test case unless the engine has all of these.
  func require(_ needs: Set<Capability>) throws {
    let missing = needs.subtracting(databaseType.capabilities).map(\.rawValue).sorted()
    guard !missing.isEmpty else { return }
    let reason = "it needs an engine that \(missing.joined(separator: " and "))"
    // Swift Testing has a cancelled case in its event stream, but not in its console output.
    print("➜ Test \(Test.current?.name ?? "") skipped on \(self): \"\(reason)\"")
    try Test.cancel("\(reason)")
  }

  fileprivate static let absences: [String] = engines.compactMap { backend in
    backend.databaseType.reasonForAbsence.map { reason in "\(backend), since \(reason)" }
  }
}

@Suite struct BackendConformance {
  /// This is the line of the report that names an engine whose cases were all skipped.
  @Test(
    .enabled(
      if: Backend.absences.isEmpty,
      "the conformance suite is skipped on \(Backend.absences.joined(separator: "; "))"),
    arguments: Backend.allCases)
  func theEngineIsThereAndEnforcesItsKeys(backend: Backend) throws {
    let bench = try Bench(backend, "CREATE TABLE t(id KEY, up INTEGER REFERENCES t)")
    let orphan = "INSERT INTO t(up) VALUES (9);"
    #expect(throws: (any Error).self) { try bench.application(orphan) }
    #expect(try bench.database.runInClient(orphan).status != 0)
    #expect(try bench.accept("count t") == "0\n")
  }
}
