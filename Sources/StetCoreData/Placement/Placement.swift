/// Where a store keeps each entity and property of its model.
struct Placement: Sendable {
  /// In the order of their numbers.
  var entities: [Entity] = []
  var slots: [Slot] = []
  var links: [Link] = []
  /// One for each direction of a many-to-many relationship.
  var joins: [Join] = []
  var doubts: [Doubt] = []
  /// The entities that have no number or no table, each with the cause.
  var absentEntities: [String: ModelProblem] = [:]
  /// By table, the columns that nothing explains.
  var looseColumns: [String: [String]] = [:]

  /// A property whose columns the file does not establish.
  struct Doubt: Sendable {
    let entity: String
    let property: String
    let cause: ModelProblem
    /// Nil for an attribute.
    let destination: String?
    /// Whether the entity's own rows would hold it.
    let hasColumn: Bool
    let isRequired: Bool
  }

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
    var columns: [String] { [column, entityColumn, orderColumn].compactMap(\.self) }

    /// Whether the two are the sides of a one-to-one.
    func isInverse(_ other: Link) -> Bool {
      forward != nil && other.forward != nil && other.forward == backward
        && other.backward == forward
        && other.holder.table == target.table
    }
  }

  struct Join: Sendable {
    let owner: Entity
    let member: Entity
    let relationship: ObjectModel.Relationship
    let table: String
    let ownerColumn: String
    let memberColumn: String
    let orderColumn: String?
    let isOwnInverse: Bool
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
