extension String {
  /// Whether it has a URI or connection string in which a password could stand. Such text is never
  /// repeated in a message or kept in a file.
  package var mayHoldPassword: Bool {
    // libpq allows spaces around `=`, and an escape for any letter of a parameter's name.
    let text = lowercased().filter { !$0.isWhitespace }
    let hasEscapedName = text.split(separator: "?").dropFirst().joined().split(separator: "&")
      .contains {
        $0.prefix { $0 != "=" }.contains("%")
      }
    return
      ((text.holds(":/") || text.hasPrefix("postgres"))
      && (text.holds("@") || text.holds("password") || hasEscapedName))
      || (text.holds("password=")
        && ["host=", "dbname=", "user=", "postgres"].contains(where: text.holds))
  }
}

/// The passwords in the URIs and connection strings of one line, so that they can be kept out of what is
/// said about that line.
package struct Passwords {
  /// Each with the text before it, by which it is found even in an excerpt that ends halfway through it.
  private var found: [(lead: [UInt8], secret: [UInt8])] = []

  package init(in line: [UInt8]) {
    guard line.contains(where: "@=".utf8.contains),
      String(decoding: line, as: UTF8.self).mayHoldPassword
    else { return }
    let folded = line.map(\.asciiLowercased)
    for start in folded.indices {
      let rest = folded[start...]
      if let scheme = ["postgres://", "postgresql://"].first(where: { rest.starts(with: $0.utf8) })
      {
        noteUserInfo(in: rest, afterSchemeOfLength: scheme.utf8.count)
      } else if rest.starts(with: "password".utf8) {
        noteSetting(in: rest)
      }
    }
  }

  /// A password that should have been escaped may hold anything, so it reaches to the last `@`.
  private mutating func noteUserInfo(in uri: ArraySlice<UInt8>, afterSchemeOfLength length: Int) {
    guard let end = uri.lastIndex(of: UInt8(ascii: "@")),
      let colon = uri[..<end].dropFirst(length).firstIndex(of: UInt8(ascii: ":"))
    else { return }
    found.append((Array(uri[...colon]), Array(uri[(colon + 1)..<end])))
  }

  private mutating func noteSetting(in text: ArraySlice<UInt8>) {
    let value = text.dropFirst("password".utf8.count).drop { " =".utf8.contains($0) }
    let quote = UInt8(ascii: "'")
    let secret =
      value.first == quote
      ? [quote] + value.dropFirst().prefix { $0 != quote }
      : Array(value.prefix { !" &".utf8.contains($0) })
    guard text[..<value.startIndex].contains(UInt8(ascii: "=")) else { return }
    found.append((Array(text[..<value.startIndex]), secret))
  }

  package var isEmpty: Bool { found.isEmpty }

  /// The same text with `…` for each password, or for as much of one as it has.
  package func hiding(in text: String) -> String {
    guard !isEmpty else { return text }
    let bytes = Array(text.utf8)
    let folded = bytes.map(\.asciiLowercased)
    var result: [UInt8] = []
    var position = 0
    while position < bytes.count {
      let lengths = found.filter { folded[..<position].reversed().starts(with: $0.lead.reversed()) }
        .map { zip(folded[position...], $0.secret).prefix(while: ==).count }
      let length = lengths.max() ?? 0
      result += length > 0 ? Array("…".utf8) : [bytes[position]]
      position += max(length, 1)
    }
    return String(decoding: result, as: UTF8.self)
  }
}
