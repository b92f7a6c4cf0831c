import StetDrafts
import StetValues

/// What changed inside a long value, for a person: by member in JSON, and by line or by word in a text.
struct ValueDifference {
  private typealias Piece = ArraySlice<UInt8>

  private(set) var lines: [String] = []
  private let width: Int

  /// Finding the shortest difference can take the square of this.
  private static let comparedPieces: Int = 4000
  private static let contextWords: Int = 6

  /// Nil where `old → new` says it better.
  init?(of name: String, from old: Value, to new: Value, as form: Form, width: Int) {
    self.width = width
    if let before = JSONDocument(in: old, as: form), let after = JSONDocument(in: new, as: form) {
      compare(0, in: before, with: 0, in: after, at: name, depth: 0)
      if !lines.isEmpty { return }
    }
    guard case (.text(let before), .text(let after)) = (old, new), !before.isEmpty, !after.isEmpty
    else { return nil }
    if before.dropLast().contains(10) || after.dropLast().contains(10) {
      compareLines(before, after, of: name)
    } else if name.count + before.count + after.count + 5 > width {
      compareWords(before, after, of: name)
    }
    if lines.isEmpty { return nil }
  }

  private mutating func add(_ label: String, _ old: String, _ new: String) {
    let room = max((width - label.count - 8) / 2, 24)
    let fits = old.utf8.count + new.utf8.count <= room * 2
    lines.append(
      "\(label): "
        + (fits
        ? [old, new] : Excerpt.ofDifference(among: [old, new], width: max(room, width - 4))).joined(
          separator: " → "))
  }

  // MARK: JSON

  private mutating func compare(
    _ left: Int?, in old: JSONDocument, with right: Int?, in new: JSONDocument, at path: String,
    depth: Int
  ) {
    if let left, let right, old[left] == new[right] { return }
    guard let left, let right, old.isContainer(left), old.nodes[left].kind == new.nodes[right].kind,
      depth < 20
    else {
      let sides = [left.map(old.brief), right.map(new.brief)].map { $0 ?? "(absent)" }
      if !sides[0].utf8.elementsEqual(sides[1].utf8) { add(path, sides[0], sides[1]) }
      return
    }
    let (before, after) = (old.members(of: left), new.members(of: right))
    guard old.nodes[left].kind == .object else {
      for (gone, come) in Self.hunks(
        before.map { old.brief($0.value).utf8.map(\.self) },
        after.map { new.brief($0.value).utf8.map(\.self) })
      {
        for offset in 0..<max(gone.count, come.count) {
          let (from, to) = (gone.dropFirst(offset).first, come.dropFirst(offset).first)
          compare(
            from.map { before[$0].value }, in: old, with: to.map { after[$0].value }, in: new,
            at: "\(path)[\(to ?? from ?? 0)]", depth: depth + 1)
        }
      }
      return
    }
    var (names, places): ([[UInt8]], [[UInt8]: (old: [Int], new: [Int])]) = ([], [:])
    for (document, members, isOld) in [(old, before, true), (new, after, false)] {
      for member in members {
        let name = member.name.map(document.content) ?? []
        if places[name] == nil { names.append(name) }
        if isOld {
          places[name, default: ([], [])].old.append(member.value)
        } else {
          places[name, default: ([], [])].new.append(member.value)
        }
      }
    }
    for name in names {
      let (from, to) = places[name] ?? ([], [])
      for repeated in 0..<max(from.count, to.count) {
        compare(
          from.dropFirst(repeated).first, in: old, with: to.dropFirst(repeated).first, in: new,
          at: path + MemberPath(steps: [.name(name)]).description, depth: depth + 1)
      }
    }
  }

  // MARK: Text

  private mutating func compareLines(_ old: [UInt8], _ new: [UInt8], of name: String) {
    let (before, after) = (
      old.split(separator: 10, omittingEmptySubsequences: false),
      new.split(separator: 10, omittingEmptySubsequences: false)
    )
    for (gone, come) in Self.hunks(before, after) {
      lines.append("\(name), line \(come.lowerBound + 1):")
      var texts = (before[gone] + after[come]).map {
        $0.last == 32 ? Spelling.quoted(Array($0)) : Self.printable($0)
      }
      if gone.count == 1 && come.count == 1 {
        texts = Excerpt.ofDifference(among: texts, width: max(width - 8, 24))
      }
      lines += texts.enumerated().map {
        ($0 < gone.count ? "  - " : "  + ") + DisplayWidth.shortened($1, to: width * 2)
      }
    }
  }

  private mutating func compareWords(_ old: [UInt8], _ new: [UInt8], of name: String) {
    let (before, after) = (Self.words(of: old), Self.words(of: new))
    var joined: [(gone: Range<Int>, come: Range<Int>)] = []
    for (gone, come) in Self.hunks(before, after) {
      guard let last = joined.last, gone.lowerBound - last.gone.upperBound <= Self.contextWords
      else {
        joined.append((gone, come))
        continue
      }
      joined[joined.count - 1] = (
        last.gone.lowerBound..<gone.upperBound, last.come.lowerBound..<come.upperBound
      )
    }
    func excerpt(_ words: [Piece], _ changed: Range<Int>) -> String {
      let shown = (changed.lowerBound - Self.contextWords..<changed.upperBound + Self.contextWords)
        .clamped(to: words.indices)
      return (shown.lowerBound > 0 ? "…" : "") + Self.printable(Piece(words[shown].joined()))
        + (shown.upperBound < words.count ? "…" : "")
    }
    for (gone, come) in joined {
      let sides = [excerpt(before, gone), excerpt(after, come)]
      // Space at an end would not show.
      let hidesSpace = sides.contains { $0.first == " " || $0.last == " " }
      add(
        name, hidesSpace ? "\"\(sides[0])\"" : sides[0], hidesSpace ? "\"\(sides[1])\"" : sides[1])
    }
  }

  /// Words, and the runs of spaces between them.
  private static func words(of text: [UInt8]) -> [Piece] {
    let starts = text.indices.filter { $0 == 0 || (text[$0] == 32) != (text[$0 - 1] == 32) }
    return zip(starts, starts.dropFirst() + [text.count]).map { text[$0..<$1] }
  }

  private static func printable(_ piece: Piece) -> String {
    var bytes: [UInt8] = []
    piece.withUnsafeBufferPointer { Quoting.appendEscaped($0, inQuotes: false, to: &bytes) }
    return String(decoding: bytes, as: UTF8.self)
  }

  /// The runs of `old` that became runs of `new`. Past the limit, one run from the first change to the last.
  private static func hunks<Element: Equatable>(_ old: [Element], _ new: [Element]) -> [(
    gone: Range<Int>, come: Range<Int>
  )] {
    let head = zip(old, new).prefix { $0 == $1 }.count
    let tail = zip(old[head...].reversed(), new[head...].reversed()).prefix { $0 == $1 }.count
    let (before, after) = (head..<old.count - tail, head..<new.count - tail)
    guard before.count + after.count <= comparedPieces else { return [(before, after)] }
    var hunks: [(gone: Range<Int>, come: Range<Int>)] = []
    for edit in editScript(from: Array(old[before]), to: Array(new[after])) where edit.mark != " " {
      let (left, right) = (head + edit.old, head + edit.new)
      var (gone, come) = (left..<left, right..<right)
      if let last = hunks.last, last.gone.upperBound == left, last.come.upperBound == right {
        (gone, come) = hunks.removeLast()
      }
      hunks.append(
        edit.mark == "-" ? (gone.lowerBound..<left + 1, come) : (gone, come.lowerBound..<right + 1))
    }
    return hunks
  }
}
