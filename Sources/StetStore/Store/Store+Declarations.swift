import StetDrafts
import StetEngine
import StetValues

extension Store {
  package var declarations: [Declaration] { database.declarations.all }

  /// Takes in a whole `declare` command. Nil if that word stands alone, and so declares nothing.
  package func declare(command: [UInt8]) throws -> Step? {
    var parser = try DeclarationParser(command: command)
    guard !parser.isAtEnd else { return nil }
    let (table, field) = try tableAndField(parser.name())
    guard let field else {
      switch try parser.tableRule() {
      case .check(let expression): return try declare(table, check: expression)
      case .log: return try declare(.log(table: table.stored.name))
      }
    }
    switch try parser.rule() {
    case .form(let form):
      return try declare(field, in: table, as: form)
    case .reference(let name):
      let (parent, parentField) = try tableAndField(name)
      return try declare(field, in: table, references: parent, parentField)
    }
  }

  package func declare(_ field: Field, in table: Table, as form: FormName) throws -> Step {
    try declare(.form(table: table.name, field: field.name, form))
  }

  /// With no `parentField`, it refers to the parent's key.
  private func declare(
    _ field: Field, in table: Table, references parent: Table, _ parentField: Field?
  )
    throws -> Step
  {
    guard table.isPlain, parent.isPlain else { throw Refusal(.referenceInModel) }
    try [table, parent].forEach(requireStoredRows)
    let columns = parentField.map { [$0.column] } ?? parent.stored.keyColumns
    guard
      ForeignKey(
        from: table.stored, [field.column], to: parent.stored, columns, onDelete: .noAction)
        != nil
    else { throw Refusal(.noSingleKey(table: parent.name, field: parentField?.name)) }
    // A rowid that is the only key is no primary key, so it needs naming.
    let named = parentField ?? (parent.stored.primaryKey.isEmpty ? parent.keyFields.first : nil)
    return try declare(
      .reference(
        table: table.name, field: field.name, parent: parent.name, parentField: named?.name))
  }

  private func declare(_ table: Table, check expression: String) throws -> Step {
    try requireStoredRows(table)
    // A rule outlasts the script whose parameters these are.
    let outer = parameters
    parameters = [:]
    defer { parameters = outer }
    try reading(table) { table in
      // Alone, a stray parenthesis is an error. Inside the rule's own it would not be.
      _ = try view.transaction.rows(in: table, RowQuery(where: expression, limit: 0), through: view)
      { _ in }
      _ = try view.inputs(ofCheck: expression, on: table)
    }
    return try declare(.check(table: table.name, expression: expression))
  }

  /// What the parts of `TABLE` or `TABLE.FIELD` name. Either name may have dots of its own.
  package func tableAndField(_ parts: [String]) throws -> (Table, Field?) {
    let known = try parts.indices.dropFirst().prefix(16).compactMap { split in
      try findTable(named: parts[..<split].joined(separator: ".")).map {
        (table: $0, name: parts[split...].joined(separator: "."))
      }
    }
    let best = known.first { $0.table.field(named: $0.name) != nil }
    if best == nil, let table = try findTable(named: parts.joined(separator: ".")) {
      return (table, nil)
    }
    guard let (table, name) = best ?? known.first else { return (try table(named: parts[0]), nil) }
    return (table, try table.requireField(named: name))
  }

  /// The same field for when a date is typed for it, with the form that other columns suggest.
  package func field(_ field: Field, takingDatesIn table: Table) throws -> Field {
    try reading(table) { try catalog.field(field, takingDatesIn: $0) }
  }

  /// Judges the innermost sandbox's rows, if they were staged before the last rule was declared.
  @discardableResult
  func judgeByNewRules() throws -> [Violation] {
    guard depth > 0, depth <= unjudgedDepth else { return [] }
    let violations = try reading {
      try Validator(view).judge(view.stack.top.changes.map(\.address))
    }
    unjudgedDepth = depth - 1
    return violations
  }

  /// Its names are taken as they are.
  package func declare(_ declaration: Declaration) throws -> Step {
    database.declarations.add(declaration)
    database.catalog.takeInDeclarations()
    catalog.takeInDeclarations()
    unjudgedDepth = depth
    let known = Set(draft?.violations.map(\.message) ?? [])
    return Step(
      changes: [], violations: try judgeByNewRules().filter { !known.contains($0.message) })
  }

  private func requireStoredRows(_ table: Table) throws {
    if !table.stored.hasIdentity { try table.requireWritable() }
  }
}
