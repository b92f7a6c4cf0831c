import StetDrafts
import StetEngine
import StetValues

/// A statement that a user typed, and what the engine says it does.
package struct TypedStatement {
  /// For a view, it has been turned into one on the view's table.
  let text: String
  /// The table that an INSERT, UPDATE or DELETE changes. Nil for a query.
  package let target: Table?
  var outline: StatementOutline?
  var returning: (list: String, alias: String, fields: [Field])?
  /// Stands in for the clock when the statement's inputs are noted.
  let moment: Moment
  /// What a server has said already that the statement is going to ask.
  var answers: (any EarlyAnswers)?
}

/// What RETURNING gives.
package struct ReturnedRows {
  package var fields: [Field] = []
  package var records: [Record] = []
}

extension Store {
  package func statement(_ typed: String) throws -> TypedStatement {
    try reading {
      var (text, outline) = (typed, view.outline(of: typed))
      let returning = outline.flatMap { outline in outline.returning.map { ($0, outline.alias) } }
      var shownFields: [Field]?
      if let own = outline, catalog.schema.entry(named: own.tableName)?.kind == .view,
        let editable = try editableView(table(named: own.tableName))
      {
        text = try editable.statement(own)
        outline = view.outline(of: text)
        shownFields = editable.fields
      }
      let name = try view.transaction.target(of: outline?.plain ?? text, through: view)
      let table = try name.map(table(named:))
      try table?.requireWritable()
      var statement = TypedStatement(
        text: outline?.withoutReturning ?? text, target: table, outline: outline, moment: now)
      if let (list, alias) = returning, let table {
        guard !dialect.reader.names(in: list, after: nil).contains("select") else {
          throw Refusal(.queryInReturning)
        }
        statement.returning = (list, alias, shownFields ?? table.fields)
      }
      return statement
    }
  }

  /// Stages the rows of an INSERT, UPDATE or DELETE.
  package func stage(_ typed: TypedStatement, in table: Table) throws -> (
    step: Step, returned: ReturnedRows?
  ) {
    var (step, returned): (Step, ReturnedRows?) = (Step(), nil)
    var written: [Row] = []
    try answering(from: typed.answers) {
      step = try change(table) { _ in
        returned = try typed.returning.map { try self.rows(written, returning: $0, of: table) }
      } _: { builder in
        try build(typed, with: builder) { if typed.returning != nil { written.append($0) } }
      }
    }
    return (step, returned)
  }

  /// `note` gets each row that the statement writes, even if it stays as it is.
  private func build(
    _ typed: TypedStatement, with builder: ChangeBuilder, note: @escaping (Row) -> Void
  )
    throws
  {
    builder.holdsStoredValues = true
    builder.fitsForms = readsSQLByForm
    builder.runsDeclaredActions = runsDeclaredActions
    var known: Inputs?
    try view.edits(by: typed.text, outline: typed.outline, in: builder.table) { edit in
      if known == nil { known = edit.inputs }
      switch (edit.row, edit.values) {
      case (let row?, let values?): try builder.update(row, with: values, in: edit.columns)
      case (let row?, nil): try builder.delete(row)
      case (nil, let values): try builder.insert(values ?? Record([]), into: edit.columns)
      }
      if let row = edit.row {
        note(row)
      } else if let insert = builder.changes.last, let record = insert.current {
        note(Row(insert.address.id, record))
      }
    }
    let inputs = known ?? tables(namedIn: typed.text, besides: builder.stored)
    let inserts = inputs.tables.isEmpty ? [] : builder.changes.filter(\.isInsert)
    var read = inputs
    if !builder.changes.isEmpty && builder.changes.allSatisfy(\.isInsert) { read.row = [] }
    let recipe = try Computation(table: builder.table, view: view).recipe(
      .statement, sql: typed.text, reading: read, inserts: inserts.map(\.address.id),
      rowCount: builder.changes.count, at: typed.moment)
    builder.follow(recipe, reading: inputs)
    builder.readings.append(recipe)
  }

  /// An engine tells what a statement reads along with its rows, so of one that has none there is only the text.
  private func tables(namedIn statement: String, besides target: StoredTable) -> Inputs {
    var inputs = Inputs()
    for word in statement.split(whereSeparator: {
      !$0.isLetter && !$0.isNumber && !"_.".contains($0)
    }) {
      guard let entry = catalog.schema.entry(named: String(word)), entry.name != target.name else {
        continue
      }
      inputs.tables[entry.name] = ["*"]
    }
    return inputs
  }

  /// Once they are staged. A deleted row is returned as it was.
  private func rows(
    _ written: [Row], returning: (list: String, alias: String, fields: [Field]), of table: Table
  ) throws -> ReturnedRows {
    let rows = written.map { row in
      Row(row.id, view.stack.netChange(at: RowAddress(table.id, row.id))?.current ?? row.record)
    }
    var scope = RowScope(try view.shown(rows, in: table), of: table, as: returning.alias)
    scope.fields = returning.fields
    var returned = ReturnedRows()
    try view.transaction.query(list: returning.list, in: scope, through: view) {
      returned.fields = $0
    } _: { cells in
      let record = Record(cells.map(Value.init))
      try Memory.hold(record)
      returned.records.append(record)
    }
    return returned
  }

  // MARK: Asking ahead

  /// Lets statements that are about to be staged one by one share their round trips.
  ///
  /// Each is tried in a sandbox of its own, and those that name the same row in one. The real ones get the
  /// answers only where they ask just the same, so a wrong guess costs a round trip and nothing else. An answer
  /// that has gone stale does no more harm than a statement run a moment earlier.
  package func askAhead(about statements: inout [TypedStatement]) throws {
    let chains = try reading { self.chains(among: statements) }
    guard chains.count > 1 else { return }
    let tasks = chains.map { places -> () throws -> Void in
      let chain = places.map { statements[$0] }
      return { [self] in try rehearse(chain) }
    }
    for (chain, answers) in zip(chains, try reading { try view.transaction.askAhead(for: tasks) }) {
      for place in chain { statements[place].answers = answers }
    }
  }

  private func rehearse(_ statements: [TypedStatement]) throws {
    let trial = sibling()
    trial.view.catalog = catalog
    trial.view.transaction = view.transaction
    trial.parameters = parameters
    trial.readsSQLByForm = readsSQLByForm
    try trial.edit()
    for statement in statements {
      if let table = statement.target { _ = try trial.stage(statement, in: table) }
    }
  }

  private func chains(among statements: [TypedStatement]) -> [[Int]] {
    var chains: [[Int]] = []
    var placesByRow: [[AnyHashable]: Int] = [:]
    for (place, statement) in statements.enumerated() {
      guard let table = statement.target, let outline = statement.outline, outline.readsOnlyItsRows
      else { continue }
      if case .insert = outline.action {
        chains.append([place])
      } else if let (pattern, values) = catalog.lookup(by: outline.equalities, in: table) {
        let row: [AnyHashable] = [ObjectIdentifier(pattern), values]
        let chain = placesByRow[row] ?? chains.count
        if placesByRow.updateValue(chain, forKey: row) == nil { chains.append([]) }
        chains[chain].append(place)
      }
    }
    return chains
  }
}
