import StetDrafts
import StetValues

/// What an engine knows without asking its database. These calls are free, so they take one thing.
package protocol Dialect: QuerySpelling, Sendable {
  var capabilities: Capabilities { get }
  var reader: any StatementReader { get }

  /// What a column of this affinity stores, for a value that it may not keep as it is.
  func converting(_ value: Value, to affinity: Affinity) throws -> Value

  /// Whether a foreign key's action reaches `child`, which refers to `parent`.
  func actionReaches(_ child: Record, from parent: Record, by key: ForeignKey) throws -> Bool

  /// Reads `[where EXPR] [order by …] [limit N]`.
  func query(parsing text: String) throws -> RowQuery

  /// What a typed value looks like, if not like the text that it is.
  func lookalike(_ typed: [UInt8], in table: Table) -> Lookalike?

  /// Cuts a line at each semicolon that ends a statement. `leftOpen` carries a quote or a comment on to
  /// the next line.
  func pieces(of line: [UInt8], leftOpen: inout [UInt8]) -> [StatementPiece]

  /// Whether more would have to follow for this to be a statement.
  func isUnfinished(_ statement: String) -> Bool

  /// The same SQL with the key itself wherever it asks for that of the row which was added last.
  func namingLastKey(in sql: String, as view: StackView) throws -> String

  /// The same SQL with constants in place of the clock, chance and files, or nil if it has none of those.
  func steadying(_ sql: String, at moment: Moment) -> String?

  /// For people to read: quoted only where it must be.
  func spelling(ofName name: String) -> String

  /// An EXPR on one line that gives exactly this value.
  func literal(_ value: Value) -> String

  /// An EXPR that sorts dates in ISO 8601 text by their moments, whatever their spellings and zones.
  func sortKey(ofDateText expression: String) -> String

  /// An EXPR that sorts text by its bytes, whatever its column's collation.
  func sortKey(ofBytesIn expression: String) -> String

  /// An EXPR for the rows whose `fields` hold what they hold in `record`, NULL included.
  func condition(matching record: Record, in fields: [Field]) -> String

  /// An EXPR for the rows of `table` that refer to any of `parents`.
  func condition(referringTo parents: [Record], by key: ForeignKey, in table: Table) -> String
}

package struct StatementPiece {
  package let text: ArraySlice<UInt8>
  /// False for nothing but space, comments and the semicolon.
  package let hasCode: Bool
  package let isEnd: Bool

  package init(text: ArraySlice<UInt8>, hasCode: Bool, isEnd: Bool) {
    (self.text, self.hasCode, self.isEnd) = (text, hasCode, isEnd)
  }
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
