import TestSupport
import Testing

struct SourceTests {
  private let folder: TemporaryFolder
  private let shell: InProcessShell

  init() throws {
    (folder, shell) = try (TemporaryFolder(), InProcessShell())
  }

  private func source(_ script: String) throws -> String {
    "source " + (try folder.write("script", script))
  }

  @Test func itsSavesFoldIntoTheOpenSandbox() throws {
    try shell.run("edit", source("use person\nadd name=Ada\nedit 1\nset name Bo\ndone\n"))
    #expect(shell.prompt == "item[*]> ")
    #expect(try shell.run("log") == "no saves yet")
    #expect(try shell.run("done").hasPrefix("saved #1: 1 inserted, 1 updated"))
  }

  @Test func itsNamesForUnsavedRowsAreItsOwn() throws {
    try shell.run("edit", "add person name=Outer")
    try shell.run(source("edit\nadd person name=Inner\nadd recipe title=T author=new1\ndone"))
    let query = "select name from person join recipe on author = person.id where title = 'T'"
    #expect(try shell.run("done", query) == "name\nInner")
  }

  @Test(arguments: ["done", "cancel", "cancel all", "undo", "set timestamp today"])
  func itLeavesTheCallersSandboxAlone(line: String) throws {
    try shell.run("edit 3", "set timestamp now")
    #expect(shell.error(try source(line)).contains("script line 1: "))
    #expect(shell.prompt == "item[3*]> ")
  }

  @Test(arguments: ["edit 1\nset timestamp now\ntypo\ndone", "edit 1\nset timestamp now"])
  func whatItLeavesOpenIsDropped(script: String) throws {
    try shell.run("edit")
    #expect(shell.error(try source(script)) != "")
    #expect(shell.prompt == "item[]> ")
  }

  @Test func scriptsNestOnlySoDeep() throws {
    let line = try source("source \(folder.path("script"))")
    #expect(shell.error(line).contains("limit of 16 nested scripts"))
  }
}
