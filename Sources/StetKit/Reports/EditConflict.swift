internal import StetDrafts

/// A clash between a sandbox's change and someone else's.
public struct EditConflict: Hashable, Sendable, CustomStringConvertible {
  /// What clashed.
  public enum Kind: Hashable, Sendable {
    /// Both sides changed one field, even if to the same value.
    case field
    /// They deleted the record.
    case deleted
    /// They changed a record that you delete, or one of a table that has no primary key.
    case changed
    /// They added a record with the key that you put back.
    case keyTaken
    /// They added records that your change would cascade to.
    case cascadeGrew
  }

  /// Whose change stands.
  public enum Side: Sendable {
    /// The sandbox's.
    case mine
    /// The other writer's.
    case theirs
  }

  /// The record's table.
  public let table: String
  /// The description of the record's ``Key``.
  public let key: String
  /// What clashed.
  public let kind: Kind
  /// The property, or the column if no model in use has it. Nil if the clash is over the whole record.
  public internal(set) var field: String?
  /// The field before either side changed it, as the shell shows values.
  public internal(set) var original: String?
  /// The field as the sandbox has it.
  public internal(set) var mine: String?
  /// The field as the other writer left it.
  public internal(set) var theirs: String?

  let address: RowAddress
  var columnName: String?

  /// The record and what clashed, in one line.
  public var description: String {
    let cause =
      switch kind {
      case .field: "\(field ?? "") is \(mine ?? "") here, but was set to \(theirs ?? "")"
      case .deleted: "it has been deleted"
      case .changed: "it has been changed"
      case .keyTaken: "another record has its key"
      case .cascadeGrew: "more records now depend on it"
      }
    return "\(table) \(key): \(cause)"
  }
}
