/// A cell's place, as in `B3`.
struct CellAddress {
  /// From 0.
  let column: Int
  /// From 1, or 0 if the text has none.
  let row: Int

  /// Whatever does not start with a letter is in the column -1.
  @inline(__always) init(_ text: some Collection<UInt8>) {
    var column = 0
    var row = 0
    // No address is longer than `$XFD$1048576`.
    for byte in text.prefix(12) {
      if byte &- 48 < 10 {
        row = row &* 10 &+ Int(byte &- 48)
      } else if byte >= 65 {
        column = column &* 26 &+ Int(byte & 31)
      }
    }
    self.column = column - 1
    self.row = row
  }

  /// The corners of a range such as `B2:C9`.
  static func corners(of range: some Collection<UInt8>) -> (first: CellAddress, last: CellAddress)?
  {
    let parts = range.split(separator: UInt8(ascii: ":"))
    return parts.count == 2 ? (CellAddress(parts[0]), CellAddress(parts[1])) : nil
  }
}
