/// Tab-separated files come in three kinds: with CSV's quotes, as stet writes them; with no quoting at
/// all; and with backslash escapes, as PostgreSQL's COPY does. These tell the cells that the kinds would
/// read differently.
enum TabbedText {
  enum Backslashes {
    case none
    /// Each of them starts an escape that COPY writes, such as `\n`.
    case allEscapes
    /// One does not, so COPY cannot have written the file.
    case plain
  }

  static func backslashes(in text: UnsafeBufferPointer<UInt8>) -> Backslashes {
    var found = Backslashes.none
    var index = 0
    while let backslash = text[index...].firstIndex(of: UInt8(ascii: "\\")) {
      guard backslash + 1 < text.count, "\\bfnrtv".utf8.contains(text[backslash + 1]) else {
        return .plain
      }
      found = .allEscapes
      index = backslash + 2
    }
    return found
  }

  /// The cells that a quoted text would be if its quotes were just characters, provided that all its lines
  /// would then be whole rows. Each comes with its position in its row.
  ///
  /// In a file of two columns, the second cell of `1⇥"5 inch⏎2⇥nail⏎3⇥6 inch"` gives `5 inch` at 1, `2` at
  /// 0, `nail` at 1, `3` at 0 and `6 inch` at 1.
  static func cellsOfSwallowedRows(in text: UnsafeBufferPointer<UInt8>, position: Int, width: Int)
    -> [(position: Int, text: Range<Int>)]?
  {
    guard width > 1, text.contains(10), text.contains(9) else { return nil }
    var cells: [(position: Int, text: Range<Int>)] = []
    var current = position
    var start = 0
    for index in text.indices where text[index] == 9 || text[index] == 10 {
      guard (text[index] == 10) == (current == width - 1) else { return nil }
      cells.append((current, start..<index))
      current = (current + 1) % width
      start = index + 1
    }
    return current == position ? cells + [(current, start..<text.count)] : nil
  }
}
