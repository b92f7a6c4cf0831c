/// One record before and after, for review.
public struct RecordChange: Hashable, Sendable, CustomStringConvertible {
  /// What happens to the record.
  public enum Kind: Hashable, Sendable {
    /// It is added.
    case inserted
    /// Some of its fields change.
    case updated
    /// It is removed.
    case deleted
  }

  /// One field before and after, as the shell shows values.
  public struct Field: Hashable, Sendable {
    /// The property, or the column if no model in use has it.
    public let name: String
    /// Nil in an insert.
    public let old: String?
    /// Nil in a delete.
    public let new: String?
  }

  /// The record's table.
  public let table: String
  /// The description of the record's ``Key``.
  public let key: String
  /// What happens to the record.
  public let kind: Kind
  /// Whether it follows from another change, by a foreign key's action or a delete rule.
  public let isCascade: Bool
  /// The fields that change: all of them in an insert or a delete.
  public let fields: [Field]

  /// The record, and for an update its fields, in one line.
  public var description: String {
    guard kind == .updated else { return "\(table) \(key): \(kind)" }
    let edits = fields.map { "\($0.name) \($0.old ?? "") → \($0.new ?? "")" }
    return "\(table) \(key): " + edits.joined(separator: ", ")
  }
}
