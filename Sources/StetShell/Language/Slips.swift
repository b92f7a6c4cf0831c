import StetDrafts
import StetStore
import StetValues

/// Typed text that is almost surely not meant as the value that it would be. Quotes say that it is.
struct Slips {
  private let typed: [UInt8]
  private let field: Field
  private let table: Table

  init(in typed: [UInt8], for field: Field, of table: Table) {
    self.typed = typed
    self.field = field
    self.table = table
  }

  func refuse(with store: Store) throws {
    if isWindowsPathWithEscapes { throw Refusal(.windowsPath(field: field.name)) }
    guard ValueReader.unquoted(typed) == nil else { return }
    let quote = UInt8(ascii: "\"")
    if typed.first == quote && typed.count(where: { $0 == quote }) == 1 { throw slip(.openQuote) }
    if typed.contains(13) { throw Refusal(.carriageReturns) }
    guard field.form != .integer, field.mayHoldMisfits || field.form == .text else { return }

    let spaced = typed.withUnsafeBufferPointer(\.isPlainASCII) ? typed : try withPlainSpaces()
    guard let lookalike = store.dialect.lookalike(spaced, in: table) else { return }
    throw slip(lookalike == .expression ? .expression : .statement)
  }

  /// A space that parts no words is a slip before a value, or before the next field of `add`.
  private func withPlainSpaces() throws -> [UInt8] {
    let scalars = String(decoding: typed, as: UTF8.self).unicodeScalars
    let parts = scalars.split(omittingEmptySubsequences: false, whereSeparator: \.isOddSpace).map(
      String.init)
    let startsField = { (part: String) in
      part.contains("=") && table.field(named: String(part.prefix { $0 != "=" })) != nil
    }
    if let space = scalars.first(where: \.isOddSpace),
      parts[0].isEmpty || parts.dropFirst().contains(where: startsField)
    {
      throw Refusal(.oddSpace(code: space.value, cause: slip(.oddSpace)))
    }
    return Array(parts.joined(separator: " ").utf8)
  }

  /// `"C:\temp\new"` would have a tab and a line break, and `"\\server\share"` would lose a backslash. Where the
  /// backslash after the drive or the server is doubled, the escapes are meant.
  private var isWindowsPathWithEscapes: Bool {
    let backslash = UInt8(ascii: "\\")
    guard typed.count > 5, typed[0] == UInt8(ascii: "\""), typed.last == typed[0] else {
      return false
    }
    let inner = typed.dropFirst().dropLast()
    var rest = inner.dropFirst(2)
    if inner.starts(with: [backslash, backslash]) {
      rest = rest.drop { $0.isLetter || "0123456789.-_".utf8.contains($0) }
      guard rest.count < inner.count - 2 else { return false }
    } else if !typed[1].isLetter || typed[2] != UInt8(ascii: ":") {
      return false
    }
    return rest.first == backslash && rest.dropFirst().first != backslash
      && ValueReader.unquoted(typed) != Array(inner)
  }

  private func slip(_ kind: CommandProblem.Slip) -> Refusal {
    Refusal(.slip(kind, field: Spelling.name(field.name)))
  }
}

extension UInt8 {
  fileprivate var isLetter: Bool { (self | 0x20) &- 97 < 26 }
}

extension Unicode.Scalar {
  var isOddSpace: Bool {
    !isASCII && (properties.generalCategory == .spaceSeparator || value == 0x200B)
  }
}
