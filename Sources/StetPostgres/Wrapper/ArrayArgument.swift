import StetDrafts

/// One column of many rows as an array in the wire's binary form, where nothing needs escaping.
struct ArrayArgument {
  /// int8, bytea or text.
  private let element: UInt32
  private var bytes: [UInt8] = []

  init(of element: UInt32, count: Int) {
    self.element = element
    bytes.reserveCapacity(20 + count * 12)
    // One dimension, which may hold NULLs and counts from 1.
    for word in [1, 1, element, UInt32(truncatingIfNeeded: count), 1] { append(number: word) }
  }

  /// What is not of the element's kind goes as NULL, and so matches nothing.
  @inline(__always) mutating func append(_ cell: Cell) {
    switch cell {
    case .integer(let number) where element == TypeID.int8:
      append(number: 8 as Int32)
      append(number: number)
    case .text(let content) where element == TypeID.text,
      .blob(let content) where element == TypeID.bytea:
      append(number: Int32(truncatingIfNeeded: content.count))
      bytes.append(contentsOf: content)
    case .integer(let number) where element == TypeID.text:
      let digits = String(number).utf8
      append(number: Int32(digits.count))
      bytes.append(contentsOf: digits)
    default: append(number: -1 as Int32)
    }
  }

  func bind(to bindings: Bindings) -> String {
    let type =
      element == TypeID.int8
      ? TypeID.int8Array : element == TypeID.bytea ? TypeID.byteaArray : TypeID.textArray
    return bindings.add(binary: bytes, as: type)
  }

  @inline(__always) private mutating func append(number: some FixedWidthInteger) {
    withUnsafeBytes(of: number.bigEndian) { bytes.append(contentsOf: $0) }
  }
}
