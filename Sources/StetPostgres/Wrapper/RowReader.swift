import StetDrafts
import StetValues

/// Turns the text of replies into cells: integers, blobs for bytea, and all else as the server wrote it.
final class RowReader {
  /// Those of the last row that was read. They last as long as its reply, and until the next is read.
  let cells: UnsafeMutableBufferPointer<Cell>
  private let types: [UInt32]
  private var blobs: [UnsafeMutableBufferPointer<UInt8>] = []
  private let builder: RecordBuilder = RecordBuilder()

  init(types: [UInt32]) {
    self.types = types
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
      set(column, to: reply.bytes(row, column))
    }
  }

  /// One line of COPY's text, whose escapes are undone in place.
  func read(line: UnsafeMutableBufferPointer<UInt8>) {
    if !blobs.isEmpty { releaseBlobs() }
    var offset = 0
    for column in types.indices {
      let start = offset
      var (end, isNull) = (offset, false)
      while offset < line.count, case var byte = line[offset], byte &- 9 > 1 {
        if byte == 92 && offset + 1 < line.count {
          offset &+= 1
          isNull = line[offset] == UInt8(ascii: "N")
          byte =
            "btnvfr".utf8.enumerated().first { $1 == line[offset] }.map { UInt8(8 + $0.offset) }
            ?? line[offset]
        }
        line[end] = byte
        (end, offset) = (end &+ 1, offset &+ 1)
      }
      offset = min(offset &+ 1, line.count)
      set(column, to: isNull ? nil : UnsafeBufferPointer(rebasing: line[start..<end]))
    }
  }

  @inline(__always) private func set(_ column: Int, to text: UnsafeBufferPointer<UInt8>?) {
    guard let text else { return cells[column] = .null }
    switch types[column] {
    case TypeID.int2, TypeID.int4, TypeID.int8: cells[column] = .integer(Self.integer(text))
    case TypeID.bytea: cells[column] = .blob(blob(text))
    default: cells[column] = .text(text)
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
    let reader = RowReader(types: types)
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
