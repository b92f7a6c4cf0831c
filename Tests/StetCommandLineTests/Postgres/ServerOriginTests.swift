import TestSupport
import Testing

@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerOriginTests {
  @Test func stagingsWorkDoesNotReachProductionUnnoticed() throws {
    let state = try TemporaryFolder()
    let environment = ["XDG_STATE_HOME": state.root]
    func run(_ lines: String, on cluster: PostgresCluster) throws -> StetProcess.Result {
      try StetProcess.run([cluster.uri], input: lines, environment: environment)
    }
    let production = try PostgresCluster()
    try production.rows(
      "CREATE TABLE c(id int PRIMARY KEY, n int); INSERT INTO c VALUES (1, 0), (2, 0)")
    let staging = try PostgresCluster(copying: production)
    try staging.rows("INSERT INTO c VALUES (50, 0)")
    #expect(try run("delete c 50", on: staging).status == 0)
    #expect(try run("revert", on: production).errors.contains("nothing has been saved here"))

    #expect(try run("delete c 1", on: production).status == 0)
    #expect(try run("delete c 2", on: staging).status == 0)
    let terminal = try PseudoTerminal(
      [staging.uri], environment: environment, columns: 200, rows: 50)
    try terminal.wait(for: "> ")
    try terminal.enter("edit", until: "]> ")
    try terminal.enter("add c id=60", until: "*]> ")
    terminal.kill()
    try production.restart()

    let log = try run("log", on: production).output.split(separator: "\n").dropFirst()
    #expect(log.map { $0.contains("made elsewhere") } == [true, false, true])
    for lines in ["revert 1\ndone", "resume\ndone"] {
      let result = try run(lines, on: production)
      #expect(
        result.status == 1
          && result.errors.contains("and not here; cancel, or save it all the same with done!"))
    }
    #expect(try run("revert\ndone", on: production).output.contains("reverting save #2"))
    #expect(try production.rows("SELECT id FROM c ORDER BY id") == ["1", "2"])
    #expect(try run("revert 1\ndone!", on: production).status == 0)
    #expect(try production.rows("SELECT id FROM c ORDER BY id") == ["1", "2", "50"])
  }
}
