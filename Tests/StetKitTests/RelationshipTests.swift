import StetKit
import Testing

struct RelationshipTests {
  @Test(arguments: Kitchen.Engine.allCases)
  func aJunctionTableIsFollowedFromEitherEnd(engine: Kitchen.Engine) throws {
    let kitchen = try Kitchen(engine)
    let (sandbox, sweet) = (try kitchen.context.sandbox(), Key<Label>(2))
    let labels = try sandbox.live(Label.self, of: Kitchen.soup, orderBy: "name DESC")
    for _ in 0..<2 { try sandbox.link(Kitchen.soup, to: sweet) }
    try sandbox.link(sweet, to: Kitchen.cake)
    #expect(labels.models.map(\.name) == ["sweet", "quick"])
    try sandbox.unlink(Key<Label>(1), from: Kitchen.soup)
    #expect(try sandbox.fetch(Dish.self, of: sweet, where: "servings > 2").map(\.title) == ["Cake"])
    #expect(try sandbox.fetch(Dish.self, of: sweet, limit: 1, offset: 1).map(\.title) == ["Cake"])
    #expect(
      refusal { try sandbox.unlink(Kitchen.cake, from: Key<Label>(1)) }.contains("not linked"))
    try sandbox.done()
    #expect(try kitchen.rows("SELECT * FROM dish_label ORDER BY 1") == ["1|2", "2|2"])
  }

  @Test(arguments: Kitchen.Engine.allCases)
  func soIsAForeignKey(engine: Kitchen.Engine) throws {
    let kitchen = try Kitchen(engine)
    let sandbox = try kitchen.context.sandbox()
    let cook = try sandbox.add(Cook(name: "Cy"))
    try sandbox.link(cook, to: Kitchen.cake)
    try sandbox.link(Key<Stage>(2), to: Kitchen.cake)
    try sandbox.unlink(Kitchen.soup, from: Key<Cook>(1))
    #expect(try sandbox.fetch(Dish.self, of: cook).map(\.title) == ["Cake"])
    #expect(refusal { try sandbox.unlink(Kitchen.soup, from: cook) }.contains("not linked"))
    try sandbox.done()
    #expect(try kitchen.rows("SELECT cook FROM dish ORDER BY id") == ["NULL", "3"])
    #expect(try kitchen.rows("SELECT dish FROM stage ORDER BY id") == ["1", "2"])
    #expect(
      refusal { try kitchen.context.unlink(Key<Stage>(1), from: Kitchen.soup) }.contains(
        "cannot be without")
    )
  }

  @Test func oneOfSeveralWaysMustBeNamed() throws {
    let kitchen = try Kitchen()
    let (context, ann, bob) = (kitchen.context, Key<Cook>(1), Key<Cook>(2))
    #expect(refusal { try context.link(ann, to: bob) }.contains("several ways; give follows."))
    #expect(refusal { try context.link(ann, to: bob, through: "x") }.contains("x does not lead"))
    #expect(refusal { try context.link(ann, to: Key<Label>(1)) }.contains("no foreign key"))
    #expect(
      refusal { try context.move(Key<Stage>(1), in: Kitchen.soup, to: 1) }.contains("ordered"))
    try context.link(ann, to: bob, through: "star")
    #expect(try kitchen.rows("SELECT fan, star FROM follows") == ["1|2"])
    #expect(try context.fetch(Cook.self, of: bob, through: "fan").map(\.name) == ["Ann"])
    #expect(try context.fetch(Cook.self, of: bob, through: "star") == [])
  }

  @Test(arguments: Kitchen.Engine.allCases)
  func eraseMergeAndCloneAreOneStepEach(engine: Kitchen.Engine) throws {
    let kitchen = try Kitchen(engine)
    let sandbox = try kitchen.context.sandbox()
    let copy = try sandbox.clone(Kitchen.soup, with: [Stage.self])
    #expect(try !sandbox.canSave && sandbox.fetch(Stage.self, of: copy).count == 2)
    try sandbox.edit(copy) { $0.title = "Stew" }
    try sandbox.merge(Kitchen.soup, into: Kitchen.cake)
    try sandbox.erase(Key<Label>(1))
    #expect(try sandbox.undo() && sandbox.fetch(Label.self, of: Kitchen.cake).count == 1)
    #expect(try sandbox.redo() && !sandbox.redo())
    try sandbox.done()
    #expect(try kitchen.rows("SELECT dish FROM stage ORDER BY id") == ["2", "2", "3", "3"])
    #expect(try kitchen.rows("SELECT count(*) FROM dish_label") == ["0"])
  }

  @Test(arguments: Kitchen.Engine.allCases)
  func anOffsetSkipsRecords(engine: Kitchen.Engine) throws {
    let kitchen = try Kitchen(engine)
    #expect(try kitchen.context.fetch(Dish.self, offset: 1).map(\.title) == ["Cake"])
    #expect(
      try kitchen.context.fetch(Dish.self, orderBy: \.title, limit: 1, offset: 1).map(\.title) == [
        "Soup"
      ])
    #expect(
      refusal { try kitchen.context.fetch(Dish.self, offset: -1) }.contains("offset is negative"))
  }

  @Test(arguments: Kitchen.Engine.allCases)
  func aKeyIsNotComparedWithAnotherTablesKeys(engine: Kitchen.Engine) throws {
    let kitchen = try Kitchen(engine)
    let (context, ann) = (kitchen.context, Key<Cook>(1))
    let slips: [SQL] = [
      "\(\Stage.id) = \(ann)", "\(ann) = \(\Stage.dish)", "\(\Stage.dish) NOT IN \([ann])",
      "id = \(ann)", "text <> '' AND \("dish IN (\([ann]))" as SQL)",
    ]
    for slip in slips {
      #expect(
        refusal { try context.delete(Stage.self, where: slip) }.contains(
          "a key of cook is compared"))
    }
    let sound: [SQL] = [
      "\(\Stage.dish) = \(Kitchen.soup)", "dish IN (SELECT id FROM dish WHERE cook = \(ann))",
      "dish IN (SELECT \(\Dish.id) FROM dish WHERE \(\Dish.cook) = \(ann))",
    ]
    for condition in sound { #expect(try context.count(Stage.self, where: condition) == 2) }
  }
}
