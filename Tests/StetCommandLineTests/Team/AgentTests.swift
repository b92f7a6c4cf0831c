import Foundation
import TestSupport
import Testing

/// `stet --mcp`, message by message.
struct AgentTests {
  private final class Agent {
    let process: StetProcess

    init(_ arguments: [String], in folder: TemporaryFolder) throws {
      process = try StetProcess(
        ["--mcp"] + arguments,
        environment: ["XDG_STATE_HOME": folder.root, "EDITOR": "touch edited"],
        directory: folder.root)
    }

    func answer(to line: String) throws -> String {
      try process.send(line + "\n")
      return try process.wait(for: "\n")
    }

    static func request(_ tool: String, _ arguments: [String: Any], id: Int = 1) throws -> String {
      let request: [String: Any] = [
        "jsonrpc": "2.0", "id": id, "method": "tools/call",
        "params": ["name": tool, "arguments": arguments],
      ]
      return String(decoding: try JSONSerialization.data(withJSONObject: request), as: UTF8.self)
    }

    func call(_ tool: String, _ arguments: [String: Any]) throws -> (text: String, isError: Bool) {
      let line = try answer(to: Self.request(tool, arguments))
      let response = try JSONSerialization.jsonObject(with: Data(line.utf8)) as? [String: Any]
      let result = try #require(response?["result"] as? [String: Any], "\(line)")
      let text = (result["content"] as? [[String: String]])?.first?["text"]
      return (try #require(text), try #require(result["isError"] as? Bool))
    }

    func run(_ commands: String) throws -> (text: String, isError: Bool) {
      try call("run", ["commands": commands])
    }
  }

  @Test(.enabled(if: AgentClient.isAvailable))
  func theOfficialClientProposesAndAPersonUnderTheSameNameApproves() throws {
    let shop = try Workbench.shop()
    let names = try shop.folder.write("names", "[shop]\ndatabase = \(shop.path)\napproval = true")
    let environment = ["STET_DATABASES": names, "XDG_STATE_HOME": shop.folder.root]
    let answers = try AgentClient.call(
      [("run", "edit customer 3"), ("run", "set name Cyril\ndone"), ("propose", "his full\nname")],
      arguments: ["@shop"], environment: environment)
    #expect(answers.map(\.isError) == [false, true, false])
    #expect(answers[1].text.hasPrefix("name: Cy → Cyril\nerror: line 2: nothing is ever saved"))
    let result = try StetProcess.run(
      ["@shop"], input: "review 1\ndone\nlog", environment: environment)
    #expect(result.output.contains(/\(proposal 1 by an agent as \w+\)  his full name/))
    #expect(try shop.rows("SELECT name FROM customer WHERE id = 3") == ["Cyril"])
  }

  @Test(arguments: [
    ("2024-11-05", "2024-11-05"), ("2025-06-18", "2025-06-18"), ("1999", "2025-11-25"),
  ])
  func agreesOnARevisionAndTeachesTheFiveCommands(wanted: String, agreed: String) throws {
    let shop = try Workbench.shop()
    let agent = try Agent([shop.path], in: shop.folder)
    let greeting = try agent.answer(
      to:
        #"{"jsonrpc":"2.0","id":"a","method":"initialize","params":{"protocolVersion":"\#(wanted)"}}"#
    )
    #expect(
      greeting.hasPrefix(#"{"jsonrpc":"2.0","id":"a","result":{"protocolVersion":"\#(agreed)""#))
    try agent.process.send(#"{"jsonrpc":"2.0","method":"notifications/initialized"}"# + "\n")
    let tools = try agent.answer(to: #"{"jsonrpc":"2.0","id":2,"method":"tools/list"}"#)
    let words = ["  list ", "  edit ", "  set ", "  done ", "  cancel ", "Nothing is ever saved"]
    #expect(words.allSatisfy(tools.contains))
    #expect(try agent.process.finish().status == 0)
  }

  @Test func aFaultyMessageGetsAnErrorAndTheServerGoesOn() throws {
    let shop = try Workbench.shop()
    let agent = try Agent([shop.path], in: shop.folder)
    let faults: [(message: String, id: String, code: Int)] = [
      ("{", "null", -32700), (String(repeating: "[", count: 100_000), "null", -32700),
      (#"{"jsonrpc":"2.0","id":"\ud800","method":"ping"}"#, "null", -32700), ("7", "null", -32600),
      ("[]", "null", -32600), (#"{"id":3,"method":"ping"}"#, "3", -32600),
      (#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, "null", -32600),
      (#"{"jsonrpc":"2.0","id":4,"method":"server/discover"}"#, "4", -32601),
      (#"{"jsonrpc":"2.0","id":5,"method":"tools/call","params":[]}"#, "5", -32602),
      (try Agent.request("save", [:]), "1", -32602),
      (
        try Agent.request("run", ["commands": String(repeating: "x", count: 4 << 20)]), "null",
        -32600
      ),
    ]
    for (message, id, code) in faults {
      let answer = try agent.answer(to: message)
      #expect(answer.hasPrefix(#"{"jsonrpc":"2.0","id":\#(id),"error":{"code":\#(code),"#))
    }
    #expect(try agent.call("run", ["commands": 5]).isError)
    try agent.process.send("\n \r\n" + #"{"jsonrpc":"2.0","id":6,"result":{}}"# + "\n")
    #expect(
      try agent.answer(
        to:
          #"[{"jsonrpc":"2.0","id":12345678901234567890,"method":"ping"},{"jsonrpc":"2.0","method":"x"}]"#
      ) == #"[{"jsonrpc":"2.0","id":12345678901234567890,"result":{}}]"#)
  }

  @Test func reachesNothingButTheTablesAndSavesNothing() throws {
    let shop = try Workbench.shop()
    try shop.accept("add tag word=earlier")
    try shop.folder.write("script", "count tag")
    let before = try shop.folder.bytes(Workbench.name)
    let agent = try Agent([shop.path], in: shop.folder)
    let refused = [
      "log", "revert", "resume", "drafts", "forget 1", "review", "reject 1", "source script",
      "editor",
      "export tag a.csv", "export! tag a.csv", "import tag script", "patch p",
      "compare with script",
      "copy from script tag 1", "guard once", "quit", "select readfile('script')",
      "add tag word:=readfile('script')",
    ]
    for command in refused {
      let (text, isError) = try agent.run(command)
      #expect(
        isError && (text.contains("not available under --mcp") || command.hasPrefix("add")),
        "\(text)")
    }
    #expect(try agent.run("sql attach 'other' as o").isError)
    for change in ["add tag word=x", "delete tag 3", "edit"] {
      #expect(try !agent.run(change).isError)
      for finish in ["done", "done!"] {
        #expect(try agent.run(finish).text.contains("propose tool"))
      }
      #expect(try !agent.run("check\ncancel").isError)
    }
    _ = try agent.run("add tag word=left")
    #expect(try agent.process.finish().errors == "")
    #expect(try shop.folder.bytes(Workbench.name) == before)
    #expect(!["a.csv", "p", "other", "edited"].contains(where: shop.folder.contains))
  }

  @Test func stopsAtAFailedLineAndTakesSQLOverSeveralLines() throws {
    let shop = try Workbench.shop()
    let agent = try Agent([shop.path], in: shop.folder)
    let (text, isError) = try agent.run(
      "select count(*) as n\n  from tag\nshow tag 9\nadd tag word=x")
    #expect(
      isError && text.hasPrefix("n\n3\nerror: line 3: there is no tag 9")
        && text.contains("not run"))
    #expect(try agent.run("status").text == "no sandbox is open\n")
    #expect(try agent.run("sql\nselect 1").isError && !agent.run("count tag").isError)
  }

  @Test func cutsAnEndlessOutputAndGoesOnWithTheNextLine() throws {
    let shop = try Workbench.shop()
    let agent = try Agent([shop.path], in: shop.folder)
    let endless =
      "sql with recursive c(t) as (select 'éé' union all select t from c) select t from c"
    let (text, isError) = try agent.run(endless + "\nadd tag word=x")
    #expect(!isError && (63_000...64_000).contains(text.utf8.count) && !text.contains("\u{FFFD}"))
    #expect(try text.contains("cut at 64 KB") && agent.run("count tag").text == "4\n")
  }

  @Test func aCallCanBeCancelled() throws {
    let shop = try Workbench.shop()
    let agent = try Agent([shop.path], in: shop.folder)
    let endless =
      "sql with recursive c(n) as (select 1 union all select n from c) select count(*) from c"
    try agent.process.send(Agent.request("run", ["commands": endless], id: 7) + "\n")
    usleep(100_000)
    try agent.process.send(
      #"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}"# + "\n")
    #expect(try agent.run("count tag") == ("3\n", false))
  }

  @Test(.enabled(if: PostgresDatabase.isAvailable))
  func evenASuperusersSQLStaysInsideTheDatabase() throws {
    let database = try PostgresDatabase("CREATE TABLE save(id int PRIMARY KEY, crosstab text)")
    let uri = database.uri(role: "postgres")
    try database.accept("add save id=1", flags: ["--history", uri], at: uri)
    let agent = try Agent(["--history", uri, uri], in: database.folder)
    let refused = [
      "pg_read_file('PG_VERSION')", "('PG_VERSION'::text).pg_read_file",
      #"* from U&"st\0065t".save_rows"#,
      "query_to_xml('table stet.save', true, true, '')", "* from pg_ls_dir('.')",
      "(0).pg_cancel_backend",
    ]
    for items in refused { #expect(try agent.run("select " + items).isError, "\(items)") }
    #expect(try agent.run("select id, crosstab from save").text.contains("1  null"))
  }

  @Test(arguments: [["--mcp"], ["--mcp", "-c", "list", "x"], ["--mcp", "missing.db"]])
  func aStartThatFailsWritesNothingToTheOutput(arguments: [String]) throws {
    let result = try StetProcess.run(arguments)
    #expect(result.status == 2 && result.output == "" && result.errors.hasPrefix("error: "))
  }
}
