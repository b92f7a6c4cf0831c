import StetShell

/// What a key such as PageUp sends. libedit would insert the tail of one that it has no binding for.
struct KeySequence {
  let bytes: [UInt8]

  static let wordLeft: String = "[1;5D"
  static let wordRight: String = "[1;5C"
  static let delete: String = "[3~"

  /// The text of the user's bindings, which may be for any key.
  private static let bindings: String = {
    guard let path = setting("EDITRC") ?? setting("HOME").map({ $0 + "/.editrc" }) else {
      return ""
    }
    return (try? InputFile(path: path).text(limit: 1 << 20)) ?? ""
  }()

  static func isBoundByUser(_ tail: String) -> Bool { bindings.holds(tail) }

  /// How long the sequence at the start of some input is: 0 if there is none, and nil if more must come.
  static func length(startingIn input: ArraySlice<UInt8>) -> Int? {
    // Some terminals send Alt as one more escape.
    let escapes = input.prefix(2).prefix { $0 == 0x1B }.count
    guard escapes > 0 else { return 0 }
    guard let kind = input.dropFirst(escapes).first else { return nil }
    guard "[O".utf8.contains(kind) else { return 0 }
    var length =
      escapes + 1
      + input.dropFirst(escapes + 1).prefix(32).prefix { (0x20..<0x40).contains($0) && $0 != 0x24 }
      .count
    // The Linux console's function keys.
    if input.dropFirst(length).first == UInt8(ascii: "[") { length += 1 }
    guard let last = input.dropFirst(length).first else { return nil }
    return (0x20..<0x7F).contains(last) ? length + 1 : length
  }

  /// The same key in a spelling that is bound, or nothing.
  var known: [UInt8] {
    let tail = String(decoding: bytes.drop { $0 == 0x1B }, as: UTF8.self)
    if Self.isBoundByUser(tail) { return bytes }
    let numbers = tail.dropFirst().dropLast().split(separator: ";")
    let byWord = bytes[1] == 0x1B || (numbers.count == 2 && numbers[1] != "2")
    let spelling: String? =
      switch (tail.last, numbers.first) {
      case ("C", _): byWord ? Self.wordRight : "[C"
      case ("D", _): byWord ? Self.wordLeft : "[D"
      case ("H", _), ("~", "1"), ("~", "7"): "[H"
      case ("F", _), ("~", "4"), ("~", "8"): "[F"
      case ("~", "3"): Self.delete
      case ("A", _): "[A"
      case ("B", _): "[B"
      default: nil
      }
    return tail.hasPrefix("[[") ? [] : spelling.map { [0x1B] + $0.utf8 } ?? []
  }
}
