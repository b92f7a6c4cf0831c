import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// The widths of a table's columns, and how a row is set in them.
struct Grid {
  struct Track {
    var width: Int
    let isNumeric: Bool
    /// Past this width a cell is shortened. Nil where nothing may be lost.
    var limit: Int?
  }

  /// The columns that fit the window.
  private(set) var columns: [Track]

  private static let gap: Int = 2
  /// One long cell must not pad every other row.
  private static let widestPadded: Int = 120
  private static let widestWhole: Int = 36
  private static let readableCell: Int = 16
  private static let shortestCell: Int = 10
  private static let roomForLaterNumbers: Int = 7

  /// `rows` starts with the headers. `mayGrow` says that more rows can follow them.
  init(_ fields: [Field], rows: [[[UInt8]]], window: Int?, mayGrow: Bool) {
    columns = fields.indices.map { position in
      let width = rows.map { $0[position].withUnsafeBufferPointer(DisplayWidth.of) }.max() ?? 0
      let values = rows.dropFirst().map { $0[position] }.filter { !$0.elementsEqual("null".utf8) }
      let isNumeric =
        [.integer, .real, .numeric, .native(.number)].contains(fields[position].form)
        || (fields[position].form == .untyped && !values.isEmpty
          && values.allSatisfy { $0.withUnsafeBufferPointer { Numeral($0) } != nil })
      return Track(
        width: window == nil ? min(width, Self.widestPadded) : width, isNumeric: isNumeric)
    }
    if let window { fit(fields, in: window - 1, mayGrow: mayGrow) }
  }

  private mutating func fit(_ fields: [Field], in window: Int, mayGrow: Bool) {
    for index in columns.indices where mayGrow && columns[index].isNumeric {
      columns[index].width = max(columns[index].width, Self.roomForLaterNumbers)
    }
    // Half a number or date misleads, and the first column is mostly the key, which gets typed.
    func width(of index: Int, cappedAt cap: Int) -> Int {
      let isDate = if case .date = fields[index].form { true } else { false }
      let isWhole = index == 0 || isDate || columns[index].isNumeric
      return min(columns[index].width, isWhole ? max(cap, min(Self.widestWhole, window)) : cap)
    }
    func total(cappedAt cap: Int) -> Int {
      columns.indices.reduce(-Self.gap) { $0 + Self.gap + width(of: $1, cappedAt: cap) }
    }
    // Cells get very short only if that makes room for every column.
    if total(cappedAt: Self.shortestCell) > window {
      while columns.count > 1 && total(cappedAt: Self.readableCell) > window {
        columns.removeLast()
      }
    }
    let cap = (2...max(window, 2)).last { total(cappedAt: $0) <= window } ?? 2
    let spare = mayGrow ? max(window - total(cappedAt: cap), 0) / max(columns.count, 1) : 0
    for index in columns.indices {
      let isNumeric = columns[index].isNumeric
      let width = width(of: index, cappedAt: cap) + (isNumeric ? 0 : min(spare, Self.readableCell))
      columns[index].width = width
      columns[index].limit = isNumeric ? max(width, Self.widestWhole) : width
    }
  }

  /// `append` adds the text of the cell at a position.
  @inline(__always)
  func appendRow(to bytes: inout [UInt8], _ append: (Int, inout [UInt8]) -> Void) {
    withUnsafeTemporaryAllocation(of: Span.self, capacity: columns.count) { cells in
      var (shift, owed) = (0, 0)
      for position in columns.indices {
        let (column, start) = (columns[position], bytes.count)
        append(position, &bytes)
        var width = bytes.withUnsafeBufferPointer { DisplayWidth.of($0.part(start..<$0.count)) }
        if let limit = column.limit, width > limit {
          width = Self.shorten(&bytes, from: start, to: limit)
        }
        let padding = max(column.width - width, 0)
        // Spaces are owed until something follows them, so that no line ends in any.
        let spaces = width == 0 ? 0 : owed + (column.isNumeric ? padding : 0)
        owed += Self.gap + padding - spaces
        shift += spaces
        cells.initializeElement(at: position, to: (start, bytes.count - start, spaces))
      }
      Self.spread(UnsafeBufferPointer(rebasing: cells[..<columns.count]), by: shift, in: &bytes)
    }
  }

  /// Where a cell's text stands, and how many spaces belong before it.
  private typealias Span = (start: Int, count: Int, spaces: Int)

  /// Moves the cells apart, the last one first, so that each is copied only once.
  private static func spread(
    _ cells: UnsafeBufferPointer<Span>, by total: Int, in bytes: inout [UInt8]
  ) {
    // Appending a buffer is quicker than appending `repeatElement`.
    withUnsafeTemporaryAllocation(of: UInt8.self, capacity: total) { room in
      room.initialize(repeating: 0x20)
      bytes.append(contentsOf: UnsafeBufferPointer(room))
    }
    bytes.withUnsafeMutableBytes { line in
      guard let base = line.baseAddress else { return }
      var shift = total
      for cell in cells.reversed() where shift > 0 {
        memmove(base + cell.start + shift, base + cell.start, cell.count)
        shift -= cell.spaces
        memset(base + cell.start + shift, 0x20, cell.spaces)
      }
    }
  }

  private static func shorten(_ bytes: inout [UInt8], from start: Int, to limit: Int) -> Int {
    let text = DisplayWidth.shortened(String(decoding: bytes[start...], as: UTF8.self), to: limit)
    bytes.replaceSubrange(start..., with: text.utf8)
    return DisplayWidth.of(text)
  }
}
