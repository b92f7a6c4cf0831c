import StetDrafts
import StetValues

/// A column as the database stores it.
package struct Column {
  package let name: String
  package let declaredType: String
  package let affinity: Affinity
  package var collation: Collation = .binary
  package var isNotNull: Bool = false
  package var defaultExpression: String?
  /// The expression of a generated column.
  package var generator: String?
  /// Whether it is generated when it is read, and not stored.
  package var isVirtual: Bool = false
  /// False for a virtual column whose expression needs a function that only the application has.
  package var isReadable: Bool = true

  package init(name: String, declaredType: String = "", affinity: Affinity) {
    (self.name, self.declaredType, self.affinity) = (name, declaredType, affinity)
  }
}

package struct CheckRule {
  package let name: String?
  package let expression: String
  package let inputs: ColumnSet

  package init(name: String?, expression: String, inputs: ColumnSet) {
    (self.name, self.expression, self.inputs) = (name, expression, inputs)
  }
}

/// A foreign key as its table declares it. The parent may not exist.
package struct Reference {
  package let columns: [Int]
  package let parent: String
  /// Nil for the parent's primary key.
  package let parentColumns: [String]?
  package var onDelete: ForeignKey.Action = .noAction
  package var onUpdate: ForeignKey.Action = .noAction
  /// The columns that ON DELETE SET NULL or SET DEFAULT leaves alone.
  package var keptOnDelete: ColumnSet = ColumnSet()

  package init(columns: [Int], parent: String, parentColumns: [String]?) {
    (self.columns, self.parent, self.parentColumns) = (columns, parent, parentColumns)
  }
}
