/// A condition or an order, written as a string literal. What is interpolated is never spliced in.
///
/// ```swift
/// let recent: SQL = "\(\Recipe.updatedAt) > \(since) AND author IN \(authors)"
/// ```
///
/// A value is bound, and compared in the form of its column. A key path is a quoted column. A `String`
/// that is not a literal is no `SQL`, so text from a user cannot become any by accident.
public struct SQL: ExpressibleByStringInterpolation, Sendable {
  enum Piece: Sendable {
    case text(String)
    /// With no property, the key path was not one.
    case column(model: any Model.Type, property: String?, isNumber: Bool)
    case value(Datum)
    /// A list after IN, and JSON anywhere else.
    case collection([Datum], json: Datum)
  }

  let pieces: [Piece]
  /// By the place of each piece that is a key or a list of keys, the table of its model.
  private(set) var keyTables: [Int: String] = [:]

  /// SQL with nothing interpolated.
  public init(stringLiteral text: String) {
    pieces = [.text(text)]
  }

  /// SQL with values and columns.
  public init(stringInterpolation: StringInterpolation) {
    pieces = stringInterpolation.pieces
    keyTables = stringInterpolation.keyTables
  }

  /// What can stand inside `\(…)`.
  public struct StringInterpolation: StringInterpolationProtocol {
    fileprivate var pieces: [Piece] = []
    fileprivate var keyTables: [Int: String] = [:]

    /// Starts with nothing.
    public init(literalCapacity: Int, interpolationCount: Int) {}

    /// SQL as it is written.
    public mutating func appendLiteral(_ text: String) {
      pieces.append(.text(text))
    }

    /// A value of any type that a property can have. After `IN`, an array or a set is a list.
    public mutating func appendInterpolation(_ value: some Encodable) {
      let sample = (value as? any ListType)?.anyElement ?? value
      keyTables[pieces.count] = (sample as? any KeyType).map { type(of: $0).table }
      if let collection = value as? any ListType {
        pieces.append(.collection(collection.data, json: Datum(value)))
      } else {
        pieces.append(.value(Datum(value)))
      }
    }

    /// A value that may be nil. Compare it with `IS`, since nothing equals NULL.
    public mutating func appendInterpolation(_ value: (some Encodable)?) {
      if let value { appendInterpolation(value) } else { pieces.append(.value(.null)) }
    }

    /// The column of a stored property, with the name of its table.
    public mutating func appendInterpolation<Subject: Model, Value>(
      _ property: KeyPath<Subject, Value>
    ) {
      let name = StoredProperty.name(of: property)
      let type = StoredProperty.all(of: Subject.self).first { $0.name == name }?.wrappedType
      pieces.append(
        .column(model: Subject.self, property: name, isNumber: type is any Numeric.Type))
    }

    /// Other SQL, with its own values.
    public mutating func appendInterpolation(_ sql: SQL) {
      for (place, table) in sql.keyTables { keyTables[pieces.count + place] = table }
      pieces += sql.pieces
    }
  }
}

private protocol ListType {
  var data: [Datum] { get }
  var anyElement: Any? { get }
}

extension Array: ListType where Element: Encodable {
  fileprivate var anyElement: Any? { first }
  fileprivate var data: [Datum] { map { Datum($0) } }
}

extension Set: ListType where Element: Encodable {
  fileprivate var anyElement: Any? { first }
  fileprivate var data: [Datum] { map { Datum($0) } }
}
