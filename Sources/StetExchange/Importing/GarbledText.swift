import StetValues

/// The ways in which text is damaged by a program that reads or saves it in the wrong encoding.
enum GarbledText {
  /// For each encoding that spreadsheets commonly assume, what the bytes from 0x80 on look like in it.
  private static let misreadings: [[[UInt8]?]] = [
    "WINDOWS-1252", "MACINTOSH", "WINDOWS-1250", "WINDOWS-1251",
  ].map { encoding in (0x80...0xFF).map { byte in Recoder.character(of: byte, in: encoding) } }

  /// The letters from here on, and a few others, are missing from Western Europe's encoding.
  private static let firstLetterBeyondLatin1: UInt32 = 0x100

  /// Whether `copy` is `original` with each byte of its UTF-8 taken for a letter: `MÃ¼ller` for `Müller`.
  static func isMisreading(_ copy: [UInt8], of original: [UInt8]) -> Bool {
    guard copy.count > original.count,
      copy.count(where: { !UTF8.isContinuation($0) }) == original.count
    else { return false }
    return misreadings.contains { letters in
      var rest = copy[...]
      for byte in original {
        // A byte that the encoding leaves undefined becomes the character with its number.
        let own = Array(String(Unicode.Scalar(byte)).utf8)
        let readings = byte < 0x80 ? [own] : [letters[Int(byte) - 0x80] ?? own, own]
        guard let reading = readings.first(where: rest.starts) else { return false }
        rest = rest.dropFirst(reading.count)
      }
      return rest.isEmpty
    }
  }

  /// Whether some text is a misreading of any other, as far as Western Europe's encoding goes.
  static func looksMisread(_ text: [UInt8]) -> Bool {
    guard text.contains(where: { $0 >= 0x80 }) else { return false }
    var bytes: [UInt8] = []
    for scalar in String(decoding: text, as: UTF8.self).unicodeScalars {
      let inTable = scalar.value > 0xFF ? misreadings[0].firstIndex(of: Array(scalar.utf8)) : nil
      guard let byte = UInt8(exactly: inTable.map { $0 + 0x80 } ?? Int(scalar.value)) else {
        return false
      }
      bytes.append(byte)
    }
    return bytes.withUnsafeBufferPointer { $0.isValidUTF8 }
  }

  /// A letter that the file's encoding lacks is saved as a question mark, or as the nearest plain letter:
  /// `?ód?` or `Lódz` for `Łódź`. In `Lodz` a letter has changed that the encoding has, so that is an edit.
  static func hasLostLetters(_ copy: [UInt8], of original: [UInt8]) -> Bool {
    guard copy.count < original.count else { return false }
    var rest = String(decoding: copy, as: UTF8.self).unicodeScalars[...]
    for scalar in String(decoding: original, as: UTF8.self).unicodeScalars {
      guard let written = rest.popFirst() else { return false }
      let isLost = written == "?" && !scalar.isASCII
      guard written == scalar || isLost || isNearestLetter(written, to: scalar) else {
        return false
      }
      // One that takes two units of UTF-16 leaves two.
      if isLost, scalar.value > 0xFFFF, rest.first == "?" { rest.removeFirst() }
    }
    return rest.isEmpty
  }

  private static func isNearestLetter(_ plain: Unicode.Scalar, to letter: Unicode.Scalar) -> Bool {
    let isLatin = (firstLetterBeyondLatin1...0x24F).contains(letter.value)
    return isLatin && plain.isASCII && plain.properties.isAlphabetic
      && plain.properties.isUppercase == letter.properties.isUppercase
      && !misreadings[0].contains(Array(letter.utf8))
  }

  /// The ASCII characters of a text, which a question mark or a misreading leaves as they are.
  static func plainCharacters(of text: [UInt8]) -> [UInt8] {
    text.filter { $0 < 0x80 && $0 != UInt8(ascii: "?") }
  }

  /// The same for each garbled copy that a text can have. A nearest letter adds to them, so that is unknown.
  static func plainCharacters(ofCopiesOf text: [UInt8]) -> [[UInt8]] {
    text.contains { $0 >= 0x80 } ? [plainCharacters(of: text)] : []
  }

  static func withPlainLineEnds(_ text: [UInt8]) -> [UInt8] {
    text.indices.compactMap { index in
      text[index] != 13 ? text[index] : text[(index + 1)...].first == 10 ? nil : 10
    }
  }
}
