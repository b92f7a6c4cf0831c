import StetDrafts

/// A stream of bytes, seen through a buffer of fixed size.
final class InputWindow {
  /// Fills the start of a buffer and says how much, or 0 at the end.
  typealias Source = (UnsafeMutableBufferPointer<UInt8>) throws -> Int

  private let buffer: UnsafeMutableBufferPointer<UInt8> = .allocate(capacity: 256 << 10)
  private let source: Source
  private var position: Int = 0
  private var end: Int = 0
  private var isExhausted: Bool = false

  init(_ source: @escaping Source) {
    self.source = source
  }

  convenience init(bytes: [UInt8]) {
    var rest = bytes[...]
    self.init { buffer in
      let count = min(buffer.count, rest.count)
      _ = buffer.initialize(fromContentsOf: rest.prefix(count))
      rest = rest.dropFirst(count)
      return count
    }
  }

  deinit { buffer.deallocate() }

  /// What has been read and not yet skipped. It is empty only at the end of the stream.
  @inline(__always) func pending() throws -> UnsafeBufferPointer<UInt8> {
    if position == end { try refill() }
    return UnsafeBufferPointer(rebasing: buffer[position..<end])
  }

  /// The same, which then counts as skipped.
  func takePending() throws -> UnsafeBufferPointer<UInt8> {
    let bytes = try pending()
    skip(bytes.count)
    return bytes
  }

  /// Serves as the source of another stream.
  func fill(_ target: UnsafeMutableBufferPointer<UInt8>) throws -> Int {
    let bytes = try pending().prefix(target.count)
    _ = target.initialize(fromContentsOf: bytes)
    skip(bytes.count)
    return bytes.count
  }

  @inline(__always) func peek() throws -> UInt8? { try pending().first }

  @inline(__always) func skip(_ count: Int = 1) { position &+= count }

  @inline(__always) func take(_ mark: Unicode.Scalar) throws -> Bool {
    guard try peek() == UInt8(ascii: mark) else { return false }
    skip()
    return true
  }

  /// Moves bytes to `target` up to the first for which `stops` holds, and returns that one without
  /// skipping it. Returns nil at the end of the stream, or once `target` is longer than `limit`.
  @inline(__always)
  func copy(to target: inout [UInt8], limit: Int, until stops: (UInt8) -> Bool) throws -> UInt8? {
    while target.count <= limit {
      let bytes = try pending()
      if bytes.isEmpty { break }
      var count = 0
      while count < bytes.count && !stops(bytes[count]) { count &+= 1 }
      target.append(contentsOf: bytes.part(0..<count))
      skip(count)
      if count < bytes.count { return target.count <= limit ? bytes[count] : nil }
    }
    return nil
  }

  private func refill() throws {
    position = 0
    end = 0
    while !isExhausted && end < buffer.count {
      let count = try source(UnsafeMutableBufferPointer(rebasing: buffer[end...]))
      isExhausted = count == 0
      end += count
    }
  }
}
