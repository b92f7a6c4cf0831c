import StetValues

/// What Tab does at the end of some text.
package struct Completion {
  /// The end of the text, which `replacement` is to stand in for.
  package let typed: String
  package let replacement: String
  /// All that could stand there, as it would be typed.
  package let choices: [String]

  /// Nil if there is nothing to choose from.
  init?(of typed: String, among candidates: [Candidate]) {
    var seen: Set<String> = []
    let matches = candidates.filter { seen.insert($0.spelled).inserted }
    guard let first = matches.first else { return nil }
    self.typed = typed
    choices = matches.map(\.label)
    guard matches.count > 1 else {
      replacement = first.spelled + (first.isWhole ? " " : "")
      return
    }
    let starts = [matches.map(\.spelled), matches.map(\.plain)].map(Self.commonStart)
    let isByName = !first.begins(with: typed)
    replacement = isByName ? typed : starts.first { $0.count > typed.count } ?? typed
  }

  /// The choices in columns, and a count of those for which there is no room.
  package func listing(width: Int, height: Int) -> [String] {
    let labels = choices.map { DisplayWidth.shortened($0, to: width - 1) }
    let pitch = (labels.map(DisplayWidth.of).max() ?? 0) + 2
    let perRow = max((width + 1) / pitch, 1)
    let shown = min(labels.count, perRow * max(height, 1))
    let rows = stride(from: 0, to: shown, by: perRow).map { start in
      let row = labels[start..<min(start + perRow, shown)]
      let padded = row.dropLast().map {
        $0 + String(repeating: " ", count: pitch - DisplayWidth.of($0))
      }
      return (padded + row.suffix(1)).joined()
    }
    return rows + (shown < labels.count ? ["… and \(labels.count - shown) more"] : [])
  }

  private static func commonStart(of texts: [String]) -> String {
    texts.dropFirst().reduce(texts.first ?? "") { common, text in
      String(zip(common, text).prefix { $0.lowercased() == $1.lowercased() }.map(\.0))
    }
  }
}

/// Something that could stand at a place in a line.
struct Candidate {
  /// With the quotes that it needs.
  var spelled: String
  var plain: String
  /// How a list of choices shows it.
  var label: String
  /// False if more must follow directly, as after a folder.
  var isWhole: Bool = true
  var isKey: Bool = false
  /// What people know the row by, for a key.
  var names: [String] = []

  var unfinished: Candidate {
    var candidate = self
    candidate.isWhole = false
    return candidate
  }

  init(_ plain: String, spelled: String? = nil) {
    self.plain = ValueText.escaped(plain)
    self.spelled = spelled ?? self.plain
    label = self.spelled
  }

  init(name: String) {
    self.init(name, spelled: Spelling.name(name))
  }

  init(spelled: String, isKey: Bool = false) {
    self.init(Word(typed: Array(spelled.utf8)).text, spelled: spelled)
    self.isKey = isKey
  }

  /// Letter case and quotes do not matter.
  func begins(with typed: String) -> Bool {
    spelled.lowercased().utf8.starts(with: typed.lowercased().utf8)
      || plain.lowercased().utf8.starts(with: Self.withoutQuotes(typed).lowercased().utf8)
  }

  func isNamed(startingWith typed: String) -> Bool {
    !typed.allSatisfy(\.isNumber)
      && names.contains { $0.lowercased().hasPrefix(typed.lowercased()) }
  }

  /// The text of a word whose closing quote may be yet to come.
  static func withoutQuotes(_ typed: String) -> String {
    guard let quote = typed.utf8.first, "\"'".utf8.contains(quote) else { return typed }
    let words = [Array(typed.utf8), typed.utf8 + [quote]].map(Word.init)
    return words.first(where: \.isQuoted)?.text ?? typed
  }
}
