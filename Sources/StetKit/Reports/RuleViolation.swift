/// A rule that a record breaks: its model's, or the database's.
public struct RuleViolation: Hashable, Sendable, CustomStringConvertible {
  /// The record's table.
  public let table: String
  /// The description of the record's ``Key``. Nil in an ``Editor``, which knows no database.
  public let key: String?
  /// The property, or the column if no model in use has it. Empty unless the rule is about one.
  public let field: String
  /// What is wrong. For a ``Rule``, its own message.
  public let message: String

  /// The record, the field and the message, in one line.
  public var description: String {
    let subject = [table, key].compactMap(\.self).joined(separator: " ")
    return subject + (field.isEmpty ? "" : ", \(field)") + ": " + message
  }
}
