/// A foreign key that the schema lacks. Names are as the database spells them.
package struct DeclaredReference: Equatable, Sendable {
  package enum Action: String, Sendable {
    case cascade
    case setNull = "set null"
  }

  /// Chooses the rows in which the field is this reference, as `record_type = 'User'` does in Rails.
  package struct Condition: Equatable, Sendable {
    package let expression: String
    /// Those of the row itself that it may read.
    package let fields: [String]
    package let readsOtherRows: Bool

    package init(_ expression: String, fields: [String], readsOtherRows: Bool) {
      self.expression = expression
      self.fields = fields
      self.readsOtherRows = readsOtherRows
    }
  }

  package let table: String
  package let field: String
  package let parent: String
  /// Nil for the parent's key.
  package var parentField: String?
  package var onDelete: Action?
  package var condition: Condition?

  package init(table: String, field: String, parent: String) {
    self.table = table
    self.field = field
    self.parent = parent
  }

  /// What follows the parent in the command that declares it.
  package var clauses: [String] {
    [onDelete.map { "on delete " + $0.rawValue }, condition.map { "where " + $0.expression }]
      .compactMap(\.self)
  }

  /// Whether the two cannot both be meant. A field may have several conditions for one parent.
  package func corrects(_ earlier: DeclaredReference) -> Bool {
    table == earlier.table && field == earlier.field && parent == earlier.parent
      && parentField == earlier.parentField
      && (condition == earlier.condition || condition == nil || earlier.condition == nil)
  }
}
