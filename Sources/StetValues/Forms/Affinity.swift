import StetDrafts

/// The storage class that a column prefers. One that keeps whatever it is given has `blob`.
@usableFromInline package enum Affinity: String, Sendable {
  case integer, real, numeric, text, blob

  /// The rules of "Datatypes In SQLite", section 3.1.
  package init(declaredType: String, isStrict: Bool = false) {
    let type = declaredType.uppercased()
    func has(_ parts: String...) -> Bool { parts.contains { type.holds($0) } }
    if has("INT") {
      self = .integer
    } else if has("CHAR", "CLOB", "TEXT") {
      self = .text
    } else if has("BLOB") || type.isEmpty || (isStrict && type == "ANY") {
      self = .blob
    } else {
      self = has("REAL", "FLOA", "DOUB") ? .real : .numeric
    }
  }

  package var isNumeric: Bool { self != .text && self != .blob }

  /// Whether such a column is sure to store `cell` as it is. Most values pass, and are not copied.
  @inlinable @inline(__always) package func keeps(_ cell: Cell) -> Bool {
    switch (cell, self) {
    case (.null, _), (.blob, _), (.unsavedKey, _), (_, .blob), (.text, .text): true
    case (.integer, .integer), (.integer, .numeric): true
    case (.real(let number), .real): number != 0
    default: false
    }
  }
}
