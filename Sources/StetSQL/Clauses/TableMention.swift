/// A table's name where SQL reads or changes it.
package struct TableMention {
  package let span: Range<Int>
  package let schema: String?
  package let name: String
  package let isOnly: Bool

  /// Reads `name`, `schema.name` or `database.schema.name`.
  package init?(at start: Int, in tokens: SQLTokens) {
    var end = start + 1
    while tokens.has(".", at: end), tokens.identifier(at: end + 1) != nil { end += 2 }
    guard tokens.identifier(at: start) != nil, let name = tokens.identifier(at: end - 1) else {
      return nil
    }
    span = start..<end
    self.name = name
    isOnly = tokens.has("only", at: start - 1)
    schema = end - start > 1 ? tokens.identifier(at: end - 3) : nil
  }

  /// As a schema's entries have it.
  var fullName: String { [schema, name].compactMap(\.self).joined(separator: ".") }
}
