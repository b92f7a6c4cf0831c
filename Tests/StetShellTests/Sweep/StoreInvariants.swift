import TestSupport

@testable import StetCoreData

/// What Core Data relies on in a store, checked with plain SQL.
struct StoreInvariants {
  let placement: Placement

  func faults(in database: PlainDatabase) throws -> Set<String> {
    Set(
      try (keys + references + joins + counts).flatMap { name, sql in
        try database.rows("SELECT " + sql).map { "\(name): \($0)" }
      })
  }

  private func members(_ entity: Placement.Entity) -> String {
    "SELECT Z_PK FROM main.\(entity.table) WHERE Z_ENT IN (\(entity.family.map(String.init).joined(separator: ",")))"
  }

  private var keys: [(String, String)] {
    placement.entities.filter { $0.number == $0.rootNumber }.flatMap { root in
      let start = "Z_PK FROM main.\(root.table) WHERE"
      return [
        (
          "\(root.name) past Z_MAX",
          "\(start) Z_PK > (SELECT Z_MAX FROM main.Z_PRIMARYKEY WHERE Z_ENT = \(root.number))"
        ),
        ("\(root.name) of no entity", "\(start) Z_PK NOT IN (\(members(root)))"),
        ("\(root.name) without a version", "\(start) coalesce(Z_OPT, 0) < 1"),
      ]
    }
  }

  /// Photos keeps this one with triggers that add and subtract.
  private var counts: [(String, String)] {
    guard placement.slots.contains(where: { $0.column == "ZFACECOUNT" }) else { return [] }
    let faces = """
      SELECT count(*) FROM main.ZDETECTEDFACE f WHERE ZPERSON = p.Z_PK AND ZHIDDEN = 0 AND ZCENTERX <> 0 AND ZASSETVISIBLE = 1
      """
    return [
      ("faceCount is wrong", "Z_PK FROM main.ZPERSON p WHERE ZFACECOUNT IS NOT (\(faces))"),
      (
        "assetVisible is wrong",
        "Z_PK FROM main.ZDETECTEDFACE WHERE ZASSETVISIBLE IS NOT (ZASSET NOTNULL)"
      ),
    ]
  }

  private var references: [(String, String)] {
    placement.links.flatMap { link in
      let (name, table, column) = (
        "\(link.holder.name).\(link.name)", "main." + link.holder.table, link.column
      )
      let start = "Z_PK FROM \(table) own WHERE \(column) NOTNULL AND"
      let target = "FROM main.\(link.target.table) WHERE Z_PK = own.\(column)"
      var checks = [("\(name) dangles", "\(start) \(column) NOT IN (\(members(link.target)))")]
      if let entity = link.entityColumn {
        checks.append(
          ("\(name) names another entity", "\(start) \(entity) IS NOT (SELECT Z_ENT \(target))"))
      }
      if let back = placement.links.first(where: link.isInverse) {
        checks.append(
          ("\(name) does not lead back", "\(start) Z_PK IS NOT (SELECT \(back.column) \(target))"))
      }
      if link.backward?.isToOne == true {
        checks.append(
          (
            "\(name) is shared",
            "\(column) FROM \(table) WHERE \(column) NOTNULL GROUP BY 1 HAVING count(*) > 1"
          ))
      }
      return checks + order(link.orderColumn, under: column, in: table, name: name)
    }
  }

  private var joins: [(String, String)] {
    placement.joins.flatMap { join in
      let (name, table) = ("\(join.owner.name).\(join.relationship.name)", "main." + join.table)
      return [(join.ownerColumn, join.owner), (join.memberColumn, join.member)].map { column, end in
        (
          "\(name) dangles",
          "\(column) FROM \(table) WHERE \(column) IS NULL OR \(column) NOT IN (\(members(end)))"
        )
      } + order(join.orderColumn, under: join.ownerColumn, in: table, name: name)
    }
  }

  private func order(_ place: String?, under owner: String, in table: String, name: String) -> [(
    String, String
  )] {
    guard let place else { return [] }
    return [
      (
        "\(name) has a place but no owner",
        "rowid FROM \(table) WHERE \(owner) IS NULL AND \(place) NOTNULL"
      ),
      (
        "\(name) has no place",
        "rowid FROM \(table) WHERE \(owner) NOTNULL AND coalesce(\(place), 0) < 1"
      ),
      (
        "\(name) shares a place",
        "\(owner), \(place) FROM \(table) WHERE \(owner) NOTNULL GROUP BY 1, 2 HAVING count(*) > 1"
      ),
    ]
  }
}
