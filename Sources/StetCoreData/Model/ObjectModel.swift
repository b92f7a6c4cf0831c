import StetDrafts

/// What an app's managed object model says about the things that it stores.
struct ObjectModel: Equatable, Sendable {
  /// In the order of their names.
  var entities: [Entity]

  struct Entity: Equatable, Sendable {
    var name: String
    /// Its renaming identifier, which the store may still have as its name.
    var formerName: String?
    var parent: String?
    var isAbstract: Bool = false
    /// The properties that it adds to its parent's, in the order of their names.
    var attributes: [Attribute] = []
    var relationships: [Relationship] = []
  }

  /// A value that has a column. A composite is one of these for each of its elements.
  struct Attribute: Equatable, Sendable {
    /// `street`, or `address.street` for an element of a composite.
    var name: String
    var type: AttributeType
    var isOptional: Bool = false
    var defaultValue: Value = .null
    var bounds: [Bound] = []
    /// Why only the app can write it, to follow its name.
    var restriction: String?
    var isDerived: Bool = false
    var allowsExternalStorage: Bool = false
  }

  enum AttributeType: Int64, Sendable {
    case int16 = 100
    case int32 = 200
    case int64 = 300
    case decimal = 400
    case double = 500
    case float = 600
    case string = 700
    case bool = 800
    case date = 900
    case data = 1000
    case uuid = 1100
    case uri = 1200
    case transformable = 1800
  }

  /// A minimum or maximum that the model sets for a number, a date or the length of a text.
  struct Bound: Equatable, Sendable {
    /// Numbered as `NSComparisonPredicate.Operator` is.
    enum Comparison: Int64, Sendable {
      case below, atMost, above, atLeast
    }

    var isOnLength: Bool
    var comparison: Comparison
    var limit: Value
  }

  struct Relationship: Equatable, Sendable {
    var name: String
    var destination: String
    var inverse: String?
    var isOptional: Bool = true
    var isOrdered: Bool = false
    var minimumCount: Int64 = 0
    /// Nil when there is no limit.
    var maximumCount: Int64?
    /// What deleting the record that has this relationship does to the records it leads to.
    var deleteRule: DeleteRule = .nullify

    var isToOne: Bool { maximumCount == 1 }
  }

  enum DeleteRule: Int64, Sendable {
    case noAction, nullify, cascade, deny
  }
}
