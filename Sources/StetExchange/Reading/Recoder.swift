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
  private var isFinished: Bool = false

  private static let blockSize: Int = 64 << 10

  init(_ source: @escaping InputWindow.Source, from encoding: String) throws {
    // An empty name is the locale's, and a suffix can make it drop what it cannot read.
    guard !encoding.isEmpty, !encoding.contains("/"), let converter = iconv_open("UTF-8", encoding),
      Int(bitPattern: converter) != -1
    else { throw Refusal(.noSuchEncoding(name: encoding)) }
    self.converter = converter
    self.encoding = encoding
    self.source = source
  }

  deinit { iconv_close(converter) }

  func fill(_ buffer: UnsafeMutableBufferPointer<UInt8>) throws -> Int {
    while converted.isEmpty {
      if isFinished { return 0 }
      var block = [UInt8](repeating: 0, count: Self.blockSize)
      let count = try block.withUnsafeMutableBufferPointer { try source($0) }
      isFinished = count == 0
      pending += block[..<count]
      try convert(isAtEnd: count == 0)
    }
    let count = min(buffer.count, converted.count)
    _ = buffer.initialize(fromContentsOf: converted.prefix(count))
    converted = converted.dropFirst(count)
    return count
  }

  /// What one byte stands for in an encoding, in UTF-8. Nil if it stands for nothing there.
  static func character(of byte: UInt8, in encoding: String) -> [UInt8]? {
    guard let recoder = try? Recoder(InputWindow(bytes: [byte]).fill, from: encoding) else {
      return nil
    }
    return try? Array(InputWindow(recoder.fill).pending())
  }

  private func convert(isAtEnd: Bool) throws {
    var output = [UInt8](repeating: 0, count: 4 * pending.count + 16)
    var (unread, room, failure) = (pending.count, output.count, Int32(0))
    pending.withUnsafeMutableBytes { input in
      output.withUnsafeMutableBytes { output in
        var from = input.baseAddress?.assumingMemoryBound(to: CChar.self)
        var to = output.baseAddress?.assumingMemoryBound(to: CChar.self)
        if iconv(converter, &from, &unread, &to, &room) == -1 { failure = errno }
        // An encoding that combines letters with accents holds its last letter back until this call.
        if isAtEnd { iconv(converter, nil, nil, &to, &room) }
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
