import StetDrafts

/// Pending changes as steps that a script can take, one row at a time, on a database like this one.
package struct Patch {
  package struct Assignment {
    package let field: Field
    package let value: Value
    package var kind: Kind = .plain

    package enum Kind {
      case plain
      /// The value is `new1`, and the field is a foreign key to that row.
      case reference
      /// The value is `new1`, and the field only holds a copy of that row's key.
      case copiedKey
    }

    package var sql: String { kind == .plain ? value.sqlLiteral : value.string ?? "NULL" }

    package init(field: Field, value: Value) {
      (self.field, self.value) = (field, value)
    }
  }

  /// A row as the script finds it.
  package struct Visit {
    package let table: Table
    package let row: Row
    /// Whether the script has yet to check its old values.
    package let isFirst: Bool
    /// Halfway through a swap, its key may find another row.
    package var sharesKey: Bool = false

    /// An EXPR that matches only this row.
    package var condition: String {
      (sharesKey ? table.fields : table.keyFields)
        .map { "\($0.name.asReadableName) is \(row.record[$0.column].sqlLiteral)" }
        .joined(separator: " and ")
    }

    package func statement(detaching field: Field) -> String {
      "update \(table.name.asReadableName) set \(field.name.asReadableName) = NULL where \(condition)"
    }
  }

  package enum Step {
    /// So many rows refer to one whose foreign-key actions the patch sets off.
    case referrers(count: Int, Table, condition: String)
    case insert(Table, [Assignment])
    /// With no assignments, the row is only checked.
    case update(Visit, [Assignment])
    case delete(Visit)
    /// Sets a foreign key to NULL until a later step, whatever rule that breaks.
    case detach(Visit, Field)
  }

  package let tally: Tally
  /// Unsaved rows are numbered from 1, in the order of their inserts.
  package let steps: [Step]
}

extension Store {
  /// The changes of all the open sandboxes.
  package func patch() throws -> Patch {
    try lease.reading {
      if let table = catalog.outdatedTables.first { throw Refusal(table.outdatedMessage) }
      let changes = view.stack.openChanges
      var planner = try PatchPlanner(changes, over: view)
      return Patch(tally: Tally(changes), steps: try planner.plan())
    }
  }
}

extension Table {
  /// For values that only SQL can spell.
  package func insertStatement(_ assignments: [Patch.Assignment]) -> String {
    "insert into \(name.asReadableName) (\(assignments.map(\.field.name.asReadableName).commaSeparated)) "
      + "values (\(assignments.map(\.sql).commaSeparated))"
  }
}
