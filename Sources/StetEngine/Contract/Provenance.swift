import StetDrafts

/// Where a save or a draft was made.
package struct Provenance: Equatable, Sendable {
  /// For people: a file's path, or a server's address and its database.
  package let place: String
  /// Nil where the engine has no roles.
  package let role: String?
  /// What the engine knows that database by. Only it reads these, and they hold none of the rows' values.
  package let marks: Record

  package init(place: String, role: String?, marks: Record) {
    self.place = place
    self.role = role
    self.marks = marks
  }
}
