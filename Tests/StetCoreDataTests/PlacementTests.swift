import StetDrafts
import TestSupport
import Testing

@testable import StetCoreData

@Suite struct PlacementTests {
  private let folder: TemporaryFolder

  init() throws {
    folder = try TemporaryFolder()
  }

  private func layout(of database: PlainDatabase) throws -> Placement {
    let cache = try #require(database.cells("SELECT Z_CONTENT FROM Z_MODELCACHE")[0][0])
    var schema = PhysicalSchema(registrations: [], columns: [:])
    for row in try database.rows("SELECT Z_ENT, Z_NAME, Z_SUPER FROM Z_PRIMARYKEY") {
      let cells = row.split(separator: "|").map(String.init)
      schema.registrations.append(
        .init(number: Int64(cells[0]) ?? 0, name: cells[1], parentNumber: Int64(cells[2]) ?? 0))
    }
    for table in try database.rows("SELECT name FROM sqlite_schema WHERE type = 'table'") {
      schema.columns[table] = try database.rows("SELECT name FROM pragma_table_info('\(table)')")
    }
    return try Placement(ObjectModel(cache: cache), on: schema)
  }

  private func layout(ofPublic name: String) throws -> Placement {
    let source = try #require(Project.shared) + "/databases/core-data/" + name
    return try layout(of: PlainDatabase(folder.copy(source, as: name)))
  }

  private func columns(named name: String, in layout: Placement) -> [String] {
    layout.slots.filter { $0.attribute.name == name }.map { "\($0.holder.name) \($0.column)" }
  }

  private func links(in layout: Placement) -> [String] {
    layout.links.map {
      [$0.holder.name, $0.name, $0.column, $0.entityColumn, $0.orderColumn].compactMap { $0 }
        .joined(separator: " ")
    }
  }

  private func joins(in layout: Placement) -> [String] {
    layout.joins.map {
      [$0.relationship.name, $0.table, $0.ownerColumn, $0.memberColumn, $0.orderColumn].compactMap {
        $0
      }.joined(separator: " ")
    }
  }

  @Test func everyKindOfPropertyFindsItsColumns() throws {
    let layout = try layout(of: ClubStore.make(at: folder.path("club.store")))
    #expect(layout.entities.prefix(3).map(\.family) == [[1, 2, 3], [2], [3]])
    #expect(layout.entities[2].table == "ZANIMAL" && layout.entities[2].rootNumber == 1)
    #expect(columns(named: "value", in: layout) == ["Cat ZVALUE", "Dog ZVALUE1"])
    #expect(columns(named: "home.city", in: layout) == ["Person ZCITY"])
    #expect(
      links(in: layout) == [
        "Animal keeper ZKEEPER Z_FOK_KEEPER", "Toy Animal.toys Z1TOYS Z1_1TOYS",
        "Passport holder ZHOLDER", "Person favorite ZFAVORITE Z1_FAVORITE",
        "Person passport ZPASSPORT", "Person spouse ZSPOUSE", "Person team ZTEAM",
      ])
    #expect(
      joins(in: layout) == [
        "friends Z_6FRIENDS Z_6FRIENDS REFLEXIVE", "tags Z_6TAGS Z_6PEOPLE Z_7TAGS Z_FOK_7TAGS",
        "people Z_6TAGS Z_7TAGS Z_6PEOPLE",
      ])
  }

  @Test(arguments: [
    ("ALTER TABLE ZITEM DROP COLUMN ZTITLE", "ZITEM lacks the column ZTITLE"),
    ("ALTER TABLE ZITEM ADD COLUMN ZTITLE1", "no property explains ZITEM.ZTITLE1"),
    ("DROP TABLE ZTAG", "Tag has no table ZTAG of its own"),
    ("DROP TABLE Z_6TAGS", "no table fits the many-to-many Person.tags"),
    ("DELETE FROM Z_PRIMARYKEY WHERE Z_ENT = 9", "Z_PRIMARYKEY lacks the entity Toy"),
    (
      "UPDATE Z_PRIMARYKEY SET Z_SUPER = 2 WHERE Z_ENT = 3",
      "Z_PRIMARYKEY and the model disagree about Dog"
    ),
  ])
  func whatDoesNotFitIsDoubtedWithItsCause(change: String, reason: String) throws {
    let layout = try layout(of: ClubStore.make(at: folder.path("club.store"), then: change))
    let causes = (layout.absentEntities.values + layout.doubts.map(\.cause)).map(\.description)
    #expect(causes.contains(reason) && layout.entities.count >= 8)
  }

  @Test func columnsOfOneNameAreNumberedByTheirFullNames() throws {
    let attributes = ["home.city", "work.city"].map {
      ObjectModel.Attribute(name: $0, type: .string)
    }
    let schema = PhysicalSchema(
      registrations: [.init(number: 1, name: "Trip", parentNumber: 0)],
      columns: ["ZTRIP": ["Z_PK", "Z_ENT", "Z_OPT", "ZCITY", "ZCITY1"]])
    let layout = try Placement(
      ObjectModel(entities: [.init(name: "Trip", attributes: attributes)]), on: schema)
    #expect(
      layout.slots.map { "\($0.attribute.name) \($0.column)" } == [
        "home.city ZCITY", "work.city ZCITY1",
      ])
  }

  @Test(
    .enabled(if: Project.shared != nil),
    arguments: ["Photos-10.15", "Photos-13", "SampleModel_V2", "Contentful"])
  func harderLayoutsLeaveNoDoubt(name: String) throws {
    let source = try #require(Project.shared) + "/apple-stores/\(name).sqlite"
    let layout = try layout(of: PlainDatabase(folder.copy(source, as: name)))
    #expect(layout.doubts.isEmpty && layout.absentEntities.isEmpty)
    #expect(layout.looseColumns.keys.allSatisfy { $0.hasPrefix("Z_RT_") || !$0.hasPrefix("Z") })
  }

  @Test(.enabled(if: Project.shared != nil))
  func publicStoresFitTheirModels() throws {
    #expect(
      columns(named: "email", in: try layout(ofPublic: "App-2_0_0.sqlite")) == ["User ZEMAIL"])
    #expect(
      try layout(ofPublic: "SampleWelcomeTo.store").slots.map(\.column) == [
        "ZNUMBER", "ZTIMESTAMP",
      ])
    #expect(links(in: try layout(ofPublic: "SampleModel_V1.sqlite")) == ["Car owner ZOWNER"])
    #expect(
      links(in: try layout(ofPublic: "CartKitSwiftData_v1.sqlite")) == [
        "CartItemModifierModel CartItemModel.modifiers Z1MODIFIERS",
        "CartItemModel CartModel.items Z3ITEMS",
      ])

    let books = try layout(ofPublic: "SampleModel2_V2.sqlite")
    #expect(links(in: books) == ["Book author ZAUTHOR", "Page book ZBOOK Z1_BOOK"])
    #expect(books.slots.flatMap(\.attribute.bounds).map(\.limit) == [.integer(3), .integer(50)])

    let bookmarks = try layout(ofPublic: "Bookmarks_V5.sqlite")
    #expect(links(in: bookmarks) == ["BookmarkEntity parent ZPARENT Z_FOK_PARENT"])
    #expect(
      joins(in: bookmarks).last
        == "favorites Z_1FAVORITES Z_1FAVORITEFOLDERS Z_1FAVORITES Z_FOK_1FAVORITES")

    let scout = try layout(ofPublic: "Scout-v4.sqlite")
    #expect(
      columns(named: "value", in: scout) == [
        "DoubleMetricsObject ZVALUE", "IntMetricsObject ZVALUE1",
      ])
    #expect(
      columns(named: "name", in: scout) == [
        "CrashObject ZNAME", "MetricsObject ZNAME1", "NamedObject ZNAME2",
      ])
  }
}
