import StetDrafts

/// Reads a `bplist00` file one item at a time.
///
/// Containers hold the numbers of their items, so reading never recurses. Items may be shared,
/// which lets a small file describe a huge tree: every read is charged to an allowance.
final class BinaryPropertyList {
  enum Item {
    case null
    /// Booleans are 0 and 1, and a date is its seconds since 2001.
    case scalar(Value)
    /// A keyed archive's pointer to one of its objects.
    case uid(Int)
    case array([Int])
    case dictionary(keys: [Int], values: [Int])
  }

  private static let signature: [UInt8] = Array("bplist00".utf8)
  private static let trailerSize: Int = 32
  private static let damaged: Refusal = Refusal(.damagedPropertyList)

  private let bytes: [UInt8]
  private var offsetSize: Int = 0
  private var referenceSize: Int = 0
  private var itemCount: Int = 0
  private var offsetTable: Int = 0
  private var allowance: Int
  private(set) var top: Int = 0

  init(_ bytes: [UInt8]) throws(Refusal) {
    guard bytes.starts(with: Self.signature) else {
      throw Refusal(.notPropertyList)
    }
    guard bytes.count > Self.trailerSize else { throw Self.damaged }
    self.bytes = bytes
    allowance = min(16 * bytes.count, 4_000_000)
    let trailer = bytes.count - Self.trailerSize
    offsetSize = Int(bytes[trailer + 6])
    referenceSize = Int(bytes[trailer + 7])
    itemCount = try size(at: trailer + 8, width: 8)
    top = try size(at: trailer + 16, width: 8)
    offsetTable = try size(at: trailer + 24, width: 8)
  }

  func item(_ number: Int) throws(Refusal) -> Item {
    guard number < itemCount else { throw Self.damaged }
    try spend(1)
    let offset = try size(at: offsetTable + number * offsetSize, width: offsetSize)
    let marker = try unsigned(at: offset, width: 1)
    let detail = Int(marker & 0xF)
    let start = offset + 1
    switch (marker >> 4, detail) {
    case (0x0, 0): return .null
    case (0x0, 8), (0x0, 9): return .scalar(.integer(Int64(detail - 8)))
    case (0x1, 0...3):
      return .scalar(.integer(Int64(bitPattern: try unsigned(at: start, width: 1 << detail))))
    case (0x1, 4):
      return .scalar(.integer(Int64(bitPattern: try unsigned(at: start + 8, width: 8))))
    case (0x2, 2):
      return .scalar(.real(Double(Float(bitPattern: UInt32(try unsigned(at: start, width: 4))))))
    case (0x2, 3), (0x3, 3):
      return .scalar(.real(Double(bitPattern: try unsigned(at: start, width: 8))))
    case (0x4, _): return .scalar(.blob(Array(bytes[try contents(start, detail, unitSize: 1)])))
    case (0x5, _): return .scalar(.text(Array(bytes[try contents(start, detail, unitSize: 1)])))
    case (0x6, _):
      let range = try contents(start, detail, unitSize: 2)
      let units = stride(from: range.lowerBound, to: range.upperBound, by: 2).map {
        UInt16(bytes[$0]) << 8 | UInt16(bytes[$0 + 1])
      }
      return .scalar(Value(String(decoding: units, as: UTF16.self)))
    case (0x8, _): return .uid(try size(at: start, width: detail + 1))
    case (0xA, _): return .array(try references(start, detail, perEntry: 1))
    case (0xD, _):
      let entries = try references(start, detail, perEntry: 2)
      let half = entries.count / 2
      return .dictionary(keys: Array(entries[..<half]), values: Array(entries[half...]))
    default: throw Self.damaged
    }
  }

  private func spend(_ steps: Int) throws(Refusal) {
    allowance -= steps
    guard allowance >= 0 else { throw Refusal(.tooRepetitive) }
  }

  private func references(_ start: Int, _ detail: Int, perEntry: Int) throws(Refusal) -> [Int] {
    guard referenceSize > 0 else { throw Self.damaged }
    let range = try contents(start, detail, unitSize: referenceSize * perEntry)
    try spend(range.count / referenceSize)
    return try stride(from: range.lowerBound, to: range.upperBound, by: referenceSize)
      .map { offset throws(Refusal) in try size(at: offset, width: referenceSize) }
  }

  /// The bytes of an item whose length is in its marker or, from 15 on, in an integer after it.
  private func contents(_ start: Int, _ detail: Int, unitSize: Int) throws(Refusal) -> Range<Int> {
    var (start, count) = (start, detail)
    if detail == 0xF {
      let width = 1 << Int(try unsigned(at: start, width: 1) & 0xF)
      count = try size(at: start + 1, width: width)
      start += 1 + width
    }
    let end = start + count * unitSize
    guard end <= bytes.count else { throw Self.damaged }
    try spend((end - start) / 16)
    return start..<end
  }

  /// A count, an offset or an item's number. None can pass the file's size, so sums cannot overflow.
  private func size(at offset: Int, width: Int) throws(Refusal) -> Int {
    let number = try unsigned(at: offset, width: width)
    guard number <= bytes.count else { throw Self.damaged }
    return Int(number)
  }

  private func unsigned(at offset: Int, width: Int) throws(Refusal) -> UInt64 {
    guard width >= 1, width <= 8, offset + width <= bytes.count else { throw Self.damaged }
    var number: UInt64 = 0
    for index in offset..<offset + width { number = number << 8 | UInt64(bytes[index]) }
    return number
  }
}
