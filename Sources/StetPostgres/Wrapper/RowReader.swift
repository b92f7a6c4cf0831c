import StetDrafts
import StetEngine

/// Turns the text of replies into cells: integers, blobs for bytea, and all else as the server wrote it.
final class RowReader {
  /// Those of the last row that was read. They last as long as its reply, and until the next is read.
  let cells: UnsafeMutableBufferPointer<Cell>
  private let types: [UInt32]
  private var blobs: [UnsafeMutableBufferPointer<UInt8>] = []
  private let builder: RecordBuilder = RecordBuilder()

  init(for reply: Reply) {
    types = reply.types
    cells = .allocate(capacity: types.count)
    cells.initialize(repeating: .null)
  }

  deinit {
    cells.deallocate()
    releaseBlobs()
  }

  func read(_ reply: Reply, row: Int) {
    if !blobs.isEmpty { releaseBlobs() }
    for column in types.indices {
      guard let text = reply.bytes(row, column) else {
        cells[column] = .null
        continue
      }
      switch types[column] {
      case TypeID.int2, TypeID.int4, TypeID.int8: cells[column] = .integer(Self.integer(text))
      case TypeID.bytea: cells[column] = .blob(blob(text))
      default: cells[column] = .text(text)
      }
    }
  }

  /// The last row's values in some columns.
  func record(_ columns: Range<Int>) -> Record {
    for column in columns { builder.append(cells[column]) }
    return builder.finish()
  }

  /// Nil for NULL.
  func number(at column: Int) -> Int? {
    if case .integer(let number) = cells[column] { Int(number) } else { nil }
  }

  @inline(__always) private static func integer(_ text: UnsafeBufferPointer<UInt8>) -> Int64 {
    let isNegative = text.first == UInt8(ascii: "-")
    var number: Int64 = 0
    for index in (isNegative ? 1 : 0)..<text.count {
      number = number &* 10 &+ Int64(text[index] &- 48)
    }
    return isNegative ? 0 &- number : number
  }

  /// From `\xc0c1`.
  private func blob(_ text: UnsafeBufferPointer<UInt8>) -> UnsafeBufferPointer<UInt8> {
    let blob = UnsafeMutableBufferPointer<UInt8>.allocate(capacity: max(text.count / 2 - 1, 0))
    for index in blob.indices {
      blob[index] = (text[2 * index + 2].hexValue ?? 0) << 4 | (text[2 * index + 3].hexValue ?? 0)
    }
    blobs.append(blob)
    return UnsafeBufferPointer(blob)
  }

  private func releaseBlobs() {
    for blob in blobs { blob.deallocate() }
    blobs = []
  }
}

extension Reply {
  func forEachRow(_ body: (RowReader) throws -> Void) rethrows {
    let reader = RowReader(for: self)
    for row in rows {
      reader.read(self, row: row)
      try body(reader)
    }
  }

  /// Each row whole.
  var records: [Record] {
    var (records, columns): ([Record], Range<Int>) = ([], columns)
    records.reserveCapacity(rows.count)
    forEachRow { records.append($0.record(columns)) }
    return records
  }
}
