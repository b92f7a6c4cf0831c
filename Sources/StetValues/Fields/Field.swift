/// A field as users see it. It need not have the name or the type of the column that stores it.
public struct Field: Sendable {
  public private(set) var name: String
  /// Where its value stands in the table's records.
  public private(set) var column: Int
  /// The type as `describe` shows it, such as `NVARCHAR(40)` or `Date`.
  package var typeName: String
  package var form: Form
  /// Set if a declaration gave it that form, its own or its parent's.
  package var declaredForm: FormName?
  /// Whether its table's sample has no value for it.
  package var isBlank: Bool = false
  package var tableName: String = ""
  package var affinity: Affinity
  /// Whether the column's SQL type says how to read its values, as `timestamp` and `uuid` do in
  /// PostgreSQL. If not, as for an integer that may be a Unix time, the form is a convention of the
  /// application: stet infers it from the values, the name and the columns around it.
  package var isFormGivenByType: Bool = false
  /// Whether the column keeps a value that is not of its type, such as 1.5 or `abc` in an INTEGER
  /// column of SQLite. False if the engine refuses or converts such a value.
  package var acceptsOtherTypes: Bool = true
  /// For times without a zone: the connection's zone, unless that is UTC. They could be in either.
  package var rivalZone: String?
  package var isRequired: Bool = false
  /// The default as `describe` shows it.
  package var defaultText: String?
  /// Why it cannot be set.
  package var restriction: Restriction?
  /// What a copy of its row gets.
  package var copying: Copying = .value
  /// Whether it is a key that a save assigns, or a foreign key, and so may hold `new1`.
  package var takesUnsavedKey: Bool = false

  package enum Copying: Sendable {
    case value
    /// The store works it out at the save.
    case nothing
    /// A value that does not start with this byte names a file, which two rows must not share.
    case valueStarting(with: UInt8)
    /// The app knows a record by it, so a copy gets another UUID in place of one.
    case newUUID
  }

  package init(name: String, column: Int, typeName: String, form: Form, affinity: Affinity) {
    self.name = name
    self.column = column
    self.typeName = typeName
    self.form = form
    self.affinity = affinity
  }

  /// The same in all but its name and its place.
  package func renamed(_ name: String, at column: Int) -> Field {
    var field = self
    field.name = name
    field.column = column
    return field
  }

  /// Whether nothing keeps SQL from storing a value that does not fit its form, such as `soon` among dates.
  package var mayHoldMisfits: Bool { acceptsOtherTypes || !isFormGivenByType }
}
