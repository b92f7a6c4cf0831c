/// The key that a save will assign. It is a kind of cell of its own, so no data can be taken for it,
/// and `new1` is only how people type and see it.
///
/// `Value` is public and cannot gain a case. There the key travels as a NaN, which SQLite never
/// stores or returns.
extension Value {
  @inlinable static var unsavedKeyBits: UInt64 { 0x7FFC_57E7 << 32 }

  @inlinable package static func unsavedKey(_ number: Int) -> Value {
    .real(Double(bitPattern: unsavedKeyBits | UInt64(UInt32(truncatingIfNeeded: number))))
  }

  /// The number of the unsaved row whose key this is.
  @inlinable package var unsavedNumber: Int? {
    guard case .real(let box) = self, box.bitPattern & ~0xFFFF_FFFF == Self.unsavedKeyBits else {
      return nil
    }
    return Int(box.bitPattern & 0xFFFF_FFFF)
  }

  /// The same value, with an unsaved key as the text that people see.
  package var spelled: Value { unsavedNumber.map { Value(UnsavedName.of($0)) } ?? self }
}

/// `new1`, `new2` and so on.
package enum UnsavedName {
  package static func of(_ number: Int) -> String { "new\(number)" }

  /// The 3 of `new3`.
  package static func number(in text: some Collection<UInt8>) -> Int? {
    let digits = text.dropFirst(3)
    guard text.starts(with: "new".utf8), let first = digits.first,
      (UInt8(ascii: "1")...UInt8(ascii: "9")).contains(first)
    else { return nil }
    return Int(String(decoding: digits, as: UTF8.self))
  }

  /// The number that a text value spells.
  package static func number(spelledBy value: Value) -> Int? {
    if case .text(let bytes) = value { number(in: bytes) } else { nil }
  }
}

extension Cell {
  /// Calls `body` with this cell, or with the text that people see for an unsaved key.
  package func withSpelling<Result>(_ body: (Cell) throws -> Result) rethrows -> Result {
    guard case .unsavedKey(let number) = self else { return try body(self) }
    return try Value(UnsavedName.of(number)).withCell(body)
  }
}

extension Record {
  /// Calls `body` with each column that holds an unsaved key, and the number of that key's row.
  @inlinable package func forEachUnsavedKey(_ body: (Int, Int) throws -> Void) rethrows {
    try forEachCell { if case .unsavedKey(let number) = $1 { try body($0, number) } }
  }

  package var holdsUnsavedKey: Bool {
    var found = false
    forEachUnsavedKey { _, _ in found = true }
    return found
  }
}
