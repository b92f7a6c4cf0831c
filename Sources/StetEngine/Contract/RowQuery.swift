/// The clauses that choose and order rows. Each is SQL as a user typed it.
public struct RowQuery: Sendable {
  public var condition: String?
  public var order: String?
  public var limit: Int?

  public init(where condition: String? = nil, orderBy order: String? = nil, limit: Int? = nil) {
    self.condition = condition
    self.order = order
    self.limit = limit
  }
}
