import CStetSQLite
import StetDrafts
import StetEngine

/// A SQL function that hands its arguments to Swift and is false. A scan that calls it for each row is
/// quicker than one that stops at each and is asked for its columns.
final class RowFeed {
  /// Random, so that nothing in a file can call it.
  static let name: String = .randomName(prefix: "feed")
  /// SQLite's default limit is 127.
  static let mostColumns: Int = 100

  private struct Receiver {
    let body: (Cells) throws -> Void
    let cells: UnsafeMutableBufferPointer<Cell>
    var failure: (any Error)?
  }

  private let receiver: UnsafeMutablePointer<Receiver?> = .allocate(capacity: 1)

  init() { receiver.initialize(to: nil) }

  deinit { receiver.deallocate() }

  func define(on connection: Connection) {
    sqlite3_create_function(
      connection.handle, Self.name, -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, receiver,
      { context, count, arguments in
        guard let arguments,
          let receiver = sqlite3_user_data(context)?.assumingMemoryBound(to: Receiver?.self)
        else { return }
        guard let cells = receiver.pointee?.cells, count == cells.count else { return }
        for column in cells.indices {
          cells.initializeElement(at: column, to: Cell(arguments[column]))
        }
        do { try receiver.pointee?.body(Cells(cells)) } catch {
          receiver.pointee?.failure = error
          sqlite3_result_error_code(context, DatabaseError.callbackCode)
        }
      }, nil, nil)
  }

  /// Runs a statement that calls the function with `count` arguments.
  func run(_ statement: Statement, count: Int, _ body: (Cells) throws -> Void) throws {
    let cells = UnsafeMutableBufferPointer<Cell>.allocate(capacity: count)
    defer { cells.deallocate() }
    try withoutActuallyEscaping(body) { body in
      let outer = receiver.pointee
      receiver.pointee = Receiver(body: body, cells: cells)
      defer { receiver.pointee = outer }
      do { try statement.run() } catch { throw receiver.pointee?.failure ?? error }
    }
  }
}
