import StetValues

/// One place in a command's form.
enum Slot: Equatable {
  case keywords([String])
  case command, table, key, field, value, assignments, expression, statement, path
  /// `TABLE.FIELD`, and `FIELD,…` of the table that the line names.
  case qualifiedField, fields
  /// `(FIELD, …)` and `FIELD.PATH`.
  case fieldList, member
  /// A table that a junction joins to the selected one, and tables that refer to the one that the line names.
  case linked, children
  /// A table, or a relationship of any entity.
  case related
  /// A second database, by its `@name` or its path.
  case source
  /// A number or a note: nothing can be offered.
  case other

  private static let placeholders: [Substring: Slot] = [
    "COMMAND": .command, "TABLE": .table, "KEY": .key, "FIELD": .field, "VALUE": .value,
    "FIELD=VALUE": .assignments, "EXPR": .expression, "STATEMENT": .statement, "PATH": .path,
    "OLD": .path, "PARENT": .table, "TABLE.FIELD": .qualifiedField, "FIELD,…": .fields,
    "(FIELDS)": .fieldList, "FIELD.PATH": .member, "CHILD,…": .children, "LINKED": .linked,
    "RELATED": .related, "SOURCE": .source, "TABLE.FIELD,…": .qualifiedField,
    "FORM": .keywords(FormName.all.map(\.description)),
  ]

  private init(_ word: Substring) {
    let isKeyword = word.lowercased() == word && word != "…"
    self =
      Self.placeholders[word]
      ?? (isKeyword ? .keywords(word.split(separator: "|").map(String.init)) : .other)
  }

  /// Every way to fill in a usage such as `show [[TABLE] KEY]`, after the command's name.
  static func sequences(of usage: String) -> [[Slot]] {
    let isLink = usage.holds("NAME KEY")
    let words = usage.split(separator: " ").dropFirst().filter { !$0.hasPrefix("…)") }.map { word in
      word == "[(FIELD,"
        ? "[(FIELDS)]"
        : word != "NAME" ? word : isLink ? "LINKED" : usage.holds("NAME of") ? "RELATED" : word
    }
    var rest = words.joined(separator: " ")[...]
    return sequences(&rest)
  }

  /// Reads up to the bracket that closes the current group.
  private static func sequences(_ rest: inout Substring) -> [[Slot]] {
    var all: [[Slot]] = [[]]
    while let first = rest.first {
      let word = rest.prefix { !"[] ".contains($0) }
      rest.removeFirst(max(word.count, 1))
      if first == "]" { break }
      if first == " " { continue }
      let endings = first == "[" ? [[]] + sequences(&rest) : [[Slot(word)]]
      all = all.flatMap { start in endings.map { start + $0 } }
    }
    return all
  }
}
