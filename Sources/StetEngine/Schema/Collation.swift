import StetDrafts
import StetValues

/// A collation of the application's, which only the engine can run.
package struct LoadedCollation: Hashable {
  package let name: String
  /// The same text for all that compare as equal.
  let representative: (Value) -> Value
  let precedes: (Value, Value) -> Bool

  package init(
    name: String, representative: @escaping (Value) -> Value,
    precedes: @escaping (Value, Value) -> Bool
  ) {
    self.name = name
    self.representative = representative
    self.precedes = precedes
  }

  package static func == (left: Self, right: Self) -> Bool { left.name == right.name }

  package func hash(into hasher: inout Hasher) { hasher.combine(name) }
}

/// An equality that only the engine can decide, such as a server's for `numeric`, or for text under a
/// collation that ignores case. It keeps the engine's answers, so each value is asked about once.
package final class AskedCollation: Hashable {
  private var representatives: [Value: Value] = [:]

  package init() {}

  /// The same value for all that are equal, once `StackView.learn` has asked about this one.
  func representative(of value: Value) -> Value { representatives[value] ?? value }

  /// The texts that have no answer yet, each once.
  func unknown(among values: [Value]) -> [Value] {
    var distinct: Set<Value> = []
    return values.filter { value in
      guard case .text = value else { return false }
      return representatives[value] == nil && distinct.insert(value).inserted
    }
  }

  func remember(_ answers: [Value], for values: [Value]) {
    for (value, answer) in zip(values, answers) { representatives[value] = answer }
  }

  package static func == (left: AskedCollation, right: AskedCollation) -> Bool { left === right }

  package func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }
}

/// How text is compared.
package enum Collation: Hashable {
  case binary, nocase, rtrim
  case loaded(LoadedCollation)
  case asked(AskedCollation)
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

  package var isAsked: Bool {
    if case .asked = self { true } else { false }
  }

  package var isBuiltIn: Bool { [.binary, .nocase, .rtrim].contains(self) }

  /// One value for all those that compare as equal.
  package func fold(_ value: Value) -> Value {
    switch (value, self) {
    case (.real(let number), _): Int64(exactly: number).map(Value.integer) ?? value
    case (.text, .loaded(let collation)): collation.representative(value)
    case (.text, .asked(let collation)): collation.representative(of: value)
    case (.text(let bytes), .nocase): .text(bytes.map(\.asciiLowercased))
    case (.text(let bytes), .rtrim):
      .text(Array(bytes[..<(bytes.lastIndex { $0 != UInt8(ascii: " ") }.map { $0 + 1 } ?? 0)]))
    default: value
    }
  }

  /// The order of values in UTF-8: NULL, numbers, text, blobs.
  package func precedes(_ left: Value, _ right: Value) -> Bool {
    if case (.loaded(let collation), .text, .text) = (self, left, right) {
      return collation.precedes(left, right)
    }
    return switch (fold(left), fold(right)) {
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
