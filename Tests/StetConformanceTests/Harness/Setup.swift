/// A test's tables, rows and triggers, stated once for every engine.
///
/// The SQL is what all engines take, and these words, which each `TestDatabase` spells its own way:
///
/// | Word | Meaning |
/// |---|---|
/// | `id KEY` | An integer primary key that the database assigns. |
/// | `id SMALLKEY`, `id BIGKEY` | The same in the narrowest and the widest type for such a key. |
/// | `COLLATE caseless` | A collation under which `Ada` equals `ADA`. |
/// | `REFERENCES LATER` | A column's foreign key that is part of a cycle. Its table and rows may come later. |
struct Setup: Sendable, ExpressibleByStringInterpolation {
  let sql: String
  /// They are made last, so the rows in `sql` do not fire them.
  let triggers: [Trigger]
  let needs: Set<Capability>

  init(_ sql: String, triggers: [Trigger] = [], needs: Set<Capability> = []) {
    self.sql = sql
    self.triggers = triggers
    self.needs = needs
  }

  init(stringLiteral sql: String) {
    self.init(sql, triggers: [])
  }

  func adding(_ sql: String = "", triggers: [Trigger] = [], needs: Set<Capability> = []) -> Setup {
    Setup(
      sql.isEmpty ? self.sql : self.sql + ";\n" + sql, triggers: self.triggers + triggers,
      needs: self.needs.union(needs))
  }

  /// Adds the table `audit`, and triggers that write a line such as `delete task 2` to it.
  ///
  /// A table whose key is not `id` is given as in `line(orders, n)`. The lines are numbered, so two
  /// databases have the same contents only if their triggers fired in the same order. Pass
  /// `inOrder: false` where stet may choose the order.
  func auditing(_ tables: String..., inOrder: Bool = true) -> Setup {
    let triggers = tables.flatMap { table in
      let names = table.split { "(), ".contains($0) }
      let columns = names.count > 1 ? names.dropFirst() : ["id"]
      return [("insert", "new"), ("update", "new"), ("delete", "old")].map { verb, row in
        let key = columns.map { "\(row).\($0)" }.joined(separator: " || ',' || ")
        return Trigger(
          "AFTER \(verb.uppercased()) ON \(names[0])",
          runs: "INSERT INTO audit(what) VALUES ('\(verb) \(names[0]) ' || \(key))")
      }
    }
    return adding("CREATE TABLE audit(\(inOrder ? "id KEY, " : "")what TEXT)", triggers: triggers)
  }
}

/// A trigger for each row. Its condition and its action may use `old` and `new`.
struct Trigger: Sendable {
  enum Action {
    /// One or more statements, with semicolons between them.
    case run(String)
    case refuse(message: String)
    /// Leaves the row unwritten, with no error.
    case skipRow
    /// Gives a column of the row that is being written another value.
    case assign(table: String, column: String, expression: String)
  }

  /// Such as `BEFORE DELETE ON p` or `AFTER UPDATE OF v ON t`.
  let event: String
  let condition: String?
  let action: Action

  init(_ event: String, when condition: String? = nil, _ action: Action) {
    self.event = event
    self.condition = condition
    self.action = action
  }

  init(_ event: String, when condition: String? = nil, runs statements: String) {
    self.init(event, when: condition, .run(statements))
  }

  /// Adds one to a column whenever its row is updated.
  static func raising(_ column: String, of table: String) -> Trigger {
    Trigger(
      "BEFORE UPDATE ON \(table)",
      .assign(table: table, column: column, expression: "old.\(column) + 1"))
  }
}
