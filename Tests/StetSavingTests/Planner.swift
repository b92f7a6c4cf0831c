import StetDrafts
import StetEngine
import StetValues
import Testing

@testable import StetSaving
@testable import StetStore

/// A sandbox on a database in memory, whose draft is planned and never saved.
struct Planner {
  let store: Store

  init(_ schema: String, _ statements: String...) throws {
    store = try Store(schema: schema)
    try store.edit()
    for statement in statements { try run(statement) }
  }

  func run(_ sql: String) throws {
    let statement = try store.statement(sql)
    _ = try store.stage(statement, in: #require(statement.target))
  }

  func row(_ key: Int64, of name: String) throws -> (row: Row, table: Table) {
    let table = try store.table(named: name)
    return (try #require(try store.row(in: table, key: [.integer(key)])), table)
  }

  func withPlan<Result>(_ body: (WritePlan) throws -> Result) throws -> Result {
    try store.reading { try body(WritePlan(store.stack.commands, in: store.view.branch())) }
  }

  /// One line for each command, with its cascades in parentheses.
  func commands() throws -> [String] {
    try withPlan { plan in try plan.commands.map { try describe($0.edits) } }
  }

  /// The stages of the last command, for an engine that checks references after each statement. A knot
  /// stands in brackets.
  func rounds(of command: (WritePlan) throws -> PlannedCommand? = { $0.commands.last }) throws
    -> [String]
  {
    try withPlan { plan in
      var rules = Schedule.Rules(for: store.dialect.capabilities)
      rules.grouping = .rounds
      rules.followsReferences = true
      let edits = try #require(try command(plan)).edits
      return try ScheduledCommand(edits, by: rules, in: plan.view).stages.map { stage in
        stage.isKnot ? "[\(try describe(stage.edits))]" : try describe(stage.edits)
      }
    }
  }

  /// Such as `update t 1 a=2, (delete c 7)`.
  func describe(_ edits: [Write]) throws -> String {
    try edits.map { edit in
      let change = edit.change
      let table = try store.catalog.stored(change.address.table)
      let columns =
        change.isInsert ? table.writableColumns.dropFirst() : change.changedColumns.ascending[...]
      let values = columns.compactMap { column in
        change.current.map { " \(table.columns[column].name)=\($0[column].mention)" }
      }
      let verb = change.isInsert ? "insert" : change.isDelete ? "delete" : "update"
      let text = "\(verb) \(try store.catalog.mention(change))\(values.joined())"
      return edit.isPredicted ? "(\(text))" : text
    }.joined(separator: ", ")
  }
}
