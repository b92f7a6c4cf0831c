import StetEngine

extension Restriction {
  static let assignedKey: Restriction = Restriction(
    "is assigned by the store", advice: "leave it out")
  static let bookkeeping: Restriction = Restriction(
    "is the store's bookkeeping, which stet keeps right", advice: "leave it out")
  static let order: Restriction = Restriction(
    "is the order of a relationship, and stet cannot reorder", advice: "use the app")
  static let manyToMany: Restriction = Restriction(
    "is a many-to-many relationship, whose members stet cannot change or reorder",
    advice: "use the app")

  static func toMany(isOrdered: Bool, inverse: String, of member: String) -> Restriction {
    Restriction(
      "is a to-many relationship" + (isOrdered ? ", which stet cannot reorder" : ""),
      advice: "for its members, use \(inverse) of \(member)")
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
