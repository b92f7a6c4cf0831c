import StetEngine
import StetExchange
import StetShell
import StetValues

/// What a key such as PageUp sends. libedit would insert the tail of one that it has no binding for.
struct KeySequence {
  let bytes: [UInt8]

  /// Each reaches libedit as a control character that no key sends. Binding a sequence instead would take
  /// Escape away from vi's keys.
  enum Action: UInt8, CaseIterable {
    case left = 0x81
    case right, wordLeft, wordRight, start, end, delete

    var function: String {
      switch self {
      case .left: "ed-prev-char"
      case .right: "ed-next-char"
      case .wordLeft: "ed-prev-word"
      case .wordRight: "em-next-word"
      case .start: "ed-move-to-beg"
      case .end: "ed-move-to-end"
      case .delete: "ed-delete-next-char"
      }
    }
  }

  /// The text of the user's bindings, which may be for any key.
  private static let bindings: String = {
    guard let path = setting("EDITRC") ?? setting("HOME").map({ $0 + "/.editrc" }) else {
      return ""
    }
    return (try? InputFile(path: path).text(limit: 1 << 20)) ?? ""
  }()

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
    guard !Self.bindings.holds(tail) else { return bytes }
    guard let key = tail.last, !tail.hasPrefix("[[") else { return [] }
    let numbers = tail.dropFirst().dropLast().split(separator: ";")
    if "AB".contains(key) || ("CD".contains(key) && bytes.count == 3) {
      return Array("\u{1B}[\(key)".utf8)
    }
    let byWord = numbers.last != "2"
    let action: Action? =
      switch (key, numbers.first) {
      case ("C", _): byWord ? .wordRight : .right
      case ("D", _): byWord ? .wordLeft : .left
      case ("H", _), ("~", "1"), ("~", "7"): .start
      case ("F", _), ("~", "4"), ("~", "8"): .end
      case ("~", "3"): .delete
      default: nil
      }
    return action.map { Array(String(Unicode.Scalar($0.rawValue)).utf8) } ?? []
  }
}
