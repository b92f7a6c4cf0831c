/// How an engine compares one column of a foreign key with its parent's, where that is not just by the
/// collation of the parent's key.
package struct ColumnMatch {
  /// Gives the parent's key for a value of the child's, which has another type.
  package var childCollation: Collation?
  /// Set if the engine looks for a parent's children by a looser rule than the one by which it looks for
  /// a child's parent. Deleting `Ada` may then reach a child of `ADA`.
  package var searchCollations: (parent: Collation, child: Collation)?
  /// The child's column as a condition must spell it, to find the children of a parent's value.
  package var childExpression: String?
  /// Whether the child may store its parent's value in another spelling, as `numeric(6,2)` does for `2`.
  package var respellsValues: Bool = false
  /// Whether ON UPDATE also acts when a key is changed to an equal one, as from `Ada` to `ADA`.
  package var actsOnRespelling: Bool = false

  package init() {}
}
