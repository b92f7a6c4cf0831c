import StetDrafts
import StetSQL
import StetValues

extension String {
  var asName: String { enclosed(in: "\"") }

  /// For SQL that people read: quoted only where it must be.
  var asReadableName: String {
    let isWord = utf8.allSatisfy { (97...122).contains($0) || (48...57).contains($0) || $0 == 95 }
    let isBare =
      isWord && first?.isNumber == false && !isReserved && UnsavedName.number(in: utf8) == nil
    return isBare ? self : asName
  }

  /// Whether PostgreSQL does not take it for a column's or a table's name. It must be in lower case.
  var isReserved: Bool { Self.reservedWords.contains(self[...]) }

  private static let reservedWords: Set<Substring> = Set(
    """
    all analyse analyze and any array as asc asymmetric authorization binary both case cast check
    collate collation column concurrently constraint create cross current_catalog current_date
    current_role current_schema current_time current_timestamp current_user default deferrable desc
    distinct do else end except false fetch for foreign freeze from full grant group having ilike in
    initially inner intersect into is isnull join lateral leading left like limit localtime
    localtimestamp natural not notnull null offset on only or order outer overlaps placing primary
    references regexp returning right select session_user similar some symmetric system_user table
    tablesample then to trailing true union unique user using variadic verbose when where window with
    """.split(whereSeparator: \.isWhitespace))
}

extension Value {
  /// On one line. Text has no type of its own, and so takes that of its column.
  var sqlLiteral: String {
    if let number = unsavedNumber { return UnsavedName.of(number) }
    switch self {
    case .null: return "NULL"
    case .integer(let number): return String(number)
    case .real(let number): return "'\(number)'"
    case .blob(let bytes): return "decode('\(bytes.hexDigits)', 'hex')"
    case .text(let bytes):
      let text = String(decoding: bytes, as: UTF8.self)
      let needsEscape = { (scalar: Unicode.Scalar) in scalar == "\\" || Quoting.isControl(scalar) }
      guard text.unicodeScalars.contains(where: needsEscape) else { return text.enclosed(in: "'") }
      let escaped = text.unicodeScalars.map { scalar in
        let digits = [
          UInt8(truncatingIfNeeded: scalar.value >> 8), UInt8(truncatingIfNeeded: scalar.value),
        ]
        return !needsEscape(scalar)
          ? String(scalar) : scalar == "\\" ? "\\\\" : "\\u" + digits.hexDigits
      }
      return "E" + escaped.joined().enclosed(in: "'")
    }
  }
}

extension SQLTokens {
  init(_ sql: String) {
    self.init(bytes: Array(sql.utf8), in: .postgres)
  }

}
