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
    case .reference(let name, let action, let expression):
      let (parent, parentField) = try tableAndField(name)
      var reference = try reference(from: field, in: table, to: parent, parentField)
      reference.onDelete = action
      reference.condition = try expression.map { try condition($0, on: table) }
      if action == .setNull, field.isRequired || table.stored.keyColumns.contains(field.column) {
        throw Refusal(.requiredFieldSetToNull(field: field.name))
      }
      return try declare(.reference(reference))
    }
  }

  package func declare(_ field: Field, in table: Table, as form: FormName) throws -> Step {
    try declare(.form(table: table.name, field: field.name, form))
  }

  /// With no `parentField`, it refers to the parent's key.
  private func reference(
    from field: Field, in table: Table, to parent: Table, _ parentField: Field?
  )
    throws -> DeclaredReference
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
    var reference = DeclaredReference(table: table.name, field: field.name, parent: parent.name)
    reference.parentField = named?.name
    return reference
  }

  private func condition(_ expression: String, on table: Table) throws
    -> DeclaredReference.Condition
  {
    try trying(rule: expression, on: table) { saved, table in
      let inputs = try saved.evaluate(check: expression, over: [], in: table) { _ in }
      let columns = Set(inputs.row.compactMap(table.stored.column(calledInSQL:)))
      return DeclaredReference.Condition(
        expression, fields: columns.sorted().map { table.stored.columns[$0].name },
        readsOtherRows: !inputs.tables.isEmpty)
    }
  }

  private func declare(_ table: Table, check expression: String) throws -> Step {
    try requireStoredRows(table)
    _ = try trying(rule: expression, on: table) { saved, table in
      try saved.inputs(ofCheck: expression, on: table)
    }
    return try declare(.check(table: table.name, expression: expression))
  }

  /// A rule outlasts the script that declares it, so it can use none of its parameters or unsaved rows.
  private func trying<Result>(
    rule expression: String, on table: Table, _ body: (_ saved: StackView, Table) throws -> Result
  ) throws -> Result {
    try reading(table) { table in
      let saved = view.branch()
      // Alone, a stray parenthesis is an error. Inside the rule's own it would not be.
      let query = RowQuery(where: expression, limit: 0)
      _ = try saved.transaction.rows(in: table, query, through: saved) { _ in }
      return try body(saved, table)
    }
  }

  /// The references that the schema seems to lack.
  package func suggestedReferences() throws -> [ReferenceSuggester.Suggestion] {
    try reading { catalog.mapping == nil ? try ReferenceSuggester(in: view.branch()).all() : [] }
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
