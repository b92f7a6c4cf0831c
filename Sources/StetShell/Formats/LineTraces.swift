import StetDrafts
import StetValues

/// Finds the typed lines that hold something of the values which are being forgotten.
///
/// People type parts of a value, as in `find ada@`, and other spellings of it. So a line goes if one of its
/// words is a word of such a value, or the start or the end of one. So does every change that was typed
/// while one of the rows was open, since a cancelled value is in no save.
struct LineTraces {
  private typealias Word = [UInt8]

  private let lines: [String]
  /// The words of the lines, which are few beside those of a large save.
  private var typed: Set<Word> = []
  private var found: Set<Word> = []
  /// The keys that follow `edit` in some line, and those of them that a forgotten row has.
  private var editedKeys: Set<String> = []
  private var forgottenKeys: Set<String> = []

  private static let shortestPart: Int = 3
  private static let longestPart: Int = 64

  /// `vocabulary` has the names of commands and tables, which say nothing about anyone.
  init(in lines: [String], sparing vocabulary: [String]) {
    self.lines = lines
    for line in lines {
      typed.formUnion(Self.words(in: Array(line.utf8)))
      if let key = Self.editedKey(in: line) { editedKeys.insert(key) }
    }
    typed.subtract(vocabulary.flatMap { Self.words(in: Array($0.utf8)) })
  }

  mutating func note(_ text: [UInt8]) {
    for word in Self.words(in: text) {
      let isNumber = word.allSatisfy { $0 &- 48 < 10 }
      // Short numbers are keys and counts, which most lines have.
      if word.count >= (isNumber ? 3 : 2), typed.contains(word) { found.insert(word) }
      let shortest = Self.shortestPart + (isNumber ? 1 : 0)
      for length in stride(from: shortest, to: min(word.count, Self.longestPart), by: 1) {
        for part in [Word(word.prefix(length)), Word(word.suffix(length))]
        where typed.contains(part) {
          found.insert(part)
        }
      }
    }
  }

  /// `key` is spelled as it would be typed.
  mutating func note(key: String) {
    if editedKeys.contains(key) { forgottenKeys.insert(key) }
  }

  /// The lines that are to go.
  var traces: Set<String> {
    var traces: Set<String> = []
    // For each sandbox that seems to be open, whether it may be on a forgotten row.
    var sandboxes: [Bool] = []
    for line in lines {
      let words = Self.words(in: Array(line.utf8))
      switch words.first.map({ String(decoding: $0, as: UTF8.self) }) {
      case "edit":
        let isOnRow = Self.editedKey(in: line).map(forgottenKeys.contains) ?? (words.count > 1)
        sandboxes.append(isOnRow)
      case "new": sandboxes.append(false)
      case "done", "cancel": _ = sandboxes.popLast()
      case "set", "expect": if sandboxes.last == true { traces.insert(line) }
      default: break
      }
      if words.contains(where: found.contains) { traces.insert(line) }
    }
    return traces
  }

  private static func editedKey(in line: String) -> String? {
    var arguments = Arguments(Array(line.utf8))
    guard arguments.take(keyword: "edit"), let first = try? arguments.word() else { return nil }
    let key = (try? arguments.word()) ?? first
    return arguments.isEmpty ? key.text : nil
  }

  private static func words(in text: [UInt8]) -> [Word] {
    let isASCII = text.allSatisfy { $0 < 0x80 }
    let folded =
      isASCII
      ? text.map(\.asciiLowercased) : Array(String(decoding: text, as: UTF8.self).lowercased().utf8)
    return folded.split { $0 < 0x80 && $0 &- 48 >= 10 && $0 &- 97 >= 26 }.map(Word.init)
  }
}
