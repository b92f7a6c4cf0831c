import StetValues

extension Restriction {
  static let assignedKey: Restriction = Restriction(
    "is assigned by the store", advice: "leave it out")
  static let bookkeeping: Restriction = Restriction(
    "is the store's bookkeeping, which stet keeps right", advice: "leave it out")
  static let order: Restriction = Restriction("is the order of a relationship", advice: "use move")

  /// `entity` is the one that has all its rows, if any has.
  static func rawTable(of entity: String?) -> Restriction {
    Restriction(
      "is a raw table of this store",
      advice: "use \(entity ?? "an entity that tables lists"), or start stet with --plain")
  }

  /// `inverse` names the members' own field, where that says all there is to say.
  static func toMany(inverse: String?, of member: String, isOrdered: Bool) -> Restriction {
    Restriction(
      "is a \(inverse == nil ? "many-to-many" : "to-many") relationship",
      advice: isOrdered
        ? "use link, unlink or move"
        : inverse.map { "for its members, use \($0) of \(member)" } ?? "use link or unlink")
  }

  static func keptBy(_ inverse: String, of other: String) -> Restriction {
    Restriction(
      "has no column on this side", advice: "use link or unlink, or set \(inverse) of \(other)")
  }

  static func unplaced(_ cause: ModelProblem) -> Restriction {
    Restriction("has no sure place in this store (\(cause))", advice: "use the app for that")
  }

  /// `verb` is "deleted" or "copied".
  static func cannotBe(_ verb: String, for property: String, _ cause: ModelProblem) -> Restriction {
    Restriction(
      "cannot be \(verb), because \(property) \(unplaced(cause).cause)",
      advice: "use the app for that")
  }

  static func abstract(subentities: [String]) -> Restriction {
    Restriction("is abstract", advice: "add one of its subentities: \(subentities.commaSeparated)")
  }

  static func requires(_ attribute: String, which reason: String) -> Restriction {
    Restriction("requires \(attribute), which \(reason)", advice: "add the record in the app")
  }

  static func ofSubentities(_ names: [String]) -> Restriction {
    Restriction(
      "belongs to a subentity", advice: "use \(names.joined(separator: " or ")) as the table")
  }

  static func composite(example: String) -> Restriction {
    Restriction("is a composite", advice: "name one of its elements, such as \(example)")
  }

  static func undecodedModel(_ cause: String) -> Restriction {
    Restriction(
      "is read-only, because stet cannot decode the store's model (\(cause))",
      advice: "edit it in its app, or with --plain at your own risk")
  }
}
