import StetStore
import StetValues

/// Tells a line of SQL that has no `sql` before it from one of stet's own commands.
enum BareSQL {
  private static let verbs: Set<String> = [
    "insert", "update", "with", "begin", "start", "commit", "rollback", "savepoint", "release",
  ]
  private static let timeouts: Set<String> = ["lock_timeout", "statement_timeout"]

  /// Whether a statement starts here, or a line of an application's log.
  static func starts(_ line: [UInt8]) -> Bool {
    let words = leadingWords(of: line)
    switch words.first {
    case "delete": return words.dropFirst().first == "from"
    case "end": return line.last == UInt8(ascii: ";")
    case "set":
      // Without LOCAL, only the semicolon tells it from stet's own `set` on a field of that name.
      let isLocal = words.count == 3 && ["local", "session"].contains(words[1])
      return isLocal
        ? timeouts.contains(words[2])
        : words.count > 1 && timeouts.contains(words[1]) && line.last == UInt8(ascii: ";")
    case let word? where verbs.contains(word): return true
    default: return LoggedStatement.isLogLine(line)
    }
  }

  static func isComment(_ line: [UInt8]) -> Bool { line.starts(with: "--".utf8) }

  /// Up to three, as far as only spaces part them.
  private static func leadingWords(of line: [UInt8]) -> [String] {
    let start = line.prefix(64).prefix { byte in
      (byte | 0x20) &- 97 < 26 || byte &- 48 < 10 || byte == UInt8(ascii: "_")
        || TypedLine.isSpace(byte)
    }
    return start.split(whereSeparator: TypedLine.isSpace).prefix(3).map { word in
      String(decoding: word.map(\.asciiLowercased), as: UTF8.self)
    }
  }
}
