/// One of SQLite's five storage classes.
///
/// Text is held and compared as bytes: a database may hold text that is not UTF-8, and `String`
/// would equate spellings that SQLite tells apart.
public enum Value: Sendable {
  case null
  case integer(Int64)
  case real(Double)
  case text([UInt8])
  case blob([UInt8])

  /// The text value that holds `string` as UTF-8.
  public init(_ string: String) {
    self = .text(Array(string.utf8))
  }

  /// The text, with invalid UTF-8 replaced, or nil for another storage class.
  public var string: String? {
    guard case .text(let bytes) = self else { return nil }
    return String(decoding: bytes, as: UTF8.self)
  }

  /// The integer, or nil for another storage class.
  public var integer: Int64? {
    guard case .integer(let number) = self else { return nil }
    return number
  }

  @inlinable public var isNull: Bool {
    if case .null = self { true } else { false }
  }
}

extension Value: Hashable {
  /// Values are equal when they are stored alike, so 1 differs from 1.0.
  public static func == (left: Value, right: Value) -> Bool {
    switch (left, right) {
    case (.null, .null): true
    case (.integer(let left), .integer(let right)): left == right
    case (.real(let left), .real(let right)): left.bitPattern == right.bitPattern
    case (.text(let left), .text(let right)), (.blob(let left), .blob(let right)): left == right
    default: false
    }
  }
}
