import StetDrafts
import StetValues

/// The clauses that choose and order rows. Each is SQL as a user typed it.
public struct RowQuery: Sendable {
  public var condition: String?
  public var order: String?
  public var limit: Int?
  /// How many rows to skip.
  package var offset: Int = 0
  /// The only rows to choose from, as the view has them.
  package var candidates: [Row]?
  /// Whether the order of those stands in for that of the keys.
  package var keepsOrder: Bool = false
  /// False where any order will do.
  package var needsOrder: Bool = true
  /// For each character of a text, its spellings. An engine may leave out the rows that do not hold it.
  package var soughtText: [[[UInt8]]]?
  /// The only fields to list.
  package var fields: [Field]?

  public init(where condition: String? = nil, orderBy order: String? = nil, limit: Int? = nil) {
    self.condition = condition
    self.order = order
    self.limit = limit
  }
}
