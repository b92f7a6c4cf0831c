import StetDrafts
import StetEngine

/// The values of one type and collation that the server has been asked about, one for each set of equals.
final class SeenValues {
  let type: ColumnType
  /// False once the type has turned out to have no hash function. Every hash is then 0.
  var canHash: Bool = true
  var representativesByHash: [Int: [Value]] = [:]

  init(of type: ColumnType) {
    self.type = type
  }
}

/// What an `AskedCollation` means on the server.
struct KeyEquality {
  let seen: SeenValues
  /// The type that the values have, if they must be converted before they are compared.
  let source: ColumnType?
}

/// Gives each type its collation. It outlasts a schema, because drafts keep the tables of earlier ones.
final class KeyEqualities {
  private var seenByType: [String: SeenValues] = [:]
  private var collations: [String: AskedCollation] = [:]
  private var meanings: [AskedCollation: KeyEquality] = [:]

  /// By which values are matched as `type` compares them, once they are converted from `source`.
  func collation(of type: ColumnType, from source: ColumnType? = nil) -> Collation {
    if source == nil, let plain = type.plainCollation { return plain }
    let typeName = Self.name(of: type)
    let name = source.map { "\(Self.name(of: $0)) as \(typeName)" } ?? typeName
    if let known = collations[name] { return .asked(known) }

    let seen = seenByType[typeName] ?? SeenValues(of: type)
    let collation = AskedCollation()
    seenByType[typeName] = seen
    collations[name] = collation
    meanings[collation] = KeyEquality(seen: seen, source: source)
    return .asked(collation)
  }

  func meaning(of collation: AskedCollation) throws -> KeyEquality {
    guard let meaning = meanings[collation] else { throw Refusal(.schemaChanged) }
    return meaning
  }

  /// All deterministic collations agree on what is equal.
  private static func name(of type: ColumnType) -> String {
    "\(type.id) \(type.bareName)" + (type.isDeterministic ? "" : type.collateClause)
  }
}
