/// A stored property of a struct. `Mirror` tells this only of an instance, and without the offset by
/// which a key path is known, so it comes from the runtime calls that `Mirror` is made of. They are
/// part of Swift's stable ABI.
struct StoredProperty {
  let name: String
  let type: Any.Type
  private let offset: Int

  static func all(of owner: Any.Type) -> [StoredProperty] {
    (0..<runtimePropertyCount(of: owner)).compactMap { index in
      var details = PropertyDetails()
      let type = runtimePropertyType(of: owner, at: index, &details)
      defer { details.free?(details.name) }
      return details.name.map {
        StoredProperty(
          name: String(cString: $0), type: type, offset: runtimePropertyOffset(of: owner, at: index)
        )
      }
    }
  }

  /// The name of the property that is all of a key path.
  static func name<Root>(of path: PartialKeyPath<Root>) -> String? {
    guard let offset = MemoryLayout<Root>.offset(of: path) else { return nil }
    let matches = all(of: Root.self).filter {
      $0.offset == offset && $0.type == Swift.type(of: path).valueType
    }
    return matches.count == 1 ? matches[0].name : nil
  }

  /// The name of the property that a key path starts with, such as `tags` in `\.tags.count`.
  static func name<Root, Value>(starting path: KeyPath<Root, Value>) -> String? {
    if let name = name(of: path) { return name }
    let first = "\(path)".dropFirst("\\\(Root.self).".count).prefix { !".?![".contains($0) }
    return all(of: Root.self).first { $0.name == first }?.name
  }

  /// Its type without any `Optional` around it.
  var wrappedType: Any.Type {
    var type = type
    while let optional = type as? any OptionalType.Type { type = optional.wrappedType }
    return type
  }
}

private protocol OptionalType {
  static var wrappedType: Any.Type { get }
}

extension Optional: OptionalType {
  fileprivate static var wrappedType: Any.Type { Wrapped.self }
}

private struct PropertyDetails {
  var name: UnsafePointer<CChar>?
  var free: (@convention(c) (UnsafePointer<CChar>?) -> Void)?
  var isStrong: Bool = false
  var isVariable: Bool = false
}

@_silgen_name("swift_reflectionMirror_recursiveCount")
private func runtimePropertyCount(of owner: Any.Type) -> Int

@_silgen_name("swift_reflectionMirror_recursiveChildMetadata")
private func runtimePropertyType(
  of owner: Any.Type, at index: Int, _ details: UnsafeMutablePointer<PropertyDetails>
) -> Any.Type

@_silgen_name("swift_reflectionMirror_recursiveChildOffset")
private func runtimePropertyOffset(of owner: Any.Type, at index: Int) -> Int
