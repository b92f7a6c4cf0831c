import StetDrafts

/// Cuts users' SQL into the parts that stet deals with itself. It needs no database, and judges nothing:
/// what it cannot follow goes to the engine as it is.
package protocol StatementReader: Sendable {
  /// Nil for anything but an INSERT, UPDATE or DELETE.
  func outline(of statement: String, parameters: [String: Parameter]) -> StatementOutline?

  /// Nil unless the query takes each row of one table as it is, or leaves it out.
  func outline(ofView query: String) -> ViewOutline?

  /// Nil for a statement that is not about its transaction.
  func control(in statement: String) -> TransactionControl?

  /// The words and quoted names, in lower case. With a `qualifier`, only those that follow it and a dot.
  func names(in sql: String, after qualifier: String?) -> Set<String>

  /// How often the SQL has this name other than before a dot.
  func mentionCount(ofTable name: String, in sql: String) -> Int

  /// The same for two spellings of an index's term or predicate, such as `lower(e)` and `lower((e)::text)`.
  func essence(of expression: String) -> [String]

  /// The same SQL with `name(1)` in place of `$1` or of the first `?`, and so on, and the highest number.
  func naming(markersIn sql: String, as name: (Int) -> String) -> (sql: String, count: Int)
}

package enum TransactionControl: Equatable {
  case begin, commit, rollback
  /// `SET LOCAL lock_timeout`, or `statement_timeout`.
  case timeout(name: String)
  /// It asks for what every sandbox gives, such as foreign keys.
  case implied
}

/// An INSERT, UPDATE or DELETE. Each piece of SQL is as it was typed.
package struct StatementOutline {
  package enum Action {
    case delete
    case update([Assignment])
    /// `source` is all that follows the names.
    case insert(names: [String]?, source: String)
  }

  package struct Assignment {
    package var name: String
    package var value: String

    package init(name: String, value: String) {
      self.name = name
      self.value = value
    }
  }

  package struct ConflictClause {
    /// The columns or expressions of a unique index. With none, and no `constraint`, it is for any.
    package var terms: [String] = []
    package var predicate: String?
    package var constraint: String?
    /// None for DO NOTHING.
    package var assignments: [Assignment] = []
    package var condition: String?

    package init() {}
  }

  /// Says that the WHERE can only be true where a column has one of these values.
  package struct Equality {
    package let name: String
    package let values: [Value]

    package init(name: String, values: [Value]) {
      self.name = name
      self.values = values
    }
  }

  /// The statement without OR IGNORE, ON CONFLICT and RETURNING, which is what an engine can stage.
  package var plain: String = ""
  package var withoutReturning: String = ""
  package var tableName: String = ""
  package var preamble: String = ""
  /// The table as it was named, with any ONLY.
  package var target: String = ""
  package var alias: String = ""
  package var action: Action = .delete
  /// What follows FROM in an UPDATE, or USING in a DELETE.
  package var others: String?
  package var condition: String?
  /// ORDER BY and LIMIT.
  package var tail: String?
  package var conflictClauses: [ConflictClause] = []
  /// Set by OR IGNORE, which also skips a row that breaks NOT NULL or a CHECK.
  package var skipsBrokenRows: Bool = false
  package var returning: String?
  /// Whether it names no other table, and has no function in its WHERE that could read one.
  package var readsOnlyItsRows: Bool = false
  package var equalities: [Equality] = []

  package init() {}

  /// The plain statement, put together again from its parts.
  package func composed(by spelling: any QuerySpelling) -> String {
    let table = "\(target) AS \(spelling.quoted(name: alias))"
    var parts = [preamble]
    switch action {
    case .delete: parts += ["DELETE FROM", table] + (others.map { ["USING", $0] } ?? [])
    case .update(let assignments):
      let list = assignments.map { "\(spelling.quoted(name: $0.name)) = \($0.value)" }
      parts += ["UPDATE", table, "SET", list.joined(separator: ", ")]
      parts += others.map { ["FROM", $0] } ?? []
    case .insert(let names, let source):
      let list = (names ?? []).map(spelling.quoted(name:)).joined(separator: ", ")
      parts += ["INSERT INTO", target, list.isEmpty ? "" : "(\(list))", source]
    }
    parts += (condition.map { ["WHERE", $0] } ?? []) + [tail ?? ""]
    return parts.filter { !$0.isEmpty }.joined(separator: " ")
  }
}

package struct ViewOutline {
  package enum Item {
    /// `*`.
    case all
    case column(String)
    case computed
  }

  package let tableName: String
  package let items: [Item]

  package init(tableName: String, items: [Item]) {
    self.tableName = tableName
    self.items = items
  }
}
