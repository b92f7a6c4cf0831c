import StetDrafts

/// What an engine knows without asking its database. These calls are free, so they take one thing.
package protocol Dialect: Sendable {
  /// What a column of this affinity stores, for a value that it may not keep as it is.
  func converting(_ value: Value, to affinity: Affinity) throws -> Value

  /// Whether a foreign key's action reaches `child`, which refers to `parent`.
  func actionReaches(_ child: Record, from parent: Record, by key: ForeignKey) throws -> Bool

  /// Reads `[where EXPR] [order by …] [limit N]`.
  func query(parsing text: String) throws -> RowQuery

  /// What a typed value looks like, if not like the text that it is.
  func lookalike(_ typed: [UInt8], in table: Table) -> Lookalike?

  /// For people to read: quoted only where it must be.
  func spelling(ofName name: String) -> String

  /// An EXPR on one line that gives exactly this value.
  func literal(_ value: Value) -> String

  /// An EXPR for the rows whose `fields` hold what they hold in `record`, NULL included.
  func condition(matching record: Record, in fields: [Field]) -> String

  /// An EXPR for the rows of `table` that refer to any of `parents`.
  func condition(referringTo parents: [Record], by key: ForeignKey, in table: Table) -> String
}

package enum Lookalike {
  case expression, statement
}

extension Dialect {
  /// What a column of this affinity stores when it is given `value`.
  package func stored(_ value: Value, as affinity: Affinity) throws -> Value {
    value.withCell(affinity.keeps) ? value : try converting(value, to: affinity)
  }
}
