import StetDrafts

/// How text is compared.
package enum Collation: Hashable {
  case binary, nocase, rtrim
  /// One that only the application has.
  case missing(String)

  package init(_ name: String?) {
    switch name?.uppercased() {
    case nil, "BINARY": self = .binary
    case "NOCASE": self = .nocase
    case "RTRIM": self = .rtrim
    default: self = .missing(name ?? "")
    }
  }

  package var missingName: String? {
    if case .missing(let name) = self { name } else { nil }
  }

  /// One value for all those that compare as equal.
  package func fold(_ value: Value) -> Value {
    switch (value, self) {
    case (.real(let number), _): Int64(exactly: number).map(Value.integer) ?? value
    case (.text(let bytes), .nocase): .text(bytes.map(\.asciiLowercased))
    case (.text(let bytes), .rtrim):
      .text(Array(bytes[..<(bytes.lastIndex { $0 != UInt8(ascii: " ") }.map { $0 + 1 } ?? 0)]))
    default: value
    }
  }

  /// The order of values in UTF-8: NULL, numbers, text, blobs.
  package func precedes(_ left: Value, _ right: Value) -> Bool {
    switch (fold(left), fold(right)) {
    case (.integer(let left), .integer(let right)): left < right
    case (.real(let left), .real(let right)): left < right
    // Folding has left only reals that have a fraction or lie beyond every integer.
    case (.integer(let left), .real(let right)): Double(left) <= right && right > -0x1p63
    case (.real(let left), .integer(let right)): left < Double(right)
    case (.text(let left), .text(let right)), (.blob(let left), .blob(let right)):
      left.lexicographicallyPrecedes(right)
    case (_, .null), (.blob, _), (.text, .integer), (.text, .real): false
    default: true
    }
  }
}
