import StetStore
import TestSupport
import Testing

@testable import StetShell

/// A resumed stack must be the one that was lost, after a `refresh`, and behave like it from then on.
struct RecoveryPropertyTests {
  private static let schema: String = """
    CREATE TABLE item(id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, qty CHECK (qty >= 0));
    CREATE TABLE part(code TEXT PRIMARY KEY, item REFERENCES item ON DELETE CASCADE) WITHOUT ROWID;
    CREATE TABLE note(item REFERENCES item ON DELETE SET NULL, body);
    INSERT INTO item VALUES (1, 'n1', 1), (2, 'n2', 2), (3, 'n3', 3), (4, 'n4', 4);
    INSERT INTO part VALUES ('p1', 1), ('p2', 1), ('p3', 2);
    INSERT INTO note VALUES (1, 'a'), (3, x'00');
    """

  @Test(arguments: 1...20)
  func aResumedStackIsTheSame(seed: Int) throws {
    var random = SeededGenerator(seed: seed)
    let before = ["edit item 1", "set qty 9"] + (0..<25).map { _ in Self.line(&random) }
    let after =
      ["status", "diff all"] + (0..<12).map { _ in Self.line(&random) }
      + ["diff all", "done", "done", "done"]
      + ["item", "part", "note"].map { "select * from \($0)" }
    let (unbroken, resumed) = (try TemporaryFolder(), try TemporaryFolder())
    let expected = try run(after, in: session(after: before + ["refresh"], in: unbroken))

    _ = try session(after: before, in: resumed)
    let next = try open(in: resumed)
    try next.run(line: Array("resume".utf8))
    let difference = unifiedDiff(from: expected, to: try run(after, in: next), name: "resumed")
    #expect(
      !difference.contains { $0.hasPrefix("@@") },
      "\((before + difference).joined(separator: "\n"))")
  }

  /// `source` runs many commands between two checkpoints.
  @Test func aDraftSurvivesASchemaChangeBetweenCheckpoints() throws {
    let folder = try TemporaryFolder()
    let database = try PlainDatabase(folder.path("shop.db"), Self.schema)
    do {
      let session = try open(in: folder)
      for line in ["edit item 1", "edit note 1", "cancel"] {
        try session.run(line: Array(line.utf8))
      }
      session.store.rest()
      try database.execute("CREATE TABLE other(a)")
      _ = try run(["set qty 9"], in: session)
    }
    _ = try run(["resume", "done"], in: open(in: folder))
    #expect(try database.rows("SELECT qty FROM item WHERE id = 1") == ["9"])
  }

  private static func line(_ random: inout SeededGenerator) -> String {
    let n = Int.random(in: 1...4, using: &random)
    let lines = [
      "edit item \(n)", "edit item where qty > \(n)", "edit", "new item", "edit note \(n)",
      "set qty \(n - 2)", "set qty := qty + 1", "set name n\(n + 2)", "set id \(n + 3)",
      "reset qty", "add item name=n\(n + 3)", "add part code=p\(n + 2) item=new\(n)",
      "add note item=\(n + 1)", "delete item \(n)", "delete part p\(n)", "delete", "use part",
      "sql update note set body = \(n)", "undo", "undo", "redo", "done", "done", "cancel",
    ]
    return lines[Int.random(in: lines.indices, using: &random)]
  }

  private func open(in folder: TemporaryFolder) throws -> Session {
    let store = try Store(path: folder.path("shop.db"))
    store.enableRecovery()
    return Session(
      store: store, output: Output(to: MemorySink()), printsJSON: false, paths: Paths(), table: nil)
  }

  private func session(after lines: [String], in folder: TemporaryFolder) throws -> Session {
    _ = try PlainDatabase(folder.path("shop.db"), Self.schema)
    let session = try open(in: folder)
    for line in lines where session.store.depth > 1 || !["done", "cancel"].contains(line) {
      _ = try run([line], in: session)
    }
    return session
  }

  private func run(_ lines: [String], in session: Session) throws -> [[UInt8]] {
    let sink = MemorySink()
    try session.settle()
    session.output.sink = sink
    for line in lines {
      try session.echo(Array(line.utf8))
      do { try session.run(line: Array(line.utf8)) } catch {
        try session.print(Failure(error, in: session))
      }
      try session.settle()
      try session.checkpoint()
    }
    // Which of two rows is blamed for a broken reference depends on the order of judging.
    let blames = ["invalid: ", "error: not saved: "].map(\.utf8)
    return sink.bytes.split(separator: UInt8(ascii: "\n")).map(Array.init)
      .filter { line in !blames.contains { line.starts(with: $0) } }
  }
}
