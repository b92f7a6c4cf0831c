import Testing

/// A sandbox sees its parents' changes, and saves into its parent only.
@Suite struct NestingConformance {
  @Test(arguments: Backend.engines)
  func thePromptShowsEachLevel(backend: Backend) throws {
    let bench = try Bench(backend, .recipes)
    let shell = try bench.shell()
    try shell.run("use item")
    let steps = [
      ("edit 3", "item[3]> "), ("set timestamp now", "item[3*]> "),
      ("edit person 2", "item[3*]/person[2]> "), ("set name \"\"", "item[3*]/person[2!]> "),
      ("cancel all", "item> "), ("new person", "person[new1!]> "), ("cancel", "item> "),
      ("edit where id > 1", "item[4 rows]> "), ("delete", "item[4 rows*]> "), ("cancel", "item> "),
      ("edit", "item[]> "), ("add person name=Ada", "item[*]> "), ("use recipe", "recipe[*]> "),
      ("cancel", "item> "),
    ]
    for (line, prompt) in steps {
      try shell.run(line)
      #expect(shell.prompt == prompt, "after \(line)")
    }
  }

  @Test(arguments: Backend.engines)
  func filtersOrderAndCountsSeePendingRows(backend: Backend) throws {
    let bench = try Bench(backend, .recipes)
    let shell = try bench.shell()
    try shell.run("edit", "add person name=aaa", "delete recipe 1", "edit person 2", "set name Zed")
    #expect(try shell.run("count person where lower(name) like 'z%'") == "1")
    #expect(try shell.run("count recipe") == "2")
    #expect(
      try shell.run("list person order by lower(name) desc limit 2")
        == "  id  name\n*  2  Zed\n   3  Marcella Hazan")
  }

  @Test(arguments: Backend.engines)
  func aNarrowRangeFindsChangedAddedAndRenumberedRowsInALargeDraft(backend: Backend) throws {
    let bench = try Bench(backend, .recipes)
    let shell = try bench.shell()
    let numbers = "with recursive n(i) as (select 10 union all select i + 1 from n where i < 200)"
    try shell.run("sql \(numbers) insert into person select i, 'new' from n", "delete person 11")
    try shell.run("edit person 3", "set name changed", "edit person 200", "set id 7")
    let query = "select id || name as found from person where id > 2 and id <= 12 order by id"
    #expect(try shell.run(query) == "found\n3changed\n7new\n10new\n12new")
  }

  @Test(arguments: Backend.engines)
  func aChildsDoneIsOneStepToUndo(backend: Backend) throws {
    let bench = try Bench(backend, .recipes)
    let shell = try bench.shell()
    try shell.run("use item")
    try shell.run("edit", "edit recipe 1", "set title A", "set prep_time_minutes 1", "done", "undo")
    #expect(shell.prompt == "item[]> ")
    try shell.run("redo")
    #expect(try shell.run("count recipe where title = 'A' and prep_time_minutes = 1") == "1")
  }

  @Test(arguments: Backend.engines)
  func aNestedDoneLeavesReferencesToTheOutermost(backend: Backend) throws {
    let bench = try Bench(backend, .recipes)
    let shell = try bench.shell()
    try shell.run("use item")
    try shell.run("edit", "edit recipe 1", "set author 9", "done")
    #expect(shell.prompt == "item[!]> ")
    #expect(shell.error("done").contains("author refers to person 9, which does not exist"))
    try shell.run("add person id=9 name=Nine")
    #expect(shell.prompt == "item[*]> ")
    #expect(try shell.run("done").hasPrefix("saved #1: 1 inserted, 1 updated"))
  }

  @Test(arguments: Backend.engines)
  func resetGoesBackToTheParentsValue(backend: Backend) throws {
    let bench = try Bench(backend, .recipes)
    let shell = try bench.shell()
    try shell.run("edit person 1", "set name A", "edit 1", "set name B")
    #expect(try shell.run("reset name") == "name: B → A")
    try shell.run("cancel all", "new recipe", "set tags [1]")
    #expect(try shell.run("reset tags") == "tags: [1] → []")
  }

  @Test(arguments: Backend.engines)
  func goingBackToADeletedParentIsInvalidAgain(backend: Backend) throws {
    let bench = try Bench(backend, .recipes)
    let shell = try bench.shell()
    try shell.run("edit recipe 1", "set author 2", "delete person 1")
    #expect(shell.prompt == "recipe[1*]> ")
    try shell.run("reset author")
    #expect(shell.prompt == "recipe[1!]> ")
  }

  @Test(arguments: Backend.engines)
  func childrenFollowANewRowThatIsGivenAKey(backend: Backend) throws {
    let bench = try Bench(backend, .recipes)
    let shell = try bench.shell()
    try shell.run("new person", "set name Ada", "add recipe author=new1", "set id 70", "done")
    #expect(try shell.run("count recipe where author = 70") == "1")
  }

  @Test(arguments: Backend.engines)
  func theNameOfAnUnsavedRowIsNeverStoredAsText(backend: Backend) throws {
    let bench = try Bench(backend, .recipes)
    let shell = try bench.shell()
    try shell.run("edit recipe 1", "add person name=Ada")
    #expect(shell.error("set title := 'by ' || new1").contains("from the key of new1"))
    #expect(shell.error("set author new7").contains("no unsaved row new7"))
    try shell.run("set title new1", "set author := new1", "done")
    #expect(try shell.run("count recipe where title = 'new1' and author = 4") == "1")
  }

  @Test(arguments: Backend.engines)
  func numbersRestartWithEachOutermostSandbox(backend: Backend) throws {
    let bench = try Bench(backend, .recipes)
    let shell = try bench.shell()
    try shell.run("edit", "add item", "add item", "cancel", "edit")
    #expect(try shell.run("add item") == "added item new1")
  }
}
