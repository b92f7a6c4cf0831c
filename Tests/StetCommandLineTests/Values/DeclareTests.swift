import TestSupport
import Testing

struct DeclareTests {
  private let bench: Workbench
  private let reference: String = "declare orders.customer references customer"
  private let check: String = "declare orders check total >= 0"

  init() throws {
    bench = try Workbench(
      """
      CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT);
      CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, total REAL, placed_at INTEGER, note TEXT);
      CREATE TABLE "odd.name"("a b" INTEGER);
      INSERT INTO customer VALUES (1, 'Ada'), (2, 'Bo');
      INSERT INTO orders VALUES (1, 1, 5, 750000000, NULL), (2, 99, -1, 750000000, NULL)
      """)
  }

  @Test func aDeclaredRuleStopsASaveAsTheSchemasOwnDo() throws {
    #expect(
      try bench.refuse(check, "edit orders 1", "set total -2", "done").contains(
        "must satisfy total >= 0"))
    #expect(
      try bench.refuse(reference, "add orders customer=7").contains(
        "customer 7, which does not exist"))
    #expect(
      try bench.refuse(reference, "edit customer 1", "delete", "done").contains(
        "1 row of orders still refers"))
    #expect(
      try bench.refuse(reference, "edit customer 1", "set id 5", "done").contains("still refers"))
    let output = try bench.accept(
      check, "edit orders 1", "set total -2", "undo", "cancel", flags: ["--echo"])
    #expect(output.contains("!]> undo") && !output.contains("!]> cancel"))
  }

  @Test func anEarlierFaultIsNoObstacle() throws {
    try bench.accept(
      check, reference, "edit orders 2", "set note seen", "done", "delete customer 2")
    #expect(try bench.rows("SELECT note FROM orders WHERE id = 2") == ["seen"])
  }

  @Test func aReferenceIsShownAndTakesANewParent() throws {
    #expect(try bench.accept(reference, "show orders 1").contains("→ customer 1: Ada"))
    #expect(
      try bench.accept(reference, "describe customer").contains("referred to by orders (customer)"))
    try bench.accept(reference, "edit", "add customer name=Cy", "add orders customer=new1", "done")
    #expect(try bench.rows("SELECT customer FROM orders WHERE id = 3") == ["3"])
  }

  @Test(arguments: ["done\ndone", "cancel\ndone"])
  func aRuleReachesRowsThatWereStagedBeforeIt(ending: String) throws {
    let errors = try bench.refuse("edit orders 1", "set total -2", "edit customer 1", check, ending)
    #expect(errors.contains("must satisfy"))
  }

  @Test func aCheckOfANewKeyIsLeftToTheSave() throws {
    #expect(
      try bench.refuse("declare customer check id < 3", "add customer name=Cy").contains("id < 3"))
    try bench.accept("declare customer check id < 4", "add customer name=Cy")
  }

  @Test func aCheckTakesValuesAsTheyAreShown() throws {
    let rules =
      "declare orders.placed_at as apple-seconds\ndeclare orders check placed_at > '2020-01-01'"
    #expect(
      try bench.refuse(rules, "edit orders 1", "set placed_at 2019-01-01", "done").contains(
        "satisfy"))
    try bench.accept(rules, "edit orders 1", "set placed_at 2021-01-01", "done")
  }

  @Test(arguments: [
    ("declare orders.totl as json", "did you mean total"),
    ("declare order.total as json", "did you mean orders"),
    ("declare orders.total as money", "unix-seconds"),
    ("declare orders check totl > 0", "no field totl"),
    ("declare orders check 1) or (1", "has no ("),
    ("declare orders check sum(total) > 0", "misuse"),
    ("declare orders check customer in (select id from customer)", "no subquery"),
    ("declare orders.note references customer.name", "not unique"),
    ("declare orders", "check EXPR"),
    ("declare orders check", "nothing follows check"),
    ("declare orders.total check total > 0", "a field takes as FORM"),
    ("declare orders.total as", "the form is missing"),
    ("declare orders.total as json now", #"cannot read "now""#),
    ("declare orders.customer references", "missing; the form is declare TABLE.FIELD references"),
    (#"declare "orders.total as json"#, "a quote is not closed"),
  ])
  func aBadDeclarationIsRefused(line: String, cause: String) throws {
    #expect(try bench.refuse(line).contains(cause))
  }

  @Test func theListReadsBack() throws {
    let lines =
      [#"declare "odd.name"."a b" as ticks"#, reference, check].joined(separator: "\n") + "\n"
    let typed = #"declare ODD.NAME."A B" as unix-ms"# + "\n" + lines + lines
    #expect(
      try bench.accept(typed, "declare").split(separator: "\n").sorted()
        == lines.split(separator: "\n").sorted())
    #expect(try bench.folder.names() == [Workbench.name])
  }

  @Test func rulesAreReadFromAFile() throws {
    try bench.folder.write(Workbench.name + "-rules", "# ours\n\(check)\n")
    try bench.folder.write("other", reference)
    #expect(try bench.accept("declare") == check + "\n")
    #expect(
      try bench.accept("declare", flags: ["--rules", bench.folder.path("other")]) == reference
        + "\n")
    try bench.folder.write(Workbench.name + "-rules", "\(check)\ndelete customer 2\n")
    let result = try bench.run("count customer")
    #expect(result.status == 2 && result.errors.contains("-rules line 2") && result.output.isEmpty)
    #expect(
      try bench.run("count customer", flags: ["--rules", bench.folder.path("none")]).status == 2)
    #expect(try bench.rows("SELECT count(*) FROM customer") == ["2"])
  }

  @Test func aPatchCarriesTheDeclarationsThatItNeeds() throws {
    let patch = bench.folder.path("fix.stet")
    try bench.accept(
      "declare orders.placed_at as apple-seconds", reference, "edit orders 1",
      "set placed_at 2026-03-01 14:30",
      "add customer name=Cy", "set customer new1", "patch \(patch)", "cancel")
    try bench.accept("source \(patch)")
    #expect(
      try bench.rows("SELECT placed_at || ' ' || customer FROM orders WHERE id = 1") == [
        "794068200 3"
      ])
  }
}
