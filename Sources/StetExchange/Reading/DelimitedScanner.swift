import StetDrafts

/// Splits CSV or TSV into rows of cells.
struct DelimitedScanner {
  struct Span {
    let range: Range<Int>
    let isQuoted: Bool
  }

  /// SQLite allows no more columns than this.
  private static let maximumCells: Int = 32_767
  /// A blob takes two digits a byte.
  private static let maximumCellBytes: Int = 2 * Limits.fieldBytes + 32

  private let input: InputWindow
  let separator: UInt8
  /// The cells of the current row, end to end and without their quotes.
  private(set) var content: [UInt8] = []
  private(set) var cells: [Span] = []
  /// The line on which the current row starts.
  private(set) var line: Int = 0
  private var nextLine: Int = 1

  init(_ input: InputWindow, separator: UInt8) {
    self.input = input
    self.separator = separator
  }

  var holdsOnlySpace: Bool { content.allSatisfy { $0 == 32 || $0 == 9 } }

  /// Reads the next row. False at the end of the input.
  mutating func advance() throws -> Bool {
    content.removeAll(keepingCapacity: true)
    cells.removeAll(keepingCapacity: true)
    line = nextLine
    guard try input.peek() != nil else { return false }
    while let stop = try readCell() {
      input.skip()
      guard stop == separator else {
        if stop == 13 { _ = try input.take("\n") }
        nextLine += 1
        break
      }
      guard cells.count < Self.maximumCells else {
        throw Refusal(line: line, .tooManyCells)
      }
    }
    return true
  }

  /// Returns the separator or line end that follows the cell, or nil at the end of the input.
  private mutating func readCell() throws -> UInt8? {
    let start = content.count
    let limit = start + Self.maximumCellBytes
    let separator = separator
    while content.count <= limit, try input.take(" ") { content.append(32) }
    let isQuoted = try input.take("\"")
    let stop: UInt8?
    if isQuoted {
      content.removeLast(content.count - start)
      stop = try readQuoted(limit: limit)
    } else {
      stop = try input.copy(to: &content, limit: limit) { $0 == separator || $0 == 10 || $0 == 13 }
    }
    guard content.count <= limit else { throw Refusal(line: line, .cellTooLong) }
    cells.append(Span(range: start..<content.count, isQuoted: isQuoted))
    return stop
  }

  private mutating func readQuoted(limit: Int) throws -> UInt8? {
    let opened = nextLine
    let quote = UInt8(ascii: "\"")
    while true {
      let stop = try input.copy(to: &content, limit: limit) { $0 == quote || $0 == 10 || $0 == 13 }
      guard let stop else {
        if content.count > limit { throw Refusal(line: opened, .cellTooLong) }
        throw Refusal(line: opened, .unclosedQuote)
      }
      input.skip()
      if stop == quote {
        guard try input.take("\"") else { break }
      } else if try stop == 10 || input.peek() != 10 {
        nextLine += 1
      }
      content.append(stop)
    }
    while try input.take(" ") {}
    guard let next = try input.peek() else { return nil }
    guard next == separator || next == 10 || next == 13 else {
      throw Refusal(line: opened, .textAfterQuote)
    }
    return next
  }
}
