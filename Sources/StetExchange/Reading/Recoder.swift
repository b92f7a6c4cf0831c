import StetDrafts

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Turns a stream in some encoding into UTF-8.
final class Recoder {
  private let converter: iconv_t
  private let encoding: String
  private let source: InputWindow.Source
  /// What has been read and not yet converted.
  private var pending: [UInt8] = []
  private var converted: ArraySlice<UInt8> = []
  private var line: Int = 1

  private static let blockSize: Int = 64 << 10

  init(_ source: @escaping InputWindow.Source, from encoding: String) throws {
    // An empty name is the locale's, and a suffix can make it drop what it cannot read.
    guard !encoding.isEmpty, !encoding.contains("/"), let converter = iconv_open("UTF-8", encoding),
      Int(bitPattern: converter) != -1
    else { throw Refusal(.noSuchEncoding(name: encoding)) }
    (self.converter, self.encoding, self.source) = (converter, encoding, source)
  }

  deinit { iconv_close(converter) }

  func fill(_ buffer: UnsafeMutableBufferPointer<UInt8>) throws -> Int {
    while converted.isEmpty {
      var block = [UInt8](repeating: 0, count: Self.blockSize)
      let count = try block.withUnsafeMutableBufferPointer { try source($0) }
      if count == 0 && pending.isEmpty { return 0 }
      pending += block[..<count]
      try convert(isAtEnd: count == 0)
    }
    let count = min(buffer.count, converted.count)
    _ = buffer.initialize(fromContentsOf: converted.prefix(count))
    converted = converted.dropFirst(count)
    return count
  }

  private func convert(isAtEnd: Bool) throws {
    var output = [UInt8](repeating: 0, count: 4 * pending.count + 16)
    var (unread, room, failure) = (pending.count, output.count, Int32(0))
    pending.withUnsafeMutableBytes { input in
      output.withUnsafeMutableBytes { output in
        var from = input.baseAddress?.assumingMemoryBound(to: CChar.self)
        var to = output.baseAddress?.assumingMemoryBound(to: CChar.self)
        if iconv(converter, &from, &unread, &to, &room) == -1 { failure = errno }
      }
    }
    converted = output.dropLast(room)
    pending = pending.suffix(unread)
    line += converted.count { $0 == 10 }
    // The rest of a character may be in the next block.
    guard failure == EILSEQ || (failure == EINVAL && isAtEnd) else { return }
    throw Refusal(line: line, .textNotIn(encoding: encoding))
  }
}
