import StetDrafts

extension ObjectModel.Attribute {
  private static let compositeType: Int64 = 2100
  /// The bits of `NSFlagsKey` for data that may be kept in a file beside the store.
  private static let externalStorageFlags: Int64 = 0x4 | 0x20

  /// The attribute that `object` describes or, for a composite, its elements.
  static func stored(
    for object: KeyedArchive.Object, within path: [String] = [], isOptional: Bool = false
  ) throws(Refusal) -> [Self] {
    let path = path + [try object.name("NSPropertyName")]
    let name = path.joined(separator: ".")
    let isOptional = try object.flag("NSIsOptional") || isOptional
    guard path.count <= ObjectModel.depthLimit, name.utf8.count <= 255 else {
      throw Refusal(.circularComposite(name: path[0]))
    }
    let code = try object.integer("NSAttributeType")
    if code == compositeType {
      var attributes: [Self] = []
      for element in try elements(of: object) {
        attributes += try stored(for: element, within: path, isOptional: isOptional)
      }
      return attributes
    }
    guard let type = ObjectModel.AttributeType(rawValue: code) else {
      let restriction = "has attribute type \(code), which stet does not know"
      return [
        Self(name: name, type: .transformable, isOptional: isOptional, restriction: restriction)
      ]
    }

    var attribute = Self(name: name, type: type, isOptional: isOptional)
    if try object.className() == "NSDerivedAttributeDescription" {
      attribute.restriction = "is derived from other properties"
      (attribute.isDerived, attribute.isOptional) = (true, true)
    } else if type == .transformable {
      attribute.restriction = "is transformable, and stet cannot encode it"
    } else if try object.integer("NSFlagsKey") & externalStorageFlags != 0 {
      attribute.restriction = "may be kept in a file outside the store"
      attribute.allowsExternalStorage = true
    } else {
      // An app's `= UUID()` reaches the model as one fixed value, which every new record would share.
      attribute.defaultValue = type == .uuid ? .null : try object.constant("NSDefaultValue")
      attribute.bounds = try ObjectModel.Bound.all(in: object.objects("NSValidationPredicates"))
    }
    return [attribute]
  }

  /// A composite's elements are its one collection of attributes, whatever the key.
  private static func elements(of composite: KeyedArchive.Object) throws(Refusal) -> [KeyedArchive
    .Object]
  {
    for key in composite.keys {
      let members = try composite.objects(key)
      if try members.first?.value("NSAttributeType") != nil { return members }
    }
    return []
  }
}

extension ObjectModel.Bound {
  private static let conjunctionType: Int64 = 1
  private static let selfExpressionType: Int64 = 1

  /// The comparisons of `SELF` or `length` with a constant. Other predicates are left to the app.
  fileprivate static func all(
    in predicates: [KeyedArchive.Object], depth: Int = 0
  ) throws(Refusal) -> [Self] {
    guard depth < ObjectModel.depthLimit else { throw Refusal(.circularValidation) }
    var bounds: [Self] = []
    for predicate in predicates {
      if try predicate.integer("NSCompoundPredicateType") == conjunctionType {
        bounds += try all(in: predicate.objects("NSSubpredicates"), depth: depth + 1)
      } else if let bound = try Self(predicate) {
        bounds.append(bound)
      }
    }
    return bounds
  }

  private init?(_ predicate: KeyedArchive.Object) throws(Refusal) {
    guard let code = try predicate.object("NSPredicateOperator")?.integer("NSOperatorType"),
      let comparison = Comparison(rawValue: code),
      let subject = try predicate.object("NSLeftExpression"),
      let limit = try predicate.object("NSRightExpression")?.constant("NSConstantValue")
    else { return nil }
    let keyPath = try subject.objects("NSArguments").first?.string("NSKeyPath")
    let isSelf = try subject.integer("NSExpressionType") == Self.selfExpressionType
    guard isSelf || keyPath == "length" || keyPath == "timeIntervalSinceReferenceDate" else {
      return nil
    }
    self.init(isOnLength: keyPath == "length", comparison: comparison, limit: limit)
  }
}

extension KeyedArchive.Object {
  /// A Foundation value as a store would hold it; NULL for a class that only the app knows.
  fileprivate func constant(_ key: String) throws(Refusal) -> Value {
    if let value = try value(key) { return value }
    guard let object = try object(key) else { return .null }
    for member in ["NS.time", "NS.string", "NS.data", "NS.relative"] {
      if let value = try object.value(member) { return value }
    }
    return try object.decimal().map(Value.real) ?? .null
  }

  /// An `NSDecimalNumber`: `NS.length` 16-bit words, the lowest first, times a power of ten.
  private func decimal() throws(Refusal) -> Double? {
    let littleEndian: Int64 = 1
    let words = try integer("NS.length")
    guard case .blob(let bytes) = try value("NS.mantissa"), (0...8).contains(words),
      try integer("NS.mantissa.bo") == littleEndian
    else { return nil }
    let mantissa = bytes.prefix(2 * Int(words)).reversed().reduce(UInt128(0)) {
      $0 << 8 | UInt128($1)
    }
    return Double("\(try flag("NS.negative") ? "-" : "")\(mantissa)e\(try integer("NS.exponent"))")
  }
}
