import Foundation
import TestSupport
import Testing

/// The set-up of the manual's page on teams, run as it stands on a server of its own.
@Suite(.enabled(if: PostgresDatabase.isAvailable), .serialized) struct TeamTests {
  private final class Team {
    let cluster: PostgresCluster
    private let homes: TemporaryFolder

    init() throws {
      cluster = try PostgresCluster()
      homes = try TemporaryFolder()
      try cluster.rows(
        """
        CREATE ROLE keeper LOGIN CREATEROLE; CREATE ROLE alice LOGIN; CREATE ROLE bob LOGIN;
        CREATE ROLE carol LOGIN; CREATE DATABASE shop OWNER keeper
        """)
      try sql(
        """
        ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO alice, bob, carol;
        CREATE TABLE customer(
          customer_id serial PRIMARY KEY, store_id int, first_name text, last_name text, active int,
          email text NOT NULL DEFAULT 'unknown');
        CREATE TABLE rental(id int PRIMARY KEY, customer_id int REFERENCES customer ON DELETE CASCADE);
        CREATE TABLE payment(id int PRIMARY KEY);
        INSERT INTO customer VALUES (5, 1, 'Liz', 'Brown', 1, 'liz@example.org'), (6, 1, 'Jen', 'Davis', 1, 'jen@example.org');
        INSERT INTO rental VALUES (1, 6); SELECT setval('customer_customer_id_seq', 6);
        GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO alice, bob
        """, as: "keeper")
      let page = try String(
        contentsOfFile: Project.root + "/Sources/stet/Stet.docc/Teams.md", encoding: .utf8)
      let blocks = { (language: String) in
        page.components(separatedBy: "```\(language)\n").dropFirst().map {
          $0.components(separatedBy: "```")[0]
        }
      }
      let folders = [Project.stet, PostgresSession.program].map {
        ($0 as NSString).deletingLastPathComponent
      }
      let creation = try StetProcess.run(
        ["-ec", "PATH=\(folders.joined(separator: ":")):$PATH\n" + blocks("sh").joined()],
        environment: ["PGHOST": cluster.socketFolder, "PGUSER": "keeper"], program: "sh")
      try #require(creation.output == "DO\n", "\(creation)")
      try sql(blocks("sql").joined(), as: "keeper")
    }

    func uri(_ role: String) -> String {
      "postgres:///shop?host=\(cluster.socketFolder)&user=\(role)"
    }

    @discardableResult
    func sql(_ text: String, as role: String) throws -> [String] {
      try PostgresSession(uri(role)).rows(text)
    }

    /// A home folder of the role's own, in which the database is named `shop`.
    func environment(of role: String, needsApproval: Bool = false) throws -> [String: String] {
      let folder = homes.path(role + "/.config/stet")
      try FileManager.default.createDirectory(atPath: folder, withIntermediateDirectories: true)
      try "[shop]\ndatabase = \(uri(role))\nhistory = \(uri(role))\napproval = \(needsApproval)"
        .write(toFile: folder + "/databases", atomically: true, encoding: .utf8)
      return [
        "HOME": homes.path(role), "XDG_CONFIG_HOME": homes.path(role + "/.config"),
        "XDG_STATE_HOME": homes.path(role + "/state"),
      ]
    }

    /// The output and then the errors.
    @discardableResult
    func stet(_ lines: String..., as role: String, needsApproval: Bool = false) throws -> String {
      let result = try StetProcess.run(
        ["@shop"], input: lines.joined(separator: "\n"),
        environment: environment(of: role, needsApproval: needsApproval))
      return result.output + result.errors
    }
  }

  @Test(.enabled(if: AgentClient.isAvailable))
  func anAgentProposesOnePersonSavesAndAnotherReverts() throws {
    let team = try Team()
    let answers = try AgentClient.call(
      [
        ("run", "select email from customer"), ("run", "edit customer 5\nset last_name Browne"),
        ("run", "delete customer 6\nadd customer first_name=New"), ("propose", "from the ticket"),
      ], arguments: ["@shop"], environment: team.environment(of: "agent"))
    #expect(answers.map(\.isError) == [true, false, false, false], "\(answers)")
    #expect(!answers[2].text.contains("invalid"))

    let before = try team.sql("TABLE customer ORDER BY 1; TABLE rental", as: "keeper")
    let terminal = try PseudoTerminal(
      ["@shop"], environment: team.environment(of: "alice", needsApproval: true), columns: 200,
      rows: 200)
    #expect(try terminal.wait(for: "> ").contains("1 proposal waits"))
    let diff = try terminal.enter("review 1", until: "*]")
    #expect(
      ["last_name: Brown → Browne", "email: jen@example.org", "email: unknown"].allSatisfy(
        diff.contains))
    try terminal.enter("done", until: "saved #1")

    let log = try team.stet("log customer 5", "revert 1", "done", as: "bob")
    #expect(
      log.contains(/save #1 by alice, .* \(proposal 1 by an agent as agent\): from the ticket/))
    #expect(
      try team.sql("TABLE customer ORDER BY 1; TABLE rental", as: "keeper") == before, "\(log)")
    #expect(try team.stet("revert", as: "alice").contains("was made by bob"))
  }

  @Test func eachKindOfRoleCanDoNoMoreThanTheManualSays() throws {
    let team = try Team()
    try team.stet("edit customer 5", "set email lizzy@example.org", "done", as: "alice")
    try team.stet("edit customer 6", "set active 0", "propose alices", as: "alice")
    try team.stet("edit customer 5", "set active 0", "propose agents", as: "agent")

    #expect(try !team.stet("review", as: "agent").contains("alices"))
    let refusals: [(role: String, script: String, words: String)] = [
      ("agent", "review 1", "no proposal 1"), ("agent", "log", "may not read the saves"),
      ("agent", "reject 2", "may not close a proposal"),
      ("agent", "review 2\ndone", "with propose"),
      ("agent", "forget 1", "only its owner"), ("bob", "forget 1", "only its owner"),
      ("carol", "edit customer 5\nset active 2\ndone", "not saved: the role carol may not use"),
    ]
    for (role, script, words) in refusals {
      #expect(try team.stet(script, as: role).contains(words), "\(role): \(script)")
    }

    func copy(of table: String, _ columns: String, _ values: String) -> String {
      let shared = "database, time, inserted, updated, deleted, place, marks"
      return
        "INSERT INTO stet.\(table)(\(shared), \(columns)) SELECT \(shared), \(values) FROM stet.\(table) LIMIT 1"
    }
    let tables = ["save", "save_rows", "save_outcome", "proposal", "proposal_closure"]
    let alterations =
      tables.flatMap { ["DELETE FROM stet.\($0)", "TRUNCATE stet.\($0) CASCADE"] } + [
        "UPDATE stet.save SET note = 'x'", "UPDATE stet.save_rows SET rows = ''",
        "UPDATE stet.proposal SET details = ''", "INSERT INTO stet.history_format VALUES (9)",
        copy(of: "proposal", "author, agent, details", "'bob', 0, details"),
        copy(of: "save", "author, number, token", "'bob', 2, 0"),
        copy(of: "save", "number, token", "9, 0"),
        "INSERT INTO stet.save_rows SELECT database, save, 9, table_name, layout, rows FROM stet.save_rows",
        "INSERT INTO stet.save_outcome VALUES ('', 1, 'withdrawn')",
        "INSERT INTO stet.proposal_closure VALUES (1, 0, 'bob')",
      ]
    let readings = tables.filter { $0 != "proposal" }.map { "TABLE stet.\($0)" }
    let forbidden = [
      "alice": alterations, "carol": ["TABLE stet.proposal"],
      "agent": alterations + readings + ["INSERT INTO stet.proposal_closure VALUES (2, 0)"],
    ]
    for (role, statements) in forbidden {
      let session = try PostgresSession(team.uri(role))
      for statement in statements {
        let outcome = "\(Result { try session.rows(statement) })"
        let denials = ["permission denied", "row-level security", "cannot insert into view"]
        #expect(denials.contains(where: outcome.contains), "\(role): \(statement): \(outcome)")
      }
    }
    #expect(
      try team.sql("SELECT has_table_privilege('carol', 'stet.save_rows', 'SELECT')", as: "keeper")
        == ["f"])

    try team.stet("reject 1 for alice only", "reject 2 still active", as: "bob")
    #expect(try team.sql("SELECT note FROM stet.closed_proposal", as: "agent") == ["still active"])
    #expect(try team.stet("review 2", as: "agent").contains("rejected by bob (still active)"))

    func filesHoldAddress() throws -> Bool {
      try team.cluster.rows("CHECKPOINT")
      let paths = try team.sql(
        "SELECT pg_relation_filepath(oid) FROM pg_class WHERE relnamespace = 'stet'::regnamespace AND relkind = 'r'",
        as: "keeper"
      ).joined(separator: " ")
      return try StetProcess.run(
        ["-c", "grep -q lizzy@ " + paths], directory: team.cluster.socketFolder + "/data",
        program: "sh"
      ).status == 0
    }
    #expect(try filesHoldAddress())
    #expect(
      try team.stet("forget customer 5", as: "keeper").contains("forgot the values of 1 save"))
    #expect(try !filesHoldAddress())
  }

  @Test func withApprovalOnlyWhatSomeoneElseProposedIsSaved() throws {
    let team = try Team()
    try team.stet(
      "sql update customer set active = 0", "propose both", as: "alice", needsApproval: true)
    let own = "edit customer 5\nset store_id 2\ndone"
    let refusals: [(role: String, script: String, words: String)] = [
      ("alice", "review 1\ndone!", "is your own"), ("bob", own, "needs approval"),
      ("bob", "add payment id=1", "needs approval"),
      ("bob", "review 1\n\(own)\ndone", "adds to proposal 1"),
      ("bob", "review 1\nundo\n\(own)\ndone", "needs approval"),
    ]
    for (role, script, words) in refusals {
      #expect(try team.stet(script, as: role, needsApproval: true).contains(words), "\(script)")
    }
    let state =
      "SELECT store_id, active, (SELECT count(*) FROM payment) FROM customer ORDER BY customer_id"
    #expect(try team.sql(state, as: "keeper") == ["1|1|0", "1|1|0"])

    try team.sql("UPDATE customer SET active = 7 WHERE customer_id = 6", as: "keeper")
    #expect(
      try team.stet("review 1", "resolve theirs", "done", "log", as: "bob", needsApproval: true)
        .contains("(proposal 1 by alice, amended)"))
    #expect(
      try team.stet("revert", "done", as: "bob", needsApproval: true).contains("needs approval"))
    try team.stet("revert", "propose back", as: "bob", needsApproval: true)
    try team.stet("review 2", "done", as: "alice", needsApproval: true)
    #expect(try team.sql(state, as: "keeper") == ["1|1|0", "1|7|0"])
  }
}
