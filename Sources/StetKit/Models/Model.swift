internal import StetValues

/// A record of one table, as a Codable struct.
///
/// A property matches its column whatever the letter case and underscores, or by its `CodingKeys`.
/// Columns that the model leaves out are untouched. A property `id` or `key` of type ``Key`` is the record's key,
/// whichever columns that has.
///
/// ```swift
/// struct Person: Model {
///   static let table = "person"
///   var id: Key<Person>?
///   var name: String
/// }
/// ```
public protocol Model: Codable, Sendable {
  /// The name of its table or view. In a SwiftData or Core Data store, that of its entity.
  static var table: String { get }

  /// What a record must satisfy, in an ``Editor`` and at the save. There are none by default.
  static var rules: [Rule<Self>] { get }

  /// How columns store their values where those could not tell, as in `[\.at: .unixMilliseconds]`.
  static var forms: [PartialKeyPath<Self>: ColumnForm] { get }
}

extension Model {
  /// No rules.
  public static var rules: [Rule<Self>] { [] }

  /// Each column's own values tell.
  public static var forms: [PartialKeyPath<Self>: ColumnForm] { [:] }
}

/// Something that must hold of one property of a model. For a rule about several, give `\.self`.
public struct Rule<Subject: Model>: Sendable {
  private let field: @Sendable () -> String
  private let message: String
  private let holds: @Sendable (Subject) -> Bool

  /// A rule that is broken, with `message`, when `holds` is false of the property.
  public init<Value>(
    _ property: KeyPath<Subject, Value> & Sendable, _ message: String,
    holds: @escaping @Sendable (Value) -> Bool
  ) {
    field = { StoredProperty.name(starting: property) ?? "" }
    self.message = message
    self.holds = { holds($0[keyPath: property]) }
  }

  func violation(by subject: Subject, key: @autoclosure () -> String?) -> RuleViolation? {
    holds(subject)
      ? nil : RuleViolation(table: Subject.table, key: key(), field: field(), message: message)
  }
}
