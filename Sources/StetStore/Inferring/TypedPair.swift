import StetDrafts
import StetEngine
import StetValues

/// Two fields that point at a row of any table: Rails's `record_type` and `record_id`, or Django's
/// `content_type_id` and `object_id`.
struct TypedPair {
  /// One value of the type field.
  struct Kind {
    /// As people know it, such as `User` or `auth.user`.
    let name: String
    /// None if no table is named for it.
    let parents: [String]
    let condition: DeclaredReference.Condition
  }

  let table: Table
  let typeField: Field
  let idField: Field
  /// Whether the type is a row of `django_content_type`, and not a class's name.
  let usesContentTypes: Bool
  var kinds: [Kind] = []

  func reference(of kind: Kind, to parent: String) -> DeclaredReference {
    var reference = DeclaredReference(table: table.name, field: idField.name, parent: parent)
    reference.onDelete = .cascade
    reference.condition = kind.condition
    return reference
  }

  /// The pairs among a table's columns, by their names alone.
  static func candidates(among columns: [String]) -> [(type: String, id: String, isDjangos: Bool)] {
    let named = Dictionary(columns.map { (TableNames.words(in: $0).joined(separator: "_"), $0) }) {
      first, _ in first
    }
    let conventions: [(type: String, ids: [String], isDjangos: Bool)] = [
      ("content_type_id", ["object_id", "object_pk", "id"], true),
      ("ct_id", ["object_id", "object_pk", "id"], true),
      ("type_id", ["object_id", "id"], true),
      ("type", ["id", "uuid"], false),
    ]
    return named.sorted { $0.key < $1.key }.compactMap { name, column in
      for convention in conventions where ("_" + name).hasSuffix("_" + convention.type) {
        let prefix = String(name.dropLast(convention.type.count))
        let ids = convention.ids.filter { !prefix.isEmpty || $0.hasPrefix("object") }
        // `content_type_id` also goes with a plain `object_id`, whatever stands before it.
        let others = convention.type == "content_type_id" ? ["object_id"] : []
        if let id = (ids.map { prefix + $0 } + others).compactMap({ named[$0] }).first {
          return (column, id, convention.isDjangos)
        }
      }
      return nil
    }
  }
}
