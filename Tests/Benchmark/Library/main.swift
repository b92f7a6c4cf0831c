// Fetches 100,000 models through StetKit, and the same by hand through SQLite's C interface.
import CStetSQLite
import Foundation
import StetKit

struct Item: Model, Equatable {
  static let table: String = "item"
  var id: Key<Item>?
  var name: String
  var qty: Int
  var price: Double?
  var note: String?
  var createdAt: Date
}

/// The same with no `Key`, which a program without StetKit would not have.
struct PlainItem: Equatable {
  var id: Int64?
  var name: String
  var qty: Int
  var price: Double?
  var note: String?
  var createdAt: Date
}

struct Failure: Error {
  let message: String
}

/// It has no mutex, as StetKit's has none.
final class HandWrittenReader {
  private var connection: OpaquePointer?

  init(creating path: String, rows: Int) throws {
    let flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX
    let sql = """
      CREATE TABLE item(id INTEGER PRIMARY KEY, name TEXT NOT NULL, qty INTEGER NOT NULL,
        price REAL, note TEXT, created_at INTEGER NOT NULL);
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < \(rows))
      INSERT INTO item SELECT i, 'item ' || i, i % 100, i % 10000 / 100.0,
        iif(i % 4, 'a note on item ' || i, NULL), 1700000000 + i * 7 FROM n
      """
    guard sqlite3_open_v2(path, &connection, flags, nil) == SQLITE_OK,
      sqlite3_exec(connection, sql, nil, nil, nil) == SQLITE_OK
    else { throw Failure(message: String(cString: sqlite3_errmsg(connection))) }
  }

  deinit { sqlite3_close(connection) }

  func items() -> [PlainItem] {
    var row: OpaquePointer?
    sqlite3_prepare_v2(connection, "SELECT * FROM item ORDER BY id", -1, &row, nil)
    defer { sqlite3_finalize(row) }
    var items: [PlainItem] = []
    while sqlite3_step(row) == SQLITE_ROW {
      items.append(
        PlainItem(
          id: sqlite3_column_int64(row, 0), name: String(cString: sqlite3_column_text(row, 1)),
          qty: Int(sqlite3_column_int64(row, 2)),
          price: sqlite3_column_type(row, 3) == SQLITE_NULL ? nil : sqlite3_column_double(row, 3),
          note: sqlite3_column_text(row, 4).map { String(cString: $0) },
          createdAt: Date(timeIntervalSince1970: sqlite3_column_double(row, 5))))
    }
    return items
  }
}

func timed<Result>(_ body: () throws -> Result) rethrows -> (ms: Double, result: Result) {
  let start = ContinuousClock.now
  let result = try body()
  return (start.duration(to: .now) / .milliseconds(1), result)
}

func compare(at path: String) throws {
  let reader = try HandWrittenReader(creating: path, rows: 100_000)
  let context = try Context(path: path)
  let pairs = try (0..<21).map { _ in
    let (kit, byHand) = (try timed { try context.fetch(Item.self) }, timed(reader.items))
    let same = kit.result.map {
      PlainItem(
        id: $0.id?.integer, name: $0.name, qty: $0.qty, price: $0.price, note: $0.note,
        createdAt: $0.createdAt)
    }
    guard same.count == 100_000, same == byHand.result else {
      throw Failure(message: "the two read different values")
    }
    return (kit: kit.ms, byHand: byHand.ms)
  }
  let (kit, byHand) = (pairs.map(\.kit).sorted(), pairs.map(\.byHand).sorted())
  let ratios = pairs.map { $0.kit / $0.byHand }.sorted()
  print("\n| Job | StetKit | By hand | Ratio | Its quartiles |\n|---|---|---|---|---|")
  print(
    String(
      format: "| Fetch 100,000 models | %.0f ms | %.0f ms | %.2f× | %.2f× to %.2f× |", kit[10],
      byHand[10], ratios[10], ratios[5], ratios[15]))
}

let file: URL = FileManager.default.temporaryDirectory.appending(path: "stet-\(UUID()).db")
defer { try? FileManager.default.removeItem(at: file) }
try compare(at: file.path)
try measureGrowth()
