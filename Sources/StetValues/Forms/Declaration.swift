/// What a team knows of a database and its schema does not say. Names are as the database spells them.
package enum Declaration: Equatable, Sendable, CustomStringConvertible {
  case form(table: String, field: String, FormName)
  case reference(DeclaredReference)
  case check(table: String, expression: String)
  /// A revert leaves what triggers have written to it.
  case log(table: String)

  package var table: String {
    switch self {
    case .form(let table, _, _), .check(let table, _), .log(let table): table
    case .reference(let reference): reference.table
    }
  }

  /// The command that makes it.
  package var description: String {
    func path(_ names: String?...) -> String {
      names.compactMap { $0.map(Self.spelling) }.joined(separator: ".")
    }
    return switch self {
    case .form(let table, let field, let name): "declare \(path(table, field)) as \(name)"
    case .reference(let reference):
      "declare \(path(reference.table, reference.field)) references \(path(reference.parent, reference.parentField))"
        + reference.clauses.map { " " + $0 }.joined()
    case .check(let table, let expression): "declare \(path(table)) check \(expression)"
    case .log(let table): "declare \(path(table)) as log"
    }
  }

  private static func spelling(of name: String) -> String {
    guard name.isEmpty || !name.allSatisfy({ $0.isLetter || $0.isNumber || $0 == "_" }) else {
      return name
    }
    let escaped = name.unicodeScalars.map { scalar in
      scalar.value < 32
        ? "\\x" + [UInt8(scalar.value)].hexDigits
        : (scalar == "\"" || scalar == "\\" ? "\\" : "") + String(scalar)
    }
    return "\"\(escaped.joined())\""
  }
}
