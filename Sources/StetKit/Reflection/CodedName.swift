/// One of a model's coding keys: the name that finds its column, and the property that it stands for.
struct CodedName: Hashable {
  let key: String
  let property: String

  /// A coding key describes itself by its string, so only the runtime knows the name of its case.
  init(_ key: some CodingKey) {
    self.key = key.stringValue
    property = runtimeCaseName(of: key).map { String(cString: $0) } ?? self.key
  }

  /// Those of a type, found without an instance. Empty unless its keys are a plain enum.
  static func all(of model: (some Decodable).Type) -> [CodedName] {
    do {
      _ = try model.init(from: KeyProbe())
      return []
    } catch {
      return (error as? KeyProbe.Found)?.keys.cases ?? []
    }
  }
}

extension CodingKey {
  /// A plain enum is one byte that counts its cases, and its `nil` is the first number after them.
  fileprivate static var cases: [CodedName] {
    if MemoryLayout<Self>.size == 0 { return [CodedName(unsafeBitCast((), to: Self.self))] }
    guard MemoryLayout<Self?>.size == 1, !(Self.self is AnyClass),
      StoredProperty.all(of: Self.self).isEmpty
    else { return [] }
    return (0..<unsafeBitCast(Self?.none, to: UInt8.self)).map {
      CodedName(unsafeBitCast($0, to: Self.self))
    }
  }
}

/// Stops a type's decoding as soon as it has said what its keys are.
private struct KeyProbe: Decoder {
  struct Found: Error {
    let keys: any CodingKey.Type
  }

  struct NotKeyed: Error {}

  var codingPath: [any CodingKey] { [] }
  var userInfo: [CodingUserInfoKey: Any] { [:] }

  func container<Keys: CodingKey>(keyedBy type: Keys.Type) throws -> KeyedDecodingContainer<Keys> {
    throw Found(keys: type)
  }

  func unkeyedContainer() throws -> any UnkeyedDecodingContainer { throw NotKeyed() }
  func singleValueContainer() throws -> any SingleValueDecodingContainer { throw NotKeyed() }
}

@_silgen_name("swift_EnumCaseName")
private func runtimeCaseName<Value>(of value: Value) -> UnsafePointer<CChar>?
