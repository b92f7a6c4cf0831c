import StetDrafts
import StetEngine

extension WritePlan {
  struct WatchedReading {
    /// It came before the command of this number.
    let command: Int
    let recipe: Recipe
    /// Those of its tables that triggers may change.
    let tables: [StoredTable]
  }

  /// The conditions and statements that could come to reach other rows through this save's triggers.
  func readingsUnderTriggers() throws -> [WatchedReading] {
    try readings.compactMap { command, recipe in
      switch recipe.work {
      case .choice, .statement: break
      case .value, .part, .erase, .copy: return nil
      }
      guard command > 0, let target = try view.catalog.table(named: recipe.tableName)?.stored else {
        return nil
      }
      let ownColumns = ColumnSet(recipe.reads.row.compactMap(target.column(named:)))
      let isStamped = reach.updatedColumns[target.id]?.intersects(ownColumns) == true
      let read = try recipe.reads.tables.keys.sorted().compactMap(view.catalog.stored(named:))
      let tables = ([target] + read).filter { table in
        reach.triggersMayWrite(table.id) || (table === target && isStamped)
      }
      return tables.isEmpty ? nil : WatchedReading(command: command, recipe: recipe, tables: tables)
    }.sorted { $0.command < $1.command }
  }
}

extension StackView {
  /// Runs `body` while parameters and names such as `new1` mean what they did when some SQL was typed.
  package func reading<Result>(_ source: Recipe.Source, _ body: () throws -> Result) rethrows
    -> Result
  {
    let outer = (parameters: parameters, offset: unsavedNumberOffset)
    parameters = source.parameters
    unsavedNumberOffset = source.unsavedNumberOffset
    defer {
      parameters = outer.parameters
      unsavedNumberOffset = outer.offset
    }
    return try body()
  }

  /// How many rows a condition would now choose, or a statement change.
  func rowCount(reachedBy recipe: Recipe) throws -> Int {
    guard let table = try catalog.table(named: recipe.tableName) else { return 0 }
    let source = recipe.steadySource
    return try reading(source) {
      guard case .statement = recipe.work else {
        return try transaction.count(table, where: source.sql, through: self)
      }
      var count = 0
      try edits(by: source.sql, in: table) { [dialect] edit in
        guard let row = edit.row, let values = edit.values else { return count += 1 }
        let isChange = try zip(edit.columns, values.exactValues).contains { column, value in
          try row.record[column] != dialect.stored(value, as: table.stored.columns[column].affinity)
        }
        if isChange { count += 1 }
      }
      return count
    }
  }
}
