/// The storage class that SQLite prefers for a column.
package enum Affinity: String, Sendable {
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
}

extension String {
  /// Whether `part` occurs in this text, byte for byte.
  package func holds(_ part: String) -> Bool {
    utf8.indices.contains { utf8[$0...].starts(with: part.utf8) }
  }
}
