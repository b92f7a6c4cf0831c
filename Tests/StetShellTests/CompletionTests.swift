import StetStore
import TestSupport
import Testing

@testable import StetShell

struct CompletionTests {
  private let folder: TemporaryFolder
  private let session: Session

  init() throws {
    folder = try TemporaryFolder()
    let schema = """
      CREATE TABLE orders(id INTEGER PRIMARY KEY, city TEXT, paid BOOLEAN, due DATE NOT NULL,
        "unit price" REAL, "group" TEXT, twice AS (id * 2));
      CREATE TABLE "Order Details"(
        "order" INTEGER REFERENCES orders, code TEXT, PRIMARY KEY("order", code));
      CREATE TABLE client(code TEXT PRIMARY KEY);
      CREATE VIEW overview AS SELECT 1 AS one;
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
      INSERT INTO orders(id, city, paid, due) SELECT i,
        CASE WHEN i = 1 THEN 'O''Fallon' WHEN i % 4 = 0 THEN 'New York' ELSE 'Zürich' END,
        1, '2026-01-01' FROM n;
      INSERT INTO "Order Details" VALUES (7, 'a b');
      INSERT INTO client VALUES ('ALFKI'), ('Val2 '), ('e' || char(27));
      """
    session = Session(
      store: try Store(schema: schema), output: Output(to: MemorySink()), printsJSON: false,
      paths: Paths(), table: "orders")
  }

  @Test(arguments: [
    ("desc", "describe "), ("list (ci", "list (city"),
    ("list client (code) wh", "list client (code) where "), ("export (id, pa", "export (id, paid"),
    ("list client o", "list client o"), ("list client of ord", "list client of Order"),
    ("clone 7 with o", #"clone 7 with "Order Details" "#),
    ("merge client ALFKI into v", #"merge client ALFKI into "Val2 " "#),
    ("list orders of client ALFKI where ci", "list orders of client ALFKI where city "),
    ("find x in cl", "find x in client "), ("  LIS", "  list "), ("help reve", "help revert "),
    ("use cl", "use client "), ("use ord", "use Order"), ("use ov", "use overview "),
    ("use order d", #"use "Order Details" "#), (#"use "order "#, #"use "Order Details" "#),
    ("edit client al", "edit client ALFKI "), ("show client v", #"show client "Val2 " "#),
    (#"edit "order details" "#, #"edit "order details" "#),
    (#"links "order details" "#, #"links "order details" 7,"a b" "#),
    ("edit 100", "edit 100"), ("edit 500", "edit 500 "), ("edit client w", "edit client where "),
    ("list where ci", "list where city "), ("list where lower(ci", "list where lower(city "),
    ("list where uni", #"list where "unit price" "#), ("count where gr", #"count where "group" "#),
    (#"list where "unit p"#, #"list where "unit price" "#),
    ("list where city = 'New ", "list where city = 'New York' "),
    ("list where city=o", "list where city='O''Fallon' "),
    ("list where paid order b", "list where paid order by "),
    ("list order by du", "list order by due "), ("list client where c", "list client where code "),
    ("add ci", "add city="), ("add city=n", "add city=n"),
    ("add city=ne", #"add city="New York" "#),
    (#"add city="a b" paid=t"#, #"add city="a b" paid=true "#),
    ("add client c", "add client code="),
    ("select * from cl", "select * from client "),
    ("sql update client set co", "sql update client set code "),
    ("cancel ", "cancel all "), ("resolve t", "resolve theirs "), ("drafts d", "drafts drop "),
    ("declare orders.du", "declare orders.due "),
    ("declare orders.due as we", "declare orders.due as webkit-us "),
    ("declare orders.city references cl", "declare orders.city references client "),
    ("declare orders check ci", "declare orders check city "),
    ("import orders a.csv by id,ci", "import orders a.csv by id,city "),
    ("nonsense ci", "nonsense ci"), ("done ci", "done ci"),
  ])
  func completesByPosition(text: String, expected: String) {
    #expect(completed(text) == expected)
  }

  @Test(arguments: [
    ("set ci", "set city "), ("set un", #"set "unit price" "#), ("set tw", "set tw"),
    ("set city z", "set city Zürich "), ("set city = New Y", "set city = New York "),
    ("set city=nu", "set city=null "), ("set due n", "set due now "),
    ("set paid f", "set paid false "), ("set city := upper(ci", "set city := upper(city "),
    ("reset pa", "reset paid "), ("resolve mine ci", "resolve mine city "),
  ])
  func completesTheSelectedTablesFields(text: String, expected: String) throws {
    try run("edit 1", "use client")
    #expect(completed(text) == expected)
  }

  @Test func offersTheCommonestValuesFirst() throws {
    try run("edit 1")
    #expect(choices("set city ") == ["null", "Zürich", "New York", "O'Fallon"])
  }

  @Test func seesPendingRows() throws {
    try run("edit", "add due=now", "delete client ALFKI")
    #expect(completed("edit ne") == "edit new1 ")
    #expect(completed(#"add "Order Details" order=ne"#) == #"add "Order Details" order=new1 "#)
    #expect(choices("links client ") == [#""Val2 ""#, #""e\x1B""#])
  }

  @Test func offersOnlyASampleOfKeys() {
    #expect(choices("links orders ").count == 200)
  }

  @Test func completesPaths() throws {
    try folder.write("my fixes/one.stet", "")
    try folder.write("my fixes/.hidden", "")
    let start = "source \"\(folder.root)/my fixes/"
    #expect(completed("source \(folder.root)/m") == start + "\"")
    #expect(completed(start + "\"") == start + "one.stet\" ")
  }

  @Test func listsWhatFitsAndCountsTheRest() {
    #expect(
      session.completion(of: "show orders 1")?.listing(width: 18, height: 2) == [
        "1     10    11", "12    13    14", "… and 7 more",
      ])
  }

  @Test func knowsEveryPlaceholderOfEveryForm() {
    let words = Command.all.flatMap(\.syntaxes).flatMap { $0.usage.split { " []".contains($0) } }
    let unknown = words.filter { Slot.sequences(of: "command \($0)") == [[.other]] }
    #expect(
      Set(unknown) == [
        "N", "NAME", "NOTE", "…", "(FIELD,", "NAME=VALUE", "TEXT", "DEFAULT", "DATE",
        "COLUMN=FIELD,…", "SALT", "PLACE", "MARKS", "DIGEST", "MILLISECONDS",
      ])
  }

  private func run(_ lines: String...) throws {
    for line in lines { try session.run(line: Array(line.utf8)) }
  }

  private func completed(_ text: String) -> String {
    session.completion(of: text).map { text.dropLast($0.typed.count) + $0.replacement } ?? text
  }

  private func choices(_ text: String) -> [String] {
    session.completion(of: text)?.choices ?? []
  }
}
