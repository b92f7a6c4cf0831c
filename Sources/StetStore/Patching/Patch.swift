import StetDrafts

/// Pending changes as steps that a script can take, one row at a time, on a database like this one.
package struct Patch {
  package struct Assignment {
    package let field: Field
    package let value: Value
    package var kind: Kind = .plain

    package enum Kind {
      case plain
      /// The value is an unsaved key, and the field is a foreign key to that row.
      case reference
      /// The value is an unsaved key, of which the field only holds a copy.
      case copiedKey
    }

    package var sql: String { value.sqlLiteral }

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
    package var isFoundByKey: Bool = true
    /// Whether another row has its key for now, so that a condition needs all its fields.
    var sharesKey: Bool = false

    /// An EXPR that matches only this row.
    package var condition: String {
      (sharesKey ? table.fields : table.keyFields)
        .map { "\($0.name.asReadableName) is \(row.record[$0.column].sqlLiteral)" }
        .joined(separator: " and ")
    }

    /// An UPDATE of this row, or with no assignments a DELETE.
    package func statement(_ assignments: [Assignment]) -> String {
      let (name, terms) = (
        table.name.asReadableName, assignments.map { "\($0.field.name.asReadableName) = \($0.sql)" }
      )
      return (terms.isEmpty ? "delete from \(name)" : "update \(name) set \(terms.commaSeparated)")
        + " where \(condition)"
    }
  }

  package enum Step {
    /// So many rows refer to one whose foreign-key actions the patch sets off.
    case referrers(count: Int, Table, condition: String)
    case insert(Table, [Assignment])
    /// With no assignments, the row is only checked.
    case update(Visit, [Assignment])
    case delete(Visit)
    /// An update, or with no assignments a delete, that may break rules until a later step.
    case statement(Visit, [Assignment])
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
