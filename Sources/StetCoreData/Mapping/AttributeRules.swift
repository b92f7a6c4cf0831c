import StetDrafts
import StetSQLite
import StetValues

extension ObjectModel.AttributeType {
  /// As Swift or Xcode's model editor has it.
  var name: String {
    switch self {
    case .int16: "Int16"
    case .int32: "Int32"
    case .int64: "Int64"
    case .decimal: "Decimal"
    case .double: "Double"
    case .float: "Float"
    case .string: "String"
    case .bool: "Bool"
    case .date: "Date"
    case .data: "Data"
    case .uuid: "UUID"
    case .uri: "URI"
    case .transformable: "Transformable"
    }
  }

  var form: Form {
    switch self {
    case .int16, .int32, .int64: .integer
    case .decimal: .numeric
    case .double, .float: .real
    case .string, .uri: .text
    case .bool: .boolean(.numbers)
    case .date: .date(.coreData)
    case .data, .transformable: .blob
    case .uuid: .uuid(.rfc)
    }
  }

  /// A default or a limit, for a person.
  func spelling(of value: Value) -> String {
    if self == .bool, let number = value.integer { return number == 0 ? "false" : "true" }
    if self == .date, let moment = TimeUnit.appleSeconds.moment(of: value) { return "\(moment)" }
    return value.sqlLiteral
  }

  /// What the type takes, if `value` is something else.
  fileprivate func expectation(missedBy value: Value) -> String? {
    func whole(_ range: ClosedRange<Int64>) -> String? {
      value.integer.map(range.contains) == true
        ? nil : "a whole number from \(range.lowerBound) to \(range.upperBound)"
    }
    switch (self, value) {
    case (.int16, _): return whole(Int64(Int16.min)...Int64(Int16.max))
    case (.int32, _): return whole(Int64(Int32.min)...Int64(Int32.max))
    case (.int64, _): return whole(.min ... .max)
    case (.bool, _): return whole(0...1) == nil ? nil : "true or false"
    case (.double, _): return value.double == nil ? "a number" : nil
    case (.decimal, _): return value.double?.isFinite == true ? nil : "a finite number"
    case (.float, _):
      let fits = value.double.map { $0.isFinite == Float($0).isFinite } ?? false
      return fits ? nil : "a number that fits a Float"
    case (.date, _): return value.double?.isFinite == true ? nil : "a date"
    case (.string, .text(let bytes)), (.uri, .text(let bytes)):
      return String(validating: bytes, as: UTF8.self) == nil ? "valid UTF-8 text" : nil
    case (.string, _), (.uri, _): return "text"
    case (.uuid, .blob(let bytes)) where bytes.count == 16: return nil
    case (.uuid, _): return "a UUID"
    case (.data, .blob), (.transformable, _): return nil
    case (.data, _): return "a blob, such as x'C0C1'"
    }
  }
}

extension ObjectModel.Attribute {
  /// The rule of the model that `value` breaks, if any.
  func fault(in value: Value) -> String? {
    if value.isNull {
      let hint = type == .uuid ? " (for a new UUID: set \(name) := randomblob(16))" : ""
      return isOptional ? nil : "\(name) is required\(hint)"
    }
    if value.unsavedNumber != nil {
      return type == .int64 ? nil : "\(name) cannot hold a key that is yet to be assigned"
    }
    if let expectation = type.expectation(missedBy: value) {
      return "\(name) must be \(expectation)"
    }
    return bounds.first { !$0.admits(value) }.map(rule)
  }

  func rule(_ bound: ObjectModel.Bound) -> String {
    let limit = bound.isOnLength ? bound.limit.sqlLiteral : type.spelling(of: bound.limit)
    let subject = bound.isOnLength ? "the length of \(name)" : name
    return "\(subject) must be \(bound.comparison.words) \(limit)"
  }
}

extension ObjectModel.Bound {
  fileprivate func admits(_ value: Value) -> Bool {
    var measured = value
    if isOnLength {
      // Foundation counts text in UTF-16 units.
      if case .blob(let bytes) = value { measured = .integer(Int64(bytes.count)) }
      if let text = value.string { measured = .integer(Int64(text.utf16.count)) }
    }
    if let number = measured.integer, let limit = limit.integer {
      return comparison.holds(number, limit)
    }
    guard let number = measured.double, let limit = limit.double else { return true }
    return comparison.holds(number, limit)
  }
}

extension ObjectModel.Bound.Comparison {
  fileprivate var words: String {
    switch self {
    case .below: "below"
    case .atMost: "at most"
    case .above: "above"
    case .atLeast: "at least"
    }
  }

  fileprivate func holds<Number: Comparable>(_ number: Number, _ limit: Number) -> Bool {
    switch self {
    case .below: number < limit
    case .atMost: number <= limit
    case .above: number > limit
    case .atLeast: number >= limit
    }
  }
}

extension Value {
  fileprivate var double: Double? {
    if case .real(let number) = self { number } else { integer.map(Double.init) }
  }
}
