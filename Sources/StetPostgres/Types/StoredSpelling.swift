import StetDrafts
import StetValues

/// Tells the commonest values that a type stores just as they are spelled, which then need no trip to
/// the server. In doubt it says no.
struct StoredSpelling {
  private enum Rule {
    case integer(ClosedRange<Int64>)
    case text(limit: Int, isPadded: Bool, takesAllLetters: Bool)
    /// With no scale, any number of decimals.
    case decimal(wholeDigits: Int, scale: Int?)
    case float(digits: Int)
    case date(DateStyle)
    case truth, uuid, bytes, none
  }

  private let rule: Rule

  init(of type: ColumnType, holdsUTF8: Bool) {
    let (precision, scale) = ((type.modifier - 4) >> 16, (type.modifier - 4) & 0xFFFF)
    switch type.id {
    case TypeID.numeric where type.modifier < 0: rule = .decimal(wholeDigits: 100, scale: nil)
    case TypeID.numeric where scale < precision:
      rule = .decimal(wholeDigits: precision - scale, scale: scale)
    case TypeID.float4: rule = .float(digits: 6)
    case TypeID.float8: rule = .float(digits: 15)
    case TypeID.bool: rule = .truth
    case TypeID.uuid: rule = .uuid
    case TypeID.bytea: rule = .bytes
    case _ where type.isText:
      let isPadded = type.id == TypeID.bpchar && type.length != nil
      rule = .text(limit: type.length ?? .max, isPadded: isPadded, takesAllLetters: holdsUTF8)
    default: rule = type.range.map(Rule.integer) ?? type.dateStyle.map(Rule.date) ?? .none
    }
  }

  func keeps(_ cell: Cell) -> Bool {
    switch (cell, rule) {
    case (.null, _), (.unsavedKey, .integer), (.blob, .bytes): true
    case (.integer(let number), .integer(let range)): range.contains(number)
    case (.text(let text), _): keeps(text)
    default: false
    }
  }

  private func keeps(_ text: UnsafeBufferPointer<UInt8>) -> Bool {
    switch rule {
    case .text(let limit, let isPadded, let takesAllLetters):
      guard text.isPlainASCII || (takesAllLetters && !text.contains(0) && text.isValidUTF8) else {
        return false
      }
      guard isPadded || text.count > limit else { return true }
      let count = text.count { !UTF8.isContinuation($0) }
      return isPadded ? count == limit : count <= limit
    case .decimal(let wholeDigits, let scale):
      return Self.digits(of: text).map {
        $0.whole <= wholeDigits && $0.decimals == scale ?? min($0.decimals, 100)
      } == true
    case .float(let digits):
      // Smaller and larger ones get an exponent.
      return Self.digits(of: text).map {
        $0.whole + $0.decimals <= digits && ($0.decimals == 0 || text.last != 48)
          && !text.drop { $0 == UInt8(ascii: "-") }.starts(with: "0.000".utf8)
      } == true
    case .date(let style): return WrittenDate(text)?.isSpelled(text, in: style) == true
    case .truth:
      return text.count == 1 && (text[0] == UInt8(ascii: "t") || text[0] == UInt8(ascii: "f"))
    case .uuid:
      return WrittenUUID(text).map { UUIDLayout.lowercase.text(of: $0.bytes).elementsEqual(text) }
        == true
    case .integer, .bytes, .none: return false
    }
  }

  /// Nil unless it is plain digits with no spare zero in front, and no minus before a zero.
  private static func digits(of text: UnsafeBufferPointer<UInt8>) -> (whole: Int, decimals: Int)? {
    let start = text.first == UInt8(ascii: "-") ? 1 : 0
    let point = text.firstIndex(of: UInt8(ascii: ".")) ?? text.count
    guard point > start, point != text.count - 1, text[start] != 48 || point == start + 1,
      (start..<text.count).allSatisfy({ $0 == point || text[$0] &- 48 < 10 }),
      start == 0 || text.contains(where: { $0 > 48 })
    else { return nil }
    return (point - start, max(text.count - point - 1, 0))
  }

}
