import StetDrafts
import StetValues

/// What the shell's lines and those of a file of rules have in common: comments, spaces and quotes.
@usableFromInline package enum TypedLine {
  /// A line without what may surround it, or nil if it is blank or a comment.
  package static func command(in line: [UInt8]) -> [UInt8]? {
    line.withUnsafeBufferPointer { bytes in
      let start = bytes.first == 0xEF && bytes.starts(with: "\u{FEFF}".utf8) ? 3 : 0
      let text = bytes.part(start..<bytes.count).withoutPadding
      guard let first = text.first, first != UInt8(ascii: "#") else { return nil }
      return text.count == line.count ? line : Array(text)
    }
  }

  /// The same for a line that is about to be run, which must be readable.
  package static func checkedCommand(in line: [UInt8]) throws -> [UInt8]? {
    guard let text = command(in: line) else {
      // With no line feeds, a whole file would pass for one comment.
      if line.holdsLineEndInside { throw Refusal(.carriageReturns) }
      return nil
    }
    guard text.withUnsafeBufferPointer({ $0.isValidUTF8 }) else { throw Refusal(.lineNotUTF8) }
    return text
  }

  @inlinable package static func isSpace(_ byte: UInt8) -> Bool {
    byte == UInt8(ascii: " ") || byte == UInt8(ascii: "\t")
  }

  /// Where the word at `start` ends: at a space, or at an index that `stops` accepts, outside quotes.
  ///
  /// Quotes count only around a whole word, or around a part between commas as in a key. So `"a b",c`
  /// is one word, and `it's so` is two.
  @inlinable package static func endOfWord(
    at start: Int, in line: [UInt8], stoppingAt stops: (Int) -> Bool
  ) throws -> Int {
    let comma = UInt8(ascii: ",")
    func endsWord(_ index: Int) -> Bool {
      index == line.count || isSpace(line[index]) || stops(index)
    }
    var offset = start
    while !endsWord(offset) {
      let mayOpenQuote = offset == start || line[offset - 1] == comma
      if mayOpenQuote, let end = try endOfQuote(at: offset, in: line),
        endsWord(end) || line[end] == comma
      {
        offset = end
      } else {
        offset += 1
      }
    }
    return offset
  }

  /// Just past the quote that closes the one at `start`. A lone apostrophe is plain text.
  @usableFromInline static func endOfQuote(at start: Int, in line: [UInt8]) throws -> Int? {
    let quote = line[start]
    if quote == UInt8(ascii: "'") {
      return line[(start + 1)...].firstIndex(of: quote).map { $0 + 1 }
    }
    guard quote == UInt8(ascii: "\"") else { return nil }
    var index = start + 1
    while index < line.count {
      if line[index] == quote { return index + 1 }
      index += line[index] == UInt8(ascii: "\\") ? 2 : 1
    }
    throw Refusal(.openQuote)
  }
}

extension [UInt8] {
  /// Whether a carriage return has more than white space after it.
  package var holdsLineEndInside: Bool {
    withUnsafeBufferPointer { $0.withoutPadding.contains(13) }
  }
}
