import StetDrafts
import StetEngine

/// How the server compares one column of a foreign key with its parent's.
///
/// It converts the child's value to the parent's type. So a `char(5)` child that holds `'ab   '` refers
/// to the `text` parent `'ab'`, and a `citext` child `'ADA'` does not refer to the `text` parent `'Ada'`.
struct ReferenceComparison {
  let child: ColumnType
  let parent: ColumnType
  /// False for a reference that only stet knows, which may join any two types.
  let isInSchema: Bool

  /// Whether every value of the child's type can be made one of the parent's.
  private var isConvertible: Bool {
    isInSchema || child.id == parent.id || (child.isText && parent.isText)
  }

  private var hasOtherType: Bool {
    let plainTexts = [TypeID.text, TypeID.varchar]
    let areAlike =
      child.id == parent.id || (child.range != nil && parent.range != nil)
      || (plainTexts.contains(child.id) && plainTexts.contains(parent.id))
    return isConvertible && !areAlike
  }

  /// An integer needs no server for that, since its digits are a value of every numeric type.
  var convertsChild: Bool { hasOtherType && child.range == nil }

  /// Whether a parent's value may be written otherwise once the child holds it.
  var respellsValues: Bool {
    let isPlainText = [TypeID.text, TypeID.varchar].contains(child.id)
    return child.range == nil && !isPlainText && child.name != parent.name
  }

  /// A time with no zone is converted by the zone of the connection.
  var dependsOnZone: Bool {
    convertsChild && [child.id, parent.id].contains(TypeID.timestamptz)
  }

  /// Whether a parent's actions go by the child's nondeterministic collation, as the server's do unless
  /// the parent has one too.
  var searchesByChildCollation: Bool {
    isInSchema && parent.isDeterministic && !child.isDeterministic
  }

  /// The type and collation in which a parent's value is compared with the children's.
  var searchType: ColumnType {
    guard isConvertible, child.range == nil else { return child }
    guard parent.isDeterministic else { return parent }
    var type = parent
    if child.isDeterministic || searchesByChildCollation {
      // The child's own collation lets its index be used.
      type.collation = child.collation
      type.isDeterministic = child.isDeterministic
    } else {
      type.collation = "\"C\""
    }
    return type
  }

  /// The child's column as a value of `searchType`.
  func searched(_ column: String) -> String {
    convertsChild ? "CAST(\(column) AS \(parent.bareName))" : column
  }

  /// The same for a condition that people read, or nil if the column's name will do.
  func spelled(_ column: String) -> String? {
    let value = hasOtherType ? "cast(\(column) as \(parent.bareName))" : column
    guard let collation = searchType.collation, collation != child.collation else {
      return hasOtherType ? value : nil
    }
    return "\(value) collate \(collation)"
  }
}
