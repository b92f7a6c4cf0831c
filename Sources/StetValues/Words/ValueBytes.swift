extension UnsafeBufferPointer<UInt8> {
  /// Whether this is the lower-case ASCII `word`, in any letter case.
  @inlinable @inline(__always) package func isWord(_ word: StaticString) -> Bool {
    guard count == word.utf8CodeUnitCount else { return false }
    for index in 0..<count {
      let byte = self[index]
      if (byte &- 65 < 26 ? byte | 0x20 : byte) != word.utf8Start[index] { return false }
    }
    return true
  }

  @inlinable package func part(_ range: Range<Int>) -> UnsafeBufferPointer<UInt8> {
    UnsafeBufferPointer(rebasing: self[range])
  }

  /// Without the ASCII white space at either end.
  @inlinable package var withoutPadding: UnsafeBufferPointer<UInt8> {
    var start = 0
    var end = count
    while start < end, self[start] == 32 || self[start] &- 9 < 5 { start += 1 }
    while start < end, self[end - 1] == 32 || self[end - 1] &- 9 < 5 { end -= 1 }
    return part(start..<end)
  }

  /// The character whose UTF-8 starts at `index`, or nil if the bytes there are not UTF-8.
  package func scalar(at index: Int) -> Unicode.Scalar? {
    var parser = Unicode.UTF8.ForwardParser()
    var rest = part(index..<count).makeIterator()
    guard case .valid(let encoded) = parser.parseScalar(from: &rest) else { return nil }
    return UTF8.decode(encoded)
  }

  /// Whether every byte is printable ASCII, which most text is. It looks at eight at a time.
  @inlinable @inline(__always) package var isPlainASCII: Bool {
    guard count >= 8 else { return allSatisfy { $0 &- 0x20 < 0x5F } }
    let ones: UInt64 = 0x0101_0101_0101_0101
    var (flags, offset): (UInt64, Int) = (0, 0)
    while offset < count {
      let word = UnsafeRawBufferPointer(self).loadUnaligned(
        fromByteOffset: Swift.min(offset, count &- 8), as: UInt64.self)
      // A byte's top bit ends up set if it is below 0x20 or above 0x7E.
      flags |= word | (word &- ones &* 0x20) | (word &+ ones)
      offset &+= 8
    }
    return flags & (ones &* 0x80) == 0
  }

  @inlinable package var isValidUTF8: Bool {
    isPlainASCII || String(validating: self, as: UTF8.self) != nil
  }
}

/// Bytes as pairs of hexadecimal digits.
@usableFromInline package enum HexText {
  package static func append(_ byte: UInt8, to bytes: inout [UInt8]) {
    func digit(_ nibble: UInt8) -> UInt8 { nibble &+ (nibble < 10 ? 48 : 55) }
    bytes.append(digit(byte >> 4))
    bytes.append(digit(byte & 15))
  }

  package static func append(_ data: UnsafeBufferPointer<UInt8>, to bytes: inout [UInt8]) {
    for byte in data { append(byte, to: &bytes) }
  }

  /// Appends `x'C0C1'`.
  package static func appendLiteral(_ data: UnsafeBufferPointer<UInt8>, to bytes: inout [UInt8]) {
    bytes += "x'".utf8
    append(data, to: &bytes)
    bytes.append(UInt8(ascii: "'"))
  }

  package static func bytes(_ digits: UnsafeBufferPointer<UInt8>) -> [UInt8]? {
    guard digits.count.isMultiple(of: 2) else { return nil }
    var bytes: [UInt8] = []
    bytes.reserveCapacity(digits.count / 2)
    for index in stride(from: 0, to: digits.count, by: 2) {
      guard let high = digits[index].hexValue, let low = digits[index + 1].hexValue else {
        return nil
      }
      bytes.append(high << 4 | low)
    }
    return bytes
  }

  /// What stands between the quotes, if `text` has the shape `x'…'`.
  @inlinable @inline(__always)
  package static func digits(ofLiteral text: UnsafeBufferPointer<UInt8>) -> UnsafeBufferPointer<
    UInt8
  >? {
    let quote = UInt8(ascii: "'")
    guard text.count >= 3, text[1] == quote, text[0] | 0x20 == UInt8(ascii: "x"), text.last == quote
    else { return nil }
    return text.part(2..<text.count - 1)
  }
}
