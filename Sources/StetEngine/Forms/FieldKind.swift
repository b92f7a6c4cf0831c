import StetDrafts

/// How a field's values are typed and shown.
package enum FieldKind: Equatable, Sendable {
  case integer, real, numeric, text, blob, untyped, boolean
  /// A 16-byte blob, shown in the usual hexadecimal groups.
  case uuid
  case date(DateForm)

  /// Declared types that have numeric affinity and mean it, unlike `STRING`, `UUID` or `JSON`.
  private static let numberTypes: [String] = ["NUM", "DEC", "MONEY", "CURRENCY", "SERIAL", "YEAR"]
  private static let textTypes: [String] = ["STR", "UUID", "GUID", "JSON", "ENUM"]

  /// The kind of a column whose type does not settle it. `sample` gives a few of its values, and is called only
  /// where the declaration leaves a doubt.
  package static func infer(
    name: String, declaredType: String, affinity: Affinity, defaultSQL: String?,
    sample: () throws -> Sample
  ) rethrows -> FieldKind {
    let type = declaredType.uppercased()
    if affinity.isNumeric && (type.hasPrefix("BOOL") || type == "BIT") {
      let values = try sample().values
      return values.isEmpty || values.contains(where: \.isNumber) ? .boolean : .text
    }
    let label = type + " " + name.uppercased()
    if affinity != .text && (label.holds("UUID") || label.holds("GUID")) {
      let values = try sample().values
      if !values.isEmpty && values.allSatisfy(\.isSixteenBytes) { return .uuid }
    }
    let mayHoldText = affinity == .numeric && !numberTypes.contains(where: type.holds)
    let evidence = DateEvidence(
      name: name, type: type, affinity: mayHoldText ? .blob : affinity, defaultSQL: defaultSQL)
    if let form = try evidence.form(sample: sample) { return .date(form) }
    switch affinity {
    case .integer: return .integer
    case .real: return .real
    case .text: return .text
    case .blob: return type.holds("BLOB") ? .blob : .untyped
    case .numeric:
      if !mayHoldText { return .numeric }
      if textTypes.contains(where: type.holds) { return .text }
      let values = try sample().values
      return !values.isEmpty && values.allSatisfy(\.isNumber) ? .numeric : .text
    }
  }
}

extension Value {
  fileprivate var isNumber: Bool {
    switch self {
    case .integer, .real: true
    default: false
    }
  }

  fileprivate var isSixteenBytes: Bool {
    if case .blob(let bytes) = self { bytes.count == 16 } else { false }
  }
}
