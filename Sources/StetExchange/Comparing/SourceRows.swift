import StetDrafts
import StetEngine
import StetStore

/// The rows of a listing in a second database, one at a time. They are read on a thread of their own, in
/// blocks, a few blocks ahead.
final class SourceRows {
  /// Valid until `advance`. Nil after the last.
  @exclusivity(unchecked) private(set) var current: Cells?

  private let cells: UnsafeMutableBufferPointer<Cell>
  private let receive: Conveyor<RecordBuilder>.Receiver
  /// Owns the bytes of `unread` and of `cells`.
  private var block: RecordBuilder = RecordBuilder()
  @exclusivity(unchecked) private var unread: PackedCells

  private static let blockBytes: Int = 64 << 10

  private struct NoMoreWanted: Error {}

  /// `query` names its fields.
  static func reading(
    _ table: Table, _ query: RowQuery, of source: Store, _ body: (SourceRows) throws -> Void
  ) throws {
    let hasRun = try Conveyor<RecordBuilder>.run { send in
      try inSource { try list(table, query, of: source, to: send) }
    } receiving: { receive in
      let rows = SourceRows(width: query.fields?.count ?? 0, from: receive)
      try rows.advance()
      try body(rows)
    }
    guard hasRun else { throw Refusal(.noThread) }
  }

  private static func list(
    _ table: Table, _ query: RowQuery, of source: Store, to send: Conveyor<RecordBuilder>.Sender
  ) throws {
    defer { source.rest() }
    var block = RecordBuilder()
    try source.list(table, query) { row in
      for cell in row.cells { block.append(cell) }
      guard block.byteCount >= blockBytes else { return }
      guard try send(block) else { throw NoMoreWanted() }
      block = RecordBuilder()
    }
    _ = try send(block)
  }

  private init(width: Int, from receive: @escaping Conveyor<RecordBuilder>.Receiver) {
    self.receive = receive
    cells = .allocate(capacity: width)
    cells.initialize(repeating: .null)
    unread = block.cells
  }

  deinit { cells.deallocate() }

  func advance() throws {
    while unread.isAtEnd {
      try Interruption.check()
      guard let next = try receive() else { return current = nil }
      block = next
      unread = next.cells
    }
    for position in cells.indices { cells[position] = unread.next() ?? .null }
    current = Cells(cells)
  }
}
