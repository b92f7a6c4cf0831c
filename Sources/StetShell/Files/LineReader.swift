import StetDrafts
import StetExchange

/// Cuts a stream into lines of bytes, and refuses an endless one early.
final class LineReader {
  /// The number of the line that was read last.
  private(set) var number: Int = 0
  private let file: InputFile?
  private var buffer: [UInt8]
  private var start: Int = 0
  private var isExhausted: Bool
  private var peeked: ArraySlice<[UInt8]> = []
  private static let blockSize: Int = 256 << 10

  init(_ file: InputFile) {
    (self.file, buffer, isExhausted) = (file, [], false)
  }

  init(bytes: [UInt8]) {
    (file, buffer, isExhausted) = (nil, bytes, true)
  }

  /// The whole lines that `next` can give without reading more.
  var waitingLines: [[UInt8]] {
    Array(peeked)
      + buffer[start...].split(separator: UInt8(ascii: "\n"), omittingEmptySubsequences: false)
      .dropLast().map(Array.init)
  }

  /// The first of the coming lines that `isWanted`, which `next` will still give.
  func peek(beforeWaiting: () throws -> Void, where isWanted: ([UInt8]) -> Bool) throws -> [UInt8]?
  {
    if let known = peeked.first(where: isWanted) { return known }
    let current = number
    defer { number = current }
    while let line = try read(beforeWaiting: beforeWaiting) {
      peeked.append(line)
      if isWanted(line) { return line }
    }
    return nil
  }

  /// `beforeWaiting` is called before each read that could block.
  func next(beforeWaiting: () throws -> Void) throws -> [UInt8]? {
    guard let line = peeked.popFirst() else { return try read(beforeWaiting: beforeWaiting) }
    number += 1
    if peeked.isEmpty { peeked = [] }
    return line
  }

  private func read(beforeWaiting: () throws -> Void) throws -> [UInt8]? {
    number += 1
    var searched = 0
    while true {
      let end = buffer.withUnsafeBufferPointer {
        $0[(start + searched)...].firstIndex(of: UInt8(ascii: "\n"))
      }
      searched = (end ?? buffer.count) - start
      guard searched <= Limits.lineBytes else { throw Refusal(.lineTooLong) }
      if end != nil || (isExhausted && searched > 0) {
        defer { start = min(start + searched + 1, buffer.count) }
        return Array(buffer[start..<start + searched])
      }
      guard let file, !isExhausted else {
        number -= 1
        return nil
      }
      try beforeWaiting()
      buffer.removeFirst(start)
      start = 0
      try withUnsafeTemporaryAllocation(of: UInt8.self, capacity: Self.blockSize) { block in
        let count = try file.fill(block)
        buffer += block[..<count]
        isExhausted = count == 0
      }
    }
  }
}
