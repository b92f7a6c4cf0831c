import Foundation
import StetKit
import Synchronization
import TestSupport
import Testing

struct AppleStoreTests {
  @Test func anEntityIsFoundByItsOwnIdentifier() throws {
    struct Item: Model {
      static let table: String = "Item"
      var id: UUID?
      var title: String?
    }
    struct Keyed: Model {
      static let table: String = "Item"
      var key: Key<Keyed>
      var id: UUID?
    }
    let folder = try TemporaryFolder()
    let database = try ClubStore.make(at: folder.path("club"))
    let context = try Context(path: folder.path("club"))
    let items = try context.fetch(Item.self)
    var editor = Editor(items[0])
    editor.title = "renamed"
    try context.apply(editor)
    #expect(try context.fetch(Key<Keyed>(#require(items[0].id)))?.key == 1)
    let own = Key<Keyed>(try #require(items[0].id))
    #expect(
      refusal { try context.delete(Keyed.self, where: "\(\Keyed.key) != \(own)") }.contains(
        "not its own id"))
    #expect(try database.rows("SELECT Z_PK FROM ZITEM WHERE ZTITLE = 'renamed'") == ["1"])
    #expect(refusal { try context.delete(items[1]) }.contains("has no key"))
    try database.execute("UPDATE ZITEM SET ZID = (SELECT max(ZID) FROM ZITEM)")
    #expect(refusal { try context.delete(items[0]) }.contains("several records"))
  }
  private struct Item: Model {
    static let table: String = "Item"
    var id: UUID?
    var timestamp: Date
    var isDone: Bool
    var title: String?
  }

  private struct Member: Model {
    enum CodingKeys: String, CodingKey {
      case id, name, petCount
      case city = "home.city"
    }

    static let table: String = "Person"
    var id: Key<Member>?
    var name: String
    var city: String?
    var petCount: Int?
  }

  private struct Cat: Model {
    static let table: String = "Cat"
    var id: Key<Cat>?
    var name: String
    var keeper: Key<Member>?
  }

  private let folder: TemporaryFolder
  private let file: PlainDatabase
  private let context: Context

  init() throws {
    folder = try TemporaryFolder()
    file = try ClubStore.make(at: folder.path("club.store"))
    context = try Context(path: folder.path("club.store"))
  }

  @Test func relationshipsAreFetchedInTheirOrderAndChanged() throws {
    struct Animal: Model {
      static let table: String = "Animal"
      var name: String
    }
    struct Badge: Model {
      static let table: String = "Tag"
      var label: String
    }
    let (ada, sandbox) = (Key<Member>(1), try context.sandbox())
    let (pets, badges) = (
      try sandbox.live(Animal.self, of: ada), try sandbox.live(Badge.self, of: ada)
    )
    let cats = try context.live(
      Cat.self, where: "keeper IN (SELECT Z_PK FROM Person WHERE name = 'Ada')")
    #expect(
      pets.models.map(\.name) == ["Rex", "Tom"] && badges.models.map(\.label) == ["paid", "new"])
    try sandbox.link(Key<Cat>(3), to: ada)
    try sandbox.move(Key<Cat>(3), in: ada, to: 0)
    try sandbox.unlink(ada, from: Key<Badge>(2))
    try sandbox.link(ada, to: sandbox.add(Badge(label: "third")))
    try sandbox.link(Key<Cat>(1), to: ada, through: "favorite")
    #expect(
      pets.models.map(\.name) == ["Kit", "Rex", "Tom"]
        && badges.models.map(\.label) == ["new", "third"])
    #expect(try sandbox.fetch(Cat.self, of: ada).map(\.name) == ["Kit", "Tom"])
    try sandbox.done()
    #expect(
      try file.rows("SELECT ZNAME FROM ZANIMAL ORDER BY Z_FOK_KEEPER") == ["Kit", "Rex", "Tom"])
    #expect(try file.rows("SELECT ZFAVORITE, Z1_FAVORITE FROM ZPERSON WHERE Z_PK = 1") == ["1|2"])
    #expect(cats.models.count == 2)
    try context.save(ada) { $0.name = "Eve" }
    #expect(cats.models.isEmpty)
  }

  @Test func anArrayIsItsElementsOrItsBytes() throws {
    struct Typed: Model {
      static let table: String = "Recipe"
      var steps: [String]
    }
    struct Raw: Model {
      static let table: String = "Recipe"
      var steps: Data
    }
    try CookbookStore.make(at: folder.path("cookbook"))
    let context = try Context(path: folder.path("cookbook"))
    try context.save(Key<Typed>(1)) { $0.steps.append("Serve") }
    #expect(try context.fetch(Key<Raw>(1))?.steps == Data(#"["Chop","Boil","Serve"]"#.utf8))
    try context.save(Key<Raw>(1)) { $0.steps = Data("[]".utf8) }
    #expect(try context.fetch(Key<Typed>(1))?.steps == [])
  }

  @Test func anEntityIsEditedWithItsBookkeeping() throws {
    let time = Date(timeIntervalSinceReferenceDate: 800_000_000.123456789)
    try context.save(Key<Item>(3)) { ($0.timestamp, $0.isDone) = (time, true) }
    #expect(try file.rows("SELECT Z_OPT, ZISDONE FROM ZITEM WHERE Z_PK = 3") == ["5|1"])
    let found = try context.fetch(Item.self, where: "\(\Item.timestamp) = \(time)")
    #expect(found.map(\.timestamp) == [time])
    let uuid = try #require(try context.fetch(Key<Item>(1))?.id)
    #expect(try context.fetch(Item.self, where: "id = \(uuid)").map(\.title) == ["first"])
    #expect(try context.add(Item(timestamp: time, isDone: false)) == Key(10))
    #expect(try file.rows("SELECT Z_ENT, ZNUMBER FROM ZITEM WHERE Z_PK = 10") == ["4|7"])
  }

  @Test func newRecordsOfSubentitiesReferToEachOther() throws {
    #expect(try context.fetch(Cat.self).map(\.name) == ["Tom", "Kit"])
    #expect(try context.fetch(Key<Cat>(2)) == nil)
    let sandbox = try context.sandbox()
    let di = try sandbox.add(Member(name: "Di", city: "Bern"))
    try sandbox.add(Cat(name: "Mog", keeper: di))
    let saved = try #require(try sandbox.done()?.key(for: di))
    #expect(try context.fetch(saved)?.petCount == 1 && context.fetch(saved)?.city == "Bern")
  }

  @Test func theStoresOwnRulesHold() throws {
    let sandbox = try context.sandbox()
    try sandbox.edit(Key<Item>(1)) { $0.title = "far too long a title" }
    #expect(try sandbox.violations().map(\.field) == ["title"])
    #expect(refusal { try sandbox.add(Cat(id: Key(9), name: "Mog")) }.contains("assigned"))
  }

  @Test func aProgramThatStartsOtherProgramsStillSaves() throws {
    let isSaving = Atomic(true)
    let hasStopped = DispatchSemaphore(value: 0)
    Thread.detachNewThread {
      while isSaving.load(ordering: .relaxed) { _ = try? StetProcess.run(program: "true") }
      hasStopped.signal()
    }
    defer {
      isSaving.store(false, ordering: .relaxed)
      hasStopped.wait()
    }
    for round in 1...300 {
      try context.save(Key<Item>(1)) { $0.title = "take \(round)" }
    }
    #expect(try file.rows("SELECT ZTITLE FROM ZITEM WHERE Z_PK = 1") == ["take 300"])
  }

  @Test(.enabled(if: Project.shared != nil)) func aPublicStoreTakesASaveAndItsRevert() throws {
    struct User: Model, Equatable {
      static let table: String = "User"
      var name: String
      var createdAt: Date
    }
    let original = "\(Project.shared ?? "")/databases/core-data/App-2_0_0.sqlite"
    let context = try Context(path: folder.copy(original, as: "app.sqlite"))
    let user = User(name: "Ada", createdAt: Date())
    #expect(try context.fetch(context.add(user)) == user)
    try StetProcess.run([folder.path("app.sqlite")], input: "revert 1\ndone!\n")
    #expect(try context.count(User.self) == 0)
  }
}
