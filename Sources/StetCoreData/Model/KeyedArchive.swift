import StetDrafts

/// The object graph that `NSKeyedArchiver` writes. It has cycles, so it is read on demand.
struct KeyedArchive {
  /// An archived object, whose members are read when they are asked for.
  struct Object {
    fileprivate let archive: KeyedArchive
    fileprivate let members: [String: Int]
  }

  private let list: BinaryPropertyList
  /// The item of the property list that each UID stands for.
  private var objects: [Int] = []

  static func root(of bytes: [UInt8]) throws(Refusal) -> Object {
    var archive = KeyedArchive(list: try BinaryPropertyList(bytes))
    guard let members = try archive.object(archive.list.top)?.members,
      let table = members["$objects"], let top = members["$top"],
      case .array(let objects) = try archive.list.item(table)
    else { throw Refusal(.notArchive) }
    archive.objects = objects
    guard let root = try archive.object(top)?.object("root") else {
      throw Refusal(.archiveWithoutRoot)
    }
    return root
  }

  /// An item, or what it points to. UID 0 is nil.
  private func resolved(_ number: Int?) throws(Refusal) -> BinaryPropertyList.Item {
    guard let number else { return .null }
    let item = try list.item(number)
    guard case .uid(let uid) = item else { return item }
    guard uid < objects.count else { throw Refusal(.missingObject) }
    return uid == 0 ? .null : try list.item(objects[uid])
  }

  private func object(_ number: Int?) throws(Refusal) -> Object? {
    guard case .dictionary(let keys, let values) = try resolved(number) else { return nil }
    var members: [String: Int] = [:]
    for (key, value) in zip(keys, values) {
      if case .scalar(let text) = try list.item(key), let name = text.string {
        members[name] = value
      }
    }
    return Object(archive: self, members: members)
  }
}

extension KeyedArchive.Object {
  var keys: [String] { members.keys.sorted() }

  func className() throws(Refusal) -> String? {
    try object("$class")?.string("$classname")
  }

  func object(_ key: String) throws(Refusal) -> Self? {
    try archive.object(members[key])
  }

  /// The objects in the array, set or dictionary under `key`.
  func objects(_ key: String) throws(Refusal) -> [Self] {
    guard let collection = try object(key) else { return [] }
    let contents = try collection.object("values") ?? collection
    guard case .array(let items) = try archive.resolved(contents.members["NS.objects"]) else {
      return []
    }
    return try items.map(archive.object).compactMap { $0 }
  }

  /// A number, text or data; nil for an object or a missing member.
  func value(_ key: String) throws(Refusal) -> Value? {
    guard case .scalar(let value) = try archive.resolved(members[key]) else { return nil }
    return value
  }

  func string(_ key: String) throws(Refusal) -> String? {
    if let value = try value(key) { return value.string }
    return try object(key)?.value("NS.string")?.string
  }

  /// Archives leave out a zero.
  func integer(_ key: String) throws(Refusal) -> Int64 {
    try value(key)?.integer ?? 0
  }

  func flag(_ key: String) throws(Refusal) -> Bool {
    try integer(key) != 0
  }
}
