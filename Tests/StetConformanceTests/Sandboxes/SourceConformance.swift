import TestSupport
import Testing

/// A sourced script saves into the open sandbox, and cannot touch it otherwise.
@Suite struct SourceConformance {
  @Test(arguments: Backend.engines)
  func itsSavesFoldIntoTheOpenSandbox(backend: Backend) throws {
    let bench = try Bench(backend, .recipes)
    let shell = try bench.shell()
    try shell.run("use item")
    try shell.run("edit", bench.source("use person\nadd name=Ada\nedit 1\nset name Bo\ndone\n"))
    #expect(shell.prompt == "item[*]> ")
    #expect(try shell.run("log") == "no saves yet")
    #expect(try shell.run("done").hasPrefix("saved #1: 1 inserted, 1 updated"))
  }

  @Test(arguments: Backend.engines)
  func itsNamesForUnsavedRowsAreItsOwn(backend: Backend) throws {
    let bench = try Bench(backend, .recipes)
    let shell = try bench.shell()
    try shell.run("use item")
    try shell.run("edit", "add person name=Outer")
    try shell.run(bench.source("edit\nadd person name=Inner\nadd recipe title=T author=new1\ndone"))
    let query = "select name from person join recipe on author = person.id where title = 'T'"
    #expect(try shell.run("done", query) == "name\nInner")
  }

  @Test(
    arguments: Backend.engines, ["done", "cancel", "cancel all", "undo", "set timestamp today"])
  func itLeavesTheCallersSandboxAlone(backend: Backend, line: String) throws {
    let bench = try Bench(backend, .recipes)
    let shell = try bench.shell()
    try shell.run("use item")
    try shell.run("edit 3", "set timestamp now")
    #expect(shell.error(try bench.source(line)).contains("script line 1: "))
    #expect(shell.prompt == "item[3*]> ")
  }

  @Test(
    arguments: Backend.engines,
    ["edit 1\nset timestamp now\ntypo\ndone", "edit 1\nset timestamp now"])
  func whatItLeavesOpenIsDropped(backend: Backend, script: String) throws {
    let bench = try Bench(backend, .recipes)
    let shell = try bench.shell()
    try shell.run("use item")
    try shell.run("edit")
    #expect(shell.error(try bench.source(script)) != "")
    #expect(shell.prompt == "item[]> ")
  }

  @Test(arguments: Backend.engines)
  func scriptsNestOnlySoDeep(backend: Backend) throws {
    let bench = try Bench(backend, .recipes)
    let shell = try bench.shell()
    try shell.run("use item")
    let line = try bench.source("source \(bench.folder.path("script"))")
    #expect(shell.error(line).contains("limit of 16 nested scripts"))
  }
}

extension Bench {
  /// Writes a script, and returns the line that runs it.
  fileprivate func source(_ script: String) throws -> String {
    "source " + (try folder.write("script", script))
  }
}
