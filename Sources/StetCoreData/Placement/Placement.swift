/// Where a store keeps each entity and property of its model.
struct Placement: Sendable {
  /// In the order of their numbers.
  var entities: [Entity] = []
  var slots: [Slot] = []
  var links: [Link] = []
  /// One for each direction of a many-to-many relationship.
  var joins: [Join] = []

  struct Entity: Equatable, Sendable {
    let name: String
    /// Its `Z_ENT`.
    let number: Int64
    /// The entity whose `Z_MAX` counts the keys of `table`.
    let rootNumber: Int64
    let table: String
    let isAbstract: Bool
    /// Its own number and those of all its subentities.
    var family: [Int64]
  }

  /// An attribute's column, in the table of the entity that declares it.
  struct Slot: Sendable {
    let holder: Entity
    var attribute: ObjectModel.Attribute
    let column: String
  }

  /// A column that holds another record's `Z_PK`.
  struct Link: Sendable {
    let holder: Entity
    let target: Entity
    /// From the holder to the target; nil when the column serves a to-many that has no inverse.
    let forward: ObjectModel.Relationship?
    /// From the target to the holders.
    let backward: ObjectModel.Relationship?
    let column: String
    /// Holds the target's `Z_ENT`, when the target has subentities.
    let entityColumn: String?
    /// Holds the holder's place, when `backward` is ordered.
    let orderColumn: String?

    /// The to-one's name, or one such as `Cart.items` where the model has none.
    var name: String { forward?.name ?? "\(target.name).\(backward?.name ?? "")" }
  }

  struct Join: Sendable {
    let owner: Entity
    let member: Entity
    let relationship: ObjectModel.Relationship
    let table: String
    let ownerColumn: String
    let memberColumn: String
    let orderColumn: String?
  }
}

/// What the file itself says of its entities and columns.
struct PhysicalSchema: Sendable {
  /// A row of `Z_PRIMARYKEY`.
  struct Registration: Equatable, Sendable {
    let number: Int64
    let name: String
    /// 0 for a root.
    let parentNumber: Int64
  }

  var registrations: [Registration]
  /// Each table's columns.
  var columns: [String: [String]]
}
