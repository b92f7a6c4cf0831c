import Foundation

/// Generates the data, and times programs on fresh copies of it.
final class Workbench {
  let stet: String
  let folder: TemporaryFolder
  var database: String { folder.path("work.db") }

  private static let table: String = """
    (id INTEGER PRIMARY KEY, name TEXT NOT NULL, qty INTEGER NOT NULL CHECK (qty >= 0),
     price REAL, note TEXT, timestamp TEXT NOT NULL)
    """
  private static let row: String = """
    value AS id, 'item ' || value AS name, value % 100 AS qty, value % 10000 / 100.0 AS price,
    iif(value % 4, 'a note on item ' || value, NULL) AS note,
    datetime(1700000000 + value * 7, 'unixepoch') AS timestamp
    """

  init(stet: String) throws {
    self.stet = stet
    folder = try TemporaryFolder()
    guard chdir(folder.root) == 0 else {
      throw ProcessFailure(description: "cannot enter \(folder.root)")
    }
  }

  /// The name of a database that is never written, made when first asked for.
  func original(rows: Int = 1_000_000, otherTables: Int = 0) throws -> String {
    let name = "original-\(rows)-\(otherTables).db"
    guard !folder.contains(name) else { return name }
    let others = (0..<otherTables).map { "CREATE TABLE other\($0)\(Self.table);" }.joined()
    try run(
      ["sqlite3", name],
      input: """
        BEGIN; CREATE TABLE item\(Self.table); \(others)
        INSERT INTO item SELECT \(Self.row) FROM generate_series(1, \(rows)); COMMIT;
        """)
    return name
  }

  /// The copy is on disk before the clock starts, or the first commit would pay for it.
  func reset(to original: String) throws {
    try run(["sh", "-c", "rm -f work.db*; cp \"$0\" work.db; sync", original], input: "")
  }

  func prepare(_ job: Job) throws {
    guard job.importsFile else { return }
    let rows = "generate_series(1000001, \(1_000_000 + job.size))"
    try run(
      ["sqlite3", "-csv", "-header"], input: ".once rows.csv\nSELECT \(Self.row) FROM \(rows);")
  }

  /// Seconds for one run of a job, whose result is then checked.
  func time(_ job: Job, withStet: Bool, under wrapper: [String] = []) throws -> Double {
    if job.proof != nil || !folder.contains("work.db") { try reset(to: original()) }
    if let setup = job.setup { try run(["sqlite3", database], input: setup) }
    let seconds = try run(
      wrapper + [withStet ? stet : "sqlite3", database],
      input: withStet ? job.stetScript : job.sqliteScript)
    guard let (query, result) = job.proof else { return seconds }
    try run(["sqlite3", database], input: ".once proof\n\(query);")
    guard try folder.read("proof") == result + "\n" else {
      throw ProcessFailure(description: "\(job.name) gave a wrong result")
    }
    return seconds
  }

  /// stet's peak resident memory, in MB.
  func memory(_ job: Job) throws -> Double {
    try peakMemory { try time(job, withStet: true, under: $0) }
  }

  /// `body` runs a program under the command that it is given.
  func peakMemory(_ body: ([String]) throws -> Double) throws -> Double {
    _ = try body(["time", "--format=%M", "--output=memory"])
    return (Double(try folder.read("memory").dropLast()) ?? .nan) * 1024 / 1e6
  }

  /// Runs a program on `input`, reads its output from a pipe, and returns the seconds that took.
  @discardableResult
  func run(_ command: [String], input: String) throws -> Double {
    let inputFile = open(try folder.write("input", input), O_RDONLY)
    var ends: [Int32] = [-1, -1]
    guard pipe(&ends) == 0 else { throw ProcessFailure(description: "cannot make a pipe") }
    defer { close(ends[0]) }
    var block = [UInt8](repeating: 0, count: 1 << 16)
    let start = ContinuousClock.now
    let child = try ChildProcess(
      command, environment: ["XDG_STATE_HOME": folder.root], directory: nil
    ) {
      (inputFile, ends[1], dup(STDERR_FILENO))
    }
    while read(ends[0], &block, block.count) > 0 {}
    while child.status == nil { sched_yield() }
    let seconds = start.duration(to: .now) / .seconds(1)
    guard child.status == 0 else { throw ProcessFailure(description: "\(command) failed") }
    return seconds
  }
}

func median(of count: Int, _ measure: () throws -> Double) rethrows -> Double {
  median(try (0..<count).map { _ in try measure() })
}

func median(_ values: [Double]) -> Double {
  values.sorted()[values.count / 2]
}
