import Foundation
import TestSupport
import Testing

/// One person proposes, and another saves the same rows, once.
@Suite struct ProposalConformance {
  private static let renaming: String = "edit customer 3\nset name Cyril\npropose his full name"

  @Test(arguments: Backend.histories)
  func isListedShownSavedAndLogged(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    let before = try shop.database.storedBytes()
    let commands = "edit customer 3\nlist tag\nset name Cyril\nadd orders customer=3 total=5"
    #expect(
      try shop.accept(commands, "propose his order", flags: ["--json"]).hasSuffix(
        "\n{\"proposal\":1}\n"))
    #expect(try shop.database.storedBytes() == before)
    #expect(
      try shop.accept("review", flags: ["--json"]).contains(
        /^\{"proposal":1,"by":"\w+","note":"his order","agent":false,/))
    #expect(try shop.terminal().output.contains("1 proposal waits"))

    let shown = try shop.accept("review 1", "cancel")
    #expect(shown.contains(/^proposal 1 by \w+, less than a minute ago: his order\n/))
    #expect(shown.contains("typed: edit customer 3\ntyped: set name Cyril\ntyped: add orders"))
    #expect(shown.contains("update customer 3\n  name: Cy → Cyril\ninsert orders new1\n"))
    try shop.accept("review 1", "check", "done")
    #expect(
      try shop.rows(
        "SELECT name, total FROM customer c JOIN orders o ON o.customer = c.id AND c.id = 3")
        == ["Cyril|5"])
    #expect(
      try shop.accept("log customer 3").contains(/1 updated \(proposal 1 by \w+\): his order/))
    #expect(try shop.accept("review") == "no open proposals\n")
    #expect(try shop.refuse("review 1").contains("has been saved already"))
    #expect(try shop.refuse("reject 1").contains("has been saved already"))
  }

  @Test(
    arguments: Backend.each(with: [
      ("edit customer 3\nset email c@example.org\ndone", true),
      ("edit customer 3\nset name Cyrus\ndone", true), ("delete tag 3", true),
      ("edit customer 3\nset name Cyrus\ndone\nundo", false), ("undo\nredo", false),
    ]))
  func theLogSaysWhetherItWasAmended(backend: Backend, amendment: String, isAmended: Bool) throws {
    let shop = try Bench(backend, .shop())
    try shop.accept(Self.renaming, "review 1", amendment, "done")
    #expect(try shop.accept("log").contains(", amended)") == isAmended)
  }

  @Test(arguments: Backend.engines)
  func showsOnlyTheLinesThatMadeIt(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    let script = """
      edit tag 1
      set word undone
      undo
      set word kept
      edit tag 2
      set word cancelled
      cancel
      edit tag 3
      set word redone
      undo
      redo
      done
      sql
      delete from visit;
      add tag word=last
      undo
      propose x
      """
    let typed = try shop.accept(script, "review 1", "cancel").matches(of: /typed: (.*)/).map(\.1)
    #expect(
      typed == [
        "edit tag 1", "set word kept", "edit tag 3", "set word redone", "done", "sql",
        "delete from visit;",
      ])
  }

  @Test(arguments: [(0, "… and more"), (60, "delete tag 3")])
  func showsOnlyTheFirstHundredLines(undone: Int, last: String) throws {
    let shop = try Bench(.sqlite, .shop())
    let lines = (1...150).map { "add tag word=w\($0)" } + Array(repeating: "undo", count: undone)
    let script = "edit\n" + lines.joined(separator: "\n") + "\ndelete tag 3\npropose x"
    let typed = try shop.accept(script, "review 1", "cancel").matches(of: /typed: (.*)/).map(\.1)
    #expect(typed.count == (undone == 0 ? 101 : 92) && typed.last == last[...])
  }

  @Test(arguments: Backend.histories)
  func rejectingClosesItAndProposingAgainReplacesIt(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    try shop.accept(Self.renaming, "review 1", "delete tag 3", "propose and a tag")
    #expect(try shop.refuse("review 1").contains("(replaced by proposal 2)"))
    #expect(try shop.refuse("reject 2", flags: ["--read-only"]).contains("--read-only"))
    try shop.accept("reject 2", flags: ["--dry-run"])
    try shop.accept("review 2", "reject 2 the tag stays")
    #expect(try shop.refuse("review 2").contains("(the tag stays)"))
    #expect(try shop.refuse("review 3").contains("no proposal 3"))
  }

  @Test(
    arguments: Backend.each(with: [
      (
        "edit customer 3\nset name null\npropose x", [],
        "not proposed: customer 3: name is required"
      ),
      ("edit customer 3\nset email ada@example.org\npropose x", [], "must be unique"),
      ("edit customer 3\npropose x", [], "no changes to propose"),
      ("edit\nedit customer 3\nset name C\npropose x", [], "only the outermost"),
      ("edit customer 3\nset name C\npropose", [], "the note"),
      ("edit customer 3\nset name C\npropose " + String(repeating: "x", count: 2001), [], "limit"),
      ("propose x", [], "no sandbox is open"), (renaming, ["--no-history"], "--no-history"),
      ("oops\n" + renaming, ["--keep-going"], "an earlier command failed"),
      (renaming + "\nreview 1", ["--dry-run"], "no proposal 1"),
    ]))
  func proposesNothing(backend: Backend, script: String, flags: [String], advice: String) throws {
    let shop = try Bench(backend, .shop())
    #expect(try shop.refuse(script, flags: flags).contains(advice))
    #expect(try shop.accept("review") == "no open proposals\n")
  }

  @Test(
    arguments: Backend.each(with: [
      (
        "UPDATE customer SET name = 'Si' WHERE id = 3", "original Cy, mine Cyril, theirs Si",
        "Cyril|NULL", "Si|NULL"
      ),
      ("UPDATE customer SET referrer = 1 WHERE id = 3", "referrer is now 1", "Cyril|1", "Cy|1"),
      ("DELETE FROM customer WHERE id = 3", "customer 3: it has been deleted", "", ""),
    ]))
  func aRowThatHasChangedSinceIsAConflict(
    backend: Backend, meanwhile: String, words: String, mine: String, theirs: String
  ) throws {
    for (side, result) in [("mine", mine), ("theirs", theirs)] {
      let shop = try Bench(backend, .shop())
      try shop.accept(
        "edit", "delete tag 3", "edit customer 3", "set name Cyril", "done", "propose x")
      let before = try shop.contents(after: meanwhile)
      let stop = try shop.run("review 1", "done!")
      #expect(try stop.status == 3 && stop.output.contains(words) && shop.contents() == before)
      try shop.accept("review 1", "resolve \(side)", "done")
      #expect(try shop.rows("SELECT name, referrer FROM customer WHERE id = 3").joined() == result)
      #expect(try shop.rows("SELECT count(*) FROM tag") == ["2"])
    }
  }

  @Test(arguments: Backend.engines)
  func withMergeOtherFieldsMayHaveChanged(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    try shop.accept(Self.renaming)
    try shop.application("UPDATE customer SET referrer = 1 WHERE id = 3")
    try shop.accept("review 1", "done", flags: ["--merge"])
    #expect(try shop.rows("SELECT name, referrer FROM customer WHERE id = 3") == ["Cyril|1"])
  }

  @Test(
    arguments: Backend.each(with: [
      ("INSERT INTO tasks VALUES (4, 1, 'late')", "its cascade now reaches other rows"),
      (
        "UPDATE tasks SET project = 2 WHERE id = 2", "tasks 2: it has changed since it was proposed"
      ),
    ]))
  func soIsACascadeThatReachesOtherRows(backend: Backend, meanwhile: String, words: String) throws {
    let bench = try Bench(backend, .projects(onDelete: "CASCADE"))
    try bench.accept("edit", "delete projects 1", "propose x")
    #expect(try bench.accept("review 1", "cancel").contains("delete tasks 1 (cascade)"))
    try bench.application(meanwhile)
    let stop = try bench.run("review 1", "done")
    #expect(stop.status == 3 && stop.output.contains(words))
  }

  @Test(arguments: Backend.engines)
  func valuesStandAsTheyWereProposed(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    try shop.accept(
      "sql update orders set total = (select count(*) from tag) where customer = 2", "propose x")
    try shop.application(
      "DELETE FROM tag WHERE id = 3; UPDATE orders SET customer = 2 WHERE id = 11")
    try shop.accept("review 1", "done")
    #expect(
      try shop.rows("SELECT total FROM orders WHERE customer = 2 ORDER BY id") == ["20", "3"])
  }

  @Test(arguments: Backend.engines)
  func aValueThatWasOnlyPassedThroughIsNeverWritten(backend: Backend) throws {
    let audit = Trigger(
      "AFTER UPDATE ON customer", runs: "INSERT INTO visit(page) VALUES (new.name)")
    let shop = try Bench(backend, .shop(triggers: [audit]))
    try shop.accept(
      "edit customer 3", "set name admin", "set name Cyril", "propose x", "review 1", "done")
    #expect(try shop.rows("SELECT page FROM visit WHERE id > 1") == ["Cyril"])
  }

  @Test(arguments: Backend.histories)
  func aRevertIsProposedByItselfAndIsExactUnderTriggers(backend: Backend) throws {
    let bench = try Bench(backend, .countedProjects(onDelete: "CASCADE"))
    let before = try bench.contents()
    try bench.accept("edit", "delete projects 1", "done")
    #expect(
      try bench.refuse("revert", "delete tasks 3", "propose x").contains("whole and by itself"))
    #expect(
      try bench.accept("revert", "propose x", "review 1", "done").contains("reverting save #1"))
    #expect(try bench.contents() == before)
    #expect(try bench.accept("log").contains(/\(proposal 1 by \w+\) \(reverts #1\)/))
  }

  @Test(arguments: Backend.engines)
  func aCopyIsNotCountedTwice(backend: Backend) throws {
    let bench = try Bench(backend, .countedProjects(onDelete: "CASCADE"))
    let backup = try bench.twin()
    try bench.application("DELETE FROM projects WHERE id = 1")
    try bench.accept("copy from '\(backup.database.address)' projects 1", "propose x")
    #expect(try bench.accept("review 1", "done").contains("it is a copy from another database"))
    #expect(try bench.contents() == backup.contents())
  }

  @Test(arguments: Backend.histories)
  func ofTwoReviewersOnlyOneSaves(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    for number in 1...4 {
      try shop.accept("edit", "add tag word=raced", "propose x")
      let rivals = try (0..<2).map { _ in try shop.start("review \(number)") }
      try rivals[0].send("done\n")
      try rivals[1].send(number == 4 ? "reject 4\n" : "done\n")
      let results = try rivals.map { try $0.finish() }
      #expect(results.map(\.status).sorted() == [0, 1], "\(results)")
      let count = number == 4 && results[1].status == 0 ? 3 : number
      #expect(try shop.rows("SELECT count(*) FROM tag WHERE word = 'raced'") == ["\(count)"])
    }
  }

  /// `STET_KILLS` raises the number of rounds.
  @Test(arguments: Backend.histories)
  func aReviewerWhoIsKilledLeavesItSavedOnceOrOpen(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    let rounds = ProcessInfo.processInfo.environment["STET_KILLS"].flatMap(Int.init) ?? 6
    var random = SeededGenerator(seed: 5)
    var length = Duration.zero
    for number in 1...rounds {
      try shop.accept("edit tag 1", "set word round\(number)", "add visit page=once", "propose x")
      let reviewer = try shop.start("review \(number)")
      if number == 1 {
        length = try ContinuousClock().measure { try reviewer.pause(after: ["done"]) }
      } else {
        try reviewer.send("done\n")
        Thread.sleep(forTimeInterval: length / .seconds(1) * .random(in: 0.2...1, using: &random))
      }
      reviewer.kill()
      try reviewer.finish()
      // A server may still be at work on the commit, and holds this row until it has finished.
      try shop.application("UPDATE tag SET id = 1 WHERE id = 1")
      let wasSaved = try shop.rows("SELECT word FROM tag WHERE id = 1") == ["round\(number)"]
      #expect(try shop.accept("review").contains("no open proposals") == wasSaved)
      #expect(try shop.run("review \(number)", "done").status == (wasSaved ? 1 : 0))
      try #require(try shop.rows("SELECT count(*) FROM visit WHERE page = 'once'") == ["\(number)"])
    }
  }

  @Test(arguments: Backend.histories)
  func aReviewThatIsResumedStillClosesItsProposal(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    try shop.accept(Self.renaming)
    try shop.application("UPDATE customer SET referrer = 1 WHERE id = 3")
    let terminal = try shop.terminal()
    try terminal.enter("review 1", until: "!]> ")
    terminal.kill()
    try terminal.finish()
    #expect(
      try shop.accept("resume", "resolve mine", "done", "log").contains(/proposal 1 by \w+\)/))
    #expect(try shop.accept("review") == "no open proposals\n")
  }

  @Test(arguments: Backend.histories)
  func holdsNoValueThatItLeavesAloneAndIsForgottenWithTheRecord(backend: Backend) throws {
    let shop = try Bench(backend, .shop(), ownsHistory: true)
    try shop.accept("edit customer 1", "set name Countess", "propose one", "reject 1 no such title")
    try shop.accept("edit", "add orders customer=1 total=77.125", "propose two")
    try shop.accept(
      "edit", "delete visit where page = 'postgres://me:hunter2@db/x' or id = 1", "delete tag 3",
      "propose three")
    #expect(try !shop.historyHolds("ada@example.org") && !shop.historyHolds("hunter2"))
    let secrets = ["Countess", "no such title", "77.125"]
    #expect(try secrets.allSatisfy(shop.historyHolds))
    let report = try shop.accept("erase customer 1", "done", "forget customer 1")
    #expect(report.hasSuffix("forgot proposal 1\nforgot proposal 2, which was open\n"))
    #expect(try secrets.filter(shop.historyHolds) == [])
    try shop.accept("review 3", "done")
  }

  @Test(arguments: Backend.histories)
  func isForgottenWithARecordThatItMovesARowToOrFrom(backend: Backend) throws {
    let shop = try Bench(backend, .shop(), ownsHistory: true)
    try shop.application("INSERT INTO orders(id, customer, total) VALUES (901, 2, 1), (902, 1, 1)")
    try shop.accept("edit orders 901", "set customer 1", "propose to her")
    try shop.accept("edit orders 902", "set customer 2", "propose from her")
    try shop.accept("edit orders 901", "set total 2", "propose not about her")
    try shop.application("UPDATE orders SET customer = 2 WHERE id = 902")
    #expect(
      try shop.accept("erase customer 1", "done", "forget customer 1").hasSuffix(
        "forgot proposal 1, which was open\nforgot proposal 2, which was open\n"))
    try shop.accept("review 3", "done")
  }
}
