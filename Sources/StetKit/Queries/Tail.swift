internal import StetValues

/// The end of some SQL, taken off piece by piece with the spaces between.
struct Tail {
  private var rest: Substring
  /// All that stands before the ending that was dropped last, with its spaces and line ends.
  private(set) var textBeforeDropped: Substring

  init(_ text: String) {
    rest = text[...]
    textBeforeDropped = rest
    _ = dropLast(while: \.isWhitespace)
  }

  mutating func dropLast(while isDropped: (Character) -> Bool) -> String {
    let dropped = String(rest.reversed().prefix(while: isDropped).reversed())
    rest.removeLast(dropped.count)
    while rest.last?.isWhitespace == true { rest.removeLast() }
    return dropped
  }

  mutating func drop(_ ending: String) -> Bool {
    guard rest.suffix(ending.count).lowercased() == ending.lowercased() else { return false }
    rest.removeLast(ending.count)
    textBeforeDropped = rest
    _ = dropLast(while: \.isWhitespace)
    return true
  }

  mutating func drop(word: String) -> Bool {
    let before = rest.dropLast(word.count).last
    return !(before.map { $0.isLetter || $0.isNumber || $0 == "_" } ?? false) && drop(word)
  }
}
